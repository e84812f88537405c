"""Shared stretches as the rows of `overlaps` and `compare`."""

from dynkern.copies.stretch import WHOLE, Rect, Stretch

COLUMNS = (
    *("path", "start", "end", "other", "other_start", "other_end", "match"),
    *("speed", "mirrored", "turn", "crop", "other_crop"),
)


def row_of(path: str, other: str, stretch: Stretch) -> tuple[object, ...]:
    return (
        *side(path, stretch.start, stretch.end),
        *side(other, stretch.other_start, stretch.other_end),
        *(round(stretch.match, 3), round(stretch.speed, 3), stretch.mirrored, stretch.turn),
        *(_in_words(stretch.crop), _in_words(stretch.other_crop)),
    )


def side(path: str, start: float, end: float) -> tuple[str, float, float]:
    return path, round(start, 3) + 0.0, round(end, 3) + 0.0  # adding 0 turns -0 into 0


def _in_words(region: Rect) -> str | None:
    """X, Y, width and height, as shares of the picture."""
    numbers = region.left, region.top, region.right - region.left, region.bottom - region.top
    return None if region == WHOLE else " ".join(f"{number:.0%}" for number in numbers)
