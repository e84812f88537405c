"""The figure of docs/copies.md: two sample films on their way through the index and the aligner.

python scripts/stages_figure.py [-o docs/images/stages.png]
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import dynkern
from dynkern.compute.resources import DEFAULT_MEMORY
from dynkern.copies.align.follow import followed, polished
from dynkern.copies.align.run import as_stretch
from dynkern.copies.align.screen import overlay_at, timed
from dynkern.copies.index.lookup import find_seeds, query_kind
from dynkern.copies.index.shards import shards
from dynkern.copies.index.table import index_kind
from dynkern.copies.stored import StoredTracks
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore

ROOT = Path(__file__).parents[1]
NAMES = "night.mp4", "reel.mp4"
BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#888888"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-o", "--output", default=ROOT / "docs/images/stages.png")
    with tempfile.TemporaryDirectory() as folder:
        dynkern.fit([ROOT / "data/films" / name for name in NAMES], store=folder, models="footage")
        night, reel = StoredTracks(Clips.read(DiskStore.at(folder)))
    matches = []

    def every(found: np.ndarray) -> np.ndarray:
        matches.append(found)
        return np.ones(len(found), bool)

    sides = (
        shards(k, [t], DEFAULT_MEMORY)
        for k, t in ((query_kind(), night), (index_kind(False), reel))
    )
    seeds, _ = find_seeds(*sides, DEFAULT_MEMORY, wanted=every)
    best = seeds[seeds["strength"].argmax()]
    run = polished(followed(timed(overlay_at(best, night, reel), best["step"]), best["step"]))
    overlay, stretch = run.overlay, as_stretch(run, 1)

    figure = Figure((10, 5.4), layout="constrained")
    axes = figure.subplot_mosaic("aa;bb;cd", height_ratios=[1, 1, 6])
    for ax, track, name in zip((axes["a"], axes["b"]), (night, reel), NAMES, strict=True):
        extent = (track.start, track.end, 0, 1)
        ax.imshow(np.hstack(track.frames[8::16]), cmap="gray", extent=extent, aspect="auto")
        ax.set(xlim=(0, night.end), yticks=[], frame_on=False)
        ax.set_ylabel(name, rotation=0, ha="right", va="center")
    axes["a"].set_title("The tracks: one step of every two seconds", loc="left")

    ax, steps = axes["c"], np.array(overlay.reach)
    ax.plot(night.times[steps], overlay.places(steps) * reel.step, "--", c=GREY, label="overlay")
    ends = (stretch.start, stretch.end), (stretch.other_start, stretch.other_end)
    ax.plot(*ends, c=BLUE, lw=7, alpha=0.4, solid_capstyle="butt", label="stretch")
    for points, style in (
        (np.concatenate(matches), {"s": 4, "c": "black", "label": "codes that match"}),
        (seeds, {"s": 45, "c": ORANGE, "label": "seeds"}),
    ):
        ax.scatter(night.times[points["step"]], reel.times[points["other_step"]], zorder=3, **style)
    ax.set(xlabel=f"seconds in {NAMES[0]}", ylabel=f"seconds in {NAMES[1]}")
    ax.set(xlim=(0, night.end), ylim=(0, reel.end))
    ax.set_title("The index gives seeds", loc="left")
    ax.legend(loc="center right")

    ax = axes["d"]
    errors = (overlay.ours(steps) - overlay.theirs(overlay.places(steps))).std(axis=(1, 2))
    ax.plot(night.times[steps], errors, ".-", c=GREY, label="steps under the overlay")
    inside = (steps >= run.first) & (steps < run.stop)
    ax.plot(night.times[steps[inside]], errors[inside], ".", c=BLUE, label="run")
    ax.axvspan(stretch.start, stretch.end, color=BLUE, alpha=0.15, lw=0, label="stretch")
    ax.set(xlabel=f"seconds in {NAMES[0]}", ylabel="difference, in grey levels")
    ax.set_title("The run lasts while the pictures agree", loc="left")
    ax.legend()
    figure.savefig(parser.parse_args().output, dpi=100)
    print(stretch)


if __name__ == "__main__":
    main()
