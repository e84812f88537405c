"""The bag and the patch model, written straight from their definitions."""

import numpy as np


def direct_bag(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    means, covariances = [], []
    for _ in range(3):
        t, y, x = np.gradient(frames)
        second = [(x, 2), (x, 1), (x, 0), (y, 1), (y, 0), (t, 0)]
        nine = [x, y, t, *(np.gradient(d, axis=axis) for d, axis in second)]
        numbers = [np.sign(d) * np.abs(d) ** 0.5 for d in nine] + [np.abs(d) ** 0.5 for d in nine]
        numbers += [np.sign(p) * np.abs(p) ** 0.25 for p in (x * t, y * t, x * y)]
        tuples, weights = np.reshape(numbers, (21, -1)), np.abs(t).ravel() + 1e-6
        means.append(np.average(tuples, axis=1, weights=weights))
        covariances.append(np.cov(tuples, aweights=weights, ddof=0) + 1e-4 * np.eye(21))
        rows = frames[:, 0:-1:2] + frames[:, 1::2]
        frames = (rows[:, :, 0:-1:2] + rows[:, :, 1::2]) / 4
    return np.array(means), np.array(covariances)


def direct_patches(frames: np.ndarray) -> dict[str, np.ndarray]:
    count, height, width = frames.shape
    corners = [(y, x) for y in range(0, height - 7, 4) for x in range(0, width - 7, 4)]
    Y = np.array([frames[:, y : y + 8, x : x + 8].reshape(count, 64) for y, x in corners], float)
    Y -= Y.mean(axis=1, keepdims=True)
    rows = Y.reshape(-1, 64)
    C = np.linalg.eigh(rows.T @ rows)[1][:, :-17:-1]
    X = Y @ C
    before, after = X[:, :-1].reshape(-1, 16), X[:, 1:].reshape(-1, 16)
    A = np.linalg.lstsq(before, after)[0].T
    V, states = after - before @ A.T, X.reshape(-1, 16)
    P, r = states.T @ states / len(states), np.mean((Y - X @ C.T) ** 2)
    return {"A": A, "C": C, "Q": V.T @ V / len(V), "P": P, "r": r}
