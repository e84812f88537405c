"""Taking second looks on all cores, and remembering them by the files' digests."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple

from dynkern.basics.errors import InputError
from dynkern.basics.progress import progress
from dynkern.compute.workers import Beat, Workers
from dynkern.copies.stretch import Stretch
from dynkern.copies.verify.findings import Findings, Inventory, joined
from dynkern.copies.verify.sections import Section, Subject, sections

LOOKS_CACHE = "second-looks-2"  # raise the number whenever a look could find something else
MISSING_SECONDS = 1.0  # if the frames end this long before they should, some were not compared


class Request(NamedTuple):
    """What has `ours` that `theirs` lacks?"""

    ours: Subject
    theirs: Subject
    stretches: Sequence[Stretch]
    margin: float = math.inf  # how far from the stretches to look; by default, at all of ours

    @property
    def key(self) -> str | None:
        if not (self.ours.digest and self.theirs.digest):
            return None
        places = [(round(s.start, 1), round(s.other_start, 1)) for s in self.stretches]
        facts = self.ours.digest, self.theirs.digest, self.ours.fps, self.theirs.fps, places
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


class _Task(NamedTuple):
    request: int
    section: Section | None
    work: Callable[[Beat], Any]


class Verifier:
    """`known` holds earlier results as JSON values, and gets the new ones."""

    def __init__(self, workers: Workers, known: dict[str, Any]) -> None:
        self._workers, self._known = workers, known
        self._inventories: dict[str, Inventory | InputError] = {}  # by path

    def inventories(self, subjects: Iterable[Subject]) -> list[Inventory | InputError]:
        subjects, due = list(subjects), {}
        for subject in subjects:
            if saved := self._known.get(subject.digest or ""):
                self._inventories[subject.source.path] = Inventory.from_json(saved)
            elif subject.source.path not in self._inventories:
                due[subject.source.path] = subject
        for subject, outcome in self._workers.run(_read_inventory, due.values()):
            self._inventories[subject.source.path] = outcome
            if subject.digest and not isinstance(outcome, InputError):
                self._known[subject.digest] = outcome
        return [self._inventories[subject.source.path] for subject in subjects]

    def findings(self, requests: Sequence[Request]) -> list[Findings]:
        saved = [self._known.get(request.key or "") for request in requests]
        found = {n: Findings.from_json(values) for n, values in enumerate(saved) if values}
        tasks = self._tasks({n: r for n, r in enumerate(requests) if n not in found}, found)
        waiting = Counter(task.request for task in tasks)
        reports: dict[int, list[tuple[Section | None, Any]]] = defaultdict(list)

        def conclude(number: int) -> None:
            request = requests[number]
            found[number] = _sum(request, found[number], reports.pop(number, []))
            if request.key and not found[number].failure:
                self._known[request.key] = asdict(found[number])

        for number in [n for n, values in enumerate(saved) if not values and not waiting[n]]:
            conclude(number)
        with progress("Looking again", len(tasks)) as advance:
            for task, outcome in self._workers.run(_perform, tasks):
                reports[task.request].append((task.section, outcome))
                waiting[task.request] -= 1
                if not waiting[task.request]:
                    conclude(task.request)
                advance(1)
        return [found[number] for number in range(len(requests))]

    def _tasks(self, due: dict[int, Request], found: dict[int, Findings]) -> list[_Task]:
        """The decoding that is needed. What is known without it goes into `found`."""
        self.inventories(subject for request in due.values() for subject in request[:2])
        checks, tasks, their_tracks = [], [], {}
        for number, request in due.items():
            ours, theirs = self.inventories(request[:2])
            if isinstance(ours, InputError) or isinstance(theirs, InputError):
                found[number] = _failed(ours if isinstance(ours, InputError) else theirs)
            elif ours.unreadable_tracks:
                found[number] = Findings(failure="has a sound track that cannot be decoded")
            else:
                found[number] = Findings(container=ours.beyond(theirs))
                their_tracks[number] = list(theirs.audible_tracks)
                work = partial(_other_packets, *request[:2], ours, theirs)
                checks.append(_Task(number, None, work))
        for (number, *_), outcome in self._workers.run(_perform, checks):
            if isinstance(outcome, InputError):
                found[number] = _failed(outcome)
                continue
            pictures_differ, tracks = outcome
            for section in sections(*due[number]):
                if pictures_differ:
                    tasks.append(_Task(number, section, partial(_compare_pictures, section)))
                if tracks:
                    work = partial(_compare_sound, section, tracks, their_tracks[number])
                    tasks.append(_Task(number, None, work))
        return tasks


def _sum(request: Request, known: Findings, reports: list[tuple[Section | None, Any]]) -> Findings:
    """Add up the reports of sections' pictures, and those without a section, which are of sound."""
    if errors := [report for _, report in reports if isinstance(report, InputError)]:
        return replace(_failed(errors[0]), container=known.container)
    pictures = sorted(((s, r) for s, r in reports if s), key=lambda one: one[0].span)
    if pictures:
        from dynkern.copies.verify.differences import picture_findings

        ours, last = request.ours, max(report.last_time for _, report in pictures)
        if request.margin == math.inf and last < ours.span[1] - MISSING_SECONDS - 2 / ours.rate:
            return replace(known, failure="could not be decoded to its end")
        known = replace(picture_findings(pictures), container=known.container)
    return replace(known, sound=joined(span for s, spans in reports if not s for span in spans))


def _failed(error: Any) -> Findings:
    return Findings(failure=f"one of the two files {str(error).partition('. ')[0].rstrip('.')}")


# The tasks import what they need, so that a run which looks at nothing loads no decoder.


def _perform(task: _Task, beat: Beat) -> Any:
    return task.work(beat)


def _read_inventory(subject: Subject, beat: Beat) -> Inventory:
    from dynkern.copies.verify.container import read_inventory

    return read_inventory(subject.video(beat))


def _other_packets(
    ours: Subject, theirs: Subject, own: Inventory, other: Inventory, beat: Beat
) -> tuple[bool, list[int]]:
    """Whether the pictures have other packets, and which of our audible tracks have."""
    from dynkern.copies.verify.container import same_packets

    videos = ours.video(beat), theirs.video(beat)
    tracks = [
        track
        for track in own.audible_tracks
        if not any(same_packets(*videos, (track, n)) for n in other.audible_tracks)
    ]
    return not same_packets(*videos), tracks


def _compare_pictures(section: Section, beat: Beat) -> Any:
    from dynkern.copies.verify.pictures import compare_pictures

    return compare_pictures(section, beat)


def _compare_sound(section: Section, tracks: list[int], others: list[int], beat: Beat) -> Any:
    from dynkern.copies.verify.sound import compare_sound

    return compare_sound(section, tracks, others, beat)
