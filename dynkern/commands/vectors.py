import sys

import dynkern
from dynkern.basics.errors import UsageError
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.commands.shell import options
from dynkern.commands.shell.group import MEASURE, command
from dynkern.commands.shell.options import choice, option
from dynkern.commands.shell.output import show_rows


@command(MEASURE)
@options.output("A .npz, .npy, .csv or .h5 file.")
@option("--format", "form", type=choice("table", "csv", "json"), help="Print the vectors.")
def vectors(output: str | None = None, form: str | None = None, store: str | None = None) -> None:
    """Give one row of numbers a clip, for other tools.

    Compare rows by Euclidean distance, as `--kernel tangent` does. Rows from different stores
    compare too, if the version of their reference is the same.
    """
    from dynkern.io.vectors import vector_columns, vector_rows
    from dynkern.models.tangent import REFERENCE_VERSION

    if not output and not form and sys.stdout.isatty():
        raise UsageError("A vector has hundreds of numbers. Save them with -o vectors.npz.")
    clips = dynkern.Collection.open(store)
    found = clips.vectors(output=output)
    if form or not output:
        show_rows(vector_columns(found), vector_rows(found, clips.names), form)
    if output:
        log.info(
            f"Wrote {output}: {counted(len(found), 'vector')} of {found.shape[1]:,} numbers, "
            f"reference version {REFERENCE_VERSION}."
        )
