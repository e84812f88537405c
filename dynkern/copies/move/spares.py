"""Which members of the groups move, and what is said of those that stay or leave things behind."""

from pathlib import Path

from dynkern.basics.progress import log
from dynkern.basics.text import some
from dynkern.basics.wording import Message, Option
from dynkern.copies.choose.disk import Links
from dynkern.copies.choose.members import Group, Member
from dynkern.copies.choose.preferences import Preferences
from dynkern.copies.move.aside import Spare, move_aside
from dynkern.copies.verify.sidecars import Sidecars
from dynkern.store.clips import Clips


def move_spares(
    clips: Clips, groups: list[Group], folder: Path, preferences: Preferences
) -> dict[str, Message]:
    """Returns the reason for each file that stays, though it was listed or seemed needless."""
    members = {member.copy.source: member for group in groups for member in group.copies}
    bests = {group.best.copy.name for group in groups}
    relations = ("same", "part") if preferences.moves_parts else ("same",)
    stay, spares = {}, []
    for file in sorted(members if preferences.listed is None else preferences.listed):
        name, member = clips.sources.name(file), members.get(file)
        if member is None:
            why = "the one that its group keeps" if name in bests else "no copy of another file"
            stay[name] = Message(f"is {why}.")
        elif member.relation not in relations or preferences.protects(member.copy):
            if preferences.listed is not None or member.findings.failure:
                stay[name] = _why_needed(member, preferences)
        elif member.why_it_stays or not member.keep:
            stay[name] = Message(member.why_it_stays)
        else:
            spares.append(Spare(member.copy, member.keep))
    left_behind = _left_behind(clips, spares)
    stay |= move_aside(clips, spares, folder)
    for name, why in stay.items():
        log.warning(Message(f"Not moved: {name} ", why))
    for name, notice in left_behind:
        if name not in stay:
            log.warning(f"Moving {name} left {notice}")
    return stay


def _why_needed(member: Member, preferences: Preferences) -> Message:
    if preferences.protects(member.copy):
        return Message("is protected.")
    if member.findings.failure:
        return Message(f"is unverified: {member.findings.failure}.")
    if member.relation == "part":
        return Message("is only a part of another file. Add ", Option("parts"), " to move it.")
    return Message(f"has something of its own: {', '.join(member.own)}.")


def _left_behind(clips: Clips, spares: list[Spare]) -> list[tuple[str, str]]:
    """For each file that has them, its sidecars and the links to it, in words."""
    links = Links(clips.sources.paths)
    sidecars, notices = Sidecars(), []
    for copy, keep in spares:
        kept = sidecars.of(str(keep.path))
        if orphans := [str(one) for one in sidecars.of(str(copy.path)) if one not in kept]:
            notice = f"{some(orphans)} behind. {keep.name} has the same beside it."
            notices.append((copy.name, notice))
        if dangling := links.to(copy.path):
            notice = f"a link that leads nowhere: {', '.join(dangling)}. Point each at {keep.path}."
            notices.append((copy.name, notice))
    return notices
