"""Curate a labelled set, compare kernels and draw a paper's figure, on clips held in memory.

python examples/curate.py [figure.pdf]
"""

import sys

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from sklearn.linear_model import LogisticRegression

import dynkern

# Each kind of wave by its radians a pixel across, a pixel down, and a frame.
KINDS = {"swell": (0.05, 0.3, 0.3), "ripple": (0.5, 0.6, 0.9), "drift": (0.4, 0.05, 0.4)}
EACH = 12


def wave(kind: str, random: np.random.Generator) -> np.ndarray:
    """Frames (T, H, W) from 0 to 1, in which a wave travels to the left or to the right."""
    across, down, speed = KINDS[kind] * random.uniform(0.8, 1.2, 3)
    t, y, x = np.ogrid[:30, :24, :32]
    phase = random.choice([-1, 1]) * across * x + down * y - speed * t + random.uniform(0, 7)
    return (0.5 + 0.2 * np.sin(phase) + random.normal(0, 0.03, phase.shape)).clip(0, 1)


def main(output: str | None = None) -> None:
    random = np.random.default_rng(0)
    arrays = {f"{kind}-{number}": wave(kind, random) for kind in KINDS for number in range(EACH)}
    labels = {name: name.split("-")[0] for name in arrays}
    splits = {name: "test" if at % 3 == 0 else "train" for at, name in enumerate(arrays)}

    # Two faults of real sets: a wrong label, and a training clip that is also a test clip.
    labels["swell-4"] = "ripple"
    arrays["drift-0"] = arrays["drift-1"]
    clips = dynkern.Collection.from_arrays(arrays, fps=25, size=(32, 24))

    suspect = clips.evaluate(labels, per_clip=True, mirror_blind=True)[0]  # warns of the copy
    print("Most suspect: {clip}, labelled {label}, but it moves like {predicted}".format(**suspect))
    labels[suspect["clip"]] = suspect["predicted"]
    del labels["drift-0"]

    for row in clips.evaluate(labels, splits=splits, kernel=["blend", "tangent", "trace"]):
        print("{kernel}: {nn_accuracy:.0%} of {clips} test clips right".format(**row))

    picked = [row["clip"] for row in clips.cluster(pick=3, mirror_blind=True)]
    print("Three clips that cover the set:", ", ".join(sorted(picked)))

    vectors = dict(zip(clips.names, clips.vectors(), strict=True))
    train, test = ([name for name in labels if splits[name] == part] for part in ("train", "test"))
    probe = LogisticRegression().fit([vectors[n] for n in train], [labels[n] for n in train])
    score = probe.score([vectors[n] for n in test], [labels[n] for n in test])
    print(f"A linear probe on the vectors: {score:.0%} right")

    figure = Figure(figsize=(12, 3.6), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    clips.heatmap(ax=left, labels=labels, sort="label", title="Distances")
    clips.embed(ax=middle, labels=labels, method="mds", thumbnails=False, title="Map")
    clips.evaluate(labels, splits=splits, ax=right, title="Test clips")
    if output:
        with matplotlib.rc_context({"svg.fonttype": "none", "pdf.fonttype": 42}):  # text stays text
            figure.savefig(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
