"""Where two aligned pictures differ by more than compression, scaling and grading explain.

Both are band-passed, which leaves edges and small things. In each patch, whatever the other
picture's patch explains at any positive gain is removed. The *remainder* is what is left.
"""

from typing import NamedTuple

import cv2
import numpy as np

CELL_PIXELS = 6  # a patch is two cells wide and high, so that neighbouring patches overlap
SAMPLE_PIXELS = 2  # a band-passed picture is smooth enough to keep one pixel in so many
BUSY_GREY_LEVELS = 2.0  # a patch with less contrast says nothing about the quality of a copy
# A remainder counts if it is so many times what is usual for the pair, but within these bounds.
UNUSUAL_TIMES, USUAL_QUANTILE = 3.0, 0.9
MIN_GREY_LEVELS, MAX_GREY_LEVELS = 4.0, 13.0
EDGE_ERROR_SHARE = 0.3  # of a patch's contrast, which a slight shift or other sharpness may leave
UNRELATED_CORRELATION, FAINTEST_GREY_LEVELS = 0.4, 0.7
TONE_BINS = 32


class Area(NamedTuple):
    """Adjoining patches that differ. The picture runs from 0 to 1 both ways."""

    left: float
    top: float
    right: float
    bottom: float
    excess: float  # the worst patch's remainder over the most that is allowed, so above 1
    x: float  # the middle of the worst patch
    y: float
    patch_width: float = 0.0
    patch_height: float = 0.0

    @property
    def share(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def lies_within(self, other: "Area") -> bool:
        """Areas that were found at different sizes of the picture do not compare."""
        across = other.left <= self.left and self.right <= other.right
        down = other.top <= self.top and self.bottom <= other.bottom
        return across and down and self.patch_width == other.patch_width


def band_passed(picture: np.ndarray) -> np.ndarray:
    """Float32, at half the size: what is between about one and three pixels across."""
    # Blurring whole bytes is several times quicker, and its rounding is far below any threshold.
    blurred = cv2.GaussianBlur(picture, (3, 3), 0)
    fine = blurred[::SAMPLE_PIXELS, ::SAMPLE_PIXELS].astype(np.float32)
    return fine - cv2.GaussianBlur(fine, (7, 7), 1.5)


def patch_means(values: np.ndarray) -> np.ndarray:
    """The mean over each patch of band-passed pictures (..., H, W), which hold whole cells."""
    *stack, _, width = values.shape
    samples = CELL_PIXELS // SAMPLE_PIXELS
    tall = values.reshape(-1, width)
    size = width // samples, len(tall) // samples
    cells = cv2.resize(tall, size, interpolation=cv2.INTER_AREA).reshape(*stack, -1, size[0])
    rows = cells[..., 1:, :] + cells[..., :-1, :]
    return (rows[..., 1:] + rows[..., :-1]) / 4


def excess(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """For each patch of band-passed pictures, its remainder over the most that is allowed.

    The larger of the two remainders counts, since a blurred patch explains nothing of a sharp one.
    """
    own, other, cross = (patch_means(p) for p in (ours * ours, theirs * theirs, ours * theirs))
    unexplained = (1 - np.square(cross.clip(0)) / (own * other + 1e-6)).clip(0)
    contrast = np.maximum(own, other)
    remainder = np.sqrt(contrast * unexplained)
    # Only patches that agree can tell how much is usual, or other text would excuse itself.
    usual = remainder[(contrast > BUSY_GREY_LEVELS**2) & (unexplained < 0.5)]
    rank = int(USUAL_QUANTILE * usual.size)
    allowed = UNUSUAL_TIMES * np.partition(usual, rank)[rank] if usual.size else 0
    allowed = np.clip(allowed, MIN_GREY_LEVELS, MAX_GREY_LEVELS)
    return remainder / np.sqrt(np.maximum(allowed**2, EDGE_ERROR_SHARE**2 * contrast))


def is_another_picture(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Whether most of a band-passed picture is unexplained, if too faintly for any one patch."""
    own, other, cross = (patch_means(p) for p in (ours * ours, theirs * theirs, ours * theirs))
    unrelated = cross < UNRELATED_CORRELATION * np.sqrt(own * other) + 1e-6
    return bool(np.mean(unrelated & (own > FAINTEST_GREY_LEVELS**2)) > 0.5)


def areas(excesses: np.ndarray) -> list[Area]:
    """The areas in which one picture's patches exceed what is allowed."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats((excesses > 1).view(np.uint8))
    rows, columns = np.add(excesses.shape, 1).tolist()
    found = []
    for label in range(1, count):
        left, top, width, height = boxes[label, :4].tolist()
        part = np.s_[top : top + height, left : left + width]
        values = np.where(labels[part] == label, excesses[part], 0)
        y, x = divmod(int(values.argmax()), width)
        right, bottom = left + width + 1, top + height + 1
        corners = left / columns, top / rows, right / columns, bottom / rows
        middle = (left + x + 1) / columns, (top + y + 1) / rows
        found.append(Area(*corners, float(values[y, x]), *middle, 2 / columns, 2 / rows))
    return found


def graded_like(model: np.ndarray, picture: np.ndarray, where: np.ndarray) -> np.ndarray:
    """`picture` through the rising tone curve that gives `model` in the mask `where`.

    The curve follows medians, so a caption or a logo does not bend it. Unlike the smooth curve
    that serves for tracks, it can clip, which at full size leaves sharp edges.
    """
    step = max(1, round((model.size / 8000) ** 0.5))
    inside = where[::step, ::step] > 0
    levels, wanted = picture[::step, ::step][inside], model[::step, ::step][inside]
    bins = levels.astype(np.intp) // (256 // TONE_BINS)
    counts = np.bincount(bins * 256 + wanted, minlength=TONE_BINS * 256).reshape(TONE_BINS, 256)
    running = counts.cumsum(axis=1)
    known = running[:, -1] >= 4
    if not known.any():
        return picture
    inputs = np.bincount(bins, levels, TONE_BINS)[known] / running[known, -1]
    outputs = np.maximum.accumulate((2 * running < running[:, -1:]).sum(axis=1)[known])
    every = np.arange(256)
    # Past the levels that were sampled, small things such as letters must keep their contrast.
    curve = np.interp(every, inputs, outputs) + every - every.clip(inputs[0], inputs[-1])
    return cv2.LUT(picture, np.rint(curve).clip(0, 255).astype(np.uint8))


def sharpened_like(model: np.ndarray, picture: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The band-pass of a picture, sharper or softer all over so that it is most like `model`."""
    terms = [band_passed(p) * mask for p in (picture, cv2.GaussianBlur(picture, (7, 7), 1.5))]
    gram = [[np.vdot(a, b) for b in terms] for a in terms]
    sharp, soft = np.linalg.lstsq(gram, [np.vdot(term, model) for term in terms])[0]
    # The gain stays as it was, or a picture that explains nothing would be faded out.
    share = float(np.clip(soft / (sharp + soft), -1, 1)) if sharp + soft > 0 else 0.0
    return cv2.addWeighted(terms[0], 1 - share, terms[1], share, 0)
