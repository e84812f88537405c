"""The source of every frame of a cut, as rows, as an edit list, or as a picture."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.basics.errors import DynkernError, InputError, StoreError, UsageError
from dynkern.basics.files import PathLike, as_names
from dynkern.basics.progress import log, progress
from dynkern.basics.text import counted, some
from dynkern.basics.wording import Call, Message, Option
from dynkern.compute.resources import Resources
from dynkern.compute.workers import Beat, Workers
from dynkern.fitting.run import skip
from dynkern.io.outputs import output_path
from dynkern.io.tables import Table
from dynkern.render.figures import PICTURE_SUFFIXES, Canvas
from dynkern.video.source import Source
from dynkern.video.walk import find_sources

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    # The functions import these rooms themselves, so that other commands load no decoder.
    from dynkern.copies.conform.archive import Archive
    from dynkern.copies.conform.listing import ConformedCut, CutRun

COLUMNS = (
    *("path", "start", "end", "other", "other_start", "other_end", "match", "speed"),
    *("first_frame", "last_frame", "other_first_frame", "other_last_frame"),
    *("first_timecode", "last_timecode", "other_first_timecode", "other_last_timecode"),
    *("effect", "doubt"),
)
UNUSED_COLUMNS = ("path", "seconds", "used_seconds", "used_share", "shots", "cuts")
STILL_PIXELS = 200


class ConformMixin(CollectionBase):
    def conform(
        self,
        cuts: PathLike | Iterable[PathLike],
        *,
        unused: bool = False,
        output: PathLike | Iterable[PathLike] | None = None,
        ax: Axes | None = None,
        jobs: int | None = None,
    ) -> Table:
        """The source of every frame of edited videos, among the stored files, as rows in order.

        Args:
            cuts: Video files or folders. They need not be stored.
            unused: Instead, list each stored file with how much of it the cuts use, least first.
            output: One file or several to write, for a single cut: an edit list (.edl or .otio) or
                a picture (.png, .svg or .pdf).
            ax: Axes to draw the picture in.
            jobs: Cores to use; all by default.
        """
        from dynkern.copies.conform.archive import Archive
        from dynkern.copies.conform.editlists import LIST_SUFFIXES

        clips, resources, skipped = self._clips, Resources(jobs), dict[str, str]()
        if clips.manifest.features:
            raise StoreError(
                f"{clips.store.path} holds {clips.manifest.shape}, and no pictures. "
                "Name a store of the original videos."
            )
        sources = _found(as_names(cuts), skipped)
        inputs, suffixes = [s.path for s in sources], LIST_SUFFIXES + PICTURE_SUFFIXES
        paths = [output_path(name, suffixes, clips, *inputs) for name in as_names(output or [])]
        if (paths or ax) and len(sources) > 1:
            cause = f" holds one cut, and {len(sources):,} were given. Name one."
            raise UsageError(Option("output" if paths else "ax"), cause)
        archive = Archive(clips, resources)
        archive.leave_out(sources)
        with Workers(resources.workers) as workers:
            done = list(_conformed(sources, paths, archive, workers, skipped))
            for cut in done:
                _write(cut, paths, ax, archive, workers)
        _tell_of(done, archive, unused)
        if not unused:
            return Table(COLUMNS, (_row(cut, run) for cut in done for run in cut.runs()), skipped)
        if not done:
            raise DynkernError("No cut could be read, so nothing is known to be unused.")
        return Table(UNUSED_COLUMNS, _usage_rows(done, archive), skipped)


def _found(names: list[str], skipped: dict[str, str]) -> list[Source]:
    if not names:
        raise UsageError("There is no cut. Name a video file.")
    sources, problems = find_sources(names)
    for name, reason in problems:
        skip(skipped, name, reason)
    return sources


def _conformed(
    sources: list[Source],
    paths: list[Path],
    archive: Archive,
    workers: Workers,
    skipped: dict[str, str],
) -> Iterator[ConformedCut]:
    from dynkern.copies.conform.cuts import conform_cut
    from dynkern.copies.conform.editlists import LIST_SUFFIXES, check_writable
    from dynkern.copies.conform.numbering import timecode_of

    for source in sources:
        try:
            timecode, frames = workers.call(partial(timecode_of, fps=archive.fps), source)
            for path in paths:
                if path.suffix.lower() in LIST_SUFFIXES:
                    check_writable(path, timecode)
            with progress(f"Tracing {Path(source.name).name}", frames) as advance:
                yield conform_cut(source, timecode, archive, workers, advance)
        except InputError as error:
            skip(skipped, source.name, str(error))


def _write(
    cut: ConformedCut, paths: list[Path], ax: Axes | None, archive: Archive, workers: Workers
) -> None:
    from dynkern.copies.conform.editlists import LIST_SUFFIXES, EditList

    canvases = [Canvas(ax=ax)] if ax else []
    for path in paths:
        if path.suffix.lower() in LIST_SUFFIXES:
            EditList(cut).write(path)
        else:
            canvases.append(Canvas(path))
    if canvases:
        from dynkern.render.cut import draw_cut, still_times

        stills = []
        with suppress(InputError):  # the picture is of use without them
            stills = workers.call(partial(_stills, cut.source, archive.fps), still_times(cut))
        for canvas in canvases:
            draw_cut(canvas, cut, stills)


def _stills(source: Source, fps: float | None, times: list[float], beat: Beat) -> list[np.ndarray]:
    from dynkern.video.stills import pictures_at

    return pictures_at(source, times, STILL_PIXELS, fps, beat)


def _tell_of(cuts: list[ConformedCut], archive: Archive, unused: bool) -> None:
    used = {file: original for cut in cuts for file, original in cut.originals.items()}
    for file in used.keys() & archive.unreadable.keys():
        notice = f"{used[file].name} {archive.unreadable[file]}, so its times are coarse."
        if archive.unreadable[file] == "is out of reach":
            log.warning(Message(notice, " Connect its disk, or run ", Call("relocate"), "."))
        else:
            log.warning(notice)
    lacking = {}
    for cut in cuts:
        spans = [cut.span(run.frames) for run in cut.runs() if not run.original]
        if seconds := sum(end - start for start, end in spans):
            lacking[cut.source.name] = seconds
    if lacking:
        notice = f"No source was found for {sum(lacking.values()):,.1f} s of {some(lacking)}."
        if unused:
            notice += " A file listed as unused may still hold some of that."
        log.warning(notice)
    if doubts := sum(bool(run.original and run.doubt) for cut in cuts for run in cut.runs()):
        log.info(f"The exact frames of {counted(doubts, 'row')} are in doubt.")


def _row(cut: ConformedCut, run: CutRun) -> tuple[object, ...]:
    frames = run.frames[0], run.frames[-1]
    numbering = run.original and run.original.numbering
    labels = map(numbering.label, run.other_frames) if numbering and run.other_frames else None
    return (
        cut.source.name,
        *map(_rounded, cut.span(run.frames)),
        run.original.name if run.original else None,
        *map(_rounded, (*(run.other_span or (None, None)), run.match, run.speed)),
        *frames,
        *(run.other_frames or (None, None)),
        *map(cut.numbering.label, frames),
        *(labels or (None, None)),
        run.effect or None,
        run.doubt or None,
    )


def _usage_rows(cuts: list[ConformedCut], archive: Archive) -> list[tuple[object, ...]]:
    """The unused files come first, and then the others by the share of them that is used."""
    from dynkern.copies.conform.listing import Usage, usage

    used, lengths = defaultdict(Usage, usage(cuts)), archive.seconds().tolist()
    files = np.flatnonzero(~archive.excluded).tolist()
    shares = {file: min(used[file].seconds / max(lengths[file], 1e-9), 1) for file in files}
    rows: list[tuple[object, ...]] = []
    for file in sorted(files, key=lambda file: (used[file].shots > 0, shares[file])):
        amounts = map(_rounded, (lengths[file], used[file].seconds, shares[file]))
        rows.append((archive.clips.sources.name(file), *amounts, used[file].shots, used[file].cuts))
    return rows


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 3) + 0.0  # adding 0 turns -0 into 0
