"""A train set and a test set with no leak between them."""

from collections import Counter
from typing import Unpack

import numpy as np

from dynkern.api.base import CollectionBase
from dynkern.api.choices import resources_in
from dynkern.api.keywords import ResourceOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.limits import check_range, check_whole
from dynkern.basics.progress import log
from dynkern.basics.text import counted, some
from dynkern.basics.wording import Call, Message, Option
from dynkern.io.label_values import Values
from dynkern.io.labels import LabelSource, label_clips
from dynkern.io.outputs import output_path
from dynkern.io.tables import TABLE_SUFFIXES, Table
from dynkern.learn.classification import encode
from dynkern.learn.leaks import find_ties
from dynkern.learn.splitting import choose_test
from dynkern.learn.trial import labelled_clips
from dynkern.store.clips import Clips

SHARE_TOLERANCE = 0.1  # The user is warned of a class whose share is off by more than this.


class SplitMixin(CollectionBase):
    @public
    def split(
        self,
        labels: LabelSource,
        *,
        test: float = 0.2,
        seed: int = 0,
        groups: Values | None = None,
        find_copies: bool = True,
        output: PathLike | None = None,
        **options: Unpack[ResourceOptions],
    ) -> Table:
        """Train and test sets, balanced by label, that no group, footage or recording crosses.

        The rows are those of a label file: `path`, `label`, `group` and `split`.

        Args:
            test: The share of each class to test on.
            seed: The same seed gives the same split.
            groups: A mapping or a sequence. The clips of a group stay on one side.
            find_copies: Seek edited copies, shared footage and pieces of one recording.
            output: A .csv or .parquet file to write the rows to.
        """
        check_range(Option("test"), test, 0.001, 0.999)
        check_whole(Option("seed"), seed, 0, 2**63 - 1)
        path = output_path(output, TABLE_SUFFIXES, self._clips, labels) if output else None
        marks = label_clips(self._clips, labels, groups)
        rows, texts = labelled_clips(marks)
        clips, own_groups = self._clips.subset(rows), marks.of(rows).groups
        classes, codes = encode(texts)
        units = find_ties(clips, codes, own_groups, resources_in(options), find_copies).units
        is_test = choose_test(codes, units, test, seed)
        _describe(classes, codes, is_test, test)
        columns = (
            [self._clips.name(row) for row in rows],
            map(marks.as_given, texts),
            _groups(clips, own_groups, units),
            np.where(is_test, "test", "train"),
        )
        table = Table(["path", "label", "group", "split"], zip(*columns, strict=True))
        if path:
            table.save(path)
        return table


def _groups(clips: Clips, given: list[str | None], units: np.ndarray) -> list[str | None]:
    """A given group stays. Other clips that belong together are named after their first file."""
    _, firsts, sizes = np.unique(units, return_index=True, return_counts=True)
    found = [clips.file_name(int(firsts[unit])) if sizes[unit] > 1 else None for unit in units]
    return [
        group if group and group != path else other
        for group, path, other in zip(given, clips.paths, found, strict=True)
    ]


def _describe(classes: list[str], codes: np.ndarray, is_test: np.ndarray, share: float) -> None:
    why = Message(
        "Clips stay together if they share a group, footage or a recording, and ",
        *(Call("evaluate", leaks=True), " lists such pairs."),
    )
    if not is_test.any():
        cause = "No clips can be set aside for testing without taking a whole class. "
        raise UsageError(cause, why, " Label clips from more recordings.")
    sizes, tested = np.bincount(codes), Counter(codes[is_test].tolist())
    untested = [name for code, name in enumerate(classes) if not tested[code]]
    uneven = [
        f"{name} {tested[code] / size:.0%}"
        for code, (name, size) in enumerate(zip(classes, sizes, strict=True))
        if tested[code] and abs(tested[code] - share * size) > max(1, SHARE_TOLERANCE * size)
    ]
    log.info(f"Chose {is_test.sum():,} of {counted(len(codes), 'clip')} for testing.")
    if untested:
        log.warning(f"These classes cannot be tested, and are all in train: {some(untested, 10)}.")
    if uneven:
        log.warning(f"These classes have another share in test: {some(uneven, 10)}.")
    if untested or uneven:
        log.warning(why)
