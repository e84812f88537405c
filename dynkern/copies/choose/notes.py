"""A group as it is reported: what each member has of its own, and the reasons in words."""

from collections.abc import Sequence

from dynkern.basics.text import some, that_hold
from dynkern.basics.wording import Call, Message
from dynkern.copies.choose.best import MIN_LENGTH_SHARE
from dynkern.copies.choose.judge import Judge, Verdict
from dynkern.copies.choose.keeps import Placement
from dynkern.copies.choose.members import Copy, Group, Member
from dynkern.copies.choose.relate import CopyPair
from dynkern.copies.verify.findings import in_words


def group(judge: Judge, best: Copy, members: Sequence[Placement], archived: bool = False) -> Group:
    """With `archived`, the best heads the group only because it is in the archive."""
    pairs = [member.pair for member in members if member.pair.other is best]
    why = "in the archive" if archived else _why_best(judge, pairs)
    copies = [_member(judge, member.pair, member.verdict) for member in members]
    return Group(Member(best, "best", why), copies)


def _why_best(judge: Judge, pairs: list[CopyPair]) -> str:
    reasons, ties = [], []
    for pair in pairs:
        merit = judge.merits(pair).deciding
        if pair.first.seconds < MIN_LENGTH_SHARE * pair.other.seconds:
            reasons.append("longest")
        elif merit and merit.lead < 0 and merit.ahead:
            reasons.append(merit.ahead)
        else:
            ties.append("tie: identical files" if pair.first.is_identical(pair.other) else "tie")
    return ", ".join([*dict.fromkeys(reasons), *sorted(ties)[:1]])


def _member(judge: Judge, pair: CopyPair, verdict: Verdict) -> Member:
    merits, tie_breakers = judge.merits(pair)
    words = [merit.behind for merit in merits or tie_breakers if merit.lead < 0 and merit.behind]
    words += _remarks(pair, verdict)
    if judge.preferences.protects(pair.first):
        words.append("protected")
    return Member(
        copy=pair.first,
        relation=verdict.relation,
        note=", ".join(words) or ("" if merits else "tie"),
        own_seconds=round(verdict.own_seconds, 3),
        distance=round(max(1 - pair.match, 0), 4),
        stretches=pair.stretches,
        why_it_stays=_why_it_stays(pair, verdict),
        keep=None if verdict.own else pair.other,
        own=tuple(verdict.own or that_hold({"unverified": verdict.unverified})),
        findings=verdict.findings,
        other=pair.other,
    )


def _why_it_stays(pair: CopyPair, verdict: Verdict) -> str:
    first, other = pair.first, pair.other
    if verdict.unverified:
        return f"is unverified: {verdict.unverified}."
    if verdict.advantages:
        return f"is ahead of its best: {', '.join(verdict.advantages)}."
    if not (first.is_identical(other) or (first.facts and other.facts)):
        return Message("may be the better copy. Run ", Call("fit"), " to measure both.")
    if first.is_link:
        return f"is a symbolic link. To move {first.path}, name that file or its folder."
    if first.disk and first.disk.pictures:
        return "is numbered pictures rather than one file. Move them yourself."
    return ""


def _remarks(pair: CopyPair, verdict: Verdict) -> list[str]:
    identical, stretch, found = pair.first.is_identical(pair.other), pair.longest, verdict.findings
    timed = verdict.own_seconds and not pair.has_more_picture
    # Nothing can be done to a clip or to an array in memory, so its note needs no warning.
    is_file = pair.first.whole and pair.first.path
    unverified = found.failure or (verdict.unverified if is_file and not verdict.own else "")
    remarks = {
        "identical": identical,
        "same frames": pair.same_frames and not (identical or found.picture),
        "mirrored": stretch.mirrored,
        "turned": stretch.turn,
        "shows more of the picture": pair.has_more_picture,
        "not all of it is stored": pair.is_partly_unknown,
        f"has a picture of its own at {in_words(found.picture)}": timed,
        f"has sound that the best lacks at {in_words(found.sound)}": found.sound,
        f"only it has the {' and '.join(found.container)}": found.container,
        f"has {some([path.name for path in verdict.sidecars])} beside it": verdict.sidecars,
        f"ahead of the best: {', '.join(verdict.advantages)}": verdict.advantages,
        f"unverified: {unverified}": unverified,
    }
    return that_hold(remarks)
