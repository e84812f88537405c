"""Two sources that are in no store: the stretches that they share, and what only each has."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.basics.progress import log
from dynkern.basics.wording import Message
from dynkern.compute.workers import Beat, Workers
from dynkern.copies.align.find import shared
from dynkern.copies.stored import track_in
from dynkern.copies.stretch import Stretch, own_spans
from dynkern.copies.track import Track
from dynkern.copies.verify.closeups import closeups
from dynkern.copies.verify.findings import Findings
from dynkern.copies.verify.sections import JOINT_SECONDS, Subject
from dynkern.copies.verify.sidecars import Sidecars
from dynkern.copies.verify.verifier import Request, Verifier
from dynkern.models.footage import Footage
from dynkern.video.ranges import Span
from dynkern.video.reading import Reading
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source

STILL_SHARE = 0.8  # If nothing moves, this share of the shorter file must look the same.


class FileReport(NamedTuple):
    name: str
    span: Span
    findings: Findings  # what only it has, within the shared stretches
    sidecars: list[str]  # the names of those that only it has


class PairReport(NamedTuple):
    files: tuple[FileReport, FileReport]
    stretches: list[Stretch]
    closeups: Sequence[np.ndarray] = ()  # of the patch in which the two differ most


class _Skimmed(NamedTuple):
    track: Track
    subject: Subject
    notices: list[str]


def compare_sources(
    inputs: Sequence[tuple[Source, Span | None]],
    fps: float | None,
    workers: Workers,
    with_closeups: bool,
) -> PairReport:
    """Each of the two inputs is a source and, if not all of it is meant, a range."""
    ours, theirs = _read_both(inputs, fps, workers)
    names = [source.name for source, _ in inputs]
    if ours.track.frames.shape[1:] != theirs.track.frames.shape[1:]:
        raise InputError(
            f"{names[0]} and {names[1]} hold different kinds of data. "
            "Compare video with video, or features with as many features."
        )
    stretches = _shared(ours.track, theirs.track)
    findings, sidecars = [Findings(), Findings()], Sidecars()
    pictures: Sequence[np.ndarray] = ()
    if stretches and ours.track.has_pictures:
        requests = (
            _request(ours.subject, theirs.subject, stretches, inputs[0][1]),
            _request(theirs.subject, ours.subject, [s.swapped() for s in stretches], inputs[1][1]),
        )
        findings = Verifier(workers, {}).findings(requests)
        if with_closeups and findings[0].worst:
            pictures = workers.call(closeups, (requests[0], findings[0].worst))
    paths = [source.path for source, _ in inputs]
    are_files = bool(stretches) and all(source.array is None for source, _ in inputs)
    beside = [sidecars.beyond(*pair) if are_files else [] for pair in (paths, paths[::-1])]
    first, second = (
        FileReport(name, reading.subject.span, found, [path.name for path in files])
        for name, reading, found, files in zip(names, (ours, theirs), findings, beside, strict=True)
    )
    return PairReport((first, second), stretches, pictures)


def _request(
    ours: Subject, theirs: Subject, stretches: list[Stretch], span: Span | None
) -> Request:
    """If a file has other footage too, the inexact ends of each stretch are not compared."""
    if span or own_spans(*ours.span, stretches):
        return Request(ours, theirs, stretches, margin=-JOINT_SECONDS)
    return Request(ours, theirs, stretches)


def _read_both(
    inputs: Sequence[tuple[Source, Span | None]], fps: float | None, workers: Workers
) -> list[_Skimmed]:
    task = partial(_read, FitSettings(fps=fps), workers.count)
    outcomes = {number: outcome for (number, _), outcome in workers.run(task, enumerate(inputs))}
    readings = []
    for number, (source, _) in enumerate(inputs):
        if isinstance(outcome := outcomes[number], InputError):
            raise InputError(f"Cannot compare {source.name}: ", outcome.message)
        for notice in outcome.notices:
            log.warning(Message(f"{source.name}: ", notice))
        readings.append(outcome)
    return readings


def _read(
    settings: FitSettings, threads: int, job: tuple[int, tuple[Source, Span | None]], beat: Beat
) -> _Skimmed:
    _, (source, span) = job
    model, notices = Footage(), list[str]()
    reading = Reading(
        source,
        settings,
        notify=notices.append,
        beat=beat,
        watch=model.see,
        span=span,
        threads=threads,
    )
    reading.skim()
    track, size = track_in(model.finish(reading.recording)), reading.recording.resolution
    subject = Subject(source, (track.start, track.end), track.rate, size, settings.fps)
    return _Skimmed(track, subject, notices)


def _shared(ours: Track, theirs: Track) -> list[Stretch]:
    stretches = shared(ours, theirs, idle=True)
    if not stretches or any(stretch.moving for stretch in stretches):
        return stretches
    if sum(s.seconds for s in stretches) < STILL_SHARE * min(ours.seconds, theirs.seconds):
        return []
    log.warning(
        "Nothing moves in what these share. It looks the same, "
        "but so may two recordings from one fixed camera."
    )
    return stretches
