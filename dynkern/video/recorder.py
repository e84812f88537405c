"""Gathering the facts of a whole source while it is read."""

from array import array
from dataclasses import replace
from functools import cached_property

import numpy as np

from dynkern.video import timing
from dynkern.video.clip import Container, Recording
from dynkern.video.damage import is_damaged
from dynkern.video.decoding import file_errors
from dynkern.video.headers import count_video_bytes
from dynkern.video.miniatures import Miniature, Miniatures
from dynkern.video.shrinking import shows_colour

COLOUR_STRIDE = 16  # frames between looks for colour, until some is seen


class Recorder:
    """Its verdicts are good once it has seen every frame."""

    def __init__(self, miniatures: Miniatures) -> None:
        self.miniatures, self.decoding = miniatures, miniatures.decoding
        self.times = array("d")
        self.resolution, self.colour = (0, 0), False

    def see(self, miniature: Miniature) -> None:
        # Not from the first frame, which is often black or corrupt.
        if not self.colour and len(self.times) % COLOUR_STRIDE == 1:
            self.colour = shows_colour(miniature.whole)
        self.times.append(miniature.time)
        self.resolution = miniature.whole.resolution

    @cached_property
    def damaged(self) -> bool:
        decoding = self.decoding
        # OpenCV cannot say why a read failed, so its stumbles are only cause for a closer look.
        sure = decoding.stumbled and decoding.reader.stumbles_prove_damage
        if sure or self.miniatures.span or not decoding.header:
            return sure
        as_declared = len(self.times) == decoding.reader.length
        with file_errors():
            return is_damaged(decoding.source.path, as_declared, decoding.stumbled, decoding.beat)

    def recording(self) -> Recording:
        source, step = self.decoding.source, timing.usual_step(np.asarray(self.times))
        start, end = self.times[0], self.times[-1] + step
        return Recording(
            start=start,
            end=end,
            frames=len(self.times),
            rate=round(1 / step, 6),
            resolution=self.resolution,
            pixel_aspect=self.miniatures.pixel_aspect,
            damaged=self.damaged,
            container=self._container(end - start),
            path=source.path if source.array is None else None,
        )

    def _container(self, seconds: float) -> Container:
        decoding = self.decoding
        glimpses = self.miniatures.glimpses() if self.miniatures.colourless else ()
        colour = self.colour or any(map(shows_colour, glimpses))
        if not (header := decoding.header):
            return Container(colour=colour)
        bit_rate = header.facts.bit_rate
        if not bit_rate and not self.miniatures.span:
            with file_errors():
                size = header.video_bytes or count_video_bytes(decoding.source.path, decoding.beat)
            bit_rate = 8 * size / seconds
        return replace(header.facts, colour=colour, bit_rate=bit_rate)
