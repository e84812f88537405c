from typing import Any

import click

import dynkern
from dynkern.basics.text import counted
from dynkern.commands.shell import options
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.options import FILE
from dynkern.commands.shell.output import conclude


@command(KEEP)
@click.argument("file", type=FILE, metavar="FILE.h5")
@options.summary
def export(file: str, summary: str | None = None, **given: Any) -> None:
    """Write the store as one HDF5 file, which --store also reads."""
    clips = dynkern.export(file, **given)
    conclude(summary, f"Wrote {file} with {counted(clips, 'clip')}.", output=file, clips=clips)
