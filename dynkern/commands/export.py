from typing import Any

import click

import dynkern
from dynkern.basics.text import counted
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.options import FILE
from dynkern.commands.shell.output import say


@command(KEEP)
@click.argument("file", type=FILE, metavar="FILE.h5")
def export(file: str, **given: Any) -> None:
    """Write the store as one HDF5 file, which --store also reads."""
    say(f"Wrote {file} with {counted(dynkern.export(file, **given), 'clip')}.")
