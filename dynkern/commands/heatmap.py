from typing import Any

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import MEASURE, command
from dynkern.commands.shell.options import choice, option
from dynkern.commands.shell.output import conclude
from dynkern.commands.shell.picture import picture


@command(MEASURE)
@option("--sort", type=choice("name", "cluster", "label"), help="Order of the clips.", usual="name")
@options.labels
@options.output("A .png, .svg or .pdf file.", "heatmap.png")
@picture
@options.kernel(options.CURRENT)
@options.summary
def heatmap(output: str = "heatmap.png", summary: str | None = None, **given: Any) -> None:
    """Draw the current distances, dark where clips are close."""
    dynkern.heatmap(output=output, **given)
    conclude(summary, f"Wrote {output}.", output=output)
