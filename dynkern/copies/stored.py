"""The tracks of stored files, read as they are needed."""

import hashlib
from collections import OrderedDict, defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from dynkern.basics.arrays import Arrays, slices, take
from dynkern.basics.errors import StoreError
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.basics.wording import Message
from dynkern.copies.track import Track
from dynkern.models.footage import SHAPE, STEP, Footage, as_levels, step_for, step_means
from dynkern.store.clips import Clips

OF_FORMAT_1 = ("track/frames", "track/scale", "track/mean", "pixels/times")  # for each clip
HELD_BYTES = 2**25  # of recently used tracks stay in memory
READ_AHEAD_BYTES = 2**22  # of tracks are read in one go
BYTES_A_SECOND = SHAPE[0] * SHAPE[1] / STEP
MIN_BYTES = 2000  # what even the shortest track takes as an object
GAP_SECONDS = 0.3  # a frame that is late by more than this leaves a gap in the track


class StoredTracks(Sequence[Track]):
    """A track for each of `clips.sources`. Unless `quiet`, it warns of files that have none."""

    def __init__(self, clips: Clips, quiet: bool = False) -> None:
        self._clips, sources = clips, clips.sources
        self._files = np.arange(len(sources))
        self._has_model = sources.models.has(Footage.names())
        self._in_clips = np.zeros(len(sources), bool)  # format 1 kept frames with each clip
        self._seconds = clips.table["end"][sources.bounds[1:] - 1]
        self._held: OrderedDict[int, Track] = OrderedDict()
        self._bytes = 0
        self.store = clips.store
        # A key tells one track from any other. It changes when the file gains the model.
        fits = sources.models.keys
        self.keys = self.all_keys = np.where(self._has_model, fits, ~fits)
        if lack := sources.models.lack(Footage.names()):
            self._in_clips = clips.models.has(OF_FORMAT_1)[sources.bounds[:-1]] & ~self._has_model
            if not quiet:
                self._mention(lack)

    def __len__(self) -> int:
        return len(self._files)

    def __getitem__(self, number: Any) -> Any:
        file = int(self._files[number])
        if file not in self._held:
            self._held |= self._read(np.array([file]))
            self._bytes += self._held[file].frames.nbytes
        self._held.move_to_end(file)
        track = self._held[file]
        while self._bytes > HELD_BYTES:
            self._bytes -= self._held.popitem(last=False)[1].frames.nbytes
        return track

    def __iter__(self) -> Iterator[Track]:
        return self.in_turn(range(len(self)))

    def in_turn(self, numbers: Sequence[int], room: int = READ_AHEAD_BYTES) -> Iterator[Track]:
        """Read about `room` bytes at a time, since opening a segment costs more than a track."""
        files = self._files[np.asarray(numbers, np.intp)]
        sizes = self._seconds[files] * BYTES_A_SECOND + MIN_BYTES
        is_new = np.diff(files, prepend=-1) != 0  # a track that comes twice in a row is read once
        batches = (sizes * is_new).cumsum() // max(room, 1)
        for batch in np.split(files, np.flatnonzero(np.diff(batches)) + 1):
            yield from map(self._read(np.unique(batch)).__getitem__, batch.tolist())

    def with_steps(self, number: int, steps: slice) -> Track:
        """A track with only some of its pictures, so that little of a long one is read.

        Its `start` and `end` are still those of the whole.
        """
        file = int(self._files[number])
        if not self._has_model[file]:
            track = self[number]
            return replace(track, frames=track.frames[steps], seen=track.seen[steps])
        models = self._clips.sources.models[file : file + 1]
        return track_in(models.load_part(Footage.names(), steps))

    def subset(self, files: Sequence[int] | np.ndarray) -> "StoredTracks":
        """Only these, numbered anew."""
        some, rows = copy(self), np.asarray(files, np.intp)
        some._files, some.keys = self._files[rows], self.keys[rows]
        some._held, some._bytes = OrderedDict(), 0
        return some

    def numbers_of(self, keys: np.ndarray) -> np.ndarray:
        """The number of the track with each key, or -1."""
        if not len(self):
            return np.full(len(keys), -1)
        order = np.argsort(self.keys)
        numbers = order[np.searchsorted(self.keys, keys, sorter=order).clip(max=len(self) - 1)]
        return np.where(self.keys[numbers] == keys, numbers, -1)

    def twins(self) -> dict[int, list[int]]:
        """Each group of tracks that are equal to the last bit, under its first member."""
        digests = self._clips.table["digest"][self._clips.sources.bounds[self._files]]
        _, kinds, counts = np.unique(digests, return_inverse=True, return_counts=True)
        likely, groups = np.flatnonzero(counts[kinds] > 1).tolist(), defaultdict(list)
        for number, track in zip(likely, self.in_turn(likely), strict=True):
            contents = hashlib.sha256(track.frames.tobytes() + track.seen.tobytes()).digest()
            groups[contents, track.start, track.end].append(number)
        return {group[0]: group for group in groups.values() if len(group) > 1}

    def _mention(self, lack: Message) -> None:
        older, without = self._in_clips.sum(), (~self._has_model & ~self._in_clips).sum()
        if without == len(self):
            raise StoreError(lack)
        if older:
            files = counted(older, "file")
            outcome = f"{files} can be compared only where the stored clips have frames"
        else:
            outcome = f"{counted(without, 'file')} cannot be searched for shared footage"
        log.warning(Message(lack, f" Until then, {outcome}."))

    def _read(self, files: np.ndarray) -> dict[int, Track]:
        modelled, older = files[self._has_model[files]], files[~self._has_model[files]]
        arrays = self._clips.sources.models[modelled].load(Footage.names()) if len(modelled) else {}
        tracks = {file: track_in(take(arrays, row)) for row, file in enumerate(modelled.tolist())}
        return tracks | {file: self._from_clips(file) for file in older.tolist()}

    def _from_clips(self, file: int) -> Track:
        """From the frames that format 1 kept of each clip, with gaps where it kept none."""
        if not self._in_clips[file]:
            nothing, unseen = np.zeros((1, 1), np.uint8), np.zeros(1, bool)
            return Track(nothing, unseen, 0, self._seconds[file], STEP)
        rows = self._clips.sources.clips_of(file)
        frames, moments, latest = [], [], -np.inf
        for part in slices(rows.stop - rows.start, 64):
            arrays = self._clips.models[rows][part].load(OF_FORMAT_1)
            columns = (arrays[name] for name in OF_FORMAT_1)
            for levels, scale, mean, times in zip(*columns, strict=True):
                fresh, latest = times > latest, max(latest, times[-1])  # windows overlap
                small = levels[fresh] * scale + mean
                frames.append(np.float16(255 * small) if small.ndim == 3 else small)
                moments.append(times[fresh])
        width, height = (self._clips.table[side][rows.start] for side in ("width", "height"))
        aspect = width / height if height else 1.0
        return resampled(np.concatenate(frames), np.concatenate(moments), aspect)


def in_turn(
    tracks: Sequence[Track], numbers: Sequence[int], room: int = READ_AHEAD_BYTES
) -> Iterator[Track]:
    """These tracks, one after another."""
    if isinstance(tracks, StoredTracks):
        return tracks.in_turn(numbers, room)
    return (tracks[number] for number in numbers)


def step_counts(tracks: Sequence[Track]) -> np.ndarray:
    """About how many steps each track has. Stored ones are not read for this."""
    if isinstance(tracks, StoredTracks):
        return tracks._seconds[tracks._files] / STEP
    return np.array([len(track) for track in tracks])


def track_in(arrays: Arrays) -> Track:
    """From the arrays of one file's model."""
    frames, facts = arrays["footage/frames"], ("start", "end", "step", "aspect", "rate")
    numbers = {name: float(arrays[f"footage/{name}"]) for name in facts}
    return Track(frames, np.ones(len(frames), bool), **numbers)


def resampled(small: np.ndarray, times: np.ndarray, aspect: float) -> Track:
    """A track from miniatures at any times. Where the times leave a gap, nothing is seen."""
    interval = float(np.median(np.diff(times))) if len(times) > 1 else 0.04
    step, start, end = step_for(interval), float(times[0]), float(times[-1] + interval)
    count = max(round((end - start) / step), 1)
    seen, means = np.zeros(count, bool), []
    after_gaps = np.flatnonzero(np.diff(times) > 1.5 * interval + GAP_SECONDS) + 1
    for run in np.split(np.arange(len(times)), after_gaps):
        edges = (np.append(times[run], times[run[-1]] + interval) - start) / step
        steps = np.arange(round(edges[0]), min(max(round(edges[-1]), 1), count))
        seen[steps] = True
        for part in slices(len(steps), 64):
            low, high = np.searchsorted(edges, steps[part][[0, -1]] + [-0.5, 1.5])
            low = max(low - 1, 0)
            means.append(step_means(small[run[low:high]], edges[low : high + 1], steps[part]))
    frames = np.zeros((count, *small.shape[1:]), np.uint8)
    frames[seen] = as_levels(np.concatenate(means))
    return Track(frames, seen, start, end, step, aspect, 1 / interval)
