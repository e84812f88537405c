from typing import Any

import dynkern
from dynkern.basics.progress import log
from dynkern.commands.shell import options
from dynkern.commands.shell.group import MEASURE, command
from dynkern.commands.shell.options import choice, option
from dynkern.commands.shell.output import say, show
from dynkern.commands.shell.picture import picture
from dynkern.learn.methods import METHODS


@command(MEASURE)
@option("--method", type=choice(*METHODS), help="How to lay the clips out.", usual="lle")
@option(
    "--neighbors", type=int, metavar="N", help="Size of a neighbourhood, for lle, isomap and tsne."
)
@option("--dim", type=int, metavar="N", help="Dimensions of the map.", usual=2)
@options.labels
@options.output("A .png, .svg or .pdf picture, or a .csv of coordinates.", "embedding.png")
@picture
@option("--thumbnails/--no-thumbnails", help="Show thumbnails and names, or only dots.")
@option(
    "--format", "form", type=choice("table", "csv", "json"), help="Print the coordinates instead."
)
@options.exact
@options.kernel(options.CURRENT)
def embed(output: str | None = None, form: str | None = None, **given: Any) -> None:
    """Draw a map of the current distances, with thumbnails."""
    output = output or (None if form else "embedding.png")
    table = dynkern.embed(output=output, **given)
    if form:
        show(table, form)
    if output:
        (log.info if form else say)(f"Wrote {output}.")
