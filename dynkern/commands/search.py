"""The commands that look for a clip's like, and for footage that files share."""

from typing import Any

import click

import dynkern
from dynkern.basics.progress import log
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import FILE, option, switch, with_stdin
from dynkern.commands.shell.output import show
from dynkern.commands.shell.values import choice


@command(ASK)
@click.argument("queries", nargs=-1, required=True, type=FILE, metavar="QUERY...")
@option("-k", type=int, metavar="N", help="Hits for each query.", usual=10)
@switch("--only-copies", help="Leave out the clips that merely move alike.")
@option("--sort", type=choice("distance", "time"), help="Order of the hits.", usual="distance")
@option("--save", type=FILE, metavar="DIR", help="Write each hit there as a clip.")
@options.form
@options.exact
@options.kernel()
def search(queries: tuple[str, ...], form: str | None = None, **given: Any) -> None:
    """Find what is like a clip, a file, or a moment of one.

    A QUERY is a name from `list`, any file or folder, or a range such as film.mp4#t=13.5,19 or
    film.mp4#t=1:02:03,1:02:09. Verified copies come first, even when edited or mirrored. They have
    a `match` of up to 1, and `start` and `end` say where in `path` the query lies.
    """
    show(dynkern.search(with_stdin(queries), **given), form)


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


@command(ASK, store=False)
@click.argument("first", type=FILE, metavar="A")
@click.argument("second", type=FILE, metavar="B")
@options.output(
    "Draw both as timelines joined by bands, with their worst patch, in a .png, .svg or .pdf."
)
@options.form
@option(
    "--fps",
    type=float,
    metavar="RATE",
    help="Frame rate of numbered pictures and .npy files.",
    usual=25,
)
def compare(first: str, second: str, form: str | None = None, **given: Any) -> None:
    """Tell what two files share, and what only one of them has.

    A row is a shared stretch, as in `overlaps`, or one that only A or only B has, with the other
    side empty. Within a shared stretch, `own` and `own_times` say what only A has, such as another
    caption or sound, and when. A and B are files, or ranges such as film.mp4#t=60,90. No store is
    used.
    """
    show(dynkern.compare(first, second, **given), form)
