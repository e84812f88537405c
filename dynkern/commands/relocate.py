from typing import Any

import click

import dynkern
from dynkern.basics.text import counted
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.options import FILE
from dynkern.commands.shell.output import say


@command(KEEP)
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
def relocate(old: str, new: str, **given: Any) -> None:
    """Follow a file or folder that has moved, without refitting."""
    say(f"Relocated {counted(dynkern.relocate(old, new, **given), 'file')}.")
