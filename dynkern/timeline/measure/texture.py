"""How much the texture of each cell differs from its background, whatever the light does.

Light is smooth and multiplies the picture, so it drops out of the band-passed logarithm. What a
change of contrast leaves is removed by letting the background take any positive gain. The edge of
a hard shadow or a beam runs one way, so a change counts only as far as it runs both ways.
"""

from collections.abc import Iterable, Iterator
from functools import cache

import cv2
import numpy as np

from dynkern.linalg.ranks import median_picture
from dynkern.timeline.measure.cells import pooled
from dynkern.timeline.measure.motion import DARK_GREY_LEVELS, square_means
from dynkern.timeline.measure.windows import with_margins

LOGARITHMS = np.log(np.arange(256, dtype=np.float32) + DARK_GREY_LEVELS)
FINE_PIXELS, COARSE_PIXELS = 0.9, 3.0  # the Gaussians whose difference is the band
RIM_PIXELS = 3  # are left out, since a blur turns an edge that meets the frame's into a corner
MIN_ROUNDNESS = 0.35  # a change's weaker direction over its stronger; below this it is an edge
MIN_CHANGE = 0.02  # a weaker change is never part of a thing

# A step has two backgrounds: the median of the 20 s before it, and that of the 20 s after it.
# The nearest 2 s are left out, and the steps of each such 2 s share their backgrounds.
NEAR_STEPS, FAR_STEPS = 4, 40
BACKGROUND_PICTURES = 9


class Texture:
    """The slopes of a band-passed picture, across and down."""

    def __init__(self, band: np.ndarray) -> None:
        self.across = cv2.Sobel(band, -1, 1, 0, ksize=1)
        self.down = cv2.Sobel(band, -1, 0, 1, ksize=1)
        for slopes in self.across, self.down:
            slopes[:RIM_PIXELS] = slopes[-RIM_PIXELS:] = 0
            slopes[:, :RIM_PIXELS] = slopes[:, -RIM_PIXELS:] = 0
        self.tensor = self._products(self)

    def change_from(self, background: "Texture") -> np.ndarray:
        """(rows, columns) the size of what the background leaves unexplained in each cell."""
        shared = self._products(background)
        gain = (shared[:2].sum(axis=0) / (background.tensor[:2].sum(axis=0) + 1e-9)).clip(0)
        xx, yy, xy = self.tensor - 2 * gain * shared + gain**2 * background.tensor
        mean, spread = (xx + yy) / 2, np.hypot((xx - yy) / 2, xy)
        weaker, stronger = (mean - spread).clip(0), mean + spread
        return np.sqrt(weaker) * (weaker >= MIN_ROUNDNESS**2 * stronger)

    def _products(self, other: "Texture") -> np.ndarray:
        """(3, rows, columns) the entries xx, yy and xy of the symmetric structure tensor."""
        mixed = cv2.addWeighted(self.across * other.down, 0.5, self.down * other.across, 0.5, 0)
        products = self.across * other.across, self.down * other.down, mixed
        return np.stack([pooled(square_means(product)) for product in products])


def band_passed(picture: np.ndarray) -> np.ndarray:
    logarithm = cv2.LUT(picture, LOGARITHMS)
    fine = cv2.GaussianBlur(logarithm, (5, 5), FINE_PIXELS)
    return fine - cv2.GaussianBlur(logarithm, (15, 15), COARSE_PIXELS)


def lasting_changes(pictures: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """For the picture of each step, its change from whichever background explains it better.

    A lamp that comes on, or a car that parks, is so explained by the background after it.
    """
    for held, steps in with_margins(pictures, 3 * FAR_STEPS, FAR_STEPS + NEAR_STEPS):
        yield from _changes(held, steps)


def _changes(pictures: list[np.ndarray], steps: range) -> Iterator[np.ndarray]:
    every = range(len(pictures))
    band = cache(lambda step: band_passed(pictures[step]))

    @cache
    def background(span: range) -> Texture:
        spread = span[:: -(-len(span) // BACKGROUND_PICTURES)]
        return Texture(median_picture(map(band, spread)))

    for step in steps:
        first = step - step % NEAR_STEPS
        before = every[max(first - FAR_STEPS, 0) : max(first - NEAR_STEPS, 0)]
        after = every[first + 2 * NEAR_STEPS : first + NEAR_STEPS + FAR_STEPS]
        one, *other = [span for span in (before, after) if span] or [every]
        texture = Texture(band(step))
        change = texture.change_from(background(one))
        if other and change.max() > MIN_CHANGE:
            change = np.minimum(change, texture.change_from(background(other[0])))
        yield change


def fleeting_change(frames: np.ndarray, backdrop: np.ndarray) -> np.ndarray:
    """The most change in any of these frames, which show fast things that a median leaves out."""
    background = Texture(band_passed(backdrop))
    return np.max([Texture(band_passed(f)).change_from(background) for f in frames], axis=0)
