"""Loops that Numba compiles when they are first called, and keeps on disk for later runs.

    @compiled
    def add_rows(rows: np.ndarray, total: np.ndarray) -> None: ...

A loop works on arrays and numbers alone. It releases the GIL, checks no bounds, divides by zero as
NumPy does, and may call other loops. It is compiled again when its own file changes, or that of a
function that it calls.
"""

import pickle
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Fused multiply-adds are allowed. Reordering is not, so a sum does not depend on its neighbours.
EXACT = frozenset({"contract"})
CACHE_FAULTS = (OSError, EOFError, pickle.UnpicklingError)
_ONE_THREAD = threading.Lock()
_BEAT: ContextVar[Callable[[], None]] = ContextVar("beat", default=lambda: None)


class Loop(Generic[Arguments, Result]):
    """A function of arrays and numbers, called with positional arguments."""

    def __init__(self, function: Callable[Arguments, Result], freedoms: frozenset[str]) -> None:
        update_wrapper(self, function)
        self.function = function
        self.freedoms = freedoms
        self.ready: set[tuple] = set()

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        kinds = tuple(map(_kind, arguments))
        if kinds not in self.ready:
            with ThreadPoolExecutor(1) as helper:
                compiling = helper.submit(self._compile, arguments)
                while not wait([compiling], 0.1).done:
                    _BEAT.get()()
            compiling.result()
            self.ready.add(kinds)
        return self.dispatcher(*arguments, **named)

    @cached_property
    def dispatcher(self) -> Any:
        """Cached beside the source or, where that is read-only, in the user's cache folder."""
        try:
            return self._jit(cache=True)
        except RuntimeError:  # neither can be written
            return self._jit(cache=False)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks of a global, so that one loop can call another."""
        return self.dispatcher._numba_type_

    def _jit(self, cache: bool) -> Any:
        import numba

        # Numba watches a loop's own file only, but it names the cache after the function.
        sources = b"".join(Path(file).read_bytes() for file in sorted(self._files()))
        self.function.__qualname__ = f"{self.function.__name__}_{zlib.crc32(sources):08x}"
        fastmath = set(self.freedoms)
        jit = numba.njit(cache=cache, nogil=True, error_model="numpy", fastmath=fastmath)
        dispatcher = jit(self.function)
        _load_lightly(dispatcher)
        return dispatcher

    def _globals(self) -> list[object]:
        return [self.function.__globals__.get(name) for name in self.function.__code__.co_names]

    def _family(self) -> set["Loop"]:
        """This loop, and all that it calls."""
        return {self}.union(*(item._family() for item in self._globals() if isinstance(item, Loop)))

    def _files(self) -> set[str]:
        """This package's files that define what the loop is made of."""
        parts = [part for loop in self._family() for part in (loop, *loop._globals())]
        modules = {getattr(part, "__module__", "") for part in parts}
        return {str(sys.modules[name].__file__) for name in modules if name.startswith("dynkern.")}

    def _compile(self, arguments: tuple) -> None:
        """One process at a time: two that save at once can mix up the entries of Numba's index."""
        from filelock import FileLock
        from numba import typeof

        signature = tuple(map(typeof, arguments))
        with _ONE_THREAD:
            if folder := self.dispatcher.stats.cache_path:
                try:
                    with FileLock(Path(folder) / "loops.lock"):
                        self.dispatcher.compile(signature)
                    return
                except CACHE_FAULTS:  # a full disk or a damaged cache only costs time
                    for loop in self._family():
                        loop.dispatcher = loop._jit(cache=False)
            self.dispatcher.compile(signature)


def compiled(function: Callable[Arguments, Result]) -> Loop[Arguments, Result]:
    return Loop(function, EXACT)


def compiled_sums(function: Callable[Arguments, Result]) -> Loop[Arguments, Result]:
    """As `compiled`, but sums may be reordered, which lets a sum along a row use SIMD."""
    return Loop(function, EXACT | {"reassoc", "nsz"})


@contextmanager
def while_compiling(beat: Callable[[], None]) -> Iterator[None]:
    """Call `beat` often while this thread waits for a loop, so that it is not taken for hung."""
    before = _BEAT.set(beat)
    try:
        yield
    finally:
        _BEAT.reset(before)


def _load_lightly(dispatcher: Any) -> None:
    """Spare a cached loop the import of Numba's whole library, and with it SciPy: half a second.

    A loop over arrays and numbers needs only the runtime. These names are Numba's private ones,
    so without them the loop loads the slow way.
    """
    with suppress(AttributeError, ImportError):
        from numba.core.runtime import rtsys

        start_runtime, load = rtsys.initialize, dispatcher._cache._load_overload

        def load_overload(signature: Any, context: Any) -> Any:
            start_runtime(context)
            return load(signature, context)

        dispatcher._cache.load_overload = load_overload


def _kind(argument: object) -> object:
    """As much as decides which version of a loop runs, found faster than Numba's own type."""
    if isinstance(argument, np.ndarray):
        return argument.dtype, argument.ndim, argument.flags.num
    return type(argument)
