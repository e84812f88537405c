"""Noticing work that hangs. A limit on the whole task could not tell a hang from a long file."""

import faulthandler
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from enum import Enum
from pathlib import Path
from typing import TypeVar

from dynkern.linalg.compiled import while_compiling

T = TypeVar("T")
Beat = Callable[[], None]

STALLED = 1  # the exit status of a process that faulthandler ends
may_end_process = threading.Event()  # set in a process that runs nothing but one task at a time


class Loss(Enum):
    STALLED = "stalled"
    CRASHED = "crashed"
    KILLED = "killed"  # from outside, as for lack of memory: another task may be to blame
    UNKNOWN = "unknown"  # on a cluster, where other tasks shared the process


class WorkerLost(Exception):
    def __init__(self, loss: Loss) -> None:
        super().__init__(loss)
        self.loss = loss


def watched(work: Callable[[Beat], T], patience: float) -> T:
    """Run `work`, which must call its argument at least every `patience` seconds."""

    def alive(beat: Beat) -> T:
        with while_compiling(beat):
            return work(beat)

    return (_or_end_process if may_end_process.is_set() else _or_give_up)(alive, patience)


def _or_end_process(work: Callable[[Beat], T], patience: float) -> T:
    """faulthandler's timer needs no interpreter lock, so it fires inside any stuck decoder."""
    last = -patience
    with Path(os.devnull).open("w") as nowhere:

        def beat() -> None:
            nonlocal last
            if (now := time.monotonic()) - last > min(1, patience / 4):
                last = now
                faulthandler.dump_traceback_later(patience, exit=True, file=nowhere)

        beat()
        try:
            return work(beat)
        finally:
            faulthandler.cancel_dump_traceback_later()


def _or_give_up(work: Callable[[Beat], T], patience: float) -> T:
    """Others share this process, so a stuck thread is left behind, to end if it ever wakes."""
    ended: Future[T] = Future()
    last, given_up = time.monotonic(), False

    def beat() -> None:
        nonlocal last
        last = time.monotonic()
        if given_up:
            raise WorkerLost(Loss.STALLED)

    def perform() -> None:
        try:
            ended.set_result(work(beat))
        except BaseException as error:
            ended.set_exception(error)

    threading.Thread(target=perform, daemon=True).start()
    while not wait([ended], patience / 4).done:
        if given_up := time.monotonic() - last > patience:
            raise WorkerLost(Loss.STALLED)
    return ended.result()
