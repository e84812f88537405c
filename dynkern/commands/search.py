from typing import Any

import click

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import FILE, option, with_stdin
from dynkern.commands.shell.output import show


@command(ASK)
@click.argument("queries", nargs=-1, required=True, type=FILE, metavar="QUERY...")
@option("-k", type=int, metavar="N", help="Matches for each query.", usual=10)
@options.form
@options.exact
@options.kernel()
def search(queries: tuple[str, ...], form: str | None = None, **given: Any) -> None:
    """Find the clips nearest to a stored clip or a new file.

    A QUERY is a name from `list`, or any file or folder; the store is left as it is. Copies of the
    query come first, even when edited or mirrored. Their `match` runs up to 1, and `start` and
    `end` say where in `path` the query lies. To place excerpts, fit with --split windows.
    """
    show(dynkern.search(with_stdin(queries), **given), form)
