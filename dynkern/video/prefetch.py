"""Running through several streams in order, while other threads get the next ones ready."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice, takewhile
from threading import Event
from typing import TypeVar

T = TypeVar("T")


def prefetched(
    first: Iterable[T], others: Iterable[Generator[T, None, None]], threads: int
) -> Generator[Iterable[T], None, None]:
    """Each stream in turn. The caller runs `first` itself, and counts as a thread meanwhile."""
    if threads == 1:
        yield first
        yield from others
        return
    abandoned = Event()

    def run(stream: Generator[T, None, None]) -> list[T]:
        with closing(stream):
            return list(takewhile(lambda _: not abandoned.is_set(), stream))

    with ThreadPoolExecutor(threads) as pool:
        started: Iterator = (pool.submit(run, stream) for stream in others)
        try:
            ahead = deque(islice(started, threads - 1))
            yield first
            ahead += islice(started, 1)
            while ahead:
                items = ahead.popleft().result()
                ahead += islice(started, 1)
                yield items
        finally:
            abandoned.set()
