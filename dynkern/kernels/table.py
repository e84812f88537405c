"""The kernels by name, and their options."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, fields
from typing import Any

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_choice, coerced
from dynkern.basics.wording import Option
from dynkern.kernels.base import Kernel
from dynkern.kernels.bhattacharyya import Bhattacharyya
from dynkern.kernels.blend import BlendKernel, Tangent
from dynkern.kernels.compound import Compound, Determinant, Fredholm
from dynkern.kernels.cosine import Cosine, Joint
from dynkern.kernels.martin import Cepstral, Martin
from dynkern.kernels.mirror_blind import MirrorBlind
from dynkern.kernels.nonlinear import Nonlinear
from dynkern.kernels.series import SeriesKernel
from dynkern.kernels.trace import Trace
from dynkern.models.table import MODELS

_ALL = (
    BlendKernel,
    Tangent,
    SeriesKernel,
    Bhattacharyya,
    Trace,
    Martin,
    Cepstral,
    Determinant,
    Compound,
    Fredholm,
    Nonlinear,
    Cosine,
    Joint,
)
KERNELS: dict[str, type[Kernel]] = {kernel.name: kernel for kernel in _ALL}


def default_kernel(features: int | None, models: Collection[str] | None) -> str:
    """For a new store of frames or of so many `features`, which has these models, or all."""
    for name in [SeriesKernel.name, *KERNELS]:  # `series` suits only feature vectors
        kernel = KERNELS[name]()
        has_models = models is None or set(kernel.models) <= set(models)
        if has_models and suits(kernel, features) and not kernel.uses_vectors:
            return name
    return BlendKernel.name


def suits(kernel: Kernel, features: int | None) -> bool:
    return all(MODELS[model].suits(bool(features)) for model in kernel.models)


def option_names(name: str) -> list[str]:
    check_choice(Option("kernel"), name, KERNELS)
    return [field.name for field in fields(KERNELS[name])]


def make_kernel(name: str, mirrored_at: Sequence[int] | None = None, **options: Any) -> Kernel:
    """The named kernel, with its view's defaults for the options left out.

    With `mirrored_at`, the size of the frames, it is blind to left and right.
    """
    if mirrored_at:
        width, height = mirrored_at
        return MirrorBlind(inner=make_kernel(name, **options), size=(width, height))
    known = option_names(name)
    for option, value in options.items():
        if option not in known:
            takers = [other for other in KERNELS if option in option_names(other)]
            if not takers:
                raise UsageError(f"There is no option {option!r}. See the function's help.")
            raise UsageError(
                f"The {name} kernel has no use for ",
                Option(option, value if isinstance(value, bool) else None),
                ". Drop it, or choose ",
                Option("kernel", takers[0]),
                "".join(f" or {other}" for other in takers[1:]) + ".",
            )
    if options.get("view") == "patches":
        options = getattr(KERNELS[name], "patch_defaults", {}) | options
    return KERNELS[name](**coerced(KERNELS[name], options))


def describe(kernel: Kernel) -> dict[str, Any]:
    """Arguments for `make_kernel` that give this kernel back, fit for JSON."""
    if isinstance(kernel, MirrorBlind):
        return describe(kernel.inner) | {"mirrored_at": list(kernel.size)}
    return {"name": kernel.name, **asdict(kernel)}


def title(kernel: Kernel) -> str:
    """The kernel's name, with the flags that set it apart from its defaults."""
    if isinstance(kernel, MirrorBlind):
        return f"{title(kernel.inner)} {Option('mirror_blind').for_shell}"
    options = asdict(kernel)
    view = {"view": "patches"} if options.get("view") == "patches" else {}
    defaults = asdict(make_kernel(kernel.name, None, **view)) | {"view": "pixels"}
    changed = {name: value for name, value in options.items() if value != defaults[name]}
    changed |= {name: options[name] for name in options.keys() & {"vector_weight"}}  # always shown
    flags = [Option(name, None if name == "weight" else value) for name, value in changed.items()]
    return " ".join([kernel.name, *(flag.for_shell for flag in flags)])
