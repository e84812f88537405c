"""Which of two copies is the one to keep, and why."""

from collections.abc import Iterator
from typing import NamedTuple

from dynkern.copies.choose import detail, marks
from dynkern.copies.choose.detail import Detail
from dynkern.copies.choose.relate import SLACK, Likeness
from dynkern.models.quality import Facts

LEAST_LENGTH = 2 / 3  # of the best, against any other member of its group
NEARLY = 0.95  # a size, length or rate this near another counts as equal to it
JERKY = 20  # frames a second, below which the rate matters more than the detail
# Differences in the logarithm of energy, as in `Detail`:
TRACE = 0.02  # the least that shrinking a picture loses
MORE_DETAIL = 0.04
SHORTER_NEEDS = 0.15  # to be kept rather than a longer copy
REAL_PIXELS = 0.4  # of fine detail, in a larger copy
NOISY = 1.0
BLOCKY = 0.1  # a difference in `Facts.blocking`
# What a bit is worth in each codec, against H.264. Those not named count as the oldest.
EFFICIENCY = {b"h264": 1.0, b"vp8": 0.8, b"vp9": 1.4, b"hevc": 1.5, b"av1": 1.8, b"vvc": 2.0}
EFFICIENCY |= dict.fromkeys((b"mpeg4", b"msmpeg4v3", b"wmv3", b"vc1", b"theora"), 0.6)
EFFICIENCY |= dict.fromkeys((b"mjpeg", b"prores", b"dnxhd", b"dvvideo", b"gif"), 0.12)
OLDEST = 0.4
BIT_RATE = "highest bit rate for its codec"  # the one merit that cannot be seen


class Merit(NamedTuple):
    """One count on which two copies differ."""

    lead: int  # 1 if the first is ahead, -1 if the other is
    ahead: str  # the words for the one that is ahead
    behind: str
    precious: bool = False  # if so, the one that is ahead is never moved for the other's sake


def merits(pair: Likeness) -> list[Merit]:
    """Every count on which two copies differ, the weightiest first. None at all is a tie."""
    if pair.first.is_identical(pair.other):
        return []
    ours, theirs = pair.first.facts, pair.other.facts
    found = _measured(pair, ours, theirs) if ours and theirs else _declared(pair)
    return [merit for merit in found if merit.lead]


def advantages(pair: Likeness, found: list[Merit]) -> list[str]:
    """What would be lost with the first, though it is not footage, given the pair's merits."""
    # An archive's file heads its group even where the other would have been chosen.
    deciding = [m for m in found[:1] if pair.relation == "same" and m.ahead != BIT_RATE]
    return [m.ahead for m in found if m.lead > 0 and (m.precious or m in deciding)]


def tie_break(pair: Likeness) -> int:
    """A hint too slight to be a reason: each new encoding loses a trace of detail."""
    measured = None if pair.same_frames else _detail(pair)
    return _sign(measured.middle, 0.003) if measured and not measured.doubt else 0


def _declared(pair: Likeness) -> Iterator[Merit]:
    """All that can be said without the `quality` model."""
    first, other = pair.first, pair.other
    yield from _framing(pair)
    yield Merit(_lead(*_pixels(pair)), "highest resolution", "smaller", precious=True)
    yield _length(pair)
    yield Merit(_lead(first.rate, other.rate), "highest rate", "lower rate")


def _measured(pair: Likeness, ours: Facts, theirs: Facts) -> Iterator[Merit]:
    smoother = _lead(ours.rate, theirs.rate, 0.72)
    # In a starved encode the repeats flicker, and seem new.
    if smoother and smoother == -_lead(_bits(ours), _bits(theirs), 0.25):
        smoother = _lead(pair.first.rate, pair.other.rate, 0.72)
    rate = Merit(smoother, "highest rate", "lower rate", precious=True)
    jerky, measured = min(ours.rate, theirs.rate) < JERKY, _detail(pair)
    yield Merit(theirs.damaged - ours.damaged, "undamaged", "damaged", precious=True)
    yield from _framing(pair)
    if jerky:
        yield rate
    yield Merit(ours.colour - theirs.colour, "in colour", "grey", precious=True)
    yield Merit(ours.hdr - theirs.hdr, "HDR", "not HDR", precious=True)
    if pair.first.track().has_pictures and not _is_reframed(pair) and not pair.same_frames:
        branded = marks.branding(pair.first.track(), pair.other.track(), pair.longest)
        yield Merit(-branded, "no logo", "logo or captions", precious=True)
    picture = _picture(pair, ours, theirs, measured)
    yield picture
    yield Merit(ours.sound - theirs.sound, "with sound", "silent")
    yield _length(pair)
    if not jerky:
        yield rate
    yield Merit(_sign(ours.bit_depth - theirs.bit_depth), "greatest bit depth", "lower bit depth")
    bits = _lead(_bits(ours), _bits(theirs), 0.8)
    # Bits that bought less detail were spent on encoding a copy again.
    if not picture.lead and bits != -tie_break(pair):
        yield Merit(bits, BIT_RATE, "lower bit rate")


def _picture(pair: Likeness, ours: Facts, theirs: Facts, measured: Detail | None) -> Merit:
    larger = _lead(*_pixels(pair), 0.85)
    resolution = Merit(larger, "highest resolution", "smaller", precious=not _is_reframed(pair))
    if measured is None:
        return resolution
    bits, blockier = _lead(_bits(ours), _bits(theirs), 0.9), ours.blocking - theirs.blocking
    blocky, noisy = _sign(blockier, BLOCKY), _sign(measured.noise, NOISY)
    if blocky and blocky == -bits and blocky not in (-larger, -noisy):
        return Merit(-blocky, "fewest blocks", "blocky")
    if noisy and noisy * measured.middle < TRACE + min(measured.doubt, 0.03):
        return resolution if noisy == -larger else Merit(-noisy, "least noise", "noisy")
    # An enlargement hides its source's blocks, but keeps them as structure in the plain parts.
    if blocky == -bits == -larger != 0 and blocky * measured.noise > NOISY / 4:
        return resolution
    if larger and _is_enlarged(larger * measured.middle, larger * measured.fine, measured.doubt):
        return Merit(-larger, "not enlarged", "larger, with no more detail")
    if larger:
        return resolution
    lead = _sign(measured.middle, MORE_DETAIL + measured.doubt)
    shorter = lead == -_length(pair).lead and abs(measured.middle) < SHORTER_NEEDS + measured.doubt
    return Merit(0 if shorter or lead == -bits else lead, "most detail", "less detail")


def _is_enlarged(middle: float, fine: float, doubt: float) -> bool:
    """From the larger copy's lead in detail. To keep an enlargement is the lesser mistake."""
    if doubt:
        return middle < TRACE and fine < REAL_PIXELS / 2
    return fine < -REAL_PIXELS / 2 or (middle < TRACE and fine + 5 * middle < REAL_PIXELS)


def _framing(pair: Likeness) -> Iterator[Merit]:
    ours, theirs = (
        marks.surround(side.first.track(), side.longest) for side in (pair, pair.swapped())
    )
    yield Merit((ours == "scene") - (theirs == "scene"), "whole picture", "cropped")
    yield Merit((theirs == "blur") - (ours == "blur"), "no backdrop", "on a backdrop")


def _length(pair: Likeness) -> Merit:
    """By footage rather than by seconds, since a copy that plays slower has no more."""
    more = pair.lacking_seconds - pair.swapped().lacking_seconds
    return Merit(_sign(more, SLACK), "longest", "shorter")


def _detail(pair: Likeness) -> Detail | None:
    ours, theirs = pair.first.facts, pair.other.facts
    if not (ours and theirs) or _is_reframed(pair):
        return None
    return detail.compare(ours, theirs, list(pair.stretches))


def _is_reframed(pair: Likeness) -> bool:
    return marks.is_cropped(pair.longest.crop) or marks.is_cropped(pair.longest.other_crop)


def _pixels(pair: Likeness) -> tuple[float, float]:
    """How many each copy spends on the picture that both show."""
    first, other = pair.first.facts or pair.first, pair.other.facts or pair.other
    stretch = pair.longest
    return (
        first.width * first.height * stretch.crop.area,
        other.width * other.height * stretch.other_crop.area,
    )


def _bits(facts: Facts) -> float:
    """The bit rate, as if it were H.264's. Frames that are stored without a codec lose nothing."""
    return facts.bit_rate * EFFICIENCY.get(facts.codec, OLDEST) if facts.codec else float("inf")


def _lead(ours: float, theirs: float, nearly: float = NEARLY) -> int:
    return int(theirs < nearly * ours) - int(ours < nearly * theirs)


def _sign(value: float, least: float = 0) -> int:
    return int(value > least) - int(value < -least)
