"""Scoring kernels against labels, and labels against each other."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.api.choices import choose_kernel, resources_in
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.text import natural_key
from dynkern.basics.wording import Option
from dynkern.compute.matrices import check_dense
from dynkern.io.label_values import Values
from dynkern.io.labels import Labels, LabelSource, label_clips
from dynkern.io.outputs import output_path
from dynkern.io.tables import Table
from dynkern.kernels import table as kernels
from dynkern.kernels.base import Kernel
from dynkern.learn.audit import audit
from dynkern.learn.evaluation import Scores, follow
from dynkern.learn.leaks import warn_of_leaks
from dynkern.learn.trial import Trial, plan_trial
from dynkern.neighbors.space import ClipSpace
from dynkern.render.figures import PICTURE_SUFFIXES, Canvas
from dynkern.store.given import having_vectors
from dynkern.store.records import Manifest

if TYPE_CHECKING:
    from matplotlib.axes import Axes


Kernels = str | Sequence[str | Mapping[str, Any]] | None
Rows = Iterator[tuple[Any, ...]]

PER_KERNEL = "kernel nn_accuracy svm_accuracy map clips nn_spread svm_spread folds held_out"
PER_CLASS = "kernel label clips nn_recall nn_precision svm_recall svm_precision map"
PER_CLIP = "clip label predicted suspicion kernel split"


class EvaluateMixin(CollectionBase):
    @public
    def evaluate(
        self,
        labels: LabelSource,
        *,
        kernel: Kernels = None,
        groups: Values | None = None,
        splits: Values | None = None,
        held_out: str | None = None,
        per_class: bool = False,
        per_clip: bool = False,
        find_copies: bool | None = None,
        output: PathLike | None = None,
        ax: "Axes | Sequence[Axes] | None" = None,
        title: str | None = None,
        figsize: tuple[float, float] | None = None,
        dpi: float | None = None,
        **options: Unpack[KernelOptions],
    ) -> Table:
        """Accuracy by nearest neighbour and by SVM, and mean average precision, all from 0 to 1.

        Args:
            labels: A CSV file, "folders", a mapping from names, or a sequence in the clips' order.
            kernel: A name, or a list of names and of dicts such as {"name": "trace", "lambda_":
                0.1}.
            groups: A mapping or a sequence. Clips of one group never judge each other.
            splits: A mapping or a sequence of "train", "val" and "test".
            held_out: "test" or "val", to be judged by "train"; or "groups", each in turn. By
                default the first of these that the labels have.
            per_class: Give a row for each class.
            per_clip: Give each clip's held-out prediction, the most suspect label first.
            find_copies: Seek edited copies and shared footage that cross a split or a group, and
                warn of them. By default that is done in up to an hour of footage.
            output: A .png, .svg or .pdf file for the confusion matrices.
            ax: Axes to draw them in, one for each kernel.
            title: Of the picture.
            figsize: Its width and height, in inches.
            dpi: Its dots an inch.
        """
        if per_class and per_clip:
            raise UsageError(
                "Choose ", Option("per_class"), " or ", Option("per_clip"), ", not both."
            )
        resources, clips = resources_in(options), self._clips
        inputs = clips, labels, options.get("weight")
        path = output_path(output, PICTURE_SUFFIXES, *inputs) if output else None
        canvas = Canvas(path, ax, title, figsize, dpi)
        chosen = _kernels(kernel, options, clips.manifest)
        if any(one.uses_vectors for one in chosen.values()):
            clips = having_vectors(clips)  # all kernels are scored on the same clips
        marks = label_clips(self._clips, labels, groups, splits, kept=clips)
        trial = plan_trial(marks, clips.names, held_out)
        check_dense(len(trial.rows), len(trial.rows), "Label a sample of the clips.")

        rows: list[tuple[Any, ...]] = []
        scores: dict[str, Scores] = {}
        for name, one in chosen.items():
            D = ClipSpace.of(clips, one, resources).distances(trial.rows)
            if canvas.is_wanted or not per_clip:
                scores[name] = follow(trial.protocol, D, trial.labels)
            if per_clip:
                rows += _per_clip(name, D, trial, marks, clips.names)
            elif per_class:
                rows += _per_class(name, scores[name], marks)
            else:
                rows.append(_per_kernel(name, scores[name], trial))
        warn_of_leaks(clips, trial, find_copies, resources)
        if canvas.is_wanted:
            from dynkern.render.confusion import draw_confusion

            guesses = {f"{name}, nearest neighbour": s.nearest_labels for name, s in scores.items()}
            draw_confusion(canvas, [trial.labels[at] for at in trial.protocol.tested], guesses)
        return Table(
            (PER_CLIP if per_clip else PER_CLASS if per_class else PER_KERNEL).split(), rows
        )


def _kernels(kernel: Kernels, options: Mapping[str, Any], manifest: Manifest) -> dict[str, Kernel]:
    chosen = []
    for entry in [kernel] if kernel is None or isinstance(kernel, str) else kernel:
        own = {**options, **(entry if isinstance(entry, Mapping) else {"name": entry})}
        name, weights = own.pop("name"), own.pop("vector_weight", None)
        variants = [{}] if weights is None else [{"vector_weight": w} for w in np.ravel(weights)]
        chosen += [choose_kernel(name, own | variant, manifest) for variant in variants]
    return {kernels.title(one): one for one in chosen}


def _per_kernel(name: str, scores: Scores, trial: Trial) -> tuple[Any, ...]:
    return (
        name,
        *_rounded(scores.nearest, scores.svm, scores.mean_average_precision),
        len(scores.truth),
        *_rounded(scores.spread(scores.by_nearest), scores.spread(scores.by_svm)),
        len(trial.protocol.folds),
        trial.held_out,
    )


def _per_class(name: str, scores: Scores, marks: Labels) -> Rows:
    for code, label in sorted(enumerate(scores.classes), key=lambda entry: natural_key(entry[1])):
        figures = _rounded(
            *(scores.recall(scores.by_nearest, code), scores.precision(scores.by_nearest, code)),
            *(scores.recall(scores.by_svm, code), scores.precision(scores.by_svm, code)),
            scores.class_average_precision(code),
        )
        yield name, marks.as_given(label), np.sum(scores.truth == code), *figures


def _per_clip(name: str, D: np.ndarray, trial: Trial, marks: Labels, names: list[str]) -> Rows:
    found = audit(D, trial.labels, trial.groups, trial.protocol.judges)
    for at in np.argsort(-found.suspicion, kind="stable"):
        label, predicted = marks.as_given(trial.labels[at]), marks.as_given(found.predicted[at])
        split = trial.splits[at] if trial.splits else None
        yield names[trial.rows[at]], label, predicted, found.suspicion[at].round(4), name, split


def _rounded(*values: float | None) -> list[float | None]:
    return [None if value is None else float(np.round(value, 4)) for value in values]
