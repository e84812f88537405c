"""Edited copies whose key frames fall at other moments than their original's, as with no cuts."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np

RATE = 24


class Edit(NamedTuple):
    picture: Callable[[np.ndarray], np.ndarray] = np.asarray
    speed: float = 1
    rate: int = RATE
    crf: int = 26


EDITS = {
    "trimmed": Edit(),
    "small": Edit(lambda grey: cv2.resize(grey, (192, 108), interpolation=cv2.INTER_AREA), crf=32),
    "retimed": Edit(speed=1.25, rate=30),
    "mirrored": Edit(np.fliplr, speed=25 / 24),
    "turned": Edit(np.rot90),
    "bars": Edit(lambda grey: np.pad(grey, ((30, 30), (0, 0))), rate=15),
}


def write(path: Path, frames: list[np.ndarray], edit: Edit) -> None:
    """The encoder is told to ignore cuts, so it puts a key frame at every 250th frame."""
    with av.open(str(path), "w") as file:
        options = {"crf": str(edit.crf), "preset": "veryfast", "sc_threshold": "0", "threads": "1"}
        stream = file.add_stream("libx264", edit.rate, options)
        stream.height, stream.width = edit.picture(frames[0]).shape
        for at in np.arange(0, len(frames) - 1, edit.speed * RATE / edit.rate):
            grey = np.ascontiguousarray(edit.picture(frames[round(at)]))
            file.mux(stream.encode(av.VideoFrame.from_ndarray(grey, format="gray")))
        file.mux(stream.encode())


def build(folder: Path, videos: list[Path]) -> None:
    """Write `KIND/NAME.mp4`. Every copy also loses up to a fifth at each end."""
    random = np.random.default_rng(0)
    for kind in ("original", *EDITS):
        (folder / kind).mkdir(parents=True)
    for video in videos:
        with av.open(str(video)) as file:
            decoded = file.decode(video=0)
            frames = [frame.to_ndarray(width=320, height=180, format="gray") for frame in decoded]
        name = f"{video.stem}.mp4"
        write(folder / "original" / name, frames, Edit(crf=20))
        for kind, edit in EDITS.items():
            head, tail = (random.uniform(0.02, 0.2, 2) * len(frames)).astype(int)
            write(folder / kind / name, frames[head : len(frames) - tail], edit)
