"""A whole cut, traced one section at a time, so that memory does not grow with its length."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from dynkern.basics.errors import InputError
from dynkern.compute.workers import Workers
from dynkern.copies.conform.archive import Archive, Guess
from dynkern.copies.conform.edits import Edit, joined
from dynkern.copies.conform.listing import ConformedCut, Original
from dynkern.copies.conform.numbering import Numbering, numbering_of
from dynkern.copies.conform.reels import Decode, GreyReel, SourceReels, read_reel
from dynkern.copies.conform.rivals import CopyRanking, weigh_rivals
from dynkern.copies.conform.search import SectionSearch
from dynkern.copies.conform.section import CutSection
from dynkern.copies.conform.transitions import with_transitions
from dynkern.copies.stretch import Rect
from dynkern.video.decoding import NO_FRAME
from dynkern.video.source import Source
from dynkern.video.timecode import Timecode

SECTION_FRAMES = 1000
OVERLAP_SECONDS = 2.5  # at a section's end, that are traced again with the next one


def conform_cut(
    source: Source,
    timecode: Timecode,
    archive: Archive,
    workers: Workers,
    advance: Callable[[int], None],
) -> ConformedCut:
    """Raises InputError if the cut cannot be decoded. `advance` is told of the frames done."""
    with threadpool_limits(1):  # the products are so small that threads only slow them
        edges, aspect, edits = trace_cut(source, archive, workers, advance)
    originals = _originals([edit.file for edit in edits], archive, workers)
    return ConformedCut(source, Numbering(edges, timecode), aspect, edits, originals)


def trace_cut(
    source: Source, archive: Archive, workers: Workers, advance: Callable[[int], None]
) -> tuple[np.ndarray, float, list[Edit]]:
    """The times of the cut's frames and of its end, its shape, and its edits."""
    ranking, times, edits, done = CopyRanking(archive.clips), [], list[Edit](), 0
    held: CutSection | None = None
    for reel, end, is_last in _reels_of(source, archive.fps, workers):
        edges = np.concatenate([held.times if held else [], reel.times, [end]])
        frames = np.concatenate([held.frames, reel.frames]) if held else reel.frames
        section, reels = CutSection(edges, frames, reel.aspect), SourceReels(archive, workers)
        found = _edits_of(section, _going_on(edits, done, section), reels, ranking)
        stop = len(section) if is_last else _handover(found, section)
        for edit in found:
            if edit.frames.start < stop:
                kept = edit.over(range(edit.frames.start, min(edit.frames.stop, stop)))
                if edit.frames.stop > stop:
                    kept = replace(kept, fade_out=0)
                edits.append(kept.moved(done))
        times.append(edges[: stop + is_last])
        held, done = CutSection(edges[stop:], frames[stop:].copy(), reel.aspect), done + stop
        del section, reels, frames, reel  # before the next are decoded
        advance(stop)
    assert held is not None
    edges = np.concatenate(times)
    return edges, held.aspect, joined(edits, edges, archive)


def _edits_of(
    section: CutSection, expected: list[Guess], reels: SourceReels, ranking: CopyRanking
) -> list[Edit]:
    search = SectionSearch(section, reels.archive, reels)
    search.run(expected)
    weigh_rivals(search, ranking)
    return with_transitions(search.chosen(), section, reels)


def _originals(files: list[int], archive: Archive, workers: Workers) -> dict[int, Original]:
    """The files that a cut uses, in the order of their first use."""
    sources, numberings = archive.clips.sources, dict[int, Numbering]()
    at_hand = {source: file for file in set(files) if (source := archive.source(file))}
    for source, outcome in workers.run(partial(numbering_of, fps=archive.fps), at_hand):
        if isinstance(outcome, InputError):
            archive.give_up(at_hand[source], outcome)
        else:
            numberings[at_hand[source]] = outcome
    return {
        file: Original(
            file,
            sources.name(file),
            sources.path(file),
            (track.start, track.end),
            track.aspect,
            numberings.get(file),
        )
        for file, track in zip(files, map(archive.timing, files), strict=True)
    }


def _reels_of(
    source: Source, fps: float | None, workers: Workers
) -> Iterator[tuple[GreyReel, float, bool]]:
    """Each part of the cut, the time at which it ends, and whether it is the last."""
    start = 0.0
    while True:
        wanted = Decode(source, (start, math.inf), fps, most_frames=SECTION_FRAMES + 2)
        reel = workers.call(read_reel, wanted)
        if not len(reel.times):
            raise InputError(NO_FRAME)
        if len(reel.times) < SECTION_FRAMES + 2:
            yield reel, reel.times[-1] + reel.interval, True
            return
        start = float(reel.times[SECTION_FRAMES])
        part = GreyReel(reel.times[:SECTION_FRAMES], reel.frames[:SECTION_FRAMES], reel.aspect)
        yield part, start, False


def _handover(edits: list[Edit], section: CutSection) -> int:
    """The frame from which the next section takes over: at a cut if there is one, in no fade."""
    overlap = min(section.count(OVERLAP_SECONDS), len(section) // 4)
    costs = np.ones(len(section) + 1)
    for edit in edits:
        costs[[edit.frames.start, edit.frames.stop]] = 0
    for edit in edits:
        first, stop, near = edit.frames.start, edit.frames.stop, overlap // 3
        costs[first + (not edit.fade_in) : first + edit.fade_in + near] += 2
        costs[max(stop - edit.fade_out - near, 0) : stop + bool(edit.fade_out)] += 2
    latest = len(section) - overlap
    return latest - int(costs[latest : latest - 2 * overlap - 1 : -1].argmin())


def _going_on(edits: list[Edit], done: int, section: CutSection) -> list[Guess]:
    """A guess that the last edit goes on in this section."""
    if not edits or (last := edits[-1]).frames.stop < done:
        return []
    time = float(last.retiming(np.array(section.probes[0].time)))
    return [Guess(1.0, 0, last.file, time, Rect(*last.placements[-1].tolist()))]
