from typing import Any

import click

import dynkern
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
