from typing import Any

import click

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import MEASURE, command
from dynkern.commands.shell.options import FILE, option
from dynkern.commands.shell.output import conclude


@command(MEASURE)
@click.argument("clip", type=FILE)
@options.output("A .mp4, .webm, .avi, .gif or .npy file.", "synth.mp4")
@option("--frames", type=int, metavar="N", help="Length of the video.", usual=120)
@option("--scale", type=int, metavar="N", help="Enlarge the video N times.", usual=1)
@option("--seed", type=int, metavar="N", help="Seed of the noise that drives it.", usual=0)
@options.summary
def synth(clip: str, output: str = "synth.mp4", summary: str | None = None, **given: Any) -> None:
    """Play new video from a clip's model, to see what it has learnt."""
    dynkern.synth(clip, output=output, **given)
    conclude(summary, f"Wrote {output}.", output=output)
