"""How well shared footage is told from look-alikes, on each half of some real videos.

python scripts/bench_matching.py FOLDER... [--pieces 60] [--skip-frames N] [--keep WORK]

The videos of a folder must share no footage. Pieces of 1.2 to 8 s are cut from them and edited in
21 ways, and some are set between other shots. A piece is found if more than half of it is placed
in its source to half a second. Any stretch between two of the videos is false. A checksum of its
name puts each video in half A or B, and a pair is in B only if both its videos are.
"""

import argparse
import json
import logging
import sys
import tempfile
import zlib
from collections import Counter
from pathlib import Path

from _excerpts import Piece, write_pieces

import dynkern
from dynkern.copies.align.find import among
from dynkern.copies.stored import StoredTracks
from dynkern.copies.stretch import Stretch
from dynkern.copies.track import Track
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from dynkern.video.walk import find_sources

TOLERANCE_SECONDS = 0.5


def half(*sources: str) -> str:
    return "A" if any(zlib.crc32(Path(source).name.encode()) % 2 for source in sources) else "B"


def fitted(paths: list[Path] | list[str], store: Path, skip_frames: int) -> dict[str, Track]:
    if not store.exists():
        dynkern.fit(paths, store=store, models="footage", skip_frames=skip_frames)
    clips = Clips.read(DiskStore.at(store))
    return {clips.sources.path(file): track for file, track in enumerate(StoredTracks(clips))}


def tally(folder: Path, count: int, work: Path, skip_frames: int) -> Counter[tuple[str, str]]:
    sources = sorted(Path(source.path) for source in find_sources([str(folder.resolve())])[0])
    if not (listed := work / "pieces.json").exists():
        listed.write_text(json.dumps(write_pieces(sources, count, work / "pieces")))
    pieces = [Piece(*row) for row in json.loads(listed.read_text())]
    tracks = fitted(sources, work / "sources.store", skip_frames)
    tracks |= fitted([piece.name for piece in pieces], work / "pieces.store", 0)
    counts = Counter((half(piece.source), "pieces") for piece in pieces)
    for row in dynkern.overlaps(store=work / "sources.store"):
        print("False:", *row.values(), file=sys.stderr)
        counts[half(row["path"], row["other"]), "false"] += 1
    for piece in pieces:
        truth = Stretch(piece.start, piece.end, piece.source_start, piece.source_end, 1, 0)
        placed = sum(
            found.seconds
            for pair in among([tracks[piece.name], tracks[piece.source]])
            for found in pair.stretches
            if abs(found.other_start - truth.other_time(found.start)) < TOLERANCE_SECONDS
        )
        counts[half(piece.source), "found"] += placed > truth.seconds / 2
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
