from typing import Any

import click

import dynkern
from dynkern.basics.text import counted
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.options import FILE, switch, with_stdin
from dynkern.commands.shell.output import say


@command(KEEP)
@click.argument("clips", nargs=-1, type=FILE, metavar="[CLIP]...")
@switch("--missing", help="Remove the clips whose file is gone.")
def remove(clips: tuple[str, ...] = (), **given: Any) -> None:
    """Forget clips. No video is touched.

    A CLIP is a name from `dynkern list`, a file or a folder, or - for a list on stdin.
    """
    say(f"Removed {counted(dynkern.remove(with_stdin(clips), **given), 'clip')}.")
