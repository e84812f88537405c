"""Clips that are unlike the rest."""

from typing import Any

import numpy as np

from dynkern.compute.resources import Resources
from dynkern.kernels.table import make_kernel
from dynkern.store.clips import Clips
from dynkern.store.store import Place
from dynkern.tables import Table
from dynkern.workflows import common
from dynkern.workflows.nearest import graph


def outliers(*, store: Place = None, exact: bool = False, **options: Any) -> Table:
    """Every clip with its score, oddest first."""
    resources, clips = common.take_resources(options), common.read_clips(store)
    scores = outlier_scores(clips, resources, None)
    order = np.argsort(-scores, kind="stable")
    return Table(["clip", "score"], zip(map(clips.name, order), scores[order], strict=True))


def outlier_scores(clips: Clips, resources: Resources, D: np.ndarray | None) -> np.ndarray:
    return graph(clips, make_kernel("trace"), 10, resources, None).distance.mean(axis=1)
