"""Time the whole job of comparing a folder's videos, beside the video hash videohash2.

pip install videohash2    # which needs the ffmpeg program
python scripts/bench_peer.py EDITS

EDITS holds `original/NAME.mp4` and, for each kind of edit, `KIND/NAME.mp4`.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from videohash2 import VideoHash

import dynkern
from dynkern.compute.resources import Resources


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("edits", type=Path)
    files = sorted(parser.parse_args().edits.resolve().glob("*/*.mp4"))
    originals = [file for file in files if file.parent.name == "original"]
    copies = [file for file in files if file not in originals]
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with ThreadPoolExecutor(Resources().workers) as pool:
            made = pool.map(lambda f: VideoHash(str(f), storage_path=f"{folder}/").bitlist, files)
            bits = dict(zip(files, map(np.array, made), strict=True))
        right = 0
        for copy in copies:
            distances = {file.name: (bits[file] != bits[copy]).sum() for file in originals}
            own = distances.pop(copy.name)
            right += own < min(distances.values())
        peer = time.perf_counter() - start
        print(f"videohash2: {peer:.0f} s; the original is first for {right / len(copies):.1%}")

        store, start = Path(folder, "store"), time.perf_counter()
        dynkern.fit(originals, store=store)
        rows = dynkern.search(copies, store=store, k=1)
        ours = time.perf_counter() - start
        right = sum(Path(row["query"]).name == Path(row["clip"]).name for row in rows)
        print(f"dynkern: {ours / peer:.2f} times as long; first for {right / len(copies):.1%}")


if __name__ == "__main__":
    main()
