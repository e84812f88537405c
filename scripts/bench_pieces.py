"""How many consecutive pieces of recordings `evaluate --leaks` names, and how many false pairs.

python scripts/bench_pieces.py VIDEO... [--seconds 2] [--pairs 4]

From each video it encodes pairs of consecutive pieces, one for training and one for testing. A
piece's label is its video's number, modulo two. A false pair is one from two different videos.
"""

import argparse
import tempfile
from itertools import islice
from pathlib import Path

import av

import dynkern

SIZE = 320, 240


def cut(video: str, folder: Path, seconds: float, pairs: int) -> None:
    """Writes FOLDER/PAIR-train.mp4 and -test.mp4, and leaves a piece out between pairs."""
    with av.open(video) as source:
        rate = source.streams.video[0].average_rate
        frames, length = source.decode(video=0), round(seconds * rate)
        for pair in range(pairs):
            _, *pieces = (list(islice(frames, length)) for _ in range(3))
            if len(pieces[1]) < length:
                return
            for split, piece in zip(("train", "test"), pieces, strict=True):
                with av.open(folder / f"{pair}-{split}.mp4", "w") as output:
                    stream = output.add_stream("libx264", rate, {"preset": "ultrafast"})
                    stream.width, stream.height = SIZE
                    for frame in piece:
                        picture = frame.to_ndarray(width=SIZE[0], height=SIZE[1], format="rgb24")
                        output.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
                    output.mux(stream.encode())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("videos", nargs="+")
    parser.add_argument("--seconds", type=float, default=2)
    parser.add_argument("--pairs", type=int, default=4)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for number, video in enumerate(given.videos):
            (own := Path(folder, str(number))).mkdir()
            cut(video, own, given.seconds, given.pairs)
        dynkern.fit(folder, store=(store := f"{folder}/pieces.store"), models="footage")
        clips = dynkern.Collection.open(store)
        paths = [Path(name) for name in clips.names]
        labels = [int(path.parent.name) % 2 for path in paths]
        leaks = clips.evaluate(labels, splits=[p.stem.split("-")[1] for p in paths], leaks=True)
    found = [(Path(row["clip"]), Path(row["other"])) for row in leaks]
    false = sum(a.parent != b.parent for a, b in found)
    true = sum(str(a).rpartition("-")[0] == str(b).rpartition("-")[0] for a, b in found)
    print(f"Named {true} of {len(paths) // 2} consecutive pairs, and {false} false pairs.")


if __name__ == "__main__":
    main()
