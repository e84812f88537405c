"""Cuts of short, retimed and reframed shots whose every frame is known, and scores of an answer."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import av
import cv2
import numpy as np

MAX_FRAMES = 1500  # of an original, that shots are taken from
SAME_GREY_LEVELS = 1.0  # two frames of an original that differ less on average count as one


class Effect(NamedTuple):
    seconds: float = 2
    speeds: tuple[float, float] = (1, 1)  # at the start and at the end
    zooms: tuple[float, float] = (1, 1)
    off_centre: bool = False
    shape: str = "fill"  # or "fit" between bars, "stretch", or "upright" between bars
    paint: Callable[[np.ndarray, float], np.ndarray] = lambda picture, progress: picture
    dissolve: float = 0  # seconds in which it comes in
    inset: bool = False  # footage that is not stored plays in a corner
    stored: bool = True


def _graded(picture: np.ndarray, progress: float) -> np.ndarray:
    return 20 + 215 / (1 + np.exp((100 - picture) / 35))


def _titled(picture: np.ndarray, progress: float) -> np.ndarray:
    height, width = picture.shape
    place, size, card = (width // 8, height // 2), width / 260, picture.astype(np.uint8)
    cv2.rectangle(card, (0, int(0.8 * height)), (width, int(0.94 * height)), 25, -1)
    cv2.putText(card, "CHAPTER 2", place, cv2.FONT_HERSHEY_DUPLEX, size, 250, 2)
    return picture + np.clip(8 * progress - 1, 0, 1) * (card - picture)


def _faded(picture: np.ndarray, progress: float) -> np.ndarray:
    return picture * min(1, 0.03 + 4 * progress, 4 * (1 - progress))


EFFECTS = {
    "plain": Effect(),
    "third of a second": Effect(1 / 3),
    "slow": Effect(speeds=(0.3, 0.3)),
    "4 times": Effect(1.2, speeds=(4, 4)),
    "ramp": Effect(speeds=(3, 0.5)),
    "reversed": Effect(1.5, speeds=(-1.5, -1.5)),
    "freeze": Effect(1, speeds=(0, 0)),
    "mirrored": Effect(1.5, paint=lambda picture, progress: picture[:, ::-1]),
    "push-in": Effect(3, zooms=(1, 1.5), off_centre=True),
    "reframed": Effect(zooms=(1.35, 1.35), off_centre=True),
    "upright": Effect(shape="upright", off_centre=True),
    "in bars": Effect(shape="fit"),
    "stretched": Effect(shape="stretch"),
    "graded": Effect(paint=_graded),
    "titled": Effect(paint=_titled),
    "faded": Effect(3, paint=_faded),
    "dissolve": Effect(3, dissolve=0.8),
    "picture in picture": Effect(inset=True),
    "no source": Effect(stored=False),
    "no source, short": Effect(0.6, stored=False),
}


class Known(NamedTuple):
    """What one frame of a cut shows."""

    effect: str
    sources: list[tuple[str, int]]  # each original's name, and its frame


@cache
def original(path: Path, side: int = 480) -> tuple[np.ndarray, np.ndarray]:
    """Its grey frames, and their times."""
    with av.open(path) as container:
        stream = container.streams.video[0]
        scale = min(1, side / max(stream.width, stream.height))
        size = round(stream.width * scale), round(stream.height * scale)
        frames = [
            (frame.reformat(*size, "gray", interpolation="AREA").to_ndarray(), frame.time)
            for frame in islice(container.decode(stream), MAX_FRAMES)
        ]
    times = np.sort([time for _, time in frames])
    return np.array([pixels for pixels, _ in frames]), times - times[0]


def edit(
    stored: list[Path], others: list[Path], rate: Fraction, size: tuple[int, int], seed: int
) -> tuple[list[np.ndarray], list[Known]]:
    """One shot with each effect, in a random order. Shots with no source come from `others`."""
    random, side = np.random.default_rng(seed), max(480, *size)
    pictures, known = list[np.ndarray](), list[Known]()
    for name in ["plain", *random.permutation(list(EFFECTS)).tolist()]:
        effect = EFFECTS[name]
        path, numbers = _chosen(effect, stored if effect.stored else others, rate, random, side)
        corner = random.uniform(0, 1, 2) if effect.off_centre else np.full(2, 0.5)
        inset = _chosen(effect, others, rate, random, side)
        mixed = min(round(effect.dissolve * rate), sum(k.effect == known[-1].effect for k in known))
        for i, number in enumerate(numbers.tolist()):
            progress = i / len(numbers)
            picture = _framed(original(path, side)[0][number], effect, progress, corner, size)
            if effect.inset:
                width, height = (round(0.38 * length) for length in size)
                small = cv2.resize(original(inset[0], side)[0][inset[1][i]], (width, height))
                picture[6 : 6 + height, -6 - width : -6] = small
            picture = effect.paint(picture.astype(np.float32), progress)
            sources = [(path.name, number)] * effect.stored
            if i < mixed:
                share, before = (i + 0.5) / mixed, pictures[i - mixed]
                pictures[i - mixed] = np.rint(share * picture + (1 - share) * before).astype("u1")
                known[i - mixed] = Known(name, known[i - mixed].sources + sources)
            else:
                pictures.append(np.rint(picture).astype(np.uint8))
                known.append(Known(name, sources))
    return pictures, known


def _chosen(
    effect: Effect, paths: list[Path], rate: Fraction, random: np.random.Generator, side: int
) -> tuple[Path, np.ndarray]:
    """An original, and the frame of it at each frame of a shot. None of them is blank."""
    offsets = np.linspace(*effect.speeds, round(effect.seconds * rate)).cumsum() / float(rate)
    while True:
        frames, times = original(path := paths[random.integers(len(paths))], side)
        spare = times[-1] - np.ptp(offsets) - 0.2
        moments = 0.2 + offsets - offsets.min() + random.uniform() * spare
        numbers = np.searchsorted(times, moments, "right") - 1
        if spare > 0 and frames[numbers, ::8, ::8].std(axis=(1, 2)).min() > 8:
            return path, numbers


def _framed(
    frame: np.ndarray, effect: Effect, progress: float, corner: np.ndarray, size: tuple[int, int]
) -> np.ndarray:
    own, room = np.array(frame.shape[::-1]), np.array(size)
    if effect.shape == "upright":
        room[0] = min(room[0], room[1] * 9 // 16)
    scale = {"stretch": room / own, "fit": min(room / own)}.get(effect.shape, max(room / own))
    scale = scale * np.interp(progress, (0, 1), effect.zooms) * np.ones(2)
    shift = corner * (room - own * scale) + (scale - 1) / 2
    sharp = cv2.GaussianBlur(frame, None, 0.4 / scale.min()) if scale.min() < 0.8 else frame
    shown = cv2.warpAffine(sharp, np.column_stack([np.diag(scale), shift]), room.tolist())
    bar = size[0] - room[0]
    return np.pad(shown, [(0, 0), (bar // 2, bar - bar // 2)])


def write(path: Path, pictures: Iterable[np.ndarray], rate: Fraction, crf: int = 23) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate, {"crf": str(crf), "preset": "veryfast"})
        for number, picture in enumerate(pictures):
            if number == 0:
                stream.height, stream.width = picture.shape
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "gray")
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


class Score(NamedTuple):
    traced: dict[str, float]  # for each effect, per cent of frames placed to half a second,
    exact: dict[str, float]  # and to the frame; to one frame if the speed or the rate differs
    right: float  # per cent of the frames given a source that are right to half a second


def score(
    rows: Iterable[Mapping[str, Any]], known: dict[str, list[Known]], originals: list[Path]
) -> Score:
    paths, claims = {path.name: path for path in originals}, 0
    traced, exact = set(), set()
    for cut, frame, name, number, retimed in _claims(rows):
        claims += 1
        pictures, times = original(paths[name])
        for source, true in known[cut][frame].sources:
            if source == name and number < len(times):
                same = cv2.absdiff(pictures[true], pictures[number]).mean() < SAME_GREY_LEVELS
                if same or abs(times[true] - times[number]) <= 0.5:
                    traced.add((cut, frame, name))
                if same or abs(true - number) <= retimed:
                    exact.add((cut, frame, name))
    wanted = defaultdict(set)
    for cut, frames in known.items():
        for frame, (effect, sources) in enumerate(frames):
            wanted[effect].update((cut, frame, name) for name, _ in sources)
    traced_shares, exact_shares = (
        {effect: 100 * len(all_ & found) / len(all_) for effect, all_ in wanted.items() if all_}
        for found in (traced, exact)
    )
    return Score(traced_shares, exact_shares, 100 * len(traced) / max(claims, 1))


def _claims(rows: Iterable[Mapping[str, Any]]) -> Iterator[tuple[str, int, str, int, bool]]:
    for row in rows:
        if row["other"]:
            frames = range(row["first_frame"], row["last_frame"] + 1)
            first, last = row["other_first_frame"], row["other_last_frame"]
            cut, name = Path(row["path"]).name, Path(row["other"]).name
            retimed = last - first != len(frames) - 1 or row["speed"] != 1
            for frame, number in zip(frames, np.linspace(first, last, len(frames)), strict=True):
                yield cut, frame, name, round(number), retimed
