"""Tasks that misbehave as decoders do."""

import ctypes
import os
import signal
import time


def behave(how, beat, mark=None):
    if how == "kill once" and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    if how in ("crash", "kill"):
        os.kill(os.getpid(), signal.SIGSEGV if how == "crash" else signal.SIGKILL)
    if how in ("hang", "doze"):
        (ctypes.PyDLL if how == "hang" else ctypes.CDLL)(None).sleep(9)  # PyDLL keeps the lock
    if how == "fail":
        raise KeyError(how)
    for _ in range(25 if how == "slow" else 0):
        time.sleep(0.1)
        beat()
    return os.getpid() if how == "pid" else how
