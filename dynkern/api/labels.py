"""A caller's labels, matched to clips."""

import os
from collections.abc import Sequence

import numpy as np

from dynkern.basics.progress import log
from dynkern.basics.text import counted, some
from dynkern.io.label_values import Values
from dynkern.io.labels import Labels, LabelSource, read_labels
from dynkern.store.clips import Clips


def label_clips(
    clips: Clips, source: LabelSource, groups: Values | None = None, splits: Values | None = None
) -> Labels:
    labels = read_labels(source, clips.paths, clips.names, groups=groups, splits=splits)
    if unknown := list(dict.fromkeys(labels.unknown)):
        is_file = isinstance(source, str | os.PathLike)
        what = f"{counted(len(unknown), 'row')} of {source}" if is_file else "these labels"
        log.warning(f"No stored clip matches {what}: {some(unknown, 10)}.")
    return labels


def labelled(labels: Sequence[str | None]) -> tuple[np.ndarray, list[str]]:
    """The clips that have a label, and their labels."""
    known = {clip: label for clip, label in enumerate(labels) if label is not None}
    return np.fromiter(known, np.intp), list(known.values())
