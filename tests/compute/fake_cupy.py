"""A stand-in for CuPy that is as strict as CuPy about mixing host and device arrays.

It shows that tile code keeps to the device and to functions that CuPy has. It says nothing of
a real GPU's speed or rounding.
"""

from types import SimpleNamespace

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

# Each of these is in CuPy 14's reference.
FUNCTIONS = """
abs add arange ascontiguousarray broadcast_to concatenate diagonal divide einsum empty
empty_like exp eye full log log1p matmul maximum minimum moveaxis multiply ones ones_like sort sqrt
square stack subtract sum tanh where zeros zeros_like
"""
LINALG = "cholesky slogdet solve svd"  # and eigvals, which is too slow there to be used


def inward(value):
    if isinstance(value, Device):
        return value._array
    if isinstance(value, np.ndarray) and value.ndim:
        raise TypeError("a host array was given to the device")
    if isinstance(value, tuple | list):
        return type(value)(inward(item) for item in value)
    return value


def outward(value):
    if isinstance(value, tuple):
        return tuple(outward(item) for item in value)
    return Device(np.asarray(value)) if isinstance(value, np.ndarray | np.generic) else value


def on_device(function):
    def call(*arguments, **options):
        return outward(function(*inward(arguments), **{k: inward(v) for k, v in options.items()}))

    return call


class Device(NDArrayOperatorsMixin):
    def __init__(self, array):
        self._array = array

    def __array__(self, *arguments, **options):
        raise TypeError("a device array was used on the host without get()")

    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return on_device(getattr(ufunc, method))(*inputs, **options)

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        value = getattr(self._array, name)
        return on_device(value) if callable(value) else outward(value)

    def __getitem__(self, key):
        return outward(self._array[key if isinstance(key, np.ndarray) else inward(key)])

    def __setitem__(self, key, value):
        self._array[inward(key)] = inward(value)

    def __len__(self):
        return len(self._array)

    def __bool__(self):
        return bool(self._array)

    def get(self):
        return self._array.copy()

    def tolist(self):
        return self._array.tolist()


def module(usable=True):
    def use():
        if not usable:
            raise RuntimeError("cudaErrorNoDevice")

    card = SimpleNamespace(use=use, mem_info=(2**30, 2**30))
    return SimpleNamespace(
        **{name: on_device(getattr(np, name)) for name in FUNCTIONS.split()},
        linalg=SimpleNamespace(**{n: on_device(getattr(np.linalg, n)) for n in LINALG.split()}),
        asarray=lambda a, *more, **options: Device(
            np.array(getattr(a, "_array", a), *more, **options)
        ),
        cuda=SimpleNamespace(Device=lambda: card),
        result_type=np.result_type,
        float32=np.float32,
        float64=np.float64,
    )
