"""One page that shows a collection."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.api.choices import choose_space, mention_mixed_rates
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.limits import MAP_TITLES
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.compute.matrices import distances, kernel_in_use
from dynkern.io.labels import Labels, LabelSource, label_clips, labelled
from dynkern.io.outputs import output_path
from dynkern.kernels.table import title
from dynkern.learn import clustering, embedding, landmarks
from dynkern.learn.audit import audit
from dynkern.learn.outliers import outlier_scores
from dynkern.store.clips import Clips

if TYPE_CHECKING:
    from dynkern.render.page_content import PageClip

SUFFIXES = ".html", ".htm"


class PageMixin(CollectionBase):
    @public
    def explore(
        self,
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
        from dynkern.api.page_pairs import listed_duplicates, with_pair_pictures
        from dynkern.render.page import write_page
        from dynkern.render.page_content import Page

        space = choose_space(self._clips, kernel, options)
        everything, chosen, resources = space.clips, space.kernel, space.resources
        path = output_path(output, SUFFIXES, everything, labels)
        marks = None if labels is None else label_clips(self._clips, labels, kept=everything)
        notices = []
        if left_out := len(self._clips) - len(everything):
            notices.append(f"Not showing {counted(left_out, 'clip')} with no vector.")
        if mixed := mention_mixed_rates(chosen, everything):
            notices.append(mixed.for_shell)
        shown = _sample(everything, notices)
        clips = everything.subset(shown)

        # Keep the matrix for the next page, unless it would displace a larger one or another
        # kernel's.
        is_whole = len(clips) == len(clips.ledger.live[0])
        D = distances(clips, chosen, resources, keep=is_whole and chosen == kernel_in_use(clips))
        clusters = clustering.cluster(D) if D.any() else np.zeros(len(D), int)
        entries = _entries(clips, D, clusters, everything.sources.of_clips[shown], notices)
        if marks:
            entries = _with_labels(entries, D, marks, shown)
        has_footage = everything.manifest.has_footage
        groups = listed_duplicates(self._clips, resources, notices) if has_footage else None
        page = Page(
            title=_common_folder(clips) or "dynkern",
            kernel=title(chosen),
            clips=entries,
            distances=D,
            order=clustering.leaf_order(D, clusters),
            layouts={
                MAP_TITLES[method]: embedding.embed(D, method) if D.any() else np.zeros((len(D), 2))
                for method in ("lle", "tsne")
            },
            duplicates=groups,
            passages={},
            notices=notices,
        )
        write_page(path, with_pair_pictures(page, clips))


def _sample(clips: Clips, notices: list[str]) -> np.ndarray:
    """The clips that a page has room for."""
    from dynkern.render.page import MAX_CLIPS

    if len(clips) > MAX_CLIPS:
        notices.append(f"Showing a random {MAX_CLIPS:,} of the {len(clips):,} clips.")
        log.warning(notices[-1])
    return landmarks.sample(len(clips), MAX_CLIPS)


def _entries(
    clips: Clips, D: np.ndarray, clusters: np.ndarray, files: np.ndarray, notices: list[str]
) -> list["PageClip"]:
    from dynkern.render.page import MAX_PREVIEWS
    from dynkern.render.page_content import PageClip

    if clips.manifest.has_footage and (lack := clips.models.lack(["thumbnail"])):
        notices.append("Some clips were fitted without pictures, and are shown as dots.")
        log.warning(lack)
    elif len(clips) > MAX_PREVIEWS:
        notices.append(f"Past {MAX_PREVIEWS:,} clips, the page has stills but no moving previews.")
        log.warning(notices[-1])
    thumbnails = _pictures(clips, "thumbnail")
    previews = _pictures(clips, "preview") if len(clips) <= MAX_PREVIEWS else {}
    scores = outlier_scores(clips, D) if D.any() else np.zeros(len(D))
    return [
        PageClip(
            name=clips.names[clip],
            path=clips.file_name(clip),
            source=int(files[clip]),
            start=float(clips.table["start"][clip]),
            end=float(clips.table["end"][clip]),
            label=None,
            cluster=int(clusters[clip]),
            outlier_score=float(scores[clip]),
            thumbnail=thumbnails.get(clip, b""),
            preview=previews.get(clip, b""),
        )
        for clip in range(len(clips))
    ]


def _pictures(clips: Clips, kind: str) -> dict[int, bytes]:
    """By clip, for those that have them."""
    having = np.flatnonzero(clips.models.has([kind]))
    pictures = clips.models[having].load([kind])[kind] if len(having) else []
    return {int(clip): pictures[place].tobytes() for place, clip in enumerate(having)}


def _with_labels(
    entries: list["PageClip"], D: np.ndarray, marks: Labels, shown: np.ndarray
) -> list["PageClip"]:
    """Add each clip's label and, if there are two kinds to tell apart, how suspect it is."""
    entries = [replace(e, label=marks.labels[clip]) for e, clip in zip(entries, shown, strict=True)]
    known, labels = labelled([entry.label for entry in entries])
    with suppress(UsageError):
        found = audit(D[np.ix_(known, known)], labels, [marks.groups[i] for i in shown[known]])
        for at, label, score in zip(known, found.predicted, found.suspicion.tolist(), strict=True):
            if label is not None:
                entries[at] = replace(entries[at], predicted=label, suspicion=score)
    return entries


def _common_folder(clips: Clips) -> str:
    """The folder that holds the files, by their given names. A link's target may be private."""
    paths = {os.path.abspath(name) for name in clips.aliases.values()} or set(clips.paths)  # noqa: PTH100
    with suppress(ValueError):  # they are on different drives
        return Path(os.path.commonpath([Path(path).parent for path in paths])).name
    return ""
