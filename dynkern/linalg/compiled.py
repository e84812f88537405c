"""Loops that Numba compiles when they are first called, and keeps on disk for later runs.

    @compiled
    def add_rows(rows: np.ndarray, total: np.ndarray) -> None: ...

A loop works on arrays and numbers alone. It releases the GIL, checks no bounds, divides by zero as
NumPy does, and may call other loops. It is compiled again when its own file changes, or that of a
function that it calls.
"""

import os
import sys
import threading
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from dynkern.basics.progress import log

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Fused multiply-adds are allowed. Reordering is not, so a sum does not depend on its neighbours.
EXACT = frozenset({"contract"})
COMPILING = "Compiling for this machine, which takes a few seconds. Later runs start at once."
_LOOPS: list["Loop"] = []
_ONE_THREAD = threading.Lock()
_BEAT: ContextVar[Callable[[], None]] = ContextVar("beat", default=lambda: None)


class Loop(Generic[Arguments, Result]):
    """A function of arrays and numbers, called with positional arguments."""

    def __init__(self, function: Callable[Arguments, Result], freedoms: frozenset[str]) -> None:
        update_wrapper(self, function)
        self.function = function
        self.freedoms = freedoms
        self.ready: set[tuple] = set()
        _LOOPS.append(self)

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

    @cached_property
    def cache_name(self) -> str:
        """Numba watches a loop's own file only, but it names the cache after the function."""
        sources = b"".join(Path(file).read_bytes() for file in sorted(self._files()))
        return f"{self.function.__name__}_{zlib.crc32(sources):08x}"

    def cache_files(self, folder: Path) -> list[Path]:
        return list(folder.glob(f"*.{self.cache_name}-*.nb[ic]"))

    def _jit(self, cache: bool) -> Any:
        import numba

        self.function.__qualname__ = self.cache_name
        fastmath = set(self.freedoms)
        jit = numba.njit(cache=cache, nogil=True, error_model="numpy", fastmath=fastmath)
        with _jit_enabled():
            return jit(self.function)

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
        from numba import typeof

        signature = tuple(map(typeof, arguments))
        with _ONE_THREAD, _jit_enabled(), _mentioning_compilation():
            try:
                self._compile_cached(signature)
            except OSError:  # a full disk only costs time
                for loop in self._family():
                    loop.dispatcher = loop._jit(cache=False)
                self.dispatcher.compile(signature)

    def _compile_cached(self, signature: tuple) -> None:
        """One process at a time: two that save at once can mix up the entries of Numba's index."""
        from filelock import FileLock

        folder = self.dispatcher.stats.cache_path
        with FileLock(Path(folder, "loops.lock")) if folder else nullcontext():
            try:
                self.dispatcher.compile(signature)
            except Exception:  # a damaged cache fails in many ways, and any other fault will recur
                for loop in self._family():
                    for file in loop.cache_files(Path(loop.dispatcher.stats.cache_path or ".")):
                        file.unlink(missing_ok=True)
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


def is_any_cached(package: str) -> bool:
    """Has any loop of this package been compiled before? This does not import Numba.

    It looks where Numba says that it keeps its cache: in the folder that the environment names,
    or else beside the source or in the user's cache folder.
    """
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    shared = Path(chosen or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "numba"))
    for loop in (loop for loop in _LOOPS if loop.function.__module__.startswith(package)):
        source = Path(loop.function.__code__.co_filename).parent
        folders = [*Path(os.path.expanduser(shared)).glob(f"{source.name}_*")]  # noqa: PTH111
        folders += [] if chosen else [source / "__pycache__"]
        if any(loop.cache_files(folder) for folder in folders):
            return True
    return False


@contextmanager
def _jit_enabled() -> Iterator[None]:
    """NUMBA_DISABLE_JIT is for the user's own code. Some of these loops cannot run as Python."""
    from numba import config

    before, config.DISABLE_JIT = config.DISABLE_JIT, 0  # type: ignore[attr-defined]
    try:
        yield
    finally:
        config.DISABLE_JIT = before  # type: ignore[attr-defined]


@cache
def _mention(notice: str) -> None:
    """Once in a process."""
    log.info(notice)


@contextmanager
def _mentioning_compilation() -> Iterator[None]:
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, _: object) -> None:
            _mention(COMPILING)

        def on_end(self, _: object) -> None: ...

    with event.install_listener("numba:compile", Listener()):
        yield


def _kind(argument: object) -> object:
    """As much as decides which version of a loop runs, found faster than Numba's own type."""
    if isinstance(argument, np.ndarray):
        return argument.dtype, argument.ndim, argument.flags.num
    return type(argument)
