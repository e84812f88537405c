"""How files become clips and clips become models. A store has one set of these."""

from dataclasses import dataclass, field

from dynkern.basics import limits
from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_choice, check_range
from dynkern.basics.wording import Option
from dynkern.video.region import Region

SPLITS = ("file", "windows", "shots", "random")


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
