from typing import Any

import click

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import FILE, option
from dynkern.commands.shell.output import show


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
