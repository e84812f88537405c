"""Options that several commands share.

No option has a default here. One that is left out takes its value from the config file, the store
or the Python function, in that order.
"""

import os
import sys
from collections.abc import Callable
from typing import Any

import click

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import PATIENCE_SECONDS, STABILIZERS
from dynkern.commands.shell.values import (
    CommaList,
    Inches,
    IntegerPair,
    KernelName,
    Numbers,
    choice,
)
from dynkern.video.settings import SPLITS, FitSettings

Decorator = Callable[[Any], Any]
# How the help describes the default kernel: of most commands, and of those that draw a matrix.
OWN = "blend, or series for feature vectors"
CURRENT = "that of the last `gram`"


def option(*names: str, help: str, usual: object = None, **settings: Any) -> Decorator:
    """An option that is None unless given. `usual` is the default that the help shows."""
    text = help if usual is None else f"{help}  [default: {usual}]"
    return click.option(*names, default=None, help=text, **settings)


def switch(*names: str, help: str) -> Decorator:
    return option(*names, is_flag=True, help=help)


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def output(help: str, usual: str | None = None) -> Decorator:
    return option("-o", "--output", type=click.Path(), metavar="FILE", help=help, usual=usual)


# This type only enables shell completion. The library explains what is wrong with a path.
FILE = click.Path(readable=False)


def _check_form(context: click.Context, parameter: click.Parameter, form: str | None) -> str | None:
    """Refuse Parquet that cannot be written before the work, and not after it."""
    if form == "parquet":
        from dynkern.io.parquet import require_pyarrow

        if sys.stdout.isatty():
            raise UsageError("Parquet is not text. Send it to a file with > FILE.parquet.")
        require_pyarrow()
    return form


form = option(
    "--format",
    "form",
    type=choice("table", "csv", "json", "parquet"),
    callback=_check_form,
    help="How to print.",
    usual="table on a terminal, else csv",
)
summary = option(
    "--format", "summary", type=choice("csv", "json"), help="Print the outcome as one row."
)
labels = option(
    "--labels",
    type=FILE,
    metavar="CSV|folders",
    help="A CSV file of path,label and optionally group; or the word `folders`.",
)
against = option(
    "--against", type=FILE, metavar="STORE", help="Compare with the clips of this other store."
)
exact = switch("--exact", help="Compare all pairs even in a large store, with no shortlist.")
jobs = option("-j", "--jobs", type=int, metavar="N", help="Cores to use.", usual="all")
scheduler = option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")

resources = together(
    jobs,
    option("--memory", metavar="SIZE", help="Memory for models and blocks of pairs.", usual="2G"),
    option("--device", type=choice("cpu", "cuda"), help="Where to compute.", usual="cpu"),
)

fitting = together(
    option(
        "--size",
        type=IntegerPair("WxH", "xX×", "64x48"),
        help="Frame size of the models.",
        usual="{}x{}".format(*FitSettings.size),
    ),
    option(
        "--order",
        type=int,
        metavar="N",
        help="Number of states in a model.",
        usual=FitSettings.order,
    ),
    option(
        "--center/--no-center", help="Subtract the mean frame; the paper does not.", usual="center"
    ),
    option("--crop/--no-crop", help="Cut off black bars.", usual="crop"),
    option(
        "--region",
        type=CommaList("X,Y,W,H"),
        help="Model only this part of the frame, in its pixels.",
    ),
    option(
        "--fps",
        type=float,
        metavar="RATE",
        help="Resample to this rate.",
        usual="the file's, thinned to about 30",
    ),
    option(
        "--skip-frames", type=int, metavar="N", help="Frames to drop from the start of each file."
    ),
    option(
        "--split", type=choice(*SPLITS), help="How a file becomes clips.", usual=FitSettings.split
    ),
    option(
        "--clip-frames",
        type=int,
        metavar="N",
        help="Length of a window or a random clip.",
        usual=FitSettings.clip_frames,
    ),
    option(
        "--stride",
        type=int,
        metavar="N",
        help="Frames from one window's start to the next.",
        usual="their length",
    ),
    option(
        "--count",
        type=int,
        metavar="N",
        help="Random clips from each file.",
        usual=FitSettings.count,
    ),
    option(
        "--seed", type=int, metavar="N", help="Seed of the random clips.", usual=FitSettings.seed
    ),
    option(
        "--stabilize",
        type=choice(*STABILIZERS),
        help="Which poles of an unstable model to move inside the unit circle.",
        usual=FitSettings.stabilize,
    ),
    option(
        "--delays/--no-delays",
        help="Reach --order by delay embedding when a series has fewer features.",
        usual="delays",
    ),
)

kernel_options = together(
    switch("--mirror-blind", help="Count a clip and its mirror image as the same."),
    option(
        "--lambda",
        "lambda_",
        type=float,
        metavar="RATE",
        help="Frame t has the weight exp(-RATE·t). Some authors call exp(-RATE) itself λ.",
    ),
    option(
        "--noise",
        type=choice("shared", "independent"),
        help="Whether the same random noise drives both clips' models.",
    ),
    option(
        "--start",
        type=choice("first", "stationary"),
        help="Start the models at their first frames, or average over all starts.",
    ),
    option(
        "--background/--no-background",
        help="Compare the mean frames too (for series, the mean levels), or only the motion.",
    ),
    option(
        "--view",
        type=choice("pixels", "patches"),
        help="Use the model of whole frames, or that of small patches from all over the frame.",
    ),
    option(
        "--weight",
        type=FILE,
        metavar="MASK",
        help="A picture or .npy array that gives each pixel a weight.",
    ),
    option(
        "--normalize/--no-normalize",
        help="Scale the kernel so that each clip's value with itself is 1.",
    ),
    option("--q", type=int, metavar="N", help="Order of the compound kernel."),
    option("--s", type=float, metavar="X", help="Weight of the Fredholm kernel's higher orders."),
    option(
        "--base", type=choice("rbf", "linear"), help="How the nonlinear kernel compares two frames."
    ),
    option(
        "--width", type=float, metavar="X", help="Width of that RBF, in grey levels from 0 to 1."
    ),
    option(
        "--landmarks",
        type=int,
        metavar="N",
        help="Frames of each clip that the nonlinear kernel keeps.",
    ),
    option(
        "--vector-weight",
        type=Numbers("W"),
        help="Join the blend with your vectors, which count for W from 0 to 1. "
        "`evaluate` compares several, as in 0,0.5,1.",
    ),
)


def kernel(usual: str = OWN) -> Decorator:
    help = "See `dynkern kernels` for the choices, and the options that each takes."
    name = option("--kernel", type=KernelName(), help=help, usual=usual)
    return together(name, kernel_options, resources)


timeout = option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="Skip a file that gives no frame for this long.",
    usual=f"{PATIENCE_SECONDS:g}",
)


def with_stdin(paths: tuple[str, ...]) -> list[str]:
    """Replace `-` by the list on stdin: one path a line, or ended by zeros as by `find -print0`."""
    if "-" not in paths:
        return list(paths)
    data = sys.stdin.buffer.read().removeprefix(b"\xef\xbb\xbf")
    listed = data.split(b"\0") if b"\0" in data else data.splitlines()
    return [p for p in paths if p != "-"] + [os.fsdecode(line) for line in listed if line.strip()]


def required_labels(labels: str | None) -> str:
    if labels is None:
        raise UsageError("--labels is missing. Give a CSV file of path,label, or `folders`.")
    return labels


figure = together(
    option("--title", metavar="TEXT", help="The picture's title, which may be empty."),
    option(
        "--figsize", type=Inches("WxH"), help="The picture's size in inches.", usual="what suits it"
    ),
    option("--dpi", type=int, metavar="N", help="The picture's dots per inch.", usual=150),
)
