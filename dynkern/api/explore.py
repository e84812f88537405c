"""One page that shows a collection."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from dynkern.api.choices import (
    choose_kernel,
    kernel_options_in,
    resources_in,
)
from dynkern.api.duplicates import duplicate_groups
from dynkern.api.fit import fit
from dynkern.api.keywords import FitOptions, KernelOptions, public
from dynkern.api.labels import label_clips
from dynkern.api.matrices import distances, kernel_in_use
from dynkern.api.outliers import outlier_scores
from dynkern.basics.files import PathLike, as_names
from dynkern.basics.progress import log
from dynkern.compute.resources import Resources
from dynkern.fitting.defaults import PATIENCE
from dynkern.fitting.run import FitReport
from dynkern.io.labels import LabelSource
from dynkern.io.outputs import output_path
from dynkern.kernels.base import Kernel
from dynkern.kernels.table import make_kernel, title
from dynkern.learn import clustering, embedding
from dynkern.learn.methods import METHODS
from dynkern.store.clips import Clips
from dynkern.store.disk import Place

if TYPE_CHECKING:
    from dynkern.api.collection import Collection
    from dynkern.render.page import Page

SUFFIXES = ".html", ".htm"


class ExploreOptions(FitOptions, KernelOptions, total=False):
    pass


@public
def explore(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    store: Place = None,
    output: PathLike = "explore.html",
    labels: LabelSource | None = None,
    kernel: str | None = None,
    timeout: float = PATIENCE,
    **options: Unpack[ExploreOptions],
) -> FitReport:
    """Fit what is new in `paths`, and write one self-contained HTML page. Returns fit's report.

    Args:
        paths: Files and folders.
        store: The store; by default $DYNKERN_STORE, or dynkern.store.
        output: The page to write.
        labels: A CSV file, "folders", a mapping from names, or a sequence in the clips' order.
        kernel: The name of a kernel; by default the store's own.
        timeout: Seconds without a frame, after which a file is skipped.
    """
    from dynkern.api.collection import Collection

    output_path(output, SUFFIXES)
    settings: Any = {k: v for k, v in options.items() if k in FitOptions.__annotations__}
    rest: Any = {k: v for k, v in options.items() if k not in settings}
    make_kernel(
        kernel or "blend",
        **{k: v for k, v in kernel_options_in(rest).items() if k not in ("weight", "mirror_blind")},
    )
    names, report = as_names(paths), FitReport()
    if names or settings:
        report = fit(names, store=store, jobs=options.get("jobs"), timeout=timeout, **settings)
    Collection.open(store).explore(output, labels=labels, kernel=kernel, **rest)
    return report


@public
def write_explorer(
    self: "Collection",
    output: PathLike = "explore.html",
    *,
    labels: LabelSource | None = None,
    kernel: str | None = None,
    **options: Unpack[KernelOptions],
) -> None:
    """Write one self-contained HTML page that shows the clips.

    Args:
        output: The page to write.
        labels: A CSV file, "folders", a mapping from names, or a sequence in the clips' order.
        kernel: The name of a kernel; by default the store's own.
    """
    from dynkern.render.page import MAX_CLIPS, MAX_PREVIEWS, write_page

    clips, resources = self._clips, resources_in(options)
    path = output_path(output, SUFFIXES, clips, labels)
    marks: list[str | None] = [None] * len(clips)
    if labels is not None:
        marks = label_clips(clips, labels).labels
    notices = []
    if len(clips) > MAX_CLIPS:
        notices.append(f"Showing a random {MAX_CLIPS:,} of the {len(clips):,} clips.")
        shown = np.sort(np.random.default_rng(0).permutation(len(clips))[:MAX_CLIPS])
        clips, marks = clips.subset(shown), [marks[clip] for clip in shown]
    if len(clips) > MAX_PREVIEWS:
        notices.append(f"Past {MAX_PREVIEWS:,} clips, the page has stills but no moving previews.")
    for notice in notices:
        log.warning(notice)
    chosen = choose_kernel(kernel, options, clips.manifest)
    write_page(path, _collection(clips, chosen, marks, notices, resources))


def _collection(
    clips: Clips, kernel: Kernel, labels: list[str | None], notices: list[str], resources: Resources
) -> "Page":
    from dynkern.render.page import MAX_PREVIEWS, Page, PageClip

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
    return Page(
        title=Path(os.path.commonpath([Path(p).parent for p in clips.paths])).name or "dynkern",
        kernel=title(kernel),
        clips=entries,
        distances=D,
        order=clustering.leaf_order(D, clusters),
        layouts=layouts,
        duplicates=duplicate_groups(clips, resources, known),
        notices=notices,
    )
