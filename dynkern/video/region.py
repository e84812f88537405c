"""A rectangle of a source's upright frame, in its own pixels."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.limits import MIN_SIDE
from dynkern.basics.wording import Option


class Region(NamedTuple):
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
        if min(region.x, region.y) < 0 or min(region.width, region.height) < MIN_SIDE:
            raise UsageError(
                Option("region"),
                f" is {region}. X and Y must be at least 0, and W and H at least {MIN_SIDE}.",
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
