"""Reading one source into clips: decode, crop, shrink, thin and split, as one stream."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain, count, islice

import cv2
import numpy as np

from dynkern.basics.errors import InputError
from dynkern.video import bars, previews, timing
from dynkern.video.clip import Clip
from dynkern.video.fingerprints import fingerprint
from dynkern.video.frames import Shrinker, Timed
from dynkern.video.opening import readers_for
from dynkern.video.readers.base import Decoded, Reader
from dynkern.video.readers.opencv import Unsuited
from dynkern.video.settings import FitSettings
from dynkern.video.splitting import Stretch, sampled, windows

SURVEY_FRAMES, SURVEY_STRIDE = 900, 4  # how far, and how closely, bars are looked for


def read_clips(
    path: str,
    settings: FitSettings,
    notify: Callable[[str], None] = lambda notice: None,
    beat: Callable[[], None] = lambda: None,
) -> Iterator[Clip]:
    """Yield the clips of a file or a sequence of frames, in order of time.

    `notify` receives notices for the user, and `beat` is called for each frame decoded. Raises
    InputError, whose message leaves out the name, if the source cannot be used. Meant for a worker
    process: it sets OpenCV to one thread and no logging, and a decoder may crash.
    """
    cv2.setNumThreads(1)
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        for reader in readers_for(path, settings.fps, beat):
            try:
                yield from _Reading(path, reader, settings, notify, beat).clips()
            except Unsuited:  # raised before the second frame, and so before any clip
                continue
            return
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror or error}.") from error


@dataclass
class _Reading:
    path: str
    reader: Reader
    settings: FitSettings
    notify: Callable[[str], None]
    beat: Callable[[], None]
    decoded: int = 0  # frames, in the latest pass
    kept: int = 0  # after skipping and thinning
    shrink: Shrinker = field(init=False)

    def clips(self) -> Iterator[Clip]:
        rate = 0.0
        for stretch in self.stretches():
            if stretch.length < 2:
                raise InputError(self.why_too_short())
            clip = self.clip(stretch)
            rate = max(rate, clip.rate)
            yield clip
        if self.reader.damaged(self.beat):
            self.notify(f"is damaged or cut short; {self.decoded:,} frames were recovered.")
        all_kept = self.kept == self.decoded - self.settings.skip_frames
        if self.settings.fps and all_kept and rate < 0.97 * self.settings.fps:
            self.notify(f"has only {rate:.3g} frames a second, fewer than --fps; all were kept.")

    def stretches(self) -> Iterator[Stretch]:
        settings = self.settings
        if settings.split == "file":
            stretch = sampled(self.frames())
            if len(stretch.runs) > 1:
                self.notify(
                    f"is long, so {sum(map(len, stretch.runs))} of its {stretch.length:,} frames "
                    "were fitted, in runs. Use --split windows or --split shots to cover it all."
                )
            yield replace(stretch, whole=True)
        elif settings.split == "shots":
            yield from self.shots()
        else:
            stride = settings.stride or settings.clip_frames
            starts = self.random_starts() if settings.split == "random" else count(0, stride)
            for stretch in windows(self.frames(), starts, settings.clip_frames):
                if stretch.whole and stretch.length > 1:
                    self.notify(
                        f"has {stretch.length:,} frames, fewer than --clip-frames "
                        f"{settings.clip_frames}, so it was kept as one clip."
                    )
                yield stretch

    def shots(self) -> Iterator[Stretch]:
        from dynkern.video.shots import shots

        frames = self.frames()
        first = next(frames, None)
        if first is None:
            raise InputError(self.why_too_short())
        if first[1].colour is None:
            raise InputError("holds feature vectors, which have no shots. Use --split windows.")
        return shots(chain([first], frames))

    def random_starts(self) -> Iterator[int]:
        """Declared lengths are unreliable, so the frames are counted in a pass of their own."""
        settings = self.settings
        times = ((time, None) for time, _ in self.decode())
        places = sum(1 for _ in timing.thinned(times, settings.fps)) - settings.clip_frames + 1
        if 0 < places < settings.count:
            self.notify(f"has room for only {places:,} different clips, fewer than --count.")
        random = np.random.default_rng([settings.seed, int(fingerprint(self.path), 16)])
        places = max(places, 1)
        return iter(sorted(random.choice(places, min(places, settings.count), replace=False)))

    def frames(self) -> Iterator[Timed]:
        for frame in timing.thinned(self.small_frames(), self.settings.fps):
            self.kept += 1
            yield frame

    def small_frames(self) -> Iterator[Timed]:
        for index, (time, fetch) in enumerate(self.decode()):
            picture = fetch()
            if index == 0:
                barred = self.settings.crop and picture.ndim > 1 and bars.may_have_bars(picture)
                box = self.survey() if barred else bars.EVERYTHING
                self.shrink = Shrinker(self.settings.size, box, self.reader.pixel_aspect)
            yield time, self.shrink(picture)

    def survey(self) -> bars.Box:
        """Look for bars in a short pass of its own, so that every frame gets the same crop."""
        skip = self.settings.skip_frames
        with closing(self.reader.decode()) as decoded:
            looks = islice(self.beating(decoded), skip, skip + SURVEY_FRAMES, SURVEY_STRIDE)
            return bars.find_picture(fetch() for _, fetch in looks)

    def decode(self) -> Iterator[tuple[float, Callable[[], np.ndarray]]]:
        self.decoded = 0
        decoded = self.beating(self.reader.decode())
        first = list(islice(decoded, 1))  # the reader learns its rate on opening
        for frame in timing.clocked(chain(first, decoded), self.reader.rate):
            self.decoded += 1
            if self.decoded > self.settings.skip_frames:
                yield frame

    def beating(self, decoded: Iterator[Decoded]) -> Iterator[Decoded]:
        for frame in decoded:
            self.beat()
            yield frame

    def clip(self, stretch: Stretch) -> Clip:
        timed = [frame for run in stretch.runs for frame in run]
        times = np.array([time for time, _ in timed])
        frames = np.stack([frame.values for _, frame in timed])
        if frames.dtype == np.uint8:
            frames = np.divide(frames, 255, dtype=np.float32)
        step = timing.usual_step(times)
        follows = np.diff(times, prepend=-np.inf) < timing.GAP * step
        firsts = np.cumsum([0, *map(len, stretch.runs)])
        follows[firsts[:-1]] = False
        thumbnail = preview = b""
        if pictures := [frame.colour for _, frame in timed if frame.colour is not None]:
            middle = int(np.searchsorted(firsts, len(times) // 2, side="right"))
            run = slice(firsts[middle - 1], firsts[middle])
            thumbnail = previews.thumbnail(pictures, frames)
            preview = previews.preview(pictures[run], times[run])
        return Clip(
            frames=frames,
            times=times,
            follows=follows,
            start=float(times[0]),
            end=float(times[-1] + step),
            rate=round(1 / step, 6),
            whole=stretch.whole,
            resolution=self.shrink.resolution,
            reader=self.reader.name,
            thumbnail=thumbnail,
            preview=preview,
        )

    def why_too_short(self) -> str:
        if self.decoded == 0:
            return "has no frame that can be decoded. Copy it again, or convert it to H.264."
        if self.decoded == 1:
            return "is a single picture, and motion takes at least two frames. Leave it out."
        if self.decoded < self.settings.skip_frames + 2:
            return f"has only {self.decoded:,} frames. Lower --skip-frames to leave two or more."
        return "is too short to give two frames at this rate. Choose a higher --fps."
