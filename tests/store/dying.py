"""Run the command, and SIGKILL it just before its N-th step on the file system.

A timer would mostly kill it while it starts up. This reaches the moments that matter.
"""

import os
import signal
import sys

from dynkern.commands.shell.main import main

if __name__ == "__main__":
    left = int(sys.argv.pop(1))

    def counted(function):
        def step(*arguments, **options):
            global left
            if (left := left - 1) < 0:
                os.killpg(0, signal.SIGKILL)
            return function(*arguments, **options)

        return step

    for name in ("fsync", "replace", "rename", "unlink"):
        setattr(os, name, counted(getattr(os, name)))
    main()
