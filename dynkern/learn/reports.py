"""The tables and the warnings of an evaluation."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from dynkern.basics.progress import log
from dynkern.basics.text import counted, natural_key, some
from dynkern.basics.wording import Message, Option
from dynkern.io.labels import Labels
from dynkern.learn.audit import audit
from dynkern.learn.evaluation import Scores, score_without_leaks
from dynkern.learn.leaks import ClipPair
from dynkern.learn.trial import Trial
from dynkern.store.clips import Clips

Rows = Iterator[tuple[Any, ...]]

PER_KERNEL = (
    *("kernel", "nn_accuracy", "svm_accuracy", "map", "clips", "nn_spread", "svm_spread", "folds"),
    *("held_out", "leaks", "nn_without_leaks", "svm_without_leaks", "map_without_leaks"),
)
PER_CLASS = (
    *("kernel", "label", "clips", "nn_recall", "nn_precision", "svm_recall", "svm_precision"),
    *("map", "note"),
)
PER_CLIP = "clip", "label", "predicted", "suspicion", "kernel", "split", "note"
PER_LEAK = "clip", "other", "split", "other_split", "reason"
UNJUDGED = "cannot be judged"
MAX_NAMED_LEAKS = 50


def per_kernel(
    name: str, scores: Scores, D: np.ndarray, trial: Trial, leaks: int, units: np.ndarray
) -> tuple[Any, ...]:
    """`units` has a code for each clip, equal for clips that are tied."""
    figures: Sequence[float | None] = scores.nearest, scores.svm, scores.mean_average_precision
    clean = score_without_leaks(trial.protocol, D, trial.labels, units) if leaks else figures
    if clean is None:
        log.warning("Without the leaks, no class has an example to learn from, and so no score.")
    spreads = scores.spread(scores.by_nearest), scores.spread(scores.by_svm)
    return (
        *(name, *_rounded(*figures), len(scores.truth), *_rounded(*spreads)),
        *(len(trial.protocol.folds), trial.held_out, leaks, *_rounded(*clean or [None] * 3)),
    )


def per_class(name: str, scores: Scores, marks: Labels) -> Rows:
    for code, label in sorted(enumerate(scores.classes), key=lambda entry: natural_key(entry[1])):
        figures = _rounded(
            *(scores.recall(scores.by_nearest, code), scores.precision(scores.by_nearest, code)),
            *(scores.recall(scores.by_svm, code), scores.precision(scores.by_svm, code)),
            scores.class_average_precision(code),
        )
        count = np.sum(scores.truth == code)
        if count and figures[-1] is None:  # no clip of the class was there to be retrieved
            yield name, marks.as_given(label), count, *[None] * len(figures), UNJUDGED
        else:
            yield name, marks.as_given(label), count, *figures, None


def per_clip(name: str, D: np.ndarray, trial: Trial, marks: Labels, clips: Clips) -> Rows:
    found = audit(D, trial.labels, trial.groups, trial.protocol.judges)
    for at in np.argsort(-found.suspicion, kind="stable"):
        label, predicted = marks.as_given(trial.labels[at]), marks.as_given(found.predicted[at])
        suspicion = None if predicted is None else found.suspicion[at].round(4)
        split = trial.splits[at] if trial.splits else None
        note = UNJUDGED if predicted is None else None
        yield clips.name(at), label, predicted, suspicion, name, split, note


def per_leak(clips: Clips, trial: Trial, leaks: dict[ClipPair, str]) -> Rows:
    def side(clip: int) -> str | None:
        is_own_file = trial.sides[clip] == clips.path(clip)  # the group that windows get unasked
        return clips.file_name(clip) if is_own_file else trial.sides[clip]

    for (a, b), reason in leaks.items():
        yield clips.name(a), clips.name(b), side(a), side(b), reason


def warn_of_leaks(clips: Clips, trial: Trial, leaks: dict[ClipPair, str]) -> None:
    def named(clip: str, side: str | None) -> str:
        return clip if side in (None, clip.partition("#t=")[0]) else f"{clip} ({side})"

    if not leaks:
        return
    across, remedy = ("splits", "split") if trial.splits else ("groups", "group")
    log.warning(
        f"Leaks cross {across} in {counted(len(leaks), 'pair')} of clips, which raises the scores. "
        f"Give both clips one {remedy}, or take the label from one:"
    )
    for a, b, side, other, reason in islice(per_leak(clips, trial, leaks), MAX_NAMED_LEAKS):
        log.warning(f"  {named(a, side)} and {named(b, other)}: {reason}")
    if (more := len(leaks) - MAX_NAMED_LEAKS) > 0:
        log.warning(Message(f"  and {more:,} more, which ", Option("leaks", True), " lists"))


def warn_of_unjudged(trial: Trial, for_each_clip: bool) -> None:
    clips = np.arange(len(trial.rows)) if for_each_clip else trial.protocol.tested
    if classes := trial.unjudged_classes(clips):
        cause = "too few clips or groups in train" if trial.splits else "one clip or one group"
        outcome = "get no suspicion" if for_each_clip else "count as wrong in the overall accuracy"
        log.warning(
            f"A class with {cause} cannot be judged: {some(classes, 10)}. Such clips {outcome}. "
            "Label more of them, from other groups."
        )


def _rounded(*values: float | None) -> list[float | None]:
    return [None if value is None else float(np.round(value, 4)) for value in values]
