"""Sums of products over very many short tuples."""

import numpy as np

from dynkern.linalg.compiled import compiled_sums

FLOAT32_TERMS = 1024  # This many products are summed in float32 before they join the float64 total.


@compiled_sums
def add_products(Z: np.ndarray, moments: np.ndarray) -> None:
    """Add Z Zᵀ to `moments`. With so few rows, BLAS would spend most of its time copying them."""
    last = len(Z) - 1
    sums = np.empty((3, 3), np.float32)
    for start in range(0, Z.shape[1], FLOAT32_TERMS):
        run = slice(start, start + FLOAT32_TERMS)
        for i in range(0, len(Z), 3):
            a, b, c = Z[i, run], Z[min(i + 1, last), run], Z[min(i + 2, last), run]
            for j in range(0, i + 1, 3):
                x, y, z = Z[j, run], Z[min(j + 1, last), run], Z[min(j + 2, last), run]
                ax = ay = az = bx = by = bz = cx = cy = cz = np.float32(0)
                for k in range(len(a)):  # nine sums from six loads
                    ax, ay, az = ax + a[k] * x[k], ay + a[k] * y[k], az + a[k] * z[k]
                    bx, by, bz = bx + b[k] * x[k], by + b[k] * y[k], bz + b[k] * z[k]
                    cx, cy, cz = cx + c[k] * x[k], cy + c[k] * y[k], cz + c[k] * z[k]
                sums[0, 0], sums[0, 1], sums[0, 2] = ax, ay, az
                sums[1, 0], sums[1, 1], sums[1, 2] = bx, by, bz
                sums[2, 0], sums[2, 1], sums[2, 2] = cx, cy, cz
                for row in range(i, min(i + 3, len(Z))):
                    for column in range(j, min(j + 3, row + 1)):
                        moments[row, column] += sums[row - i, column - j]
    for row in range(len(Z)):
        for column in range(row):
            moments[column, row] = moments[row, column]
