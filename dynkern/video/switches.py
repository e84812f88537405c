"""The libraries' process-wide settings, changed for a while and put back, on any thread."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

SWITCHING = threading.RLock()  # held by whoever has changed a setting that threads share


class _CalmOpenCV:
    """One thread and no logging, from the first reading's start to the last one's end."""

    def __init__(self) -> None:
        self.users = self.threads = self.log_level = 0

    def __enter__(self) -> None:
        with SWITCHING:
            if not self.users:
                self.threads, self.log_level = cv2.getNumThreads(), cv2.utils.logging.getLogLevel()
                cv2.setNumThreads(1)
                cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
            self.users += 1

    def __exit__(self, *error: object) -> None:
        with SWITCHING:
            self.users -= 1
            if not self.users:
                cv2.setNumThreads(self.threads)
                cv2.utils.logging.setLogLevel(self.log_level)


calm_opencv = _CalmOpenCV()


@contextmanager
def environment(variables: dict[str, str]) -> Iterator[None]:
    with SWITCHING:
        before = {name: os.environ[name] for name in variables if name in os.environ}
        os.environ.update(variables)
        try:
            yield
        finally:
            for name in variables:
                os.environ.pop(name, None)
            os.environ.update(before)
