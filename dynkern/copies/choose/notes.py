"""A group as it is reported: each member's relation to the best, and the reasons in words."""

from collections.abc import Iterable

from dynkern.copies.choose import best
from dynkern.copies.choose.best import Merit
from dynkern.copies.choose.groups import Group, Member
from dynkern.copies.choose.relate import Likeness


def group(pairs: Iterable[Likeness], archived: bool = False) -> Group:
    """Each pair has the best as its other. If that is `archived`, it was not chosen."""
    judged = [(pair, best.merits(pair)) for pair in pairs]
    why = "in the archive" if archived else _why_best(judged)
    return Group(Member(judged[0][0].other, "best", why), [_member(*each) for each in judged])


def _why_best(judged: list[tuple[Likeness, list[Merit]]]) -> str:
    reasons, ties = [], []
    for pair, merits in judged:
        if pair.first.seconds < best.LEAST_LENGTH * pair.other.seconds:
            reasons.append("longest")
        elif merits and merits[0].lead < 0:
            reasons.append(merits[0].ahead)
        else:
            ties.append("tie: identical files" if pair.first.is_identical(pair.other) else "tie")
    return ", ".join([*dict.fromkeys(reasons), *sorted(ties)[:1]])


def _member(pair: Likeness, merits: list[Merit]) -> Member:
    ahead = ", ".join(best.advantages(pair, merits))
    words = [merit.behind for merit in merits if merit.lead < 0] + _remarks(pair)
    words += [f"ahead of the best: {ahead}"] if ahead else []
    return Member(
        copy=pair.first,
        relation=pair.relation,
        note=", ".join(words) or ("" if merits else "tie"),
        own_seconds=round(pair.own_seconds, 3),
        distance=round(max(1 - pair.match, 0), 4),
        stretches=pair.stretches,
        hold=f"is ahead of its best: {ahead}." if ahead else _doubt(pair),
    )


def _doubt(pair: Likeness) -> str:
    """A track keeps how each feature rises and falls, but neither its level nor its scale."""
    if pair.first.is_identical(pair.other) or pair.first.track().has_pictures:
        return ""
    return "is a series that runs like its best, but may have other values. Compare them yourself."


def _remarks(pair: Likeness) -> list[str]:
    identical, stretch = pair.first.is_identical(pair.other), pair.longest
    remarks = {
        "identical": identical,
        "same frames": pair.same_frames and not identical and not pair.is_partly_unknown,
        "mirrored": stretch.mirrored,
        "turned": stretch.turn,
        "shows more of the picture": pair.has_more_picture,
        "not all of it is stored": pair.is_partly_unknown,
        pair.own_sound: pair.own_sound,
    }
    return [words for words, holds in remarks.items() if holds]
