"""Reading one source into clips: decode, crop, shrink, thin and split, as one stream."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import chain, count, islice

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.basics.wording import Message, Option, Part
from dynkern.video import timing
from dynkern.video.assembling import assemble
from dynkern.video.clip import SIGHT_SIZE, Clip, Recording, Sight
from dynkern.video.decoding import NO_FRAME, Video
from dynkern.video.miniatures import Miniatures
from dynkern.video.ranges import Span
from dynkern.video.recorder import Recorder
from dynkern.video.settings import FitSettings
from dynkern.video.shrinking import Timed
from dynkern.video.source import Source
from dynkern.video.splitting import Stretch, sampled, windows


@dataclass
class Reading:
    """One source, read once, by `clips` or by `skim`.

    Both raise InputError, whose message leaves out the name, if the source cannot be used.
    """

    source: Source
    settings: FitSettings
    _: KW_ONLY
    notify: Callable[[str], None] = lambda notice: None  # gets notices for the user
    beat: Callable[[], None] = lambda: None  # called on each sign of life
    watch: Callable[[Sight], None] | None = None  # sees each frame once, in order
    span: Span | None = None  # only these seconds are read
    threads: int = 1  # for a long file; they change nothing but the time taken

    def __post_init__(self) -> None:
        self._decoding = Video(self.source, fps=self.settings.fps, beat=self.beat)
        self._miniatures = Miniatures(self._decoding, self.settings, self.threads, self.span)
        self._recorder = Recorder(self._miniatures)
        self._stream = self._miniatures.stream()
        self._kept = 0  # frames left after skipping and thinning

    @property
    def _decoded(self) -> int:
        return len(self._recorder.times)

    def clips(self) -> Iterator[Clip]:
        """The clips, in order of time."""
        rate = 0.0
        with closing(self._stream):
            for stretch in self._stretches():
                if stretch.length < 2:
                    raise self._too_short()
                clip = assemble(stretch, self._decoding.reader.name, self._miniatures.colours)
                rate = max(rate, clip.rate)
                yield clip
        self._check_damage()
        all_kept = self._kept == self._decoded - self.settings.skip_frames
        if self.settings.fps and all_kept and rate < 0.97 * self.settings.fps:
            slow = f"has only {rate:.3g} frames a second, fewer than "
            self._mention(slow, Option("fps"), "; all were kept.")

    def skim(self) -> None:
        """Decode for `watch` and `recording` alone."""
        self._miniatures.settings = replace(self.settings, size=SIGHT_SIZE, region=None)
        with closing(self._stream):
            deque(self._small_frames(), maxlen=0)
        if self._decoded < 2:
            raise self._too_short()
        self._check_damage()

    @cached_property
    def recording(self) -> Recording:
        """Known once the source has been read to its end."""
        return self._recorder.recording()

    def _mention(self, *parts: Part) -> None:
        self.notify(Message(*parts))

    def _check_damage(self) -> None:
        if self._recorder.damaged:
            self._mention(f"is damaged or cut short; {self._decoded:,} frames were recovered.")

    def _stretches(self) -> Iterator[Stretch]:
        settings = self.settings
        if settings.split == "file":
            stretch = sampled(self._frames())
            if (widest := stretch.longer or stretch).sampled:
                self._mention(
                    f"is long, so {sum(map(len, widest.runs)):,} of its {stretch.length:,} frames ",
                    *("were fitted, in runs. Use ", Option("split", "windows")),
                    *(" or ", Option("split", "shots"), " to cover it all."),
                )
            yield replace(stretch, whole=True)
        elif settings.split == "shots":
            yield from self._shots()
        else:
            stride = settings.stride or settings.clip_frames
            starts = self._random_starts() if settings.split == "random" else count(0, stride)
            for stretch in windows(self._frames(), starts, settings.clip_frames):
                if stretch.whole and stretch.length > 1:
                    self._mention(
                        f"has {stretch.length:,} frames, fewer than ",
                        Option("clip_frames", settings.clip_frames),
                        ", so it was kept as one clip.",
                    )
                yield stretch

    def _shots(self) -> Iterator[Stretch]:
        from dynkern.video.shots import shots

        frames = self._frames()
        first = next(frames, None)
        if first is None:
            raise self._too_short()
        if first[1].values.ndim == 1:
            remedy = Option("split", "windows")
            raise InputError("holds feature vectors, which have no shots. Use ", remedy, ".")
        return shots(chain([first], frames))

    def _random_starts(self) -> Iterator[int]:
        """Declared lengths are unreliable, so the frames are counted in a pass of their own."""
        settings = self.settings
        parts = (self._miniatures.timed(part) for part in self._miniatures.parts)
        frames = islice(chain.from_iterable(parts), settings.skip_frames, None)
        places = sum(1 for _ in timing.thinned(frames, settings.fps)) - settings.clip_frames + 1
        if 0 < places < settings.count:
            few = f"has room for only {places:,} different clips, fewer than "
            self._mention(few, Option("count"), ".")
        random = np.random.default_rng([settings.seed, int(self.source.fingerprint, 16)])
        places = max(places, 1)
        return iter(sorted(random.choice(places, min(places, settings.count), replace=False)))

    def _frames(self) -> Iterator[Timed]:
        unskipped = islice(self._small_frames(), self.settings.skip_frames, None)
        for frame in timing.thinned(unskipped, self.settings.fps):
            self._kept += 1
            yield frame

    def _small_frames(self) -> Iterator[Timed]:
        for miniature in self._stream:
            self._recorder.see(miniature)
            if self.watch:
                self.watch(Sight(miniature.time, miniature.whole.values, miniature.full))
            yield miniature.time, miniature.frame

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
