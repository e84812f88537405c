"""Choosing and picturing the passages in which the page plays a copy beside another file."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import zip_longest

import cv2
import numpy as np

from dynkern.copies.choose.members import Copy, Group, Member
from dynkern.render.page_content import Passage, TimeSpan
from dynkern.video.clip import PREVIEW_FRAMES
from dynkern.video.previews import jpeg_within
from dynkern.video.ranges import uncovered

# A file's pictures at these times, with this longest side; or none, if it cannot be read.
PicturesAt = Callable[[Copy, np.ndarray, int], list[np.ndarray]]

PASSAGE_SECONDS = 1.5  # The page plays a passage at its true speed.
MAX_PASSAGES = 6  # of a pair. Each costs a seek in both files.
# For both strips of a passage: what is still legible, what is good, and what is plenty.
MIN_BYTES, GOOD_BYTES, MAX_BYTES = 15_000, 60_000, 120_000
_SLIVER_SECONDS = 0.5  # the edges of a shared stretch are no surer than this
_PIXELS_A_BYTE = 11  # a JPEG of fair quality


def film_pairs(groups: list[Group], pictures_at: PicturesAt, room: int) -> dict[int, list[Passage]]:
    """Each copy's passages, by the number of its file, in `room` bytes of pictures in all.

    The more pairs, the fewer and smaller their passages. If that is not enough, the last get none.
    """
    copies_of = defaultdict(list)
    for group in groups:
        for member in group.copies:
            copies_of[member.other or group.best.copy].append(member)
    share = max(room // max(sum(map(len, copies_of.values())), 1), MIN_BYTES)
    count = min(max(share // GOOD_BYTES, 1), MAX_PASSAGES)
    strip_bytes = min(share // count, MAX_BYTES) // 2
    filmed: dict[int, list[Passage]] = {}
    for other, copies in copies_of.items():
        members = copies[: max(room // share - len(filmed), 0)]
        plans = [choose_passages(member, other, count) for member in members]
        in_other = [passage.in_other for plan in plans for passage in plan if passage.in_other]
        other_strips = _strips(other, in_other, pictures_at, strip_bytes)
        if in_other and not other_strips:
            continue
        for member, plan in zip(members, plans, strict=True):
            in_copy = [passage.in_copy for passage in plan if passage.in_copy]
            strips = _strips(member.copy, in_copy, pictures_at, strip_bytes)
            passages = filmed[member.copy.source] = []
            for one in plan if strips or not in_copy else ():
                ours, theirs = strips.get(one.in_copy, b""), other_strips.get(one.in_other, b"")
                passages.append(replace(one, strip=ours, other_strip=theirs))
    return filmed


def choose_passages(member: Member, other: Copy, count: int) -> list[Passage]:
    """Up to `count` passages, spread over both files. None crosses the edge of a shared stretch.

    Shared footage in which the pictures differ, other shared footage, and what only either file
    has take turns, so that even a few passages show something of each.
    """
    shared = shared_passages(member)
    kinds = (
        list(_differing(member)),
        shared,
        [Passage(span) for span in _gaps(member.copy, (p.in_copy for p in shared))],
        [Passage(None, span) for span in _gaps(other, (p.in_other for p in shared))],
    )
    longest_first = (sorted(kind, key=lambda part: -part.span.seconds) for kind in kinds)
    parts = [part for turn in zip_longest(*longest_first) for part in turn if part][:count]
    if not parts:
        return []
    seconds = np.array([part.span.seconds for part in parts])
    dealt = np.ones(len(parts), int)
    while dealt.sum() < count and (seconds / dealt).max() > PASSAGE_SECONDS:
        dealt[(seconds / dealt).argmax()] += 1
    chosen = [one for part, n in zip(parts, dealt, strict=True) for one in _spread(part, n)]
    return sorted(chosen, key=lambda passage: (passage.in_copy is None, passage.span))


def shared_passages(member: Member) -> list[Passage]:
    """Its whole stretches, in the copy's order."""
    passages = (
        Passage(TimeSpan(one.start, one.end), TimeSpan(one.other_start, one.other_end))
        for one in member.stretches
    )
    return sorted(passages, key=lambda passage: passage.span)


def _differing(member: Member) -> Iterator[Passage]:
    """The parts of its shared stretches in which the second look found another picture."""
    for stretch in member.stretches:
        for start, end in member.findings.picture:
            span = TimeSpan(max(start, stretch.start), min(end, stretch.end))
            if 0 < span.seconds < stretch.seconds - _SLIVER_SECONDS:  # or the stretch shows it
                yield Passage(span, TimeSpan(*map(stretch.other_time, span)))


def _gaps(file: Copy, spans: Iterable[TimeSpan | None]) -> list[TimeSpan]:
    """The parts of a file that lie outside these spans, but for slivers."""
    gaps = uncovered((file.start, file.end), filter(None, spans), _SLIVER_SECONDS)
    return [TimeSpan(*gap) for gap in gaps]


def _spread(part: Passage, count: int) -> Iterator[Passage]:
    half = min(PASSAGE_SECONDS, part.span.seconds / count) / 2
    for middle in _middles(part.span, count).tolist():
        ends = middle - half, middle + half
        in_copy, in_other = (
            whole and TimeSpan(*np.interp(ends, part.span, whole).tolist())
            for whole in (part.in_copy, part.in_other)
        )
        yield Passage(in_copy, in_other)


def _middles(span: TimeSpan, count: int) -> np.ndarray:
    """The middles of `count` equal parts."""
    return np.linspace(span.start, span.end, 2 * count + 1)[1::2]


def _strips(
    file: Copy, spans: list[TimeSpan], pictures_at: PicturesAt, budget: int
) -> dict[TimeSpan | None, bytes]:
    """A strip for each span, from one reading of the file; or none at all."""
    if not spans:
        return {}
    times = np.concatenate([_middles(span, PREVIEW_FRAMES) for span in spans])
    side = round((1.5 * _PIXELS_A_BYTE * budget / PREVIEW_FRAMES) ** 0.5)
    if not (pictures := pictures_at(file, times, side)):
        return {}
    size = pictures[0].shape[1::-1]  # a stream may change it
    frames = np.stack([cv2.resize(picture, size) for picture in pictures])
    runs = zip(spans, np.split(frames, len(spans)), strict=True)
    return {span: jpeg_within(np.hstack(list(run)), budget) for span, run in runs}
