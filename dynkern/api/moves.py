"""Moving needless copies out of the way, and back, with the store following them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.progress import log, progress
from dynkern.basics.text import counted, in_units
from dynkern.basics.wording import Call, Message, Option
from dynkern.copies.choose.groups import Copy, Group, Member
from dynkern.copies.move.move_lists import (
    Move,
    lists_in,
    new_list,
    read_list,
    set_aside,
    write_list,
)
from dynkern.copies.move.moving import Recheck, free_name, move_file
from dynkern.io.tables import Table
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, StorePath
from dynkern.store.upkeep import repoint
from dynkern.video.source import Source


class Spare(NamedTuple):
    member: Member
    best: Copy


def prepare(clips: Clips, move_to: PathLike) -> tuple[Clips, Path]:
    """Check the folder, and let the store catch up with any moves into it that were cut short."""
    if not isinstance(clips.store, DiskStore):
        raise UsageError("Arrays in memory have no files to move. Drop ", Option("move_to"), ".")
    clips.store.check_writable()
    folder = Path(move_to).resolve()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not os.fspath(move_to) or not nearest.is_dir() or not os.access(nearest, os.W_OK):
        problem = f"No folder can be made or written to at '{move_to}'. Choose another for "
        raise UsageError(problem, Option("move_to"), ".")
    if folder.is_relative_to(clips.store.path.resolve()):
        raise UsageError(f"{move_to} lies in the store. Choose another ", Option("move_to"), ".")
    earlier = [move for path in lists_in(folder) for move in read_list(path)]
    current = Clips.read(clips.store)
    return (Clips.read(clips.store) if _follow(current, earlier) else current), folder


def move_spares(clips: Clips, groups: list[Group], folder: Path, parts: bool) -> dict[str, Message]:
    """Returns the reason for each file that stays."""
    wanted = ("same", "part") if parts else ("same",)
    spares = [Spare(m, g.best.copy) for g in groups for m in g.copies if m.relation in wanted]
    stay = {s.member.copy.name: why for s in spares if (why := _obstacle(s, folder))}
    plan = _plan(clips, [s for s in spares if s.member.copy.name not in stay], folder)
    if plan:
        stay |= _carry_out(clips, plan, folder)
    else:
        log.warning("Nothing was moved.")
    for name, why in stay.items():
        log.warning(Message(f"Not moved: {name} ", why))
    return stay


def restore(moves: PathLike, *, store: StorePath = None) -> Table:
    """Put back the files that `duplicates` moved. Nothing is overwritten.

    Args:
        moves: A list of moves, or the folder that was moved to, for all the lists in it.
        store: The store that follows the files; by default $DYNKERN_STORE, or dynkern.store.

    Returns:
        A row `from`, `to` for each file that went back. `skipped` has the others.
    """
    place, held = Path(moves), DiskStore.at(store)
    if not (lists := [place] if place.is_file() else lists_in(place)):
        raise InputError(f"There is no list of moves at {moves}. Name the folder that holds one.")
    if held.exists():
        held.check_writable()
    back = [Move(m.target, m.origin, m.best) for path in lists for m in read_list(path)]
    done, skipped = [], {}
    try:
        for move in back:
            if not os.path.lexists(move.origin) and os.path.lexists(move.target):
                continue  # it never left, or is back already
            try:
                move_file(Path(move.origin), Path(move.target))
                done.append((move.origin, move.target))
            except OSError as error:
                skipped[move.origin] = f"cannot go to {move.target}: {error.strerror}."
                log.warning(f"Not moved: {move.origin} {skipped[move.origin]}")
    finally:
        if held.exists():
            _follow(Clips.read(held), back)
    return Table(("from", "to"), done, skipped)


def _obstacle(spare: Spare, folder: Path) -> Message | None:
    from dynkern.video.headers import count_video_tracks

    copy, best = spare.member.copy, spare.best
    if not (copy.disk and best.disk):
        return Message(
            f"cannot be checked, since {(best if copy.disk else copy).name} is out of reach."
        )
    if spare.member.hold:
        return Message(spare.member.hold)
    if copy.disk.pictures:
        return Message("is numbered pictures rather than one file. Move them yourself.")
    if not (copy.is_identical(best) or (copy.facts and best.facts)):
        return Message("may be the better copy. Run ", Call("fit"), " to measure both.")
    if not copy.is_identical(best) and count_video_tracks(copy.disk.path) > 1:
        return Message("has several video tracks, and only one was compared. Move it yourself.")
    if any(Path(look.path).is_relative_to(folder) for look in (copy.disk, best.disk)):
        return Message(f"or its best lies in {folder}. Choose a folder apart from the videos.")
    return None


def _plan(clips: Clips, spares: list[Spare], folder: Path) -> dict[Move, Spare]:
    """Each file keeps its folders below the one that holds all the store's files."""
    if not spares:
        return {}
    paths = {clips.sources.path(file) for file in range(len(clips.sources))}
    paths = (paths - set_aside(paths)) | {str(spare.member.copy.path) for spare in spares}
    root = os.path.commonpath({Path(path).parent for path in paths})
    plan, taken = {}, set[Path]()
    for spare in spares:
        origin = Path(str(spare.member.copy.path))
        taken.add(target := free_name(folder / origin.relative_to(root), taken))
        plan[Move(str(origin), str(target), str(spare.best.path))] = spare
    return plan


def _carry_out(clips: Clips, plan: dict[Move, Spare], folder: Path) -> dict[str, Message]:
    """The list is on the disk before the first move, so that a kill leaves none unlisted."""
    folder.mkdir(parents=True, exist_ok=True)
    write_list(listed := new_list(folder), plan)
    done, stay, recheck = [], {}, Recheck()
    try:
        with progress("Moving", len(plan)) as advance:
            for move, (member, best) in plan.items():
                try:
                    recheck(member.copy, best)
                    move_file(Path(move.origin), Path(move.target))
                    done.append(move)
                except InputError as error:
                    stay[member.copy.name] = error.message
                except OSError as error:
                    stay[member.copy.name] = Message(f"cannot be moved: {error.strerror}.")
                advance(1)
    finally:
        _follow(clips, plan)
    if stay:
        with suppress(OSError):  # the longer list serves too
            write_list(listed, [move for move in plan if not os.path.lexists(move.origin)])
    size = in_units(sum(plan[move].member.copy.bytes or 0 for move in done))
    moved = f"Moved {counted(len(done), 'file')} ({size}) to {folder}. "
    log.warning(Message(moved, Call("restore"), f" puts them back, given {listed}."))
    return stay


def _follow(clips: Clips, moves: Iterable[Move]) -> bool:
    """Repoint the records of those files that have arrived. Returns whether there were any."""
    files = range(len(clips.sources))
    stored = {os.path.realpath(clips.sources.path(file)): file for file in reversed(files)}
    arrived = {}
    for move in moves:
        if move.origin in stored and not os.path.lexists(move.origin):
            record, target = clips.sources.record(stored[move.origin]), Path(move.target)
            below = target.is_relative_to(Path.cwd())
            with suppress(OSError):
                source = Source.at(move.target, os.path.relpath(target) if below else None)
                if source.fingerprint == record.fingerprint:
                    arrived[record] = source.path, source.name
    repoint(clips.store, arrived)
    return bool(arrived)
