"""Where work runs, and how much of the machine it may take."""

import re
from dataclasses import dataclass
from typing import Any

from dynkern.basics.arrays import Arrays
from dynkern.basics.errors import DynkernError, UsageError
from dynkern.basics.limits import check_choice, check_range
from dynkern.basics.wording import Option
from dynkern.compute import machine

DEFAULT_MEMORY = 2 * 2**30
MIN_MEMORY = 2**20
WORKER_MEMORY = 2**29  # a process with its libraries, a decoder and a clip's frames


@dataclass(frozen=True)
class Resources:
    jobs: int | None = None  # None: every core
    memory: int | str | None = None  # bytes, or text such as "2G"
    device: str = "cpu"
    scheduler: str | None = None

    def __post_init__(self) -> None:
        check_choice(Option("device"), self.device, ("cpu", "cuda"))
        if self.jobs is not None:
            check_range(Option("jobs"), self.jobs, 1, 4096)
        if self.memory is not None and parse_size(self.memory) < MIN_MEMORY:
            raise UsageError(
                Option("memory"), f" is {self.memory}. Give at least 1M, as in 500M or 2G."
            )
        if self.device == "cuda" and not self.scheduler:
            gpu()

    @property
    def workers(self) -> int:
        """By default one a core, as far as memory goes."""
        if self.jobs:
            return self.jobs
        return max(1, min(machine.cores(), machine.memory() // WORKER_MEMORY))

    @property
    def budget(self) -> int:
        """Bytes for models and tiles. A GPU holds those, so there its memory sets the default."""
        if self.memory is not None:
            return parse_size(self.memory)
        if self.device == "cuda" and not self.scheduler:
            return int(0.7 * gpu().cuda.Device().mem_info[1])
        return min(DEFAULT_MEMORY, machine.memory() // 3)

    def to_device(self, arrays: Arrays) -> Arrays:
        if self.device == "cpu":
            return arrays
        return {name: gpu().asarray(array, order="C") for name, array in arrays.items()}


def parse_size(size: int | str) -> int:
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*(?:([KMGT])I?)?B?", str(size).strip().upper())
    if not match:
        raise UsageError(Option("memory"), f" is {size!r}. Give a size such as 500M or 2G.")
    return int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))


def gpu() -> Any:
    """CuPy, once it is known to see a GPU."""
    try:
        import cupy
    except ImportError as error:
        raise DynkernError(
            Option("device", "cuda"),
            " needs CuPy, which is missing or broken. "
            "Install dynkern with its `gpu` extra, or use ",
            Option("device", "cpu"),
            ".",
        ) from error
    try:
        cupy.cuda.Device().use()
    except RuntimeError as error:
        raise DynkernError(
            Option("device", "cuda"),
            f" found no usable GPU ({error}). Check the driver with nvidia-smi, or use ",
            Option("device", "cpu"),
            ".",
        ) from error
    return cupy
