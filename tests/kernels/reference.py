"""The kernels by their definitions: slow, in float64, and sharing no code with the product."""

import numpy as np
from scipy.linalg import block_diag, sqrtm


def cross_moment(a, b, kernel):
    """Σ γᵗ E y[t] y'[t]ᵀ, an m × m matrix, summed term by term, without the pixel noise."""
    gamma, G = np.exp(-kernel.lambda_), a.C.T @ b.C
    H = sqrtm(a.Q).real @ G @ sqrtm(b.Q).real * (kernel.noise == "shared")
    first = kernel.start == "first"
    spread = np.zeros_like(G) if first else sqrtm(a.P).real @ G @ sqrtm(b.P).real
    x, y = np.append(a.x0 * first, kernel.background), np.append(b.x0 * first, kernel.background)
    X, total = np.outer(x, y) + block_diag(spread, 0), 0
    A, B, H = block_diag(a.A, 1), block_diag(b.A, 1), block_diag(H, 0)
    for t in range(round(30 / kernel.lambda_)):
        total = total + gamma**t * X
        X = A @ X @ B.T + H
    return np.column_stack([a.C, a.b]) @ total @ np.column_stack([b.C, b.b]).T


def trace(a, b, kernel):
    weight = np.ones(len(a.b)) if kernel.weight is None else np.array(kernel.weight)
    grain = np.sqrt(a.r * b.r) * weight.sum() / (1 - np.exp(-kernel.lambda_))
    return weight @ cross_moment(a, b, kernel).diagonal() + grain * (kernel.noise == "shared")
