"""The commands that show what a clip's model holds: as new video, or as a vector."""

import sys
from typing import Any

import click

import dynkern
from dynkern.basics.errors import UsageError
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.commands.shell import options
from dynkern.commands.shell.group import MEASURE, command
from dynkern.commands.shell.options import FILE, option, switch
from dynkern.commands.shell.output import conclude, show_rows
from dynkern.commands.shell.values import choice


@command(MEASURE)
@click.argument("clip", type=FILE)
@options.output("A .mp4, .webm, .avi, .gif or .npy file.", "synth.mp4")
@option("--frames", type=int, metavar="N", help="Number of frames to make.", usual=120)
@option("--scale", type=int, metavar="N", help="Enlarge the video N times.", usual=1)
@option("--seed", type=int, metavar="N", help="Seed of the noise that drives it.", usual=0)
@options.summary
def synth(clip: str, output: str = "synth.mp4", summary: str | None = None, **given: Any) -> None:
    """Play new video from a clip's model, to see what it has learnt."""
    dynkern.synth(clip, output=output, **given)
    conclude(summary, f"Wrote {output}.", output=output)


@command(MEASURE)
@options.output("A .npz, .npy, .csv, .h5 or .parquet file.")
@switch("--given", help="Give back the vectors that `fit --vectors` stored.")
@option("--format", "form", type=choice("table", "csv", "json"), help="Print the vectors.")
def vectors(
    output: str | None = None,
    given: bool = False,
    form: str | None = None,
    store: str | None = None,
) -> None:
    """Give each clip as a vector of numbers, for other tools.

    Compare vectors by Euclidean distance, as `--kernel tangent` does. Vectors from different stores
    can be compared too, if this command reports the same reference version for both.
    """
    if not output and not form and sys.stdout.isatty():
        raise UsageError("A vector has hundreds of numbers. Save them with -o vectors.npz.")
    table = dynkern.Collection.open(store)._vector_table(output, given)
    if form or not output:
        show_rows(table.columns, table.rows(), form)
    if output:
        count, length = table.vectors.shape
        version = f", reference version {table.version}" if table.version else ""
        log.info(f"Wrote {output}: {counted(count, 'vector')} of {length:,} numbers{version}.")
