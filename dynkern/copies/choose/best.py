"""Which of two copies is the one to keep, and why.

The copies are compared on a list of merits, such as damage, resolution and sound. The first merit
in which they differ decides.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from dynkern.copies.choose import detail
from dynkern.copies.choose.detail import PictureMeasures, lead, sign
from dynkern.copies.choose.members import Copy
from dynkern.copies.choose.relate import END_SECONDS, CopyPair
from dynkern.copies.choose.surround import is_cropped, surround
from dynkern.copies.verify.findings import Mix

MIN_LENGTH_SHARE = 2 / 3  # The best of a group is at least this long, against any other member.
JERKY_RATE = 20  # frames a second, below which the rate matters more than the detail
# Two amounts count as equal if the smaller is at least this share of the greater.
SAME_RATE_SHARE, SAME_SIZE_SHARE, SAME_BITS_SHARE = 0.72, 0.85, 0.8
STARVED_BITS_SHARE = 0.25  # A copy with less than this share of the other's bit rate is starved.
STARVED_SOUND_BIT_RATE = 50_000  # bits a second
SAME_AGE_SECONDS = 60
COPY_NAME = re.compile(r"\b(copy|copie|copia|kopie|duplicate)\b|\(\d+\)$", re.IGNORECASE)


class Merit(NamedTuple):
    """One respect in which two copies may differ."""

    lead: int  # 1 if the first is ahead, and -1 if the other is
    ahead: str = ""  # the words for the one that is ahead
    behind: str = ""
    irreplaceable: bool = False  # if so, the one that is ahead never moves for the other's sake


class CopyTraits(NamedTuple):
    """What is known about one copy of a pair, apart from what the store records."""

    has_logo: bool = False
    sound_tracks: int = 0  # that are audible
    mix: Mix = Mix()
    is_protected: bool = False
    is_unlisted: bool = False  # the user gave a list of files to move, and this is not on it
    extras: tuple[str, ...] = ()  # such as "subtitles" or "sidecar", which the other lacks
    has_twin: bool = False  # another file has the same bytes


def merits(pair: CopyPair, ours: CopyTraits, theirs: CopyTraits) -> list[Merit]:
    """The differences that a viewer could notice, with the most important first."""
    if pair.first.is_identical(pair.other):
        return []
    return [merit for merit in _merits(pair, ours, theirs) if merit.lead]


def tie_breakers(pair: CopyPair, ours: CopyTraits, theirs: CopyTraits) -> list[Merit]:
    """The differences that suggest which copy is the original, or which the user wants."""
    first, other = pair.first, pair.other
    measures = _picture_measures(pair)
    # Each new encoding loses a trace of detail, so bits that bought less were spent on a copy.
    trace = 0 if pair.same_frames else measures.trace_lead
    bits = 0 if measures.is_regraded else lead(measures.bits_times, 1, SAME_BITS_SHARE)
    either_protected = ours.is_protected or theirs.is_protected
    extras = max(ours.extras, theirs.extras, key=len)
    found = [
        Merit(ours.is_protected - theirs.is_protected, "protected"),
        Merit(0 if either_protected else ours.is_unlisted - theirs.is_unlisted, "not listed"),
        Merit(other.is_link - first.is_link),
        _sound_quality(ours.mix, theirs.mix),
        Merit(sign(len(ours.extras) - len(theirs.extras)), f"with {' and '.join(extras)}"),
        Merit(0 if bits == -trace else bits, "highest bit rate for its codec", "lower bit rate"),
        # Keeping these lets the most room be freed.
        Merit(_is_hard_linked(first) - _is_hard_linked(other)),
        Merit(ours.has_twin - theirs.has_twin),
        Merit(trace),
        Merit(sign(_age(first, other), SAME_AGE_SECONDS)),
        Merit(_is_named_a_copy(other) - _is_named_a_copy(first)),
    ]
    return [merit for merit in found if merit.lead]


def advantages(found: list[Merit], is_as_long: bool) -> list[str]:
    """The merits of the first copy that would be lost if it were moved aside."""
    # An archive's file heads its group even where the other would have been chosen.
    deciding = found[:1] if is_as_long else []
    return [m.ahead for m in found if m.lead > 0 and (m.irreplaceable or m in deciding)]


def has_better_picture(pair: CopyPair) -> int:
    """1 if the first copy's picture is the better, -1 if the other's is, and 0 in a tie."""
    return next((m.lead for m in (*_framing(pair), _picture(pair)) if m.lead), 0)


def _merits(pair: CopyPair, ours: CopyTraits, theirs: CopyTraits) -> Iterator[Merit]:
    """Without the `quality` model, only the framing, size, length and declared rate are known."""
    a, b = pair.first.facts, pair.other.facts
    rates = _rates(pair)
    rate = Merit(lead(*rates, SAME_RATE_SHARE), "highest rate", "lower rate", irreplaceable=True)
    is_jerky = min(rates) < JERKY_RATE
    if a and b:
        yield Merit(b.damaged - a.damaged, "undamaged", "damaged", irreplaceable=True)
    yield from _framing(pair)
    if is_jerky:
        yield rate
    if a and b:
        yield Merit(a.colour - b.colour, "in colour", "grey", irreplaceable=True)
        yield Merit(a.hdr - b.hdr, "HDR", "not HDR", irreplaceable=True)
    yield Merit(theirs.has_logo - ours.has_logo, "no logo", "logo", irreplaceable=True)
    yield _picture(pair)
    words = ("with more sound tracks", "fewer sound tracks")
    words = words if ours.sound_tracks and theirs.sound_tracks else ("with sound", "silent")
    yield Merit(sign(ours.sound_tracks - theirs.sound_tracks), *words)
    separate = _was_mixed_down(ours.mix, theirs.mix) - _was_mixed_down(theirs.mix, ours.mix)
    yield Merit(separate, "separate sound channels", "sound mixed down", irreplaceable=True)
    # Footage counts rather than seconds, since a copy that plays slower has no more.
    more = pair.extra_seconds - pair.swapped().extra_seconds
    yield Merit(sign(more, END_SECONDS), "longest", "shorter")
    if not is_jerky:
        yield rate
    if a and b:
        yield Merit(sign(a.bit_depth - b.bit_depth), "greatest bit depth", "lower bit depth")


def _was_mixed_down(mix: Mix, into: Mix) -> bool:
    """Two languages, on the left and the right, cannot be parted again once they are mono."""
    return mix.separate > 1 and into.distinct == 1


def _sound_quality(ours: Mix, theirs: Mix) -> Merit:
    """More channels or bits are a merit only if the other has too few, since they can be padded."""
    if not (ours.channels and theirs.channels):
        return Merit(0)
    if more := (ours.distinct > theirs.channels) - (theirs.distinct > ours.channels):
        return Merit(more, "most sound channels", "fewer sound channels")
    is_starved = min(ours.bit_rate, theirs.bit_rate) < STARVED_SOUND_BIT_RATE
    richer = lead(ours.bit_rate, theirs.bit_rate, 1 / 2) if is_starved else 0
    return Merit(richer, "best sound", "poorer sound")


def _rates(pair: CopyPair) -> tuple[float, float]:
    """Each copy's frames a second, not counting frames that repeat the one before.

    At a very low bit rate, repeated frames flicker and seem new. If that may explain the higher
    rate, the declared rates are used instead.
    """
    if (a := pair.first.facts) and (b := pair.other.facts):
        starved = -lead(detail.bits(a), detail.bits(b), STARVED_BITS_SHARE)
        if not starved or starved != sign(a.rate - b.rate):
            return a.rate, b.rate
    return pair.first.rate, pair.other.rate


def _framing(pair: CopyPair) -> Iterator[Merit]:
    ours, theirs = (surround(side.first.track(), side.longest) for side in (pair, pair.swapped()))
    yield Merit((ours == "scene") - (theirs == "scene"), "whole picture", "cropped")
    yield Merit((theirs == "blur") - (ours == "blur"), "no backdrop", "on a backdrop")


def _picture(pair: CopyPair) -> Merit:
    """Noise, blocks and enlargement add fine structure without detail, so they are judged first."""
    ours = _picture_measures(pair)
    theirs = ours.swapped()
    larger = lead(ours.pixels_times, 1, SAME_SIZE_SHARE)
    # A crop that was scaled back up has more pixels on what it shows, but no larger a frame.
    first, other = (copy.width * copy.height for copy in (pair.first, pair.other))
    may_be_enlarged = _is_reframed(pair) and lead(first, other, SAME_SIZE_SHARE) != larger
    found = (
        Merit(theirs.is_noisy - ours.is_noisy, "least noise", "noisy"),
        Merit(theirs.is_blocky - ours.is_blocky, "fewest blocks", "blocky"),
        Merit(theirs.is_enlarged - ours.is_enlarged, "not enlarged", "larger, with no more detail"),
        Merit(larger, "highest resolution", "smaller", irreplaceable=not may_be_enlarged),
        Merit(ours.is_sharper - theirs.is_sharper, "most detail", "less detail"),
    )
    return next((merit for merit in found if merit.lead), Merit(0))


def _picture_measures(pair: CopyPair) -> PictureMeasures:
    a, b, stretch = pair.first.facts, pair.other.facts, pair.longest
    first, other = a or pair.first, b or pair.other
    pixels = first.width * first.height * stretch.crop.area
    other_pixels = other.width * other.height * stretch.other_crop.area
    times = pixels / other_pixels if other_pixels else 1.0
    if not (a and b):
        return PictureMeasures(times)
    return detail.measure(a, b, () if _is_reframed(pair) else pair.stretches, times)


def _is_reframed(pair: CopyPair) -> bool:
    return is_cropped(pair.longest.crop) or is_cropped(pair.longest.other_crop)


def _is_hard_linked(copy: Copy) -> bool:
    return copy.disk is not None and copy.disk.names > 1


def _age(first: Copy, other: Copy) -> float:
    """By how many seconds the first is the older."""
    return other.disk.modified - first.disk.modified if first.disk and other.disk else 0


def _is_named_a_copy(copy: Copy) -> bool:
    return bool(COPY_NAME.search(Path(copy.path or "").stem.replace("_", " ")))
