from typing import Any

import click

import dynkern
from dynkern.basics.text import counted
from dynkern.commands.shell import options
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.options import FILE
from dynkern.commands.shell.output import conclude


@command(KEEP)
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@options.summary
def relocate(old: str, new: str, summary: str | None = None, **given: Any) -> None:
    """Follow a file or folder that has moved, without refitting."""
    files = dynkern.relocate(old, new, **given)
    conclude(summary, f"Relocated {counted(files, 'file')}.", files=files)
