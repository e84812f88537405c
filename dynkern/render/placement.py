"""Finding room on a map for thumbnails, so that none covers another. Lengths are in inches."""

import numpy as np

_STEP_INCHES = 0.06  # the spacing of the grid of places that are tried


def representatives(points: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` points that cover the map, with more of them where it is crowded."""
    if len(points) <= most:
        return np.arange(len(points))
    cells = np.unique((points // 0.4).astype(int) @ [1, 1000], return_inverse=True)[1]
    crowding = np.bincount(cells)[cells] ** 0.25
    chosen = [int(crowding.argmax())]
    gaps = np.full(len(points), np.inf)
    while len(chosen) < most:
        gaps = np.minimum(gaps, np.hypot(*(points - points[chosen[-1]]).T))
        if not gaps.any():
            break
        chosen.append(int((gaps * crowding).argmax()))
    return np.array(chosen)


def place(
    points: np.ndarray, chosen: np.ndarray, box: np.ndarray, panel: np.ndarray, reach: float
) -> dict[int, np.ndarray]:
    """Centres for boxes of size `box`, each within `reach` of its chosen point.

    A box goes as near as it can while hiding few points. One that finds no room is left out.
    """
    xs, ys = (
        np.arange(b, side - b, _STEP_INCHES) for b, side in zip(box / 2 + 0.04, panel, strict=True)
    )
    X, Y = np.meshgrid(xs, ys, indexing="ij")
    hidden = _covered(points, xs, ys, box / 2 + 0.03, panel)
    cost = np.where(hidden > 0, 0.8 + 0.4 * np.log1p(hidden), 0)
    if len(chosen) == len(points):
        cost *= 10  # each point has a box and a line to it, so none may be hidden
    centres = {}
    for clip in chosen:
        x, y = points[clip]
        away = np.hypot(X - x, Y - y)
        total = np.where(away <= reach, away + cost, np.inf)
        best = np.unravel_index(total.argmin(), total.shape)
        if np.isfinite(total[best]):
            centres[int(clip)] = np.array([X[best], Y[best]])
            cost[(np.abs(X - X[best]) < box[0]) & (np.abs(Y - Y[best]) < box[1])] = np.inf
    return _untangled(points, centres)


def _covered(
    points: np.ndarray, xs: np.ndarray, ys: np.ndarray, half: np.ndarray, panel: np.ndarray
) -> np.ndarray:
    """How many points lie within `half` of each place on the grid."""
    edges = [np.arange(0, side + _STEP_INCHES, _STEP_INCHES / 2) for side in panel]
    counts = np.histogram2d(points[:, 0], points[:, 1], edges)[0]
    across = np.abs(xs[:, None] - edges[0][:-1] - _STEP_INCHES / 4) <= half[0]
    up = np.abs(ys[:, None] - edges[1][:-1] - _STEP_INCHES / 4) <= half[1]
    return across @ counts @ up.T


def _untangled(points: np.ndarray, centres: dict[int, np.ndarray]) -> dict[int, np.ndarray]:
    """Swap pairs of boxes for as long as that shortens their lines, after which no lines cross."""
    clips = list(centres)
    spots = np.array(list(centres.values())).reshape(-1, 2)
    while len(clips) > 1:
        lengths = np.linalg.norm(points[clips][:, None] - spots, axis=2)
        gain = lengths.diagonal()[:, None] + lengths.diagonal() - lengths - lengths.T
        if gain.max() < 1e-6:
            break
        i, j = np.unravel_index(gain.argmax(), gain.shape)
        spots[[i, j]] = spots[[j, i]]
    return dict(zip(clips, spots, strict=True))
