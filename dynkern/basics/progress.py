"""Progress bars, on a terminal only, and the log that notices go to."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dynkern.basics.text import utf8
from dynkern.basics.wording import Message, for_shell


def _make_encodable(record: logging.LogRecord) -> bool:
    """A file name that is not UTF-8 would otherwise make a caller's log handler fail."""
    if (text := utf8(record.msg)) != record.msg:
        in_shell, record.msg = for_shell(record.msg), Message(text)
        record.msg.for_shell = in_shell
    return True


log = logging.getLogger("dynkern")
log.addFilter(_make_encodable)


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function that advances the bar."""
    if not total or not (sys.stderr and sys.stderr.isatty()):
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda amount: bar.advance(task, amount)
