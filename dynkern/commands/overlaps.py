from typing import Any

import click

import dynkern
from dynkern.basics.progress import log
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import FILE, option, switch, with_stdin
from dynkern.commands.shell.output import show


@command(ASK)
@click.argument("queries", nargs=-1, type=FILE, metavar="[QUERY]...")
@option("--against", type=FILE, metavar="STORE", help="Look in this other store.")
@switch("--repeats", help="Also list the stretches that a file shares with itself.")
@options.output("Draw the files as timelines joined by bands, in a .png, .svg or .pdf.")
@options.form
@switch("--exact", help="Compare every moment with every other, with no index.")
@options.jobs
@option("--memory", metavar="SIZE", help="Memory for the index.", usual="2G")
def overlaps(queries: tuple[str, ...] = (), form: str | None = None, **given: Any) -> None:
    """List every stretch of footage that two files share.

    Each row has the times in both files, the speed, and any mirror, turn or crop. With QUERY
    files, folders or ranges such as film.mp4#t=60,90, it traces only those, stored or not. For
    short or retimed shots, use `conform`.
    """
    if queries and "against" in given and "store" not in given:
        given["store"] = given.pop("against")  # new files need no store of their own
    found = dynkern.overlaps(with_stdin(queries) if queries else None, **given)
    if not found and not found.skipped:
        log.warning("No shared stretch of about 3 s or more was found.")
    show(found, form)
