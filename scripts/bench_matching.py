"""How well shared footage is told from look-alikes, on each half of some real videos.

python scripts/bench_matching.py FOLDER... [--pieces 60] [--skip-frames N] [--keep WORK]

The videos of a folder must share no footage. Pieces of 1.2 to 8 s are cut from them and edited in
21 ways, and some are set between other shots. A piece is found if more than half of it is placed
in its source to half a second. A stretch between two sources, or between a piece and another
source than its own, is false. A checksum of its name puts each video in half A or B, and a pair
is in B only if both its videos are.
"""

import argparse
import json
import logging
import tempfile
import zlib
from collections import Counter, defaultdict
from pathlib import Path

from _excerpts import Piece, write_pieces

import dynkern
from dynkern.video.sources import find_sources

TOLERANCE_SECONDS = 0.5


def half(*sources: str) -> str:
    return "A" if any(zlib.crc32(Path(source).name.encode()) % 2 for source in sources) else "B"


def tally(folder: Path, count: int, work: Path, skip_frames: int) -> Counter[tuple[str, str]]:
    sources = sorted(Path(source.path) for source in find_sources([str(folder.resolve())])[0])
    if not (truth := work / "pieces.json").exists():
        truth.write_text(json.dumps(write_pieces(sources, count, work / "pieces")))
    pieces = {row[0]: Piece(*row) for row in json.loads(truth.read_text())}
    stores = work / "sources.store", work / "pieces.store"
    dynkern.fit(sources, store=stores[0], models="footage", skip_frames=skip_frames)
    dynkern.fit(list(pieces), store=stores[1], models="footage")
    counts = Counter((half(piece.source), "pieces") for piece in pieces.values())
    placed = defaultdict(float)
    for row in dynkern.overlaps(store=stores[0]):
        counts[half(row["path"], row["other"]), "false"] += 1
    for row in dynkern.overlaps(store=stores[1], against=stores[0]):
        piece, middle = pieces[row["path"]], (row["start"] + row["end"]) / 2
        share = (middle - piece.start) / (piece.end - piece.start)
        there = piece.source_start + share * (piece.source_end - piece.source_start)
        if row["other"] != piece.source:
            counts[half(piece.source, row["other"]), "false"] += 1
        elif abs(there - (row["other_start"] + row["other_end"]) / 2) < TOLERANCE_SECONDS:
            placed[piece] += (row["end"] - row["start"]) / (piece.end - piece.start)
    counts.update((half(piece.source), "found") for piece, share in placed.items() if share > 0.5)
    return counts


def show(name: str, counts: Counter[tuple[str, str]]) -> None:
    cells = (
        f"{counts[h, 'found']:4} of {counts[h, 'pieces']:3} {counts[h, 'false']:6}" for h in "AB"
    )
    print(f"{name:12}", *cells, sep="   ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pieces", type=int, default=60, help="for each folder")
    parser.add_argument("--skip-frames", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="keep the pieces and stores here, for next time")
    given = parser.parse_args()
    logging.getLogger("dynkern").setLevel(logging.ERROR)
    print(f"{'':12}", *(f"{h}: {'found':>8} {'false':>6}" for h in "AB"), sep="   ")
    total = Counter[tuple[str, str]]()
    with tempfile.TemporaryDirectory() as scratch:
        for folder in given.folders:
            (work := (given.keep or Path(scratch)).resolve() / folder.name).mkdir(
                parents=True, exist_ok=True
            )
            total += (counts := tally(folder, given.pieces, work, given.skip_frames))
            show(folder.name, counts)
    show("all", total)


if __name__ == "__main__":
    main()
