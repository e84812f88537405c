"""Keywords that many public functions share, each typed and documented once."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Annotated, Any, ParamSpec, TypedDict, TypeVar, get_args, get_type_hints

from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.wording import Option
from dynkern.compute.machine import at_most

P = ParamSpec("P")
R = TypeVar("R")

# These describe a function's own parameters, where its docstring does not.
USUAL_NOTES = {
    "kernel": "The name of a kernel; by default the store's own.",
    "exact": "Compare all pairs even in a large store, with no shortlist.",
    "labels": 'A CSV file, "folders", a mapping from names, or a sequence in the clips\' order.',
    "title": "The title of the picture.",
    "figsize": "The width and height of the picture, in inches.",
    "dpi": "The dots an inch of the picture.",
}


class ResourceOptions(TypedDict, total=False):
    jobs: Annotated[int | None, "Cores to use; all by default."]
    memory: Annotated[int | str | None, 'Room for models and tiles, in bytes or as "2G".']
    device: Annotated[str | None, '"cpu", the default, or "cuda".']
    scheduler: Annotated[str | None, "The address of a Dask scheduler to compare on."]


class KernelOptions(ResourceOptions, total=False):
    """`list_kernels` tells which kernel takes which, and their defaults."""

    mirror_blind: Annotated[bool | None, "Count a clip and its mirror image as the same."]
    lambda_: Annotated[float | None, "Frame t counts exp(-lambda_ · t)."]
    noise: Annotated[str | None, '"shared" if one noise drives both clips, or "independent".']
    start: Annotated[str | None, 'From the "first" frame, or "stationary": from any.']
    background: Annotated[bool | None, "Count the mean frame, or the motion alone."]
    view: Annotated[str | None, 'The model of whole frames, "pixels", or of "patches" anywhere.']
    weight: Annotated[PathLike | ArrayLike | None, "A picture or array of how much pixels count."]
    normalize: Annotated[bool | None, "Scale so that each clip has 1 with itself."]
    q: Annotated[int | None, "The order of the compound kernel."]
    s: Annotated[float | None, "The weight of the Fredholm kernel's higher orders."]
    base: Annotated[str | None, 'The nonlinear kernel\'s kernel on frames: "rbf" or "linear".']
    width: Annotated[float | None, "The width of that RBF, in grey levels from 0 to 1."]
    landmarks: Annotated[int | None, "Frames of each clip that the nonlinear kernel keeps."]
    vector_weight: Annotated[
        float | Sequence[float] | None,
        "How much given vectors count beside the blend, from 0 to 1. `evaluate` takes several.",
    ]


class FitOptions(TypedDict, total=False):
    """A store keeps those of its first fit."""

    size: Annotated[Sequence[int] | None, "Width and height of the modelled frames; (64, 48)."]
    order: Annotated[int | None, "States of a model; 10."]
    center: Annotated[bool | None, "Subtract the mean frame, which the paper does not; True."]
    crop: Annotated[bool | None, "Cut off black bars; True."]
    region: Annotated[Sequence[int] | str | None, "Model only (x, y, width, height) of the frame."]
    fps: Annotated[float | None, "Resample video to this rate. Arrays are taken to run at it."]
    skip_frames: Annotated[int | None, "Frames to drop from the start of each file."]
    split: Annotated[str | None, 'A clip is a "file", or "windows", "shots" or "random" parts.']
    clip_frames: Annotated[int | None, "The length of a window or a random clip; 120."]
    stride: Annotated[int | None, "Frames from one window's start to the next; their length."]
    count: Annotated[int | None, "Random clips from each file; 10."]
    seed: Annotated[int | None, "The seed of the random clips; 0."]
    stabilize: Annotated[str | None, 'Move "all" poles of an unstable model, "unstable" or "none".']
    delays: Annotated[bool | None, "Reach the order by delays, if features are too few; True."]


def public(function: Callable[P, R]) -> Callable[P, R]:
    """Spell out `**options: Unpack[...]` in the signature, and at the end of the docstring's Args.

    A shared keyword that is None counts as left out. The Args also gain the `USUAL_NOTES`.
    """
    *own, rest = inspect.signature(function).parameters.values()
    shared = get_type_hints(get_args(rest.annotation)[0], include_extras=True)
    known = shared.keys() | {parameter.name for parameter in own}

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> R:
        # Kernels check their own options, so that a new kernel may bring new ones.
        if (unknown := keywords.keys() - known) and "lambda_" not in shared:
            raise UsageError(f"{function.__name__} has no use for ", Option(min(unknown)), ".")
        given = {key: v for key, v in keywords.items() if v is not None or key not in shared}
        with at_most(given.get("jobs")):
            return function(*arguments, **given)

    spelt = [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=None, annotation=get_args(hint)[0])
        for name, hint in shared.items()
    ]
    doc = inspect.getdoc(function) or ""
    notes = {n: note for n, note in USUAL_NOTES.items() if n in known and f"  {n}: " not in doc}
    notes |= {name: get_args(hint)[1] for name, hint in shared.items()}
    call.__doc__ = doc + "".join(f"\n    {name}: {note}" for name, note in notes.items())
    call.__signature__ = inspect.signature(function).replace(parameters=own + spelt)  # type: ignore[attr-defined]
    return call
