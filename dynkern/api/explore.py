"""One page that shows a collection."""

import os
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from dynkern.api import common
from dynkern.api.common import PathLike
from dynkern.api.duplicates import duplicate_groups
from dynkern.api.fit import FitReport, fit
from dynkern.api.matrices import distances, kernel_in_use
from dynkern.api.outliers import outlier_scores
from dynkern.basics.progress import log
from dynkern.compute.resources import Resources
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import make_kernel, title
from dynkern.learn import clustering, embedding
from dynkern.learn.methods import METHODS
from dynkern.render.page import MAX_CLIPS, MAX_PREVIEWS, Collection, PageClip, write_page
from dynkern.store.clips import Clips
from dynkern.store.store import Place
from dynkern.video.settings import FitSettings

FIT_OPTIONS = ("timeout", *(field.name for field in fields(FitSettings)))


def explore(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    store: Place = None,
    output: PathLike = "explore.html",
    labels: PathLike | None = None,
    kernel: str = "blend",
    **options: Any,
) -> FitReport:
    """Fit what is new in `paths`, and write the whole store as one self-contained HTML page.

    `options` are those of `fit` and of the kernel.
    """
    path, resources = common.output_path(output, (".html", ".htm")), common.take_resources(options)
    settings = {name: options.pop(name) for name in FIT_OPTIONS if name in options}
    make_kernel(kernel, **{name: value for name, value in options.items() if name != "weight"})
    names, report = common.as_names(paths), FitReport()
    if names or settings:
        report = fit(names, store=store, jobs=resources.jobs, **settings)
    clips = common.read_clips(store)
    marks: list[str | None] = [None] * len(clips)
    if labels:
        marks = common.label_clips(clips, labels).labels

    notices = []
    if len(clips) > MAX_CLIPS:
        notices.append(f"Showing a random {MAX_CLIPS:,} of the {len(clips):,} clips.")
        shown = np.sort(np.random.default_rng(0).permutation(len(clips))[:MAX_CLIPS])
        clips, marks = clips.subset(shown), [marks[clip] for clip in shown]
    if len(clips) > MAX_PREVIEWS:
        notices.append(f"Past {MAX_PREVIEWS:,} clips, the page has stills but no moving previews.")
    for notice in notices:
        log.warning(notice)
    chosen = common.choose_kernel(kernel, options, clips.manifest)
    write_page(path, _collection(clips, chosen, marks, notices, resources))
    return report


def _collection(
    clips: Clips, kernel: Kernel, labels: list[str | None], notices: list[str], resources: Resources
) -> Collection:
    # With no matrix of the user's to displace, keep this one: the next page needs only new rows.
    D = distances(clips, kernel, resources, keep=kernel == kernel_in_use(clips))
    varied = bool(D.any())
    clusters = clustering.cluster(D) if varied else np.zeros(len(D), int)
    layouts = {
        METHODS[method]: embedding.embed(D, method) if varied else np.zeros((len(D), 2))
        for method in ("lle", "tsne")
    }
    known = D if kernel == make_kernel("blend") else None
    scores = outlier_scores(clips, resources, known) if varied else np.zeros(len(D))
    wanted = ["thumbnail", "preview"] if len(clips) <= MAX_PREVIEWS else ["thumbnail"]
    pictures = clips.models.load(wanted)
    entries = [
        PageClip(
            name=clips.names[i],
            path=clips.file_name(i),  # the page is made to be mailed, so it has no resolved paths
            start=float(clips.table["start"][i]),
            end=float(clips.table["end"][i]),
            folder=str(PurePath(clips.file_name(i)).parent),
            label=labels[i],
            cluster=int(clusters[i]),
            outlier_score=float(scores[i]),
            thumbnail=pictures["thumbnail"][i].tobytes(),
            preview=pictures["preview"][i].tobytes() if "preview" in pictures else b"",
        )
        for i in range(len(clips))
    ]
    return Collection(
        title=Path(os.path.commonpath([Path(p).parent for p in clips.paths])).name or "dynkern",
        kernel=title(kernel),
        clips=entries,
        distances=D,
        order=clustering.leaf_order(D, clusters),
        layouts=layouts,
        duplicates=duplicate_groups(clips, resources, known),
        notices=notices,
    )
