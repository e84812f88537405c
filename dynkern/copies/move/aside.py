"""Moving spare copies into a folder, each only while the file that is kept for it is in place."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from os.path import lexists
from pathlib import Path, PurePath
from typing import NamedTuple

from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.files import PathLike, obstacle_to_writing
from dynkern.basics.progress import log, progress
from dynkern.basics.text import counted, in_units
from dynkern.basics.wording import Call, Message, Option
from dynkern.copies.choose.disk import OnDisk
from dynkern.copies.choose.members import Copy
from dynkern.copies.move import files
from dynkern.copies.move.lists import (
    Move,
    common_folder,
    new_list,
    read_lists,
    set_aside,
    write_list,
)
from dynkern.copies.move.records import follow_moves, mention_losses
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore
from dynkern.video.source import Source, contents_of


class Spare(NamedTuple):
    copy: Copy
    keep: Copy  # the file that holds all of it


def prepare_folder(clips: Clips, move_to: PathLike) -> tuple[Clips, Path]:
    """Check the spare folder, and tidy up after any moves into it that were cut short.

    Returns the clips as the store has them afterwards, and the folder's full path.
    """
    if not isinstance(clips.store, DiskStore):
        raise UsageError("Arrays in memory have no files to move. Drop ", Option("move_to"), ".")
    clips.store.check_writable()
    folder = Path(move_to).resolve()
    if obstacle_to_writing(folder) or not os.fspath(move_to):
        problem = f"No folder can be made or written to at '{move_to}'. Choose another for "
        raise UsageError(problem, Option("move_to"), ".")
    if folder.is_relative_to(clips.store.path.resolve()):
        raise UsageError(f"{move_to} lies in the store. Choose another ", Option("move_to"), ".")
    earlier = [move for moves in read_lists(folder)[0].values() for move in moves]
    files.clear_partial_copies(move.place.parent for move in earlier)
    for move in earlier:
        _drop_second_name(move)
    follow_moves(clips.store, [(old, m.place) for m in earlier for old in (m.origin, m.target)])
    return Clips.read(clips.store), folder


def move_aside(clips: Clips, spares: Iterable[Spare], folder: Path) -> dict[str, Message]:
    """Move these copies into a prepared `folder`. Returns why each that stays does, by its name.

    Just before a move, the copy and its keep are both read in full and compared with their digests.
    """
    stay, movable = {}, []
    for spare in spares:
        if not (spare.copy.disk and spare.keep.disk):
            absent = spare.keep if spare.copy.disk else spare.copy
            stay[spare.copy.name] = Message(f"stays, since {absent.name} is out of reach.")
        elif any(Path(str(copy.path)).is_relative_to(folder) for copy in spare):
            advice = "Choose a folder apart from the videos."
            stay[spare.copy.name] = Message(f"or the file kept for it lies in {folder}. {advice}")
        else:
            movable.append(spare)
    if not movable:
        log.warning("Nothing was moved.")
        return stay
    return stay | _carry_out(clips, _plan(clips, movable, folder), folder)


def roots_by_drive(paths: Iterable[PurePath]) -> dict[str, PurePath]:
    """For each drive, the folder that holds all its files. Only Windows has several drives."""
    drives = defaultdict(list)
    for path in paths:
        drives[path.anchor.casefold()].append(path)
    return {drive: common_folder(paths) for drive, paths in drives.items()}


def _drop_second_name(move: Move) -> None:
    """Undo a move that was killed after the file got its new name and before it lost the old."""
    with suppress(OSError):
        if move.has_two_names:
            with files.locked(move.origin.parent, move.place.parent):
                if files.is_half_moved(move.origin, move.place):
                    move.place.unlink()


def _plan(clips: Clips, spares: list[Spare], folder: Path) -> dict[Move, Spare]:
    """Each file keeps its subfolders, below the folder that holds all the store's files."""
    stored = set(clips.sources.paths)
    present = {path for path in stored - set_aside(stored) if lexists(path)}
    roots = roots_by_drive(map(Path, present | {str(spare.copy.path) for spare in spares}))
    plan, taken = {}, set[Path]()
    for spare in spares:
        origin = Path(str(spare.copy.path))
        below = origin.relative_to(roots[origin.anchor.casefold()])
        taken.add(target := files.free_name(folder / below, taken))
        plan[Move(origin, target, str(spare.keep.path), _digest(spare.copy), target)] = spare
    return plan


def _carry_out(clips: Clips, plan: Mapping[Move, Spare], folder: Path) -> dict[str, Message]:
    """The list is on the disk before the first move, so that a kill leaves no move unlisted."""
    files.make_folder(folder)
    write_list(listed := new_list(folder), plan)
    losses, stay, recheck = {}, {}, _Recheck()
    try:
        with progress("Moving", len(plan)) as advance:
            for move, spare in plan.items():
                try:
                    losses[move] = _move_one(move, spare, recheck)
                except InputError as error:
                    stay[spare.copy.name] = error.message
                except OSError as error:
                    stay[spare.copy.name] = Message(f"cannot be moved: {error.strerror}.")
                advance(1)
    finally:
        follow_moves(clips.store, [(move.origin, move.target) for move in plan])
    if stay:
        with suppress(OSError):  # the longer list serves too
            write_list(listed, [m for m in plan if lexists(m.target) and not lexists(m.origin)])
    mention_losses({move.target: lost for move, lost in losses.items()})
    size = in_units(sum(plan[move].copy.bytes or 0 for move in losses))
    moved = f"Moved {counted(len(losses), 'file')} ({size}) to {folder}. "
    log.warning(Message(moved, Call("restore"), f" puts them back, given {listed}."))
    return stay


def _move_one(move: Move, spare: Spare, recheck: "_Recheck") -> list[str]:
    keep = Path(move.keep)
    files.make_folder(move.target.parent)
    with files.locked(move.origin.parent, keep.parent, move.target.parent):
        recheck(spare)
        lost = files.move_file(move.origin, move.target)
        # A lock may not reach another machine. Of two runs that each move the other's keep, the
        # later one notices it here.
        if OnDisk.at(move.keep) is None:
            files.move_file(move.target, move.origin)
            raise InputError(f"stays, since {spare.keep.name} went away during the move.")
    return lost


def _digest(copy: Copy) -> str:
    return (copy.facts and copy.facts.sha256) or copy.digest or ""


class _Recheck:
    """Reads both files of a pair in full. A keep is read only once while nothing touches it."""

    def __init__(self) -> None:
        self._digests: dict[tuple[OnDisk, str], str] = {}  # by state and fingerprint

    def __call__(self, spare: Spare) -> None:
        states = [self._unchanged(copy) for copy in (spare.keep, spare.copy)]
        if states[0].identity == states[1].identity:
            raise InputError(f"is another name of {spare.keep.name}.")
        if [OnDisk.at(state.path) for state in states] != states:  # reading may take minutes
            raise InputError(f"or {spare.keep.name} is being changed. Try again later.")

    def _unchanged(self, copy: Copy) -> OnDisk:
        state = OnDisk.at(str(copy.path))
        if state and state.path == copy.path:
            key = state, Source.at(state.path).fingerprint
            if key not in self._digests:
                self._digests[key] = contents_of(state.path).digest.hex()
            if self._digests[key] == _digest(copy):
                return state
        raise InputError(f"stays, since {copy.name} is gone or has changed. Fit the files again.")
