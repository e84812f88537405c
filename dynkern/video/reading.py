"""Reading one source into clips: decode, crop, shrink, thin and split, as one stream."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, replace
from itertools import chain, count, islice

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.basics.wording import Message, Option, Part
from dynkern.video import previews, splitting, timing
from dynkern.video.clip import SMALL_SIZE, Clip, Recording
from dynkern.video.decoding import NO_FRAME, Video
from dynkern.video.frames import Frame
from dynkern.video.miniatures import Miniature, Miniatures
from dynkern.video.ranges import Span
from dynkern.video.recorder import Recorder
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source
from dynkern.video.splitting import Selection


@dataclass
class Reading:
    """One source, read once, by `clips`, `skim` or `read_packets`.

    They raise InputError, whose message leaves out the name, if the source cannot be used.
    """

    source: Source
    settings: FitSettings
    _: KW_ONLY
    notify: Callable[[str], None] = lambda notice: None  # gets notices for the user
    beat: Callable[[], None] = lambda: None  # called on each sign of life
    watch: Callable[[Frame, np.ndarray], None] | None = None  # see `FileModel.see`
    span: Span | None = None  # only these seconds are read
    threads: int = 1  # for a long file; they change nothing but the time taken
    colour: bool = False  # the clips and the watched frames have their colours
    sound: bool = False  # the clips have their sound

    def __post_init__(self) -> None:
        self.video = Video(self.source, fps=self.settings.fps, beat=self.beat)
        self.recording: Recording  # known once the source has been read to its end
        self._recorder = Recorder(self.video, whole=not self.span)
        self._kept = 0  # frames left after skipping and thinning

    def clips(self) -> Iterator[Clip]:
        """The clips, in order of time."""
        miniatures, rate = self._miniatures(self.settings), 0.0
        with closing(self._watched(miniatures)) as stream:
            for selection in self._selections(self._thinned(stream), miniatures):
                if selection.length < 2:
                    raise self._too_short()
                clip = self._clip(selection, miniatures)
                rate = max(rate, clip.rate)
                yield clip
        self._finish(miniatures.colourless)
        all_kept = self._kept == self._decoded - self.settings.skip_frames
        if self.settings.fps and all_kept and rate < 0.97 * self.settings.fps:
            slow = f"has only {rate:.3g} frames a second, fewer than "
            self._mention(slow, Option("fps"), "; all were kept.")

    def skim(self) -> None:
        """Decode for `watch` and `recording` alone."""
        miniatures = self._miniatures(replace(self.settings, size=SMALL_SIZE, region=None))
        deque(self._watched(miniatures), maxlen=0)
        self._finish(miniatures.colourless)

    def read_packets(self) -> None:
        """Learn `recording` from the packets and a few frames, or else by skimming."""
        if self.span or len(times := self.video.timetable.times) < 2:
            return self.skim()
        with closing(self._watched(self._miniatures(self.settings))) as stream:
            if next(stream, None):
                self._recorder.times.extend(times[1:])
        return self._finish(colourless=True)

    @property
    def _decoded(self) -> int:
        return len(self._recorder.times)

    def _miniatures(self, settings: FitSettings) -> Miniatures:
        return Miniatures(self.video, settings, self.span, self.threads, self.colour)

    def _watched(self, miniatures: Miniatures) -> Generator[Miniature, None, None]:
        with closing(miniatures.stream()) as stream:
            for frame, small, miniature, box in stream:
                self._recorder.see(frame, box)
                if miniature.shrunk:
                    self._recorder.seek_colour(miniature.shrunk)
                if self.watch:
                    self.watch(frame, small)
                yield miniature

    def _thinned(self, stream: Iterator[Miniature]) -> Iterator[Miniature]:
        unskipped = islice(stream, self.settings.skip_frames, None)
        for miniature in timing.thinned(unskipped, self.settings.fps):
            self._kept += 1
            yield miniature

    def _selections(self, frames: Iterator[Miniature], of: Miniatures) -> Iterator[Selection]:
        settings = self.settings
        if settings.split == "file":
            yield replace(splitting.sampled(frames), whole=True)
        elif settings.split == "shots":
            if (first := next(frames, None)) is None:
                raise self._too_short()
            if first.values.ndim == 1:
                remedy = Option("split", "windows")
                raise InputError("holds feature vectors, which have no shots. Use ", remedy, ".")
            yield from splitting.shots(chain([first], frames))
        else:
            stride = settings.stride or settings.clip_frames
            is_random = settings.split == "random"
            starts = self._random_starts(of.parts) if is_random else count(0, stride)
            for selection in splitting.windows(frames, starts, settings.clip_frames):
                if selection.whole and selection.length > 1:
                    few = f"has {selection.length:,} frames, fewer than "
                    option = Option("clip_frames", settings.clip_frames)
                    self._mention(few, option, ", so it was kept as one clip.")
                yield selection

    def _random_starts(self, parts: list[Span]) -> Iterator[int]:
        """Declared lengths are unreliable, so the frames are counted in a pass of their own."""
        settings = self.settings
        frames = chain.from_iterable(map(self.video.frames, parts))
        kept = timing.thinned(islice(frames, settings.skip_frames, None), settings.fps)
        places = sum(1 for _ in kept) - settings.clip_frames + 1
        if 0 < places < settings.count:
            few = f"has room for only {places:,} different clips, fewer than "
            self._mention(few, Option("count"), ".")
        random = np.random.default_rng([settings.seed, int(self.source.fingerprint, 16)])
        places = max(places, 1)
        return iter(sorted(random.choice(places, min(places, settings.count), replace=False)))

    def _clip(self, selection: Selection, miniatures: Miniatures) -> Clip:
        runs, chosen = selection.runs, list(chain(*selection.runs))
        times = np.array([one.time for one in chosen])
        frames = np.array([one.values for one in chosen])
        step = timing.usual_step(times)
        follows = np.diff(times, prepend=-np.inf) < timing.GAP_STEPS * step
        firsts = np.cumsum([0, *map(len, runs)])
        follows[firsts[:-1]] = False
        middle = runs[int(np.searchsorted(firsts, len(times) // 2, side="right")) - 1]
        return Clip(
            frames=np.divide(frames, 255, dtype=np.float32) if frames.dtype == np.uint8 else frames,
            times=times,
            follows=follows,
            start=float(times[0]),
            end=float(times[-1] + step),
            rate=round(1 / step, 6),
            whole=selection.whole,
            sampled=selection.sampled,
            resolution=chosen[-1].resolution,
            reader=self.video.reader.name,
            thumbnail=previews.thumbnail(miniatures.in_colour(previews.typical(chosen))),
            preview=previews.preview(miniatures.in_colour(previews.spaced(middle))),
            longer=self._clip(selection.longer, miniatures) if selection.longer else None,
            colours=self._colours(chosen) if self.colour and frames.ndim == 3 else None,
            sound=[self._sound(run[0].time, run[-1].time + step) for run in runs if self.sound],
        )

    def _colours(self, chosen: list[Miniature]) -> np.ndarray:
        return np.array([one.shrunk.colour(self.settings.size) for one in chosen if one.shrunk])

    def _sound(self, start: float, end: float) -> np.ndarray:
        blocks = [block.samples for block in self.video.sound(span=(start, end))]
        return np.concatenate([np.zeros(0, np.float32), *blocks])

    def _finish(self, colourless: bool) -> None:
        if self._decoded < 2:
            raise self._too_short()
        self.recording = self._recorder.recording(colourless)
        if self.recording.damaged:
            self._mention(f"is damaged or cut short; {self._decoded:,} frames were recovered.")

    def _mention(self, *parts: Part) -> None:
        self.notify(Message(*parts))

    def _too_short(self) -> InputError:
        decoded = self._decoded
        if self.span and decoded < 2:
            start, end = self.span
            return InputError(
                f"has fewer than two frames from {start:g} to {end:g} s. Choose other times."
            )
        if decoded == 0:
            return InputError(NO_FRAME)
        if decoded == 1:
            return InputError(
                "is a single picture, and motion takes at least two frames. Leave it out."
            )
        if decoded < self.settings.skip_frames + 2:
            few = f"has only {decoded:,} frames. Lower "
            return InputError(few, Option("skip_frames"), " to leave two or more.")
        short = "is too short to give two frames at this rate. Choose a higher "
        return InputError(short, Option("fps"), ".")
