"""How files become clips and clips become models. A store has one set of these."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from dynkern.basics import limits
from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.limits import check_choice, check_range
from dynkern.basics.wording import Option

SPLITS = ("file", "windows", "shots", "random")


class Region(NamedTuple):
    """A rectangle of a source's upright frame, in its own pixels."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def of(cls, given: str | Iterable[int]) -> Self:
        """From "X,Y,W,H", or from four whole numbers."""
        try:
            parts = given.split(",") if isinstance(given, str) else given
            region = cls(*(int(str(part)) for part in parts))
        except (TypeError, ValueError):
            raise UsageError(
                Option("region"),
                f" is {given!r}. Give X,Y,W,H: the left, top, width and height, in whole pixels.",
            ) from None
        if min(region.x, region.y) < 0 or min(region.width, region.height) < limits.MIN_SIDE:
            raise UsageError(
                Option("region"),
                f" is {region}. X and Y must be at least 0, ",
                f"and W and H at least {limits.MIN_SIDE}.",
            )
        return region

    def __str__(self) -> str:
        return ",".join(map(str, self))

    def box(self, width: int, height: int) -> tuple[slice, slice]:
        """Its rows and columns in a frame of this size."""
        right, bottom = self.x + self.width, self.y + self.height
        if right > width or bottom > height:
            raise InputError(
                f"has frames of {width}x{height}, but ",
                Option("region"),
                f" {self} reaches to {right},{bottom}. Choose a region inside the frame.",
            )
        return slice(self.y, bottom), slice(self.x, right)


@dataclass(frozen=True)
class FitSettings:
    size: tuple[int, int] = (64, 48)  # width, height
    order: int = 10
    center: bool = True
    crop: bool = True
    fps: float | None = None  # None: the file's own rate, thinned to about 30 at most
    skip_frames: int = 0
    split: str = "file"
    clip_frames: int = 120
    stride: int | None = None  # None: windows do not overlap
    count: int = 10  # random clips from each file
    seed: int = 0
    region: tuple[int, ...] | None = None  # X, Y, W, H: the part of the frame that is modelled
    stabilize: str = "all"  # which poles of an unstable model are moved inside the unit circle
    delays: bool = True  # a series with fewer features than `order` reaches it by delay embedding
    # How frames become grey; see `Miniatures.from_luma`. A store keeps the version that it began
    # with, so that a copy which is fitted later gets the very same models.
    grey_version: int = field(default=2, compare=False)

    def __post_init__(self) -> None:
        width, height = self.size
        if min(width, height) < limits.MIN_SIDE or width * height > limits.MAX_PIXELS:
            raise UsageError(
                Option("size"),
                f" is {width}x{height}. Choose sides of at least {limits.MIN_SIDE} "
                f"and at most {limits.MAX_PIXELS:,} pixels in all (640x480).",
            )
        check_choice(Option("split"), self.split, SPLITS)
        check_choice(Option("stabilize"), self.stabilize, limits.STABILIZERS)
        if self.region is not None:  # a store's manifest gives a list
            object.__setattr__(self, "region", tuple(Region.of(self.region)))
        longest = min(limits.MAX_CLIP_FRAMES, limits.MAX_CLIP_VALUES // (width * height))
        check_range(Option("order"), self.order, 1, limits.MAX_ORDER)
        check_range(Option("clip_frames"), self.clip_frames, 2, longest)
        check_range(Option("skip_frames"), self.skip_frames, 0, 10**9)
        check_range(Option("count"), self.count, 1, limits.MAX_COUNT)
        check_range(Option("seed"), self.seed, 0, 2**63 - 1)
        if self.stride is not None:
            check_range(Option("stride"), self.stride, 1, 10**9)
        if self.fps is not None:
            check_range(Option("fps"), self.fps, 0.001, 1000)
