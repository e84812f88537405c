"""Run a command, and SIGKILL it just before its N-th step on the file system.

A timer would mostly kill it while it starts up. This reaches the moments that matter.
"""

import multiprocessing
import os
import signal
import sys

from dynkern.commands.shell.main import main

# Each command is forked from a process that has done the imports, which take most of its time.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["dynkern.api.functions", "dynkern.commands.shell.main"])


def die_at(step, *arguments):
    """The command's exit status, which is -SIGKILL unless it had fewer steps than that."""
    process = FORKS.Process(target=_run, args=(step, arguments))
    process.start()
    process.join()
    return process.exitcode


def _run(steps_left, arguments):
    def counted(function):
        def step(*arguments, **options):
            nonlocal steps_left
            if (steps_left := steps_left - 1) < 0:
                os.killpg(0, signal.SIGKILL)
            return function(*arguments, **options)

        return step

    os.setsid()  # The kill then reaches only this process and its workers.
    for name in ("fsync", "replace", "rename", "unlink"):
        setattr(os, name, counted(getattr(os, name)))
    sys.argv[1:] = map(str, arguments)
    main()
