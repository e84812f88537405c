"""Groups of clips that show the same footage."""

from typing import Any

import numpy as np

from dynkern.compute.resources import Resources
from dynkern.store.clips import Clips
from dynkern.store.store import Place
from dynkern.tables import Table
from dynkern.workflows import common


def duplicates(*, store: Place = None, exact: bool = False, **options: Any) -> Table:
    """Groups of exact copies."""
    resources, clips = common.take_resources(options), common.read_clips(store)
    groups = enumerate(duplicate_groups(clips, resources, None), 1)
    rows = [(number, clips.name(clip), 0.0) for number, group in groups for clip in group]
    return Table(["group", "clip", "distance"], rows)


def duplicate_groups(clips: Clips, resources: Resources, D: np.ndarray | None) -> list[list[int]]:
    groups: dict[int, list[int]] = {}
    for clip, digest in enumerate(clips.models.digests.tolist()):
        groups.setdefault(digest, []).append(clip)
    return [group for group in groups.values() if len(group) > 1]
