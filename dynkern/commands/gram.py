import sys
from typing import Any

import dynkern
from dynkern.basics.progress import log
from dynkern.commands.shell import options
from dynkern.commands.shell.group import MEASURE, command
from dynkern.commands.shell.options import choice, option, switch
from dynkern.commands.shell.output import say, show_rows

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

    It becomes the current matrix, which `heatmap` and `embed` draw. One made with --against
    does not, and is printed unless it goes to a file.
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
