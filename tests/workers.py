"""Worker processes that are kept from one test to the next.

Starting a worker takes over a second, which is far longer than most tests' work. The workers here
are the real ones, and one that crashes or hangs is replaced as usual. A command that is run with
`spawn`, and a test that uses the `fresh_workers` fixture, still start and stop their own.
"""

import multiprocessing
import os
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from dynkern.compute.pool import processes

MAX_KEPT = 2  # Under xdist each test process has its own, so more would only cost memory.


class KeptWorkers:
    """A stand-in for `pool.processes` that leaves the processes running until `close`."""

    def __init__(self):
        self.idle = {}  # by the number of processes: what closes them, and what runs tasks on them

    @contextmanager
    def __call__(self, count):
        if multiprocessing.current_process().daemon:
            with processes(count) as run:
                yield run
            return
        count = min(count, MAX_KEPT)
        stack, run = self.idle.pop(count, None) or _start(count)
        with stack:
            yield lambda task, *job: run(partial(_in_folder, Path.cwd(), task), *job)
            list(run(None, [], None))  # A new run first ends any tasks that were abandoned.
            if count not in self.idle:
                self.idle[count] = stack.pop_all(), run

    def close(self):
        for stack, _ in self.idle.values():
            stack.close()


def _start(count):
    stack = ExitStack()
    return stack, stack.enter_context(processes(count))


def _in_folder(folder, task, *arguments):
    """A new worker would have inherited the test's working directory."""
    os.chdir(folder)
    return task(*arguments)
