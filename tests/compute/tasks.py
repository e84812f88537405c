"""Tasks that misbehave as decoders do."""

import ctypes
import os
import signal
import time

from dynkern.compute.watchdog import watched


def behave(how, mark=None):
    def work(beat):
        if how == "kill once" and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if how in ("crash", "kill"):
            os.kill(os.getpid(), signal.SIGSEGV if how == "crash" else signal.SIGKILL)
        if how in ("hang", "doze"):
            (ctypes.PyDLL if how == "hang" else ctypes.CDLL)(None).sleep(9)  # PyDLL keeps the lock
        for _ in range(25 if how == "slow" else 0):
            time.sleep(0.1)
            beat()
        return how

    return watched(work, 0.5 if how in ("hang", "doze") else 2)
