"""Images as bags of tuples."""

import numpy as np
from numpy.typing import ArrayLike

from dynkern.basics.errors import UsageError
from dynkern.theory import _checks as check


def image_bag(
    image: ArrayLike,
    *,
    threshold: float = 0.0,
    intensity: bool = False,
    count: int | None = None,
    seed: int = 0,
) -> np.ndarray:
    """One row (x, y), or (x, y, intensity), for each pixel of a grey image above `threshold`.

    x is the column and y the row. `count` keeps at most that many pixels, drawn without repeats
    by `seed`.
    """
    image = check.array("image", image, None, None)
    y, x = np.nonzero(image > check.array("threshold", threshold))
    if not len(x):
        raise UsageError(f"No pixel is above {threshold:g}. Lower threshold, or invert the image.")
    bag = np.column_stack([x, y, image[y, x]] if intensity else [x, y]).astype(float)
    if count is not None and check.integer("count", count, 1) < len(bag):
        generator = np.random.default_rng(check.integer("seed", seed, 0, 2**63 - 1))
        bag = generator.choice(bag, count, replace=False)
    return bag
