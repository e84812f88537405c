"""Draw the sample data: the folders that data/README.md describes.

python scripts/make_sample_clips.py [--into FOLDER] [clips] [films] [cuts] [camera]
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
from samples import films, motions, road, trailer

CLIP_SECONDS = 4


def draw_clips(folder: Path) -> None:
    """Each kind of motion in the same palettes, so that colour says nothing of a clip's kind."""
    times = np.arange(CLIP_SECONDS * motions.RATE) / motions.RATE
    for kind, motion in enumerate([motions.waves, motions.smoke, motions.rain, motions.spin]):
        for take, palette in enumerate(motions.PALETTES):
            brightness = motion(np.random.default_rng([kind, take]), times)
            frames = (motions.painted(light, palette) for light in brightness)
            name = motion.__name__
            write(folder / name / f"{name}-{palette}.mp4", frames, motions.RATE, crf=25)


def draw_films(folder: Path) -> None:
    for name, frames, crf in films.films():
        write(folder / f"{name}.mp4", frames, motions.RATE, crf)


def draw_cuts(folder: Path) -> None:
    write(folder / "trailer.mp4", trailer.trailer(), motions.RATE, crf=27)


def draw_camera(folder: Path) -> None:
    write(folder / "road.mp4", road.road(), road.RATE, crf=27)


def write(path: Path, frames: Iterable[np.ndarray], rate: int, crf: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate, {"crf": str(crf), "preset": "slow"})
        for number, pixels in enumerate(frames):
            if number == 0:
                stream.height, stream.width, stream.pix_fmt = *pixels.shape[:2], "yuv420p"
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), format="rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    print(path)


def main() -> None:
    drawers = {"clips": draw_clips, "films": draw_films, "cuts": draw_cuts, "camera": draw_camera}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(drawers)}; all if none")
    parser.add_argument("--into", type=Path, default=Path(__file__).parents[1] / "data")
    given = parser.parse_args()
    if unknown := set(given.names) - set(drawers):
        parser.error(f"there is no sample folder {min(unknown)}")
    for name in given.names or drawers:
        drawers[name](given.into / name)


if __name__ == "__main__":
    main()
