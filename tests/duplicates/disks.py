"""What lies on the disk, and ways for a disk to fail."""

import os
from pathlib import Path

import dynkern


class Killed(BaseException):
    pass


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in Path(folder).rglob("*.npy")}


def stored():
    return {row["clip"] for row in dynkern.list_clips()}


def on_disk():
    return {f"{folder}/{name}" for folder in ("videos", "spare") for name in contents(folder)}


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail
