"""Each row's least few distances, kept up as more are offered."""

import numpy as np

from dynkern.linalg.compiled import compiled


class Least:
    """`index` and `distance` (N, k), nearest first; -1 and infinity where there are too few.

    Ties go to the earlier column, in whatever order the columns come. `excluded` (N, 2) gives each
    row a range of columns that it must not have.
    """

    def __init__(self, rows: int, k: int, excluded: np.ndarray | None = None) -> None:
        self.index, self.distance = np.full((rows, k), -1), np.full((rows, k), np.inf)
        self.excluded = np.zeros((rows, 2), np.intp)
        if excluded is not None:
            self.excluded[:] = excluded[:rows]

    def offer(self, rows: np.ndarray, columns: np.ndarray, D: np.ndarray) -> None:
        if self.index.size:
            _insert(
                rows, columns, np.ascontiguousarray(D), self.excluded, self.index, self.distance
            )


def least(index: np.ndarray, distance: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """What `Least` comes to, in plain NumPy, when all columns are at hand."""
    order = np.lexsort((index, distance))[:, :k]
    return np.take_along_axis(index, order, 1), np.take_along_axis(distance, order, 1)


@compiled
def _insert(
    rows: np.ndarray,
    columns: np.ndarray,
    D: np.ndarray,
    excluded: np.ndarray,
    index: np.ndarray,
    distance: np.ndarray,
) -> None:
    last = index.shape[1] - 1
    for i in range(len(rows)):
        row = rows[i]
        for j in range(len(columns)):
            value, column = D[i, j], columns[j]
            if value > distance[row, last] or excluded[row, 0] <= column < excluded[row, 1]:
                continue
            place = last
            while place >= 0 and (value, column) < (distance[row, place], index[row, place]):
                if place < last:
                    index[row, place + 1] = index[row, place]
                    distance[row, place + 1] = distance[row, place]
                index[row, place], distance[row, place] = column, value
                place -= 1
