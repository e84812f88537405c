"""Standard streams that may be closed, or lose their reader, without stopping the work."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO


def set_up() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # or the next file opened would get its descriptor
            stream = open(os.devnull, mode)  # noqa: PTH123, SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows would write a pipe or a file in its code page, which lacks most letters.
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")


@contextmanager
def while_read(stream: TextIO, endings: type[OSError] = BrokenPipeError) -> Iterator[None]:
    """Write to a stream, and stop quietly once a reader such as `head` has had enough."""
    try:
        yield
        stream.flush()
    except endings:
        drop(stream)


def drop(stream: TextIO) -> None:
    """Send all that follows nowhere. Otherwise Python tries again on exit, and complains."""
    if stream in (sys.__stdout__, sys.__stderr__):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
