"""Setting separately drawn maps side by side."""

import numpy as np

_GAP = 1.1  # between the centres of two maps, over the sum of their radii


def classical_scaling(D: np.ndarray, dim: int) -> np.ndarray:
    """Points (N, dim) whose inner products best match those that D implies."""
    squares = np.square((D + D.T) / 2, dtype=np.float64)
    means = squares.mean(axis=0)
    products = (means[:, None] + means - means.mean() - squares) / 2
    values, V = np.linalg.eigh(products)
    # An axis holds nothing if its eigenvalue is negative, or only rounding.
    axes = np.flatnonzero(values > 1e-12 * values[-1])[::-1][:dim]
    points = V[:, axes] * np.sqrt(values[axes])
    return np.pad(points, [(0, 0), (0, dim - points.shape[1])])


def arrange(D: np.ndarray, parts: list[np.ndarray], maps: list[np.ndarray]) -> np.ndarray:
    """One map from the `maps` of `parts` of the clips: like parts near, and none on another."""
    dim = maps[0].shape[1]
    means = np.stack([D[part].mean(axis=0) for part in parts], axis=1)  # clip to part
    apart = np.stack([means[part].mean(axis=0) for part in parts])
    np.fill_diagonal(apart, 0)
    # The root keeps one distant part from crowding all the others together.
    centres = classical_scaling(np.sqrt(apart), dim)
    centres /= np.sqrt((centres**2).sum(axis=1).mean())
    sizes = np.array([len(part) for part in parts])
    radii = 0.8 * (sizes / sizes.sum()) ** (1 / min(dim, 2))
    centres = _separated(centres, radii * (1 + sizes**-0.5))  # sparse maps need wider moats

    points = np.empty((len(D), dim))
    for part, local, centre, radius in zip(parts, maps, centres, radii, strict=True):
        local = local - local.mean(axis=0)
        # Turn each map so that its clips face the other parts that they most resemble.
        pull = (means[part].mean(axis=0) - means[part]) @ (centres - centre)
        U, _, Vt = np.linalg.svd(local.T @ pull)
        points[part] = centre + local @ U @ Vt * (radius / np.linalg.norm(local, axis=1).max())
    return points


def _separated(centres: np.ndarray, radii: np.ndarray) -> np.ndarray:
    """Push overlapping discs apart."""
    centres = centres + np.random.default_rng(0).normal(0, 1e-6, centres.shape)  # break ties
    wanted = _GAP * (radii[:, None] + radii)
    for _ in range(200):
        offsets = centres[:, None] - centres
        gaps = np.linalg.norm(offsets, axis=2)
        np.fill_diagonal(gaps, np.inf)
        if (gaps * _GAP**0.5 >= wanted).all():
            break
        overlap = np.maximum(wanted - gaps, 0) / gaps
        centres = 1.002 * centres + (offsets * overlap[:, :, None]).sum(axis=1) / 3
    return centres
