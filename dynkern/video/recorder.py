"""Gathering the facts of a whole source while it is read."""

from array import array
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from dynkern.video import timing
from dynkern.video.clip import Container, Recording
from dynkern.video.damage import is_damaged
from dynkern.video.decoding import Video, file_errors
from dynkern.video.frames import Frame
from dynkern.video.geometry import Box
from dynkern.video.headers import count_video_bytes

COLOUR_STRIDE_FRAMES = 16  # Every so many frames are tested for colour, until some is seen.
COLOUR_KEY_FRAMES = 16  # So many key frames are tested instead if the file is read in grey.
# A picture shows colour if its channels differ by so many levels in such a share of it.
TINT_LEVELS, TINTED_SHARE = 12, 0.01


class Recorder:
    """Shown every frame, it makes the `Recording`. Only a `whole` file is checked for damage."""

    def __init__(self, video: Video, whole: bool) -> None:
        self.video, self.whole = video, whole
        self.times = array("d")
        self.resolution, self.pixel_aspect, self.colour = (0, 0), 1.0, False
        self._box: Box | None = None

    def see(self, frame: Frame, box: Box) -> None:
        """Take in the next frame, which was cut from `box`."""
        if box != self._box and frame.is_picture:
            self._box, self.resolution, self.pixel_aspect = box, frame.size, frame.pixel_aspect
        self.times.append(frame.time)

    def seek_colour(self, frame: Frame) -> None:
        # Not in the first frame, which is often black or corrupt.
        if not self.colour and len(self.times) % COLOUR_STRIDE_FRAMES == 2:
            self.colour = _shows_colour(frame)

    @cached_property
    def damaged(self) -> bool:
        video = self.video
        sure = video.stumbled and video.reader.stumbles_prove_damage
        if sure or not self.whole or not video.header:
            return sure
        as_declared = len(self.times) == video.reader.length
        with file_errors():
            return is_damaged(video.source.path, as_declared, video.stumbled, video.beat)

    def recording(self, colourless: bool) -> Recording:
        """`colourless` says that the frames came without their colours."""
        source, step = self.video.source, timing.usual_step(np.asarray(self.times))
        start, end = self.times[0], self.times[-1] + step
        keys = self.video.key_frames(COLOUR_KEY_FRAMES, colour=True) if colourless else ()
        colour = self.colour or any(_shows_colour(key.cropped(self._box)) for key in keys)
        return Recording(
            start=start,
            end=end,
            frames=len(self.times),
            rate=round(1 / step, 6),
            resolution=self.resolution,
            pixel_aspect=self.pixel_aspect,
            damaged=self.damaged,
            container=replace(self._container(end - start), colour=colour),
            path=source.path if source.array is None else None,
        )

    def _container(self, seconds: float) -> Container:
        video = self.video
        if not (header := video.header):
            return Container()
        if header.facts.bit_rate or not self.whole:
            return header.facts
        with file_errors():
            size = header.video_bytes or count_video_bytes(video.source.path, video.beat)
        return replace(header.facts, bit_rate=8 * size / seconds)


def _shows_colour(frame: Frame) -> bool:
    """A grey copy is usually stored with colour planes too, only flat ones."""
    if not frame.has_colour:
        return False
    blue, green, red = cv2.split(frame.colour(frame.shown_size(128)))
    tint = np.maximum(cv2.absdiff(blue, green), cv2.absdiff(red, green))
    return bool(np.count_nonzero(tint > TINT_LEVELS) > TINTED_SHARE * tint.size)
