"""The clips that an evaluation uses, and the part that each plays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dynkern.basics.errors import UsageError
from dynkern.basics.limits import check_choice
from dynkern.basics.progress import log
from dynkern.basics.text import counted, natural_key, printable
from dynkern.basics.wording import Message, Option
from dynkern.io.labels import Labels, labelled
from dynkern.learn.classification import encode
from dynkern.learn.protocol import Protocol, can_be_judged, group_codes

HELD_OUT = ("test", "val", "groups")
_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_OR_BY_GROUPS = Message(", or pass over the splits with ", Option("held_out", "groups"), ".")


@dataclass(frozen=True)
class Trial:
    rows: np.ndarray  # of the clips; the lists have an entry for each
    labels: list[str]
    groups: list[str | None]
    splits: list[str] | None  # unless groups are held out in turn
    held_out: str
    protocol: Protocol

    @property
    def codes(self) -> np.ndarray:
        return encode(self.labels)[1]

    @property
    def sides(self) -> Sequence[str | None]:
        """What a leak crosses: each clip's split or, if groups are held out, its group."""
        return self.splits or self.groups

    def unjudged_classes(self, clips: np.ndarray) -> list[str]:
        """The classes of those of these clips that no clip of their own class may judge."""
        judged = can_be_judged(self.codes, group_codes(self.groups), self.protocol.judges)
        return sorted({self.labels[clip] for clip in clips if not judged[clip]}, key=natural_key)


def labelled_clips(marks: Labels) -> tuple[np.ndarray, list[str]]:
    """The clips that have a label, and their labels, which are of two classes at least."""
    rows, labels = labelled(marks.labels)
    encode(labels)  # explains when there are too few classes
    if unlabelled := len(marks.labels) - len(rows):
        log.warning(f"Left out {counted(unlabelled, 'clip')} with no label.")
    return rows, labels


def plan_trial(marks: Labels, names: list[str], held_out: str | None) -> Trial:
    """By default the splits are followed, if there are some."""
    if held_out is not None:
        check_choice(Option("held_out"), held_out, HELD_OUT)
    rows, labels = labelled_clips(marks)
    codes = encode(labels)[1]
    parts = {} if held_out == "groups" else _splits(marks, names, rows)
    if not parts and held_out in (None, "groups"):
        groups = [marks.groups[clip] for clip in rows]
        return Trial(rows, labels, groups, None, "groups", Protocol.by_groups(codes, groups))

    splits = list(parts.values())
    held_out = held_out or ("val" if "val" in splits and "test" not in splits else "test")
    for needed in ("train", held_out):
        if needed not in splits:
            cause = f"No labelled clip is in the split '{needed}'. Put some there"
            raise UsageError(cause, _OR_BY_GROUPS)
    if len(parts) < len(rows):
        log.warning(f"Left out {counted(len(rows) - len(parts), 'clip')} with no split.")
    labels = [label for clip, label in zip(rows, labels, strict=True) if clip in parts]
    if len({label for label, split in zip(labels, splits, strict=True) if split == "train"}) < 2:
        raise UsageError("The split 'train' has one class only. Add another", _OR_BY_GROUPS)
    protocol = Protocol.by_split(np.array(splits) == "train", np.array(splits) == held_out)
    groups = [marks.groups[clip] for clip in parts]
    return Trial(np.array(list(parts)), labels, groups, splits, held_out, protocol)


def _splits(marks: Labels, names: list[str], rows: np.ndarray) -> dict[int, str]:
    """The split of each of these clips that has one."""
    given = {clip: split for clip in rows.tolist() if (split := marks.splits[clip])}
    known = {clip: _SPLITS[s.casefold()] for clip, s in given.items() if s.casefold() in _SPLITS}
    if odd := sorted(given.keys() - known.keys()):
        cause = f"The split of {names[odd[0]]} is '{given[odd[0]]}', not train, val or test."
        if known:
            raise UsageError(printable(cause), " Correct it", _OR_BY_GROUPS)
        # A column of that name may well hold something else, such as the numbers of folds.
        log.warning(f"{cause} Groups are held out in turn instead.")
    return known
