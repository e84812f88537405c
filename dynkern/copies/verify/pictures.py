"""Comparing the pictures of two files over one section of time.

Every frame is compared as a thumbnail, which shows a few frames that only one file has. Every half
second is compared at full size, as a mean of its frames, which shows another digit on a slide.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np

from dynkern.basics.errors import InputError
from dynkern.compute.workers import Beat
from dynkern.copies.stretch import WHOLE, Rect, Stretch
from dynkern.copies.verify import patches
from dynkern.copies.verify.logos import MIN_MOMENTS, Logo, find_logos
from dynkern.copies.verify.pairing import FramePair, GreyFrame, Pairing, weighted_mean
from dynkern.copies.verify.patches import Area
from dynkern.copies.verify.registration import Registration, resampled, whole_cells
from dynkern.copies.verify.sections import Section, Subject
from dynkern.video import bars
from dynkern.video.decoding import NO_FRAME, Video
from dynkern.video.frames import Frame
from dynkern.video.geometry import Size
from dynkern.video.settings import FitSettings

MAX_PIXELS = 1280 * 720
WINDOW_SECONDS = 0.5
WINDOW_FRAMES = 4  # that go into a window's mean
REACH_SECONDS = 0.25  # by which the tracks may have misplaced a frame
MAX_MOMENTS = 16  # windows that are kept, to look for logos in
LIVE_GREY_LEVELS = 0.15  # the change between windows from which a still scene is no held picture
MAX_IGNORED_SHARE = 0.2  # of the frame; a larger area that differs is no logo or caption
PLAIN_EXCESS = 2  # from which a difference is no chance error of a codec
WHOLE_PICTURE = Area(0, 0, 1, 1, 2, 0.5, 0.5)


class Difference(NamedTuple):
    start: float  # our seconds
    end: float
    time: float  # of a frame of ours that shows it
    other_time: float  # of their frame that it was compared with
    area: Area


@dataclass
class PictureReport:
    """What one section showed. Logos are among its differences."""

    differences: list[Difference] = field(default_factory=list)
    logos: list[Logo] = field(default_factory=list)
    windows: int = 0  # that were compared at full size
    usual_excess: float = 0.0  # of a frame's worst patch, in the median frame
    last_time: float = -np.inf  # of our frames

    @property
    def can_tell_logos(self) -> bool:
        return self.windows >= MIN_MOMENTS


def compare_pictures(section: Section, beat: Beat) -> PictureReport:
    with ExitStack() as decoders:
        our_video, their_video = section.ours.video(beat), section.theirs.video(beat)
        ours = decoders.enter_context(closing(our_video.frames(section.span, luma=True)))
        if (first := next(ours, None)) is None:
            return PictureReport()
        start = section.stretch.other_time(first.time) - REACH_SECONDS
        their_first, theirs = _from_the_frame_on_show(their_video, start, decoders)
        registration, size = register(
            section.stretch,
            (section.ours, section.theirs),
            (our_video, their_video),
            (first.size, their_first.size),
        )
        their_pixels = registration.their_pixels(their_first.size)
        our_frames = _reduced(chain([first], ours), np.array(first.size), size)
        their_frames = _reduced(chain([their_first], theirs), their_pixels, size)
        comparison = _WindowByWindow(section, size, Pairing(their_frames, size, registration))
        for _, window in groupby(our_frames, lambda frame: frame.time // WINDOW_SECONDS):
            comparison.add(list(window))
        return comparison.finish()


def register(
    stretch: Stretch, subjects: Sequence[Subject], videos: Sequence[Video], sizes: Sequence[Size]
) -> tuple[Registration, Size]:
    """How their frames lie over ours by the tracks, and the size that both have the pixels for."""
    registration = Registration.of(stretch, *map(_inside_bars, subjects, videos, sizes))
    width, height = np.minimum(sizes[0], registration.their_pixels(sizes[1]) + 0.01).tolist()
    return registration, whole_cells((width, height), MAX_PIXELS)


class _WindowByWindow:
    def __init__(self, section: Section, size: Size, pairing: Pairing) -> None:
        self.section, self.size, self.pairing = section, size, pairing
        self.report = PictureReport()
        self.failures = 0  # windows that differed
        self.marks: set[Area] = set()  # plain differences of the last window, such as a logo
        self.moments: list[tuple[np.ndarray, np.ndarray]] = []  # of every `stride`-th window
        self.stride = 1
        self.frame_excesses: list[float] = []
        self.last_bands: tuple[np.ndarray, np.ndarray] | None = None
        self.noises: list[tuple[float, float, float]] = []  # our power, theirs, and the product

    def add(self, frames: list[GreyFrame]) -> None:
        self.report.last_time = frames[-1].time
        found, pairs, means = self._differences(frames)
        self.failures += bool(found)
        # Refining is dear, and is of no use if a logo is to blame, so it is tried ever more rarely.
        if found and self.failures.bit_count() == 1:
            for _ in range(2):  # a better place may lead to better partners, and so on
                before = self.pairing.registration
                ours, theirs = _means(pairs)
                if (registration := before.refined(ours, theirs)) is before:
                    break
                self.pairing.register(registration)
                found, pairs, means = self._differences(frames)
                self.failures = int(bool(found))
        if self._ignore(found):
            found, pairs, means = self._differences(frames)
        self.report.differences += self._fewer(found)
        sure = (one.area for one in found if self.section.is_sure(one.start))
        self.marks = {area for area in sure if area.excess > PLAIN_EXCESS}
        if means:
            self._remember(*means)

    def finish(self) -> PictureReport:
        self.report.usual_excess = float(np.median(self.frame_excesses or [0]))
        if self.report.differences and self.report.can_tell_logos:
            ours, theirs = map(np.array, zip(*self.moments, strict=True))
            masks = self.pairing.registration.masks(self.size)
            self.report.logos = find_logos(ours, theirs, masks)
        if self._is_another_recording():
            start, end = self.section.stretch.start, self.section.stretch.end
            other_time = self.section.stretch.other_start
            self.report.differences.append(Difference(start, end, start, other_time, WHOLE_PICTURE))
        return self.report

    def _fewer(self, found: list[Difference]) -> list[Difference]:
        """Join a window's differences in one place, or a logo would leave one for each frame."""
        places: dict[object, Difference] = {}
        for one in found:
            place = one.area[:4] if self.section.is_sure(one.start) else one
            same = places.get(place, one)
            worst = max(same, one, key=lambda difference: difference.area.excess)
            start, end = min(same.start, one.start), max(same.end, one.end)
            places[place] = worst._replace(start=start, end=end)
        return list(places.values())

    def _ignore(self, found: list[Difference]) -> bool:
        """Keep the pairing from the areas that differ. Returns whether there were none before."""
        before, areas = self.pairing.ignored, {difference.area for difference in found}
        self.pairing.ignored = [area for area in areas if area.share < MAX_IGNORED_SHARE]
        return bool(self.pairing.ignored) and not before

    def _differences(
        self, frames: list[GreyFrame]
    ) -> tuple[list[Difference], list[FramePair], tuple[np.ndarray, np.ndarray] | None]:
        """A window's differences, its pairs of frames, and the two means if any were taken."""
        section, frame_seconds = self.section, 1 / self.section.ours.rate
        expected = np.array([section.stretch.other_time(frame.time) for frame in frames])
        pairs = self.pairing.pairs(frames, expected, REACH_SECONDS + frame_seconds)
        found, alike = [], []
        for pair, areas in zip(pairs, self._frame_areas(pairs), strict=True):
            time = pair.ours.time
            times = time, time + frame_seconds, time, pair.their_time
            found += [Difference(*times, area) for area in areas]
            if section.is_sure(time) and WHOLE_PICTURE not in areas:
                alike.append(pair)
        if not alike:
            return found, pairs, None
        ours, theirs = _means(alike)
        means = resampled(ours, self.size), self.pairing.registration.laid(theirs, self.size)
        start, end, middle = alike[0].ours.time, alike[-1].ours.time, alike[len(alike) // 2]
        times = start, end + frame_seconds, middle.ours.time, middle.their_time
        return found + [Difference(*times, a) for a in self._window_areas(*means)], pairs, means

    def _frame_areas(self, pairs: list[FramePair]) -> Iterator[list[Area]]:
        ours = np.array([pair.our_thumbnail.band for pair in pairs])
        theirs = np.array([pair.their_thumbnail.band for pair in pairs])
        masks = self.pairing.registration.masks(self.pairing.size)
        for pair, excess in zip(pairs, patches.excess(ours, theirs), strict=True):
            model, (picture, band) = pair.our_thumbnail, pair.their_thumbnail
            if pair.correlation < 0.5 and patches.is_another_picture(model.band, band):
                yield [WHOLE_PICTURE]
                continue
            areas = _few(excess)
            # Grading also explains a blank frame, with which nothing is lost.
            if self._grading_may_explain(areas):
                graded = patches.graded_like(model.picture, picture, masks.shared)
                band = patches.band_passed(graded) * masks.theirs
                excess = np.minimum(excess, patches.excess(model.band, band))
                areas = _few(excess)
            self.frame_excesses.append(float(excess.max()))
            yield areas

    def _window_areas(self, ours: np.ndarray, theirs: np.ndarray) -> list[Area]:
        masks = self.pairing.registration.masks(self.size)
        model = patches.band_passed(ours) * masks.ours
        band = patches.band_passed(theirs) * masks.theirs
        if not self.section.stretch.moving:
            self._note_noise(model, band)
        excess = patches.excess(model, band)
        if not self._grading_may_explain(areas := _few(excess)):
            return areas
        graded = patches.graded_like(ours, theirs, masks.shared)
        band = patches.sharpened_like(model, graded, masks.theirs)
        return _few(np.minimum(excess, patches.excess(model, band)))

    def _grading_may_explain(self, areas: list[Area]) -> bool:
        """Grading is dear, and cannot be to blame if only a known mark differs."""
        return not all(any(map(area.lies_within, self.marks)) for area in areas)

    def _remember(self, ours: np.ndarray, theirs: np.ndarray) -> None:
        if self.report.windows % self.stride == 0:
            self.moments.append((ours, theirs))
        if len(self.moments) > MAX_MOMENTS:
            self.moments, self.stride = self.moments[::2], 2 * self.stride
        self.report.windows += 1

    def _note_noise(self, ours: np.ndarray, theirs: np.ndarray) -> None:
        if self.last_bands:
            a, b = ours - self.last_bands[0], theirs - self.last_bands[1]
            self.noises.append((np.mean(a * a), np.mean(b * b), np.mean(a * b)))
        self.last_bands = ours, theirs

    def _is_another_recording(self) -> bool:
        """A scene in which nothing moves is known by its noise, which a held picture lacks."""
        if not self.noises:
            return False
        ours, theirs, product = np.median(self.noises, axis=0)
        return max(ours, theirs) > LIVE_GREY_LEVELS**2 and product < 0.3 * (ours * theirs) ** 0.5


def _few(excess: np.ndarray) -> list[Area]:
    if excess.max() <= 1:
        return []
    return [WHOLE_PICTURE] if np.mean(excess > 1) > 0.25 else patches.areas(excess)


def _means(pairs: list[FramePair]) -> tuple[np.ndarray, np.ndarray]:
    some = pairs[:: -(-len(pairs) // WINDOW_FRAMES)]
    theirs = [(frame.picture, share) for pair in some for frame, share in pair.theirs.items()]
    our_mean = weighted_mean([pair.ours.picture for pair in some], [1] * len(some))
    return our_mean, weighted_mean(*zip(*theirs, strict=True))


def _reduced(frames: Iterator[Frame], pixels: np.ndarray, size: Size) -> Iterator[GreyFrame]:
    """`pixels` says how many of these frames' pixels span our width and our height."""
    spare, small_spare = (min(pixels / side) for side in (size, Pairing.thumbnail_size(size)))
    return (GreyFrame.of(frame, spare, small_spare) for frame in frames)


def _from_the_frame_on_show(
    video: Video, time: float, decoders: ExitStack
) -> tuple[Frame, Iterator[Frame]]:
    """A frame from `time` or before, and all that follow it. A slide may have one frame only."""
    back = REACH_SECONDS
    while True:
        start = max(time - back, 0)
        frames = decoders.enter_context(closing(video.frames((start, np.inf), luma=True)))
        if (first := next(frames, None)) and (first.time <= time or not start):
            return first, frames
        if not start:
            raise InputError(NO_FRAME)
        frames.close()
        back *= 8


def _inside_bars(subject: Subject, video: Video, size: Size) -> Rect:
    """The part of the frames that the file's track was made from."""
    if subject.size == size:
        return WHOLE
    with closing(video.frames(colour=False)) as frames:
        rows, columns = bars.inside_bars(frames, FitSettings())
    (left, right, _), (top, bottom, _) = columns.indices(size[0]), rows.indices(size[1])
    return Rect(left / size[0], top / size[1], right / size[0], bottom / size[1])
