"""Reading one source into clips: decode, crop, shrink, thin and split, as one stream."""

from array import array
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from itertools import chain, count, islice

import cv2
import numpy as np

from dynkern.basics.errors import InputError
from dynkern.basics.wording import Message, Option, Part
from dynkern.video import bars, timing
from dynkern.video.assembling import assemble
from dynkern.video.clip import SIGHT_SIZE, Clip, Recording, Sight
from dynkern.video.decoding import Decoding, file_errors
from dynkern.video.frames import Shrinker, Timed
from dynkern.video.settings import FitSettings
from dynkern.video.source import Source
from dynkern.video.splitting import Stretch, sampled, windows

SURVEY_FRAMES, SURVEY_STRIDE = 900, 4  # how far, and how closely, bars are looked for


def read_clips(
    path: str,
    settings: FitSettings,
    notify: Callable[[str], None] = lambda notice: None,
    beat: Callable[[], None] = lambda: None,
) -> Iterator[Clip]:
    with file_errors():
        return Reading(Source.at(path), settings, notify=notify, beat=beat).clips()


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
    span: tuple[float, float] | None = None  # seconds; only the frames from one up to the other
    threads: int = 1

    def __post_init__(self) -> None:
        self._decoding = Decoding(self.source, self.settings.fps, self.beat, self.span)
        self._times = array("d")  # of the frames decoded
        self._kept = 0  # frames left after skipping and thinning

    def clips(self) -> Iterator[Clip]:
        """The clips, in order of time."""
        rate = 0.0
        for stretch in self._stretches():
            if stretch.length < 2:
                raise self._too_short()
            clip = assemble(stretch, self._shrink.resolution, self._decoding.reader.name)
            rate = max(rate, clip.rate)
            yield clip
        self._check_damage()
        all_kept = self._kept == len(self._times) - self.settings.skip_frames
        if self.settings.fps and all_kept and rate < 0.97 * self.settings.fps:
            slow = f"has only {rate:.3g} frames a second, fewer than "
            self._mention(slow, Option("fps"), "; all were kept.")

    def skim(self) -> None:
        """Decode for `watch` and `recording` alone."""
        deque(self._small_frames(), maxlen=0)
        if len(self._times) < 2:
            raise self._too_short()
        self._check_damage()

    @cached_property
    def recording(self) -> Recording:
        """Known once the source has been read to its end."""
        reader, step = self._decoding.reader, timing.usual_step(np.asarray(self._times))
        start, end = self._times[0], self._times[-1] + step
        with file_errors():
            container = reader.container(None if self.span else end - start)
        return Recording(
            start=start,
            end=end,
            frames=len(self._times),
            rate=round(1 / step, 6),
            resolution=self._shrink.resolution,
            pixel_aspect=reader.pixel_aspect,
            damaged=self._damaged,
            container=container,
            path=self.source.path if self.source.array is None else None,
        )

    def _mention(self, *parts: Part) -> None:
        self.notify(Message(*parts))

    def _check_damage(self) -> None:
        with file_errors():
            self._damaged = not self.span and self._decoding.reader.damaged(self.beat)
        if self._damaged:
            self._mention(f"is damaged or cut short; {len(self._times):,} frames were recovered.")

    def _stretches(self) -> Iterator[Stretch]:
        settings = self.settings
        if settings.split == "file":
            stretch = sampled(self._frames())
            if len(stretch.runs) > 1:
                self._mention(
                    f"is long, so {sum(map(len, stretch.runs))} of its {stretch.length:,} frames ",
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
        if first[1].colour is None:
            remedy = Option("split", "windows")
            raise InputError("holds feature vectors, which have no shots. Use ", remedy, ".")
        return shots(chain([first], frames))

    def _random_starts(self) -> Iterator[int]:
        """Declared lengths are unreliable, so the frames are counted in a pass of their own."""
        settings = self.settings
        frames = islice(replace(self._decoding).frames(), settings.skip_frames, None)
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
        settings = self.settings
        for time, fetch in self._decoding.frames():
            picture = fetch()
            if not self._times:
                cropped = settings.crop and picture.ndim > 1
                barred = cropped and (settings.skip_frames or bars.may_have_bars(picture))
                box = self._survey() if barred else bars.EVERYTHING
                self._shrink = Shrinker(settings.size, box, self._decoding.reader.pixel_aspect)
                sighting = replace(self._shrink, size=SIGHT_SIZE)
            self._times.append(time)
            frame = self._shrink(picture)
            if self.watch:
                small = frame if settings.size == SIGHT_SIZE else sighting(picture)
                self.watch(Sight(time, small.values, partial(_full, picture, self._shrink.box)))
            yield time, frame

    def _survey(self) -> bars.Box:
        """Look for bars in a short pass of its own, so that every frame gets the same crop."""
        skip = self.settings.skip_frames
        with closing(replace(self._decoding).frames()) as decoded:
            looks = islice(decoded, skip, skip + SURVEY_FRAMES, SURVEY_STRIDE)
            return bars.find_picture(fetch() for _, fetch in looks)

    def _too_short(self) -> InputError:
        decoded = len(self._times)
        if decoded == 0:
            return InputError(
                "has no frame that can be decoded. Copy it again, or convert it to H.264."
            )
        if decoded == 1:
            return InputError(
                "is a single picture, and motion takes at least two frames. Leave it out."
            )
        if decoded < self.settings.skip_frames + 2:
            few = f"has only {decoded:,} frames. Lower "
            return InputError(few, Option("skip_frames"), " to leave two or more.")
        short = "is too short to give two frames at this rate. Choose a higher "
        return InputError(short, Option("fps"), ".")


def _full(picture: np.ndarray, box: bars.Box) -> np.ndarray:
    picture = picture[box] if picture.ndim > 1 else picture
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if picture.ndim == 3 else picture
