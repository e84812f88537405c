"""Moving needless copies out of the way, and back, with the store following them."""

from pathlib import Path

from dynkern.basics.files import PathLike
from dynkern.basics.progress import log
from dynkern.basics.wording import Call, Message
from dynkern.copies.choose.groups import Copy, Group, Member
from dynkern.copies.move.aside import Spare, move_aside
from dynkern.copies.move.back import put_back
from dynkern.io.tables import Table
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, StorePath


def restore(moves: PathLike, *, store: StorePath = None) -> Table:
    """Put back the files that `duplicates` moved. Nothing is overwritten.

    Args:
        moves: A list of moves, or the folder that was moved to, for all the lists in it.
        store: The store that follows the files; by default $DYNKERN_STORE, or dynkern.store.

    Returns:
        A row `from`, `to` for each file that went back. `skipped` has the others.
    """
    undone, skipped = put_back(Path(moves), DiskStore.at(store))
    return Table(("from", "to"), [(str(m.place), str(m.origin)) for m in undone], skipped)


def move_spares(clips: Clips, groups: list[Group], folder: Path, parts: bool) -> dict[str, Message]:
    """Returns the reason for each file that stays."""
    wanted = ("same", "part") if parts else ("same",)
    pairs = [(m, g.best.copy) for g in groups for m in g.copies if m.relation in wanted]
    stay = {member.copy.name: why for member, best in pairs if (why := _obstacle(member, best))}
    spares = [Spare(member.copy, best) for member, best in pairs if member.copy.name not in stay]
    stay |= move_aside(clips, spares, folder)
    for name, why in stay.items():
        log.warning(Message(f"Not moved: {name} ", why))
    return stay


def _obstacle(member: Member, best: Copy) -> Message | None:
    from dynkern.video.headers import count_video_tracks

    copy = member.copy
    if not (copy.disk and best.disk):
        return Message(
            f"cannot be checked, since {(best if copy.disk else copy).name} is out of reach."
        )
    if member.hold:
        return Message(member.hold)
    if copy.disk.pictures:
        return Message("is numbered pictures rather than one file. Move them yourself.")
    if not (copy.is_identical(best) or (copy.facts and best.facts)):
        return Message("may be the better copy. Run ", Call("fit"), " to measure both.")
    if not copy.is_identical(best) and count_video_tracks(copy.disk.path) > 1:
        return Message("has several video tracks, and only one was compared. Move it yourself.")
    return None
