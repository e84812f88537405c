"""Tasks that misbehave as decoders do."""

import ctypes
import os
import signal
import time

from dynkern.compute.pool import watchdog


def behave(how):
    with watchdog(0.5 if how == "hang" else 2) as beat:
        if how == "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        if how == "hang":
            ctypes.PyDLL(None).sleep(60)  # holds the interpreter lock
        for _ in range(25 if how == "slow" else 0):
            time.sleep(0.1)
            beat()
    return how
