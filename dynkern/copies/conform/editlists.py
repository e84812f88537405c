"""A conformed cut for an editing program: an OpenTimelineIO file, or a CMX 3600 edit list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dynkern.basics.errors import DynkernError, UsageError
from dynkern.basics.files import whole_file
from dynkern.basics.text import printable, utf8
from dynkern.copies.conform.listing import SAME_SPEED, ConformedCut, CutRun, Original
from dynkern.video.timecode import Timecode

LIST_SUFFIXES = (".edl", ".otio")
EDL_RATES = (24, 25, 30, 48, 50, 60)  # labels a second
REEL_LETTERS = 8
RESERVED_REELS = ("AX", "BL", "BLACK", "BARS")
EVENT_LINE = re.compile(r"(\d+) .*? (C|D \d+) +(?=\d\d:)")


def check_writable(path: Path, timecode: Timecode) -> None:
    """Refuse a list that could not be written, before the work that would fill it."""
    if not (find_spec("opentimelineio") and find_spec("otio_cmx3600_adapter")):
        raise DynkernError(
            f'Writing {path} needs OpenTimelineIO. Install it with: pip install "dynkern[edit]"'
        )
    if path.suffix.lower() == ".edl" and timecode.labels_a_second not in EDL_RATES:
        raise UsageError(
            f"An EDL has no timecode for a cut of {float(timecode.rate):g} frames a second. "
            f"Write {path.with_suffix('.otio')} instead."
        )


@dataclass(frozen=True)
class EditList:
    cut: ConformedCut

    def write(self, path: Path) -> None:
        import opentimelineio as otio

        if path.suffix.lower() == ".otio":
            text = otio.adapters.write_to_string(self._timeline(for_edl=False), "otio_json")
        else:
            rate = self._record.labels_a_second
            text = otio.adapters.write_to_string(self._timeline(True), "cmx_3600", rate=rate)
            text = "\n".join(self._mended(text.splitlines())) + "\n"
        with whole_file(path) as temporary:
            temporary.write_text(text, encoding="utf-8")

    @property
    def _record(self) -> Timecode:
        return self.cut.numbering.timecode

    @cached_property
    def _events(self) -> list[tuple[CutRun, Original, range]]:
        """Each run with its place in the list, where it ends as a dissolve from it begins."""
        runs = [run for shot in self.cut.shots() for run in shot]
        starts = [run.frames.start for run in runs] + [len(self.cut.numbering)]
        places = [self.cut.numbering.position(start) for start in starts]
        return [
            (run, run.original, range(places[number], places[number + 1]))
            for number, run in enumerate(runs)
            if run.original and places[number] < places[number + 1]
        ]

    @cached_property
    def _reels(self) -> dict[int, str]:
        """For each file, a name that no other has: part of its reel's, or else of its own."""
        reels: dict[int, str] = {}
        names = {file: _letters(original) for file, original in self.cut.originals.items()}
        starts = [letters[:REEL_LETTERS] for letters in names.values()]
        for file, letters in names.items():
            # Cameras put the reel first, as in A001C003_0412, but people number the end of a name.
            is_telling = starts.count(letters[:REEL_LETTERS]) == 1
            letters = letters[:REEL_LETTERS] if is_telling else letters[-REEL_LETTERS:]
            reel, number = letters, 1
            while not reel or reel in RESERVED_REELS or reel in reels.values():
                number += 1
                reel = letters[: REEL_LETTERS - len(str(number))] + str(number)
            reels[file] = reel
        return reels

    def _timeline(self, for_edl: bool) -> Any:
        from opentimelineio import schema
        from opentimelineio.opentime import RationalTime, TimeRange

        def frames(count: int) -> Any:
            return RationalTime(count, float(self._record.rate))

        track, done, shown_until = schema.Track("V1"), 0, 0
        for run, original, place in self._events:
            if place.start > done:
                track.append(schema.Gap(duration=frames(place.start - done)))
            elif (mixed := shown_until - place.start) > 0:
                kind = schema.TransitionTypes.SMPTE_Dissolve
                track.append(schema.Transition("Dissolve", kind, frames(0), frames(mixed)))
            timecode, entry = self._entry(run, original)
            start = RationalTime(timecode.start + entry, float(timecode.rate))
            clip = schema.Clip(_text(Path(original.name).name))
            clip.source_range = TimeRange(frames(0) if for_edl else start, frames(len(place)))
            clip.media_reference = self._reference(original, timecode, for_edl)
            clip.metadata["cmx_3600"] = {"reel": self._reels[original.file]}
            clip.metadata["dynkern"] = {
                "match": run.match,
                "effect": run.effect,
                "doubt": run.doubt,
            }
            if run.speed != 1 and not for_edl:
                frozen = run.speed == 0
                warp = schema.FreezeFrame() if frozen else schema.LinearTimeWarp("Speed", run.speed)
                clip.effects.append(warp)
            track.append(clip)
            done, shown_until = place.stop, self.cut.numbering.position(run.frames.stop)
        if rest := self.cut.numbering.position(len(self.cut.numbering)) - done:
            track.append(schema.Gap(duration=frames(rest)))
        name = _text(Path(self.cut.source.name).stem)
        return schema.Timeline(name, [track], frames(self._record.start))

    def _reference(self, original: Original, timecode: Timecode, for_edl: bool) -> Any:
        from opentimelineio import schema
        from opentimelineio.opentime import RationalTime, TimeRange

        path, rate = Path(original.path), float(timecode.rate)
        url = path.as_uri() if path.is_absolute() and not for_edl else _text(original.path)
        numbering = original.numbering
        length = numbering.position(len(numbering)) if numbering else round(original.span[1] * rate)
        available = TimeRange(RationalTime(timecode.start, rate), RationalTime(length, rate))
        return schema.ExternalReference(url, available)

    def _entry(self, run: CutRun, original: Original) -> tuple[Timecode, int]:
        """The source's timecode, and the position in it of the first frame that is shown."""
        if original.numbering and run.other_frames:
            return original.numbering.timecode, original.numbering.position(run.other_frames[0])
        assert run.other_span
        return Timecode(self._record.rate), round(run.other_span[0] * self._record.rate)

    def _mended(self, lines: list[str]) -> Iterator[str]:
        """The adapter's lines, with each side's own timecode, and with speeds and notes added.

        The adapter labels all files alike, and guesses at drop-frame. It also inverts the length of
        a retimed source, and its own reader takes a dissolve's second file for its first.
        """
        notes: list[str] = []
        for line, following in zip(lines, [*lines[1:], ""], strict=True):
            if line.startswith("TITLE:"):
                yield line
                yield f"FCM: {'' if self._record.drop_frame else 'NON-'}DROP FRAME"
            elif not (event := EVENT_LINE.match(line)):
                yield line
                if not following.startswith("*"):
                    yield from notes
                    notes = []
            else:
                outgoing = bool(EVENT_LINE.match(following))  # the first line of a dissolve
                run, original, place = self._events[int(event[1]) - 1 - outgoing]
                place = range(place.stop, place.stop) if outgoing else place
                times, retimed = self._timecodes(run, original, place)
                yield event[0] + times
                notes = [*notes, *retimed]
                if not outgoing:
                    yield from notes
                    notes = list(self._notes(run, original, dissolves=event[2] != "C"))

    def _timecodes(self, run: CutRun, original: Original, place: range) -> tuple[str, list[str]]:
        """The four timecodes of an event's line, and the line that gives its speed, if any."""
        own, entry = self._entry(run, original)
        record, timecode, speed = self._record, own, run.speed or 0.0
        if own.labels_a_second == record.labels_a_second:
            speed *= float(own.rate / record.rate)
        else:  # a list has one rate, so the source is labelled anew at that rate
            start = re.sub(r"[:;]\d+$", ":00", own.label(0))
            timecode = Timecode(record.rate).starting_at(start)
            spare = int(own.label(0)[9:])
            entry = round((entry + spare) * record.rate / own.rate + 0.25)
        entry += round(speed * (place.start - self.cut.numbering.position(run.frames.start)))
        entry, used, speed_lines = max(entry, 0), len(place), []
        if abs(speed - 1) > SAME_SPEED:
            # A reader takes an event for retimed only if its two lengths differ.
            used = max(round(abs(speed) * len(place)), 1) if place else 0
            if place and used == len(place):
                used += 1
            reel, label = self._reels[original.file], timecode.label(entry).replace(";", ":")
            speed_lines = [
                f"M2   {reel:8}       {speed * record.rate:05.1f}                {label}"
            ]
        labels = (
            *map(timecode.label, (entry, entry + used)),
            *map(record.label, (place.start, place.stop)),
        )
        return " ".join(labels), speed_lines

    def _notes(self, run: CutRun, original: Original, dissolves: bool) -> Iterator[str]:
        if dissolves:
            yield f"* OTIO REFERENCE TO: {_text(original.path)}"
        own, entry = self._entry(run, original)
        if own.labels_a_second != self._record.labels_a_second:
            yield f"* SOURCE TIMECODE: {own.label(entry)} AT {float(own.rate):.5g} FPS"
        if run.effect:
            yield f"* SEEN: {run.effect}"
        if run.doubt:
            yield f"* DOUBT: {run.doubt}"


def _letters(original: Original) -> str:
    tagged = original.numbering.timecode.reel if original.numbering else ""
    return re.sub("[^A-Z0-9]", "", (tagged or Path(original.name).stem).upper())


def _text(name: str) -> str:
    """A name on one line, whatever it holds."""
    return utf8(printable(name))
