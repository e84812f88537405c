"""A caller's labels, matched to clips."""

from dynkern.basics.progress import log
from dynkern.basics.text import counted, some
from dynkern.io.labels import Labels, LabelSource, read_labels
from dynkern.store.clips import Clips


def label_clips(clips: Clips, source: LabelSource) -> Labels:
    labels = read_labels(source, clips.paths, clips.names)
    if labels.unknown:
        rows = counted(len(labels.unknown), "row")
        log.warning(f"No stored clip matches {rows} of the labels: {some(labels.unknown, 10)}.")
    return labels
