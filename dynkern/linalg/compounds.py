"""Traces of compound matrices, from eigenvalues."""

from dynkern.basics.arrays import Array, namespace


def elementary_symmetric(mu: Array, q: int) -> Array:
    """e₀..e_q (..., q + 1) of the real or complex numbers `mu` (..., n), in NumPy or CuPy.

    For the eigenvalues of a matrix, e_k is the trace of its k-th compound; it is 0 for k > n.
    The factors (1 + μz) are multiplied in one at a time, because Newton's identities cancel
    catastrophically when the eigenvalues differ much in size.
    """
    xp = namespace(mu)
    # With the degree as the first axis, each update runs over contiguous memory.
    e = xp.zeros((q + 1, *mu.shape[:-1]), dtype=xp.result_type(mu.dtype, xp.float32))
    e[0] = 1
    for index in range(mu.shape[-1]):
        top = min(index + 1, q)
        e[1 : top + 1] += mu[..., index] * e[:top]
    return xp.moveaxis(e, 0, -1)
