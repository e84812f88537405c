"""Scoring kernels against labels, and labels against each other."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.api.choices import choose_kernel, resources_in
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.basics.wording import Option
from dynkern.compute.matrices import check_dense
from dynkern.io.label_values import Values
from dynkern.io.labels import LabelSource, label_clips
from dynkern.io.outputs import output_path
from dynkern.io.tables import Table
from dynkern.kernels import table as kernels
from dynkern.kernels.base import Kernel
from dynkern.learn import reports
from dynkern.learn.evaluation import Scores, score
from dynkern.learn.leaks import find_ties
from dynkern.learn.protocol import group_codes
from dynkern.learn.trial import plan_trial
from dynkern.neighbors.space import ClipSpace
from dynkern.render.figures import PICTURE_SUFFIXES, Canvas
from dynkern.store.given import having_vectors
from dynkern.store.records import Manifest

if TYPE_CHECKING:
    from matplotlib.axes import Axes


Kernels = str | Sequence[str | Mapping[str, Any]] | None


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
        leaks: bool = False,
        find_copies: bool | None = None,
        output: PathLike | None = None,
        ax: "Axes | Sequence[Axes] | None" = None,
        title: str | None = None,
        figsize: tuple[float, float] | None = None,
        dpi: float | None = None,
        **options: Unpack[KernelOptions],
    ) -> Table:
        """Accuracy by nearest neighbour and by SVM, and mean average precision, all from 0 to 1.

        Each is also given without leaks, which are copies, shared footage and pieces of one
        recording that cross a split or a group.

        Args:
            kernel: A name, or a list of names and of dicts such as {"name": "compound", "q": 2}.
            groups: A mapping or a sequence. Clips of one group never judge each other.
            splits: A mapping or a sequence of "train", "val" and "test".
            held_out: "test" or "val", to be judged by "train"; or "groups", each in turn. By
                default the first of these that the labels have.
            per_class: Give a row for each class.
            per_clip: Give each clip's held-out prediction, the most suspect label first.
            leaks: List the pairs of clips that leak, with the reason, and give no scores.
            find_copies: Search the footage for leaks. By default edited copies are sought only in
                up to an hour of footage, or with `leaks`.
            output: A .png, .svg or .pdf file for the confusion matrices.
            ax: Axes to draw them in, one for each kernel.
        """
        forms = {"per_class": per_class, "per_clip": per_clip, "leaks": leaks}
        if len(asked := [Option(name) for name, is_asked in forms.items() if is_asked]) > 1:
            raise UsageError("Choose ", asked[0], " or ", asked[1], ", not both.")
        if leaks and (output or ax is not None):
            raise UsageError(Option("leaks"), " draws nothing. Drop ", Option("output"), ".")
        resources, clips = resources_in(options), self._clips
        inputs = clips, labels, options.get("weight")
        path = output_path(output, PICTURE_SUFFIXES, *inputs) if output else None
        canvas = Canvas(path, ax, title, figsize, dpi)
        chosen = _kernels(kernel, options, clips.manifest)
        if any(one.uses_vectors for one in chosen.values()):
            clips = having_vectors(clips)  # all kernels are scored on the same clips
        marks = label_clips(self._clips, labels, groups, splits, kept=clips)
        trial = plan_trial(marks, clips.names, held_out)
        if not leaks:
            check_dense(len(trial.rows), len(trial.rows), "Label a sample of the clips.")
        used, sides = clips.subset(trial.rows), group_codes(trial.sides)
        search = True if leaks and find_copies is None else find_copies
        ties = find_ties(used, trial.codes, trial.groups, resources, search, sides)
        leaking = ties.crossing(sides)
        if leaks:
            log.info(f"Found {counted(len(leaking), 'leak')} in {counted(len(used), 'clip')}.")
            return Table(reports.PER_LEAK, reports.per_leak(used, trial, leaking))

        rows: list[tuple[Any, ...]] = []
        scores: dict[str, Scores] = {}
        for name, one in chosen.items():
            D = ClipSpace.of(clips, one, resources).distances(trial.rows)
            if canvas.is_wanted or not per_clip:
                scores[name] = score(trial.protocol, D, trial.labels)
            if per_clip:
                rows += reports.per_clip(name, D, trial, marks, used)
            elif per_class:
                rows += reports.per_class(name, scores[name], marks)
            else:
                rows += [reports.per_kernel(name, scores[name], D, trial, len(leaking), ties.units)]
        reports.warn_of_leaks(used, trial, leaking)
        reports.warn_of_unjudged(trial, per_clip)
        if canvas.is_wanted:
            from dynkern.render.confusion import draw_confusion

            guesses = {f"{name}, nearest neighbour": s.nearest_labels for name, s in scores.items()}
            draw_confusion(canvas, [trial.labels[at] for at in trial.protocol.tested], guesses)
        columns = reports.PER_CLASS if per_class else reports.PER_KERNEL
        return Table(reports.PER_CLIP if per_clip else columns, rows)


def _kernels(kernel: Kernels, options: Mapping[str, Any], manifest: Manifest) -> dict[str, Kernel]:
    chosen = []
    for entry in [kernel] if kernel is None or isinstance(kernel, str) else kernel:
        own = {**options, **(entry if isinstance(entry, Mapping) else {"name": entry})}
        name, weights = own.pop("name"), own.pop("vector_weight", None)
        variants = [{}] if weights is None else [{"vector_weight": w} for w in np.ravel(weights)]
        chosen += [choose_kernel(name, own | variant, manifest) for variant in variants]
    return {kernels.title(one): one for one in chosen}
