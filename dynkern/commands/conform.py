from typing import Any

import click

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import FILE, option, switch, with_stdin
from dynkern.commands.shell.output import show


@command(ASK)
@click.argument("cuts", nargs=-1, required=True, type=FILE, metavar="CUT...")
@switch("--unused", help="Instead, list how much of each stored file the cuts use, least first.")
@option(
    "-o",
    "--output",
    type=click.Path(),
    multiple=True,
    metavar="FILE",
    help="Write an edit list (.edl, .otio) or a picture (.png, .svg, .pdf). Repeatable.",
)
@options.form
@options.jobs
def conform(cuts: tuple[str, ...], form: str | None = None, **given: Any) -> None:
    """Trace every frame of an edited video to the stored originals.

    Each row is a run of frames of the CUT with its source's frame numbers and timecodes, its speed
    and its effects. Frames count from 0, and both ends are included. `other` is empty where no
    source was found. The originals are read again, but only for the seconds that are used.
    """
    show(dynkern.conform(with_stdin(cuts), **given), form)
