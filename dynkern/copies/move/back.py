"""Putting back the files that a list of moves names."""

from os.path import lexists
from pathlib import Path

from dynkern.basics.errors import InputError
from dynkern.basics.progress import log, progress
from dynkern.copies.move import files
from dynkern.copies.move.lists import Move, read_list, read_lists
from dynkern.copies.move.records import follow_moves, mention_losses, stored_files
from dynkern.store.disk import DiskStore
from dynkern.video.source import Source, contents_of


def put_back(given: Path, store: DiskStore) -> tuple[list[Move], dict[str, str]]:
    """Undo one list, or all in a folder. Returns the moves undone, and why other files stay."""
    moves, skipped = _moves_at(given)
    if store.exists():
        store.check_writable()
    files.clear_partial_copies(path.parent for m in moves for path in (m.origin, m.place))
    identity = _Identity(given if given.is_dir() else given.parent, store)
    losses, reasons = {}, {}
    try:
        with progress("Restoring", len(moves)) as advance:
            for move in moves:
                try:
                    if not _is_back(move):
                        losses[move] = _put_back_one(move, identity)
                except InputError as error:
                    reasons[move] = str(error)
                except OSError as error:
                    reasons[move] = f"cannot go to {move.origin}: {error.strerror}."
                advance(1)
    finally:
        if store.exists():
            follow_moves(store, [(old, m.origin) for m in moves for old in (m.place, m.target)])
    mention_losses({move.origin: lost for move, lost in losses.items()})
    for move, reason in reasons.items():
        if not _is_back(move):  # another list, or another run, may have settled it since
            skipped[str(move.place)] = reason
            log.warning(f"Not moved: {move.place} {reason}")
    return list(losses), skipped


def _moves_at(given: Path) -> tuple[list[Move], dict[str, str]]:
    if given.is_file():
        return read_list(given), {}
    lists, faults = read_lists(given)
    if not lists:
        absent = f"There is no list of moves at {given}. Name the folder that holds one."
        raise InputError(next(iter(faults.values()), absent))
    for fault in faults.values():
        log.warning(fault)
    moves = dict.fromkeys(move for moves in lists.values() for move in moves)
    return list(moves), {str(path): fault for path, fault in faults.items()}


def _is_back(move: Move) -> bool:
    """Whether the file is at its origin again, or never left it."""
    return lexists(move.origin) and not lexists(move.place)


def _put_back_one(move: Move, identity: "_Identity") -> list[str]:
    if move.is_lost:
        advice = "Was it deleted?"
        if not str(move.place).isascii() or "?" in move.place.name:
            advice += " If a spreadsheet garbled its name, save the list as CSV UTF-8."
        raise InputError(f"is missing, and is not at {move.origin} either. {advice}")
    if not move.origin.parent.is_dir():
        _make_folder_again(move)
    with files.locked(move.origin.parent, move.place.parent):
        # Beside a list that was saved elsewhere, an equal file may be the user's own backup.
        is_ours = move.place == move.target or move.has_two_names
        if is_ours and files.is_half_moved(move.place, move.origin):
            move.place.unlink()
            return []
        if not identity.confirms(move):
            raise InputError(f"is not the file that was moved from {move.origin}, or has changed.")
        return files.move_file(move.place, move.origin)


def _make_folder_again(move: Move) -> None:
    """If the kept file is gone too, a disk may be unmounted or the whole collection renamed."""
    folder = move.origin.parent
    if not lexists(move.keep):
        raise InputError(
            f"cannot go back, since its folder {folder} is gone. Mount its disk, give the folder "
            "its old name or make it again, and then restore again."
        )
    files.make_folder(folder)
    log.warning(f"The folder {folder} was gone, and has been made again.")


class _Identity:
    """Tells whether the file at a move's place is the one that was put there."""

    def __init__(self, folder: Path, store: DiskStore) -> None:
        self._stored = stored_files(store) if store.exists() else {}
        oldest_first = reversed(read_lists(folder)[0].values())
        self._latest = {move.place: move.origin for moves in oldest_first for move in moves}

    def confirms(self, move: Move) -> bool:
        if move.digest:
            return contents_of(str(move.place)).digest.hex() == move.digest
        # A list of version 0.2 has no digests, so the later lists and the store must vouch for it.
        if self._latest.get(move.place, move.origin) != move.origin:
            return False
        record = self._stored.get(move.target) or self._stored.get(move.place)
        return record is None or record.fingerprint == Source.at(str(move.place)).fingerprint
