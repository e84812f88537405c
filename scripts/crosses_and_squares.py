"""Crosses against squares, of any size and position: bags of pixels beside an RBF SVM."""

from functools import partial

import numpy as np
from _bags_against_pixels import (
    arguments,
    bag_candidates,
    pixel_candidates,
    repeat,
    save_picture,
    tune_and_test,
)

SIDE = 40
TRAINING = 100


def shapes(count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Crosses and squares in turn, 9 to 29 pixels across, in lines one pixel wide."""
    generator = np.random.default_rng(seed)
    images, labels = np.zeros((count, SIDE, SIDE)), np.arange(count) % 2
    for image, is_square in zip(images, labels, strict=True):
        size = 2 * generator.integers(4, 15) + 1
        top, left = generator.integers(SIDE - size + 1, size=2)
        box = image[top : top + size, left : left + size]
        lines = [0, -1] if is_square else [size // 2]
        box[lines] = box[:, lines] = 1
    return images, labels


def draw(seed: int, test: int) -> dict[str, tuple[float, str]]:
    images, labels = shapes(TRAINING + test, seed)
    methods = {
        "Bhattacharyya on bags": bag_candidates((2, 4, 8, 16, 32, 64), r=4, eta=0.01),
        "RBF on pixels": pixel_candidates(images[:TRAINING]),
        "RBF on blurred pixels": pixel_candidates(images[:TRAINING], blurs=(1, 2, 4)),
    }
    return {name: tune_and_test(grid, images, labels, TRAINING) for name, grid in methods.items()}


if __name__ == "__main__":
    options = arguments(__doc__, "crosses-and-squares.png")
    scores = repeat(partial(draw, test=options.test), options.draws)
    save_picture(shapes(10, seed=0)[0], scores, options.output)
