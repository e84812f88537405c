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
    "dpi": "The resolution of the picture, in dots per inch.",
}


class ResourceOptions(TypedDict, total=False):
    jobs: Annotated[int | None, "Cores to use; all by default."]
    memory: Annotated[
        int | str | None,
        'The memory for models and blocks of pairs, in bytes or as text such as "2G".',
    ]
    device: Annotated[str | None, '"cpu", the default, or "cuda".']
    scheduler: Annotated[str | None, "The address of a Dask scheduler to compare on."]


class KernelOptions(ResourceOptions, total=False):
    """`list_kernels` tells which kernel takes which, and their defaults."""

    mirror_blind: Annotated[bool | None, "Count a clip and its mirror image as the same."]
    lambda_: Annotated[
        float | None, "The rate of discounting: frame t has the weight exp(-lambda_ · t)."
    ]
    noise: Annotated[
        str | None, '"shared" if the same random noise drives both models, or "independent".'
    ]
    start: Annotated[
        str | None, '"first" starts at the first frames, and "stationary" averages over all starts.'
    ]
    background: Annotated[
        bool | None, "Whether the mean frames are compared too, or only the motion."
    ]
    view: Annotated[
        str | None,
        '"pixels" for the model of whole frames, or "patches" for that of small patches.',
    ]
    weight: Annotated[
        PathLike | ArrayLike | None, "A picture or an array that gives each pixel a weight."
    ]
    normalize: Annotated[
        bool | None, "Scale the kernel so that each clip's value with itself is 1."
    ]
    q: Annotated[int | None, "The order of the compound kernel."]
    s: Annotated[float | None, "The weight of the Fredholm kernel's higher orders."]
    base: Annotated[str | None, 'How the nonlinear kernel compares two frames: "rbf" or "linear".']
    width: Annotated[float | None, "The width of that RBF, in grey levels from 0 to 1."]
    landmarks: Annotated[int | None, "Frames of each clip that the nonlinear kernel keeps."]
    vector_weight: Annotated[
        float | Sequence[float] | None,
        "How much given vectors count beside the blend, from 0 to 1. `evaluate` takes several.",
    ]


class FitOptions(TypedDict, total=False):
    """A store keeps those of its first fit."""

    size: Annotated[
        Sequence[int] | None, "The width and height of the modelled frames; (64, 48) by default."
    ]
    order: Annotated[int | None, "The number of states in a model; 10 by default."]
    center: Annotated[
        bool | None, "Subtract the mean frame, which the paper does not; True by default."
    ]
    crop: Annotated[bool | None, "Cut off black bars; True by default."]
    region: Annotated[Sequence[int] | str | None, "Model only (x, y, width, height) of the frame."]
    fps: Annotated[float | None, "Resample video to this rate. Arrays are taken to run at it."]
    skip_frames: Annotated[int | None, "Frames to drop from the start of each file."]
    split: Annotated[
        str | None,
        'How a file becomes clips: "file" (the default), "windows", "shots" or "random".',
    ]
    clip_frames: Annotated[int | None, "The frames in a window or a random clip; 120 by default."]
    stride: Annotated[
        int | None, "The frames from one window's start to the next; by default their length."
    ]
    count: Annotated[int | None, "The number of random clips from each file; 10 by default."]
    seed: Annotated[int | None, "The seed of the random clips; 0 by default."]
    stabilize: Annotated[
        str | None,
        'Which poles of an unstable model shrink: "all" (the default), "unstable", "none".',
    ]
    delays: Annotated[
        bool | None,
        "Use delay embedding if a series has fewer channels than `order`; True by default.",
    ]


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
