"""How copies are sought. The command line reads the defaults here, without NumPy."""

from typing import NamedTuple

COPY_DISTANCE = 0.3  # past which `duplicates` takes two clips for different footage
PATIENCE_SECONDS = (
    2  # refused partners of a file, after which those that promise less are not tried
)


class Search(NamedTuple):
    memory: int  # bytes
    least_match: float = 1 - COPY_DISTANCE
    exact: bool = False
