"""Scoring kernels against labels."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from dynkern.api.choices import (
    choose_kernel,
    resources_in,
)
from dynkern.api.classify import among, labelled
from dynkern.api.keywords import KernelOptions, public
from dynkern.api.labels import label_clips
from dynkern.api.matrices import check_dense
from dynkern.basics.files import PathLike
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.io.labels import LabelSource
from dynkern.io.outputs import output_path
from dynkern.io.tables import Table
from dynkern.kernels.table import title
from dynkern.learn import classification, evaluation
from dynkern.render.figures import PICTURE_SUFFIXES

if TYPE_CHECKING:
    from dynkern.api.collection import Collection


@public
def evaluate(
    self: "Collection",
    labels: LabelSource,
    *,
    kernel: str | Sequence[str | Mapping[str, Any]] | None = None,
    output: PathLike | None = None,
    **options: Unpack[KernelOptions],
) -> Table:
    """Accuracy by nearest neighbour and by SVM, and mean average precision, all from 0 to 1.

    Args:
        labels: A CSV file, "folders", a mapping from names, or a sequence in the clips' order.
        kernel: A name, or a list of names and of dicts such as {"name": "trace", "lambda_": 0.1}.
        output: A picture of the confusion matrices.
    """
    path = output_path(output, PICTURE_SUFFIXES) if output else None
    resources, clips = resources_in(options), self._clips
    kernels = []
    for entry in [kernel] if kernel is None or isinstance(kernel, str) else kernel:
        own: dict[str, Any] = {
            **options,
            **(entry if isinstance(entry, Mapping) else {"name": entry}),
        }
        kernels.append(choose_kernel(own.pop("name"), own, clips.manifest))
    marks = label_clips(clips, labels)
    known, names = labelled(marks.labels)
    classification.encode(names)
    check_dense(len(known), len(known), "Label a sample of the clips.")
    if len(known) < len(clips):
        log.warning(f"Left out {counted(len(clips) - len(known), 'clip')} with no label.")

    groups = [marks.groups[clip] for clip in known]
    scores = {
        title(chosen): evaluation.evaluate(among(clips, known, chosen, resources), names, groups)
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
