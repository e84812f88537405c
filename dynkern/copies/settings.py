"""How copies are sought. The command line reads the defaults here, without NumPy."""

from typing import NamedTuple

COPY_DISTANCE = 0.3  # past which `duplicates` takes two clips for different footage
MIN_SHARE = 0.55  # of the shorter of two files, that copies have in common
MAX_LOOK_ALIKES = 2  # look-alikes among the best partners of a file, after which no more are tried


class SearchOptions(NamedTuple):
    memory: int  # bytes
    least_match: float = 1 - COPY_DISTANCE
    exact: bool = False
    jobs: int = 1
