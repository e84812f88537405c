"""Timing calls and commands, for the benchmarks."""

import compileall
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

COMMAND = [sys.executable, "-m", "dynkern"]

# As pip does when it installs. Otherwise PYTHONDONTWRITEBYTECODE has each process compile it all.
compileall.compile_dir(Path(__file__).parents[1] / "dynkern", quiet=2)


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float  # of the process and its workers
    megabytes: float  # the peak of the largest of them


def cost(command: list[object]) -> Cost:
    # A child's peak starts at its parent's, so a bare interpreter stands between the two.
    launcher = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    start = time.perf_counter()
    run = subprocess.run([sys.executable, "-c", launcher, *map(str, command)], capture_output=True)
    if run.returncode:
        sys.exit(os.fsdecode(run.stderr))
    cpu, peak = map(float, run.stdout.split())
    return Cost(time.perf_counter() - start, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3))


def dynkern_cost(*arguments: object) -> Cost:
    return cost([*COMMAND, *arguments])
