"""A whole cut, traced one section at a time, so that memory does not grow with its length."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.compute.workers import Workers
from dynkern.copies.conform.archive import Archive, Guess
from dynkern.copies.conform.edits import Edit, joined
from dynkern.copies.conform.reels import Decode, Reel, SourceReels, read_reel
from dynkern.copies.conform.search import SectionSearch
from dynkern.copies.conform.section import Section
from dynkern.copies.conform.transitions import with_transitions
from dynkern.copies.stretch import Rect
from dynkern.video.decoding import NO_FRAME
from dynkern.video.source import Source

SECTION_FRAMES = 1000
OVERLAP_SECONDS = 2.5  # at a section's end, that are traced again with the next one


@dataclass
class TracedCut:
    source: Source
    edges: np.ndarray  # seconds at which each frame starts, and the last one ends
    aspect: float
    edits: list[Edit] = field(default_factory=list)  # in order; those of a dissolve overlap


def trace_cut(
    source: Source, archive: Archive, workers: Workers, advance: Callable[[int], None]
) -> TracedCut:
    """Raises InputError if the cut cannot be decoded. `advance` is told of the frames done."""
    reels, times, edits, done = SourceReels(archive, workers), [], list[Edit](), 0
    held: Section | None = None
    for reel, end, is_last in _reels_of(source, archive.fps, workers):
        edges = np.concatenate([held.times if held else [], reel.times, [end]])
        frames = np.concatenate([held.frames, reel.frames]) if held else reel.frames
        section = Section(edges, frames, reel.aspect)
        search = SectionSearch(section, archive, reels)
        search.run(_going_on(edits, done, section, archive))
        found = with_transitions(search.chosen(), section, reels)
        stop = len(section) if is_last else _handover(found, section)
        for edit in found:
            if edit.frames.start < stop:
                kept = edit.over(range(edit.frames.start, min(edit.frames.stop, stop)))
                kept = replace(kept, fade_out=edit.fade_out * (edit.frames.stop <= stop))
                edits.append(kept.moved(done))
        times.append(section.edges[: stop + is_last])
        held, done = Section(edges[stop:], frames[stop:], reel.aspect), done + stop
        reels.forget()
        advance(stop)
    edges = np.concatenate(times)
    return TracedCut(source, edges, section.aspect, joined(edits, edges, archive))


def _reels_of(
    source: Source, fps: float | None, workers: Workers
) -> Iterator[tuple[Reel, float, bool]]:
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
        yield (
            Reel(reel.times[:SECTION_FRAMES], reel.frames[:SECTION_FRAMES], reel.aspect),
            start,
            False,
        )


def _handover(edits: list[Edit], section: Section) -> int:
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


def _going_on(edits: list[Edit], done: int, section: Section, archive: Archive) -> list[Guess]:
    """A guess that the last edit goes on in this section."""
    if not edits or (last := edits[-1]).frames.stop < done:
        return []
    step = archive.step_at(last.file, float(last.retiming(np.array(section.probes[0].time))))
    return [Guess(1.0, 0, last.file, step, Rect(*last.placements[-1].tolist()))]
