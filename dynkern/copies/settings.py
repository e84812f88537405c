"""How copies are sought. The command line reads the defaults here, without NumPy."""

from typing import NamedTuple

COPY_DISTANCE = 0.3  # Past this, `duplicates` takes two clips for different footage.
MIN_SHARE = 0.55  # Two copies share at least this much of the shorter one.
MAX_LOOK_ALIKES = 2  # Once so many of a file's best partners are look-alikes, the search stops.


class SearchOptions(NamedTuple):
    memory: int  # bytes
    least_match: float = 1 - COPY_DISTANCE
    exact: bool = False
    jobs: int = 1
