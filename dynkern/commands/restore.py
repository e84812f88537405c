from typing import Any

import click

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.output import show


@command(KEEP)
@click.argument("moves", type=options.FILE)
@options.form
def restore(moves: str, form: str | None = None, **given: Any) -> None:
    """Put back the files that `duplicates --move-to` moved.

    MOVES is one list of moves, or the folder that was moved to. Nothing is overwritten.
    """
    show(dynkern.restore(moves, **given), form)
