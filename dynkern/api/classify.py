"""Learning from labels: naming the unlabelled clips, and scoring kernels on the labelled ones."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dynkern.api import common
from dynkern.api.common import PathLike
from dynkern.api.matrices import check_dense, distances
from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_choice, check_range
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.basics.wording import Option
from dynkern.compute import reducers
from dynkern.compute.resources import Resources
from dynkern.io.tables import Table
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import title
from dynkern.learn import classification, evaluation, landmarks
from dynkern.neighbors.nearest import is_large, nearest
from dynkern.render.figures import PICTURE_SUFFIXES
from dynkern.store.clips import Clips
from dynkern.store.store import Place

VOTERS = 5


def classify(
    labels: PathLike,
    *,
    store: Place = None,
    method: str = "knn",
    k: int | None = None,
    exact: bool = False,
    kernel: str = "blend",
    **options: Any,
) -> Table:
    """A label and a confidence for each clip that `labels` leaves out."""
    check_choice(Option("method"), method, ("knn", "svm"))
    if k is not None and method == "svm":
        raise UsageError("The SVM has no use for -k. Drop it, or choose --method knn.")
    check_range(Option("k"), k := VOTERS if k is None else k, 1, 1000)
    resources, clips = common.take_resources(options), common.read_clips(store)
    chosen = common.choose_kernel(kernel, options, clips.manifest)
    known, names = _labelled(common.label_clips(clips, labels).labels)
    unknown = np.setdiff1d(np.arange(len(clips)), known)
    classification.encode(names)  # explains when there are too few classes
    columns = ["clip", "label", "confidence"]
    if not len(unknown):
        log.warning("Every clip has a label already. To test the labels, use `dynkern evaluate`.")
        return Table(columns)
    landmarks.require_variety(
        clips.models.digests[:, None] != clips.models.digests[0], "classifying"
    )

    train, test = clips.models[known], clips.models[unknown]
    if method == "svm":
        check_dense(len(clips), len(known), "Use --method knn.")
        D_train = _among(clips, known, chosen, resources)
        found = classification.svm(
            D_train, names, reducers.finished(chosen, test, train, resources)
        )
    else:
        sides = None
        if is_large(len(clips), chosen, exact):
            sketches = clips.sketches()
            sides = sketches[unknown], sketches[known]
        near = nearest(chosen, test, train, min(k, len(known)), resources, sides)
        found = classification.vote(near, names)
    return Table(columns, zip(map(clips.name, unknown), found[0], found[1].round(4), strict=True))


def evaluate(
    labels: PathLike,
    *,
    store: Place = None,
    kernel: str | Sequence[str | Mapping[str, Any]] = "blend",
    output: PathLike | None = None,
    **options: Any,
) -> Table:
    """Accuracy by nearest neighbour and by SVM, and mean average precision, all from 0 to 1.

    `kernel` may be a list, of names or of dicts such as `{"name": "trace", "lambda_": 0.1}`.
    `output` is a picture of the confusion matrices.
    """
    path = common.output_path(output, PICTURE_SUFFIXES) if output else None
    resources, clips = common.take_resources(options), common.read_clips(store)
    kernels = []
    for entry in [kernel] if isinstance(kernel, str) else kernel:
        own = options | ({"name": entry} if isinstance(entry, str) else dict(entry))
        kernels.append(common.choose_kernel(own.pop("name"), own, clips.manifest))
    marks = common.label_clips(clips, labels)
    known, names = _labelled(marks.labels)
    classification.encode(names)
    check_dense(len(known), len(known), "Label a sample of the clips.")
    if len(known) < len(clips):
        log.warning(f"Left out {counted(len(clips) - len(known), 'clip')} with no label.")

    groups = [marks.groups[clip] for clip in known]
    scores = {
        title(chosen): evaluation.evaluate(_among(clips, known, chosen, resources), names, groups)
        for chosen in kernels
    }
    if path:
        from dynkern.render.confusion import draw_confusion

        guesses = {f"{name}, nearest neighbour": s.nearest_labels for name, s in scores.items()}
        draw_confusion(path, names, guesses)
    rows = [
        (name, *np.round([s.nearest, s.svm, s.mean_average_precision], 4), len(known))
        for name, s in scores.items()
    ]
    return Table(["kernel", "nn_accuracy", "svm_accuracy", "map", "clips"], rows)


def _labelled(labels: Sequence[str | None]) -> tuple[np.ndarray, list[str]]:
    known = {clip: label for clip, label in enumerate(labels) if label is not None}
    return np.fromiter(known, np.intp), list(known.values())


def _among(clips: Clips, rows: np.ndarray, kernel: Kernel, resources: Resources) -> np.ndarray:
    if len(rows) == len(clips):
        return distances(clips, kernel, resources)  # which may be at hand as the current matrix
    return reducers.finished(kernel, clips.models[rows], None, resources)
