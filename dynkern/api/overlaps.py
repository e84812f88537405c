"""Every stretch of footage that two files share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from dynkern.api.base import CollectionBase, Other, read_clips
from dynkern.api.choices import resources_in
from dynkern.api.keywords import ResourceOptions, public
from dynkern.api.stretches import COLUMNS, row_of
from dynkern.basics.errors import StoreError
from dynkern.basics.files import PathLike
from dynkern.compute.resources import Resources
from dynkern.copies.align import find
from dynkern.copies.stored import StoredTracks
from dynkern.copies.stretch import Pair, Stretch, own_spans
from dynkern.copies.track import Track
from dynkern.finding.hits import mention_short_shots
from dynkern.finding.queries import Queries, Query, read_queries
from dynkern.io.outputs import output_path
from dynkern.io.tables import Table
from dynkern.render.figures import PICTURE_SUFFIXES, Canvas
from dynkern.store.clips import Clips

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class _Files(NamedTuple):
    """The files on one side of the question."""

    names: list[str]
    paths: list[str]  # by which a file that is on both sides is known
    tracks: Sequence[Track]


class OverlapsMixin(CollectionBase):
    @public
    def overlaps(
        self,
        queries: Queries | None = None,
        *,
        against: Other | None = None,
        repeats: bool = False,
        exact: bool = False,
        output: PathLike | None = None,
        ax: "Axes | None" = None,
        **options: Unpack[ResourceOptions],
    ) -> Table:
        """Every stretch that two files share, with its times in both, its speed, and any edit.

        Args:
            queries: Files, folders, arrays or ranges such as "film.mp4#t=60,90" to trace, instead
                of the stored files. They need not be stored.
            against: A Collection or a store to look in, instead of this one.
            repeats: Also list the stretches that a file shares with itself.
            exact: Compare every moment with every other, with no index. The time is quadratic.
            output: A .png, .svg or .pdf file to draw the files in, as timelines joined by bands.
            ax: Axes to draw them in.
        """
        resources, clips, skipped = resources_in(options), self._clips, dict[str, str]()
        archive = clips if against is None else _comparable(clips, read_clips(against))
        path = output_path(output, PICTURE_SUFFIXES, clips, archive) if output else None
        ours = theirs = _stored(archive)
        if queries is not None:
            ours = _asked(read_queries(queries, clips, (), resources, skipped))
            if output:
                output_path(output, PICTURE_SUFFIXES, *ours.paths)
        elif against is not None:
            ours = _stored(clips)
        pairs = list(_pairs(ours, theirs, resources, repeats, exact))
        if queries is not None:
            mention_short_shots(_partly_found(ours, pairs))
        if (canvas := Canvas(path, ax)).is_wanted and ours.names:
            _draw(canvas, ours, pairs)
        rows = [
            row_of(ours.names[pair.first], files.names[pair.other], stretch)
            for files, pair in pairs
            for stretch in pair.stretches
        ]
        place = {name: number for number, name in enumerate(ours.names)}
        return Table(COLUMNS, sorted(rows, key=lambda row: (place[str(row[0])], row[1])), skipped)


def _comparable(clips: Clips, other: Clips) -> Clips:
    if clips.manifest.features != other.manifest.features:
        raise StoreError(
            f"{clips.store.path} holds {clips.manifest.shape} and {other.store.path} holds "
            f"{other.manifest.shape}, so they can share nothing. Name a store of the same kind."
        )
    return other


def _stored(clips: Clips) -> _Files:
    return _Files(clips.sources.names, clips.sources.paths, StoredTracks(clips))


def _asked(queries: list[Query]) -> _Files:
    paths = [query.clips.sources.path(0) for query in queries]
    paths = [p.partition("#t=")[0] if q.span else p for p, q in zip(paths, queries, strict=True)]
    return _Files([query.name for query in queries], paths, [query.track() for query in queries])


def _pairs(
    ours: _Files, theirs: _Files, resources: Resources, repeats: bool, exact: bool
) -> Iterator[tuple[_Files, Pair]]:
    """Each pair, with the side that its `other` is on."""
    given: dict[str, Any] = {"memory": resources.budget, "jobs": resources.workers, "exact": exact}
    if ours is theirs:
        for pair in find.among(ours.tracks, repeats=repeats, **given):
            yield ours, pair
        return
    for pair in find.against(ours.tracks, theirs.tracks, **given):
        if ours.paths[pair.first] == theirs.paths[pair.other]:
            # A file trivially matches itself, but a range of it may recur at another time.
            elsewhere = [s for s in pair.stretches if abs(s.start - s.other_start) > 1]
            whole = ours.tracks[pair.first].seconds >= theirs.tracks[pair.other].seconds
            pair = pair._replace(stretches=[] if whole else elsewhere)
        if pair.stretches:
            yield theirs, pair
    for number, track in enumerate(ours.tracks if repeats else ()):
        for pair in find.among([track], repeats=True, **given):
            yield ours, Pair(number, number, pair.stretches)


def _partly_found(ours: _Files, pairs: list[tuple[_Files, Pair]]) -> list[str]:
    found: dict[int, list[Stretch]] = defaultdict(list)
    for _, pair in pairs:
        found[pair.first] += pair.stretches
    return [
        name
        for number, (name, track) in enumerate(zip(ours.names, ours.tracks, strict=True))
        if track.has_pictures and own_spans(track.start, track.end, found[number])
    ]


def _draw(canvas: Canvas, ours: _Files, pairs: list[tuple[_Files, Pair]]) -> None:
    from dynkern.render.timelines import FileBar, SharedBand, draw_timelines

    lines: dict[tuple[str, str], FileBar] = {}

    def line(files: _Files, number: int) -> FileBar:
        if (key := (files.names[number], files.paths[number])) not in lines:
            track = files.tracks[number]
            lines[key] = FileBar(files.names[number], track.start, track.end)
        return lines[key]

    bands = [
        SharedBand(line(ours, pair.first), line(files, pair.other), stretch)
        for files, pair in pairs
        for stretch in pair.stretches
    ]
    draw_timelines(canvas, list(lines.values()), bands)
