"""The commands that compute the matrix of all pairs, draw it, and list the kernels for it."""

import sys
from typing import Any

import dynkern
from dynkern.basics.limits import MAP_TITLES
from dynkern.basics.progress import log
from dynkern.commands.shell import options
from dynkern.commands.shell.group import MEASURE, command
from dynkern.commands.shell.options import option, switch
from dynkern.commands.shell.output import conclude, say, show, show_rows
from dynkern.commands.shell.values import choice

SHOWN_CLIPS = 12  # a larger matrix is printed only on request


@command(MEASURE)
@options.kernel()
@switch("--distance", help="Give distances instead of kernel values.")
@options.against
@options.scheduler
@options.output("A .csv, .npy, .npz or .h5 file. An .h5 is streamed, and resumes after a kill.")
@option("--format", "form", type=choice("table", "csv", "json"), help="Print the matrix.")
def gram(form: str | None = None, **given: Any) -> None:
    """Compute the kernel or distance matrix.

    The store keeps it as the current matrix, which `heatmap` and `embed` draw. A matrix made with
    --against is not kept: it is printed, or written to a file with -o.
    """
    result = dynkern.gram(**given)
    rows, columns = result.matrix.shape
    what = f"{rows:,} x {columns:,} {'distances' if given.get('distance') else 'kernel values'}"
    small = sys.stdout.isatty() and max(rows, columns) <= SHOWN_CLIPS
    printed = form or ("output" not in given and (small or "against" in given))
    if printed and form != "table" and (form or not sys.stdout.isatty()):
        show_rows(["clip", *result.against], result._rows(), form)
    elif printed:  # names as headings would be far too wide
        numbered = ([number, *row] for number, row in enumerate(result._rows(), 1))
        show_rows(["", "clip", *map(str, range(1, columns + 1))], numbered, "table")
    tell = log.info if printed else say
    if "output" in given:
        tell(f"Wrote {given['output']}: {what} ({result.kernel}).")
    elif not printed:
        tell(f"Computed {what} ({result.kernel}). See them with `heatmap`, `embed` or -o FILE.")


@command(MEASURE)
@option("--sort", type=choice("name", "cluster", "label"), help="Order of the clips.", usual="name")
@options.labels
@options.output("A .png, .svg or .pdf file.", "heatmap.png")
@options.figure
@options.kernel(options.CURRENT)
@options.summary
def heatmap(output: str = "heatmap.png", summary: str | None = None, **given: Any) -> None:
    """Draw the current distances, dark where clips are close."""
    dynkern.heatmap(output=output, **given)
    conclude(summary, f"Wrote {output}.", output=output)


@command(MEASURE)
@option("--method", type=choice(*MAP_TITLES), help="How to lay the clips out.", usual="lle")
@option(
    "--neighbors", type=int, metavar="N", help="Size of a neighbourhood, for lle, isomap and tsne."
)
@option("--dim", type=int, metavar="N", help="Dimensions of the map.", usual=2)
@options.labels
@options.output(
    "A .png, .svg or .pdf picture, or a .csv or .parquet of coordinates.", "embedding.png"
)
@options.figure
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


@command(MEASURE)
@options.form
def kernels(form: str | None = None, store: str | None = None) -> None:
    """List the kernels, their options, and when to choose each."""
    show(dynkern.list_kernels(), form)
