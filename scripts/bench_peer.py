"""CPU time of comparing a folder's videos, beside video hashers from PyPI.

python -m venv peers && peers/bin/pip install perception videohash2    # which needs ffmpeg
python scripts/bench_peer.py peers/bin/python EDITS [--kind trimmed ...]

EDITS holds `original/NAME.mp4` and, for each kind of edit, `KIND/NAME.mp4`. The job is to read
them all, and to name each copy's original. Each hasher runs at its defaults.
"""

import argparse
import csv
import json
import tempfile
from pathlib import Path

import numpy as np
from _measure import COMMAND, cost, dynkern_cost

# Each defines `hashed(path)`, and `apart(a, b)` between two hashes.
HASHERS = {
    "videohash2": """
from videohash2 import VideoHash
hashed = lambda path: np.array(VideoHash(path, storage_path=folder + "/").bitlist)
apart = lambda a, b: (a != b).sum()
""",
    "perception, pHash a second": """
from perception import hashers
hasher = hashers.FramewiseHasher(hashers.PHash(), interframe_threshold=0, frames_per_second=1)
hashed = lambda path: np.reshape(hasher.compute(path, hash_format="vector"), (-1, 64))
apart = lambda a, b: (a[:, None] != b).sum(axis=2).min(axis=1).mean()
""",
}
PROGRAM = """
import json, sys, numpy as np
folder = sys.argv[1]
{hasher}
originals, copies = ([hashed(p) for p in paths] for paths in json.load(open(folder + "/files")))
np.save(folder + "/distances", [[apart(copy, other) for other in originals] for copy in copies])
"""


def peer(
    python: str, hasher: str, originals: list[Path], copies: list[Path]
) -> tuple[float, float]:
    """CPU seconds, and the share of copies whose own original is strictly the nearest."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "files").write_text(json.dumps([originals, copies], default=str))
        used = cost([python, "-I", "-c", PROGRAM.format(hasher=hasher), folder])
        D = np.load(Path(folder, "distances.npy"))
    names = [original.name for original in originals]
    own = D[np.arange(len(copies)), [names.index(copy.name) for copy in copies]]
    return used.cpu, ((own[:, None] >= D).sum(axis=1) == 1).mean()


def ours(originals: list[Path], copies: list[Path]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        store, hits = Path(folder, "store"), Path(folder, "hits.csv")
        fit = dynkern_cost("fit", *originals, "--store", store)
        search = [*COMMAND, "search", *copies, "-k", 1, "--store", store]
        used = cost(["sh", "-c", '"$@" > "$0"', hits, *search])
        rows = list(csv.DictReader(hits.read_text().splitlines()))
    right = sum(Path(row["query"]).name == Path(row["clip"]).name for row in rows)
    return fit.cpu + used.cpu, right / len(copies)


def quick(originals: list[Path], copies: list[Path]) -> tuple[float, float]:
    """A copy is right if its own original, and no other, is in its group."""
    with tempfile.TemporaryDirectory() as folder:
        store, table = Path(folder, "store"), Path(folder, "groups.csv")
        scan = [*COMMAND, "duplicates", *originals, *copies, "--quick", "--store", store]
        used = cost(["sh", "-c", '"$@" > "$0"', table, *scan])
        rows = csv.DictReader(table.read_text().splitlines())
        group_of = {Path(row["clip"]): row["group"] for row in rows}
    heads = {
        c: [o.name for o in originals if group_of.get(o) == group_of.get(c, 0)] for c in copies
    }
    return used.cpu, sum(names == [copy.name] for copy, names in heads.items()) / len(copies)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("python")
    parser.add_argument("edits", type=Path)
    parser.add_argument("--kind", action="append", help="take only these edits")
    parser.add_argument("--hasher", action="append", choices=list(HASHERS))
    parser.add_argument("--quick", action="store_true", help="use `duplicates --quick`, not `fit`")
    given = parser.parse_args()
    files = sorted(given.edits.resolve().glob("*/*.mp4"))
    originals = [file for file in files if file.parent.name == "original"]
    copies = [file for file in files if file not in originals]
    copies = [file for file in copies if not given.kind or file.parent.name in given.kind]
    print(f"{len(originals)} originals, {len(copies)} copies")
    own, right = (quick if given.quick else ours)(originals, copies)
    print(f"dynkern: {own:.0f} s; the original is first for {right:.1%}", flush=True)
    for name in given.hasher or HASHERS:
        cpu, right = peer(given.python, HASHERS[name], originals, copies)
        print(f"{name}: {cpu:.0f} s, {cpu / own:.2f} of dynkern's; {right:.1%}", flush=True)


if __name__ == "__main__":
    main()
