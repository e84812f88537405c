from typing import Any

import click

import dynkern
from dynkern.basics.text import counted
from dynkern.commands.shell import options
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.options import FILE, switch, with_stdin
from dynkern.commands.shell.output import conclude


@command(KEEP)
@click.argument("clips", nargs=-1, type=FILE, metavar="[CLIP]...")
@switch("--missing", help="Remove the clips whose file is gone.")
@options.summary
def remove(clips: tuple[str, ...] = (), summary: str | None = None, **given: Any) -> None:
    """Forget clips. No video is touched.

    A CLIP is a name from `dynkern list`, a file or a folder, or - for a list on stdin.
    """
    removed = dynkern.remove(with_stdin(clips), **given)
    conclude(summary, f"Removed {counted(removed, 'clip')}.", clips=removed)
