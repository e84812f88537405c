"""Naming the unlabelled clips from the labelled ones."""

from typing import Unpack

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.api.choices import choose_space
from dynkern.api.keywords import KernelOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_choice, check_whole
from dynkern.basics.progress import log
from dynkern.basics.wording import Call, Message, Option
from dynkern.compute import reducers
from dynkern.compute.matrices import check_dense
from dynkern.io.labels import LabelSource, label_clips, labelled
from dynkern.io.tables import Table
from dynkern.learn import classification, landmarks

VOTERS = 5


class ClassifyMixin(CollectionBase):
    @public
    def classify(
        self,
        labels: LabelSource,
        *,
        method: str = "knn",
        k: int | None = None,
        exact: bool = False,
        kernel: str | None = None,
        **options: Unpack[KernelOptions],
    ) -> Table:
        """A label and a confidence for each clip that `labels` leaves out.

        Args:
            method: "knn" or "svm".
            k: The number of neighbours that vote; 5 by default.
        """
        check_choice(Option("method"), method, ("knn", "svm"))
        if k is not None and method == "svm":
            remedy = Message("Drop it, or choose ", Option("method", "knn"), ".")
            raise UsageError("The SVM has no use for ", Option("k"), ". ", remedy)
        check_whole(Option("k"), k := VOTERS if k is None else k, 1, 1000)
        space = choose_space(self._clips, kernel, options, exact)
        clips = space.clips
        marks = label_clips(self._clips, labels, kept=clips)
        known, names = labelled(marks.labels)
        unknown = np.setdiff1d(np.arange(len(clips)), known)
        classification.encode(names)  # explains when there are too few classes
        columns = ["clip", "label", "confidence"]
        if not len(unknown):
            cause = "Every clip has a label already. "
            log.warning(Message(cause, "To test them, use ", Call("evaluate"), "."))
            return Table(columns)
        digests = clips.models.digests
        landmarks.require_variety(digests[:, None] != digests[0], "classifying")

        if method == "svm":
            check_dense(len(clips), len(known), Message("Use ", Option("method", "knn"), "."))
            train, test = clips.models[known], clips.models[unknown]
            D_test = reducers.finished(space.kernel, test, train, space.resources)
            guesses, confidence = classification.svm(space.distances(known), names, D_test)
        else:
            near = space.subset(known).nearest(min(k, len(known)), clips.subset(unknown))
            guesses, confidence = classification.vote(near, names)
        cells = map(clips.name, unknown), map(marks.as_given, guesses), confidence.round(4)
        return Table(columns, zip(*cells, strict=True))
