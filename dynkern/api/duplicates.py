"""Groups of clips or files that show the same footage, each headed by the one to keep."""

from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from dynkern.api import choices
from dynkern.api.base import CollectionBase, Other, read_against
from dynkern.api.keywords import ResourceOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike, as_names
from dynkern.basics.limits import check_choice, check_range
from dynkern.basics.progress import log
from dynkern.basics.text import counted, in_units
from dynkern.basics.wording import Message, Option
from dynkern.compute.resources import Resources
from dynkern.copies.choose.members import Group, Member
from dynkern.copies.choose.preferences import Preferences
from dynkern.copies.settings import COPY_DISTANCE, SearchOptions
from dynkern.io.tables import Table
from dynkern.store.clips import Clips

COLUMNS = (
    *("group", "clip", "distance", "best", "width", "height", "seconds", "note"),
    *("path", "bytes", "relation", "own_seconds", "keep", "own"),
)


class DuplicatesMixin(CollectionBase):
    @public
    def duplicates(
        self,
        *,
        max_distance: float = COPY_DISTANCE,
        exact: bool = False,
        by: str | None = None,
        against: Other | None = None,
        move_to: PathLike | None = None,
        parts: bool = False,
        protect: PathLike | Iterable[PathLike] = (),
        from_: PathLike | None = None,
        **options: Unpack[ResourceOptions],
    ) -> Table:
        """Groups of copies, each headed by its best. Nothing is deleted.

        A row's `relation` is "same" or "part" if the file in `keep` has all of it, and for a part,
        more. Otherwise it is "overlap", and `own` says what only it has, such as "picture",
        "sound" or "subtitles". `note` gives the reasons.

        Args:
            max_distance: From 0, for the very same frames, to 0.9. Above 0.3 look-alikes join.
            exact: Search without an approximate index, and verify every candidate.
            by: "clip" or "file", which differ in a split store. By clip, unless files are moved.
            against: An archive: another store or Collection. Only its files head the groups.
            move_to: A folder to move the "same" files into. `restore` undoes that.
            parts: Move the "part" files too.
            protect: Files and folders that never move, and that win ties.
            from_: A table whose `path` column names the only files that may move.
        """
        from dynkern.copies.choose.search import find_groups
        from dynkern.copies.move.spares import move_spares
        from dynkern.io.file_list import read_file_list

        protected = as_names(protect)
        check_request(max_distance, by, move_to, parts, protected, from_)
        by = by or ("clip" if move_to is None else "file")
        clips, resources = self._clips, choices.resources_in(options)
        archive = None if against is None else read_against(clips, against)
        if move_to is not None:
            clips, folder = _prepared(clips, move_to)
        listed, unknown = (None, {}) if from_ is None else read_file_list(from_, clips.sources)
        preferences = Preferences(protected, listed, parts)
        search = SearchOptions(resources.budget, 1 - max_distance, exact, resources.workers)
        groups = find_groups(
            clips, search, by_file=by == "file", archive=archive, preferences=preferences
        )
        _summarize(clips, groups, by, archive is not None)
        table = _as_table(groups)
        if move_to is not None:
            for name, why in unknown.items():
                log.warning(f"Not moved: {name} {why}")
            table.skipped.update(unknown | move_spares(clips, groups, folder, preferences))
            self._all = Clips.read(clips.store)
        return table


def check_request(
    max_distance: float,
    by: str | None,
    move_to: PathLike | None,
    parts: bool,
    protected: list[str],
    from_: PathLike | None,
) -> None:
    check_range(Option("max_distance"), max_distance, 0, 0.9)
    check_choice(Option("by"), by or "file", ("clip", "file"))
    for name, given in (("parts", parts), ("from_", from_ is not None)):
        if given and move_to is None:
            raise UsageError(Option(name), " says what to move. Add ", Option("move_to"), ".")
    if move_to is not None and by == "clip":
        raise UsageError("Only whole files can be moved. Drop ", Option("by", "clip"), ".")
    for name in protected:
        if not (name and Path(name).exists()):
            advice = ", does not exist, so it would protect nothing. Check its spelling."
            raise UsageError(f"'{name}', given for ", Option("protect"), advice)


def duplicate_files(clips: Clips, resources: Resources) -> list[Group]:
    """The groups among the files of these clips, which may be any subset of a store's."""
    from dynkern.copies.choose.search import find_groups

    return find_groups(clips, SearchOptions(resources.budget, jobs=resources.workers))


def _prepared(clips: Clips, move_to: PathLike) -> tuple[Clips, Path]:
    """The same files once the store has caught up with earlier moves, and the folder to move to."""
    from dynkern.copies.move.aside import prepare_folder

    current, folder = prepare_folder(clips, move_to)
    if clips.aliases:  # only some paths were asked about
        current = current.under_aliases(clips.aliases)
    return current, folder


def _as_table(groups: list[Group]) -> Table:
    rows = (_row(n, member) for n, group in enumerate(groups, 1) for member in group.members)
    return Table(COLUMNS, ([row[column] for column in COLUMNS] for row in rows))


def _row(group: int, member: Member) -> dict[str, object]:
    copy, is_best = member.copy, member.relation == "best"
    return {
        "group": group,
        "clip": copy.name,
        "distance": member.distance,
        "best": is_best,
        "width": copy.width,
        "height": copy.height,
        "seconds": round(copy.seconds, 3),
        "note": member.note,
        "path": copy.path,
        "bytes": copy.bytes,
        "relation": None if is_best else member.relation,
        "own_seconds": member.own_seconds,
        "keep": member.keep and (member.keep.path or member.keep.name),
        "own": ", ".join(member.own) or None,
    }


def _summarize(clips: Clips, groups: list[Group], by: str, archived: bool) -> None:
    total = counted(len(clips) if by == "clip" else len(clips.sources), by)
    copies = [member for group in groups for member in group.copies]
    files = [member.copy for member in copies]
    if archived:
        had = sum(member.relation != "overlap" for member in copies)
        log.warning(f"The archive has all the footage of {had:,} of the {total}.")
    elif len(clips) == 1:
        log.warning("The store holds one clip, so there is nothing for it to be a copy of.")
    elif not groups:
        log.warning(f"None of the {total} is a copy of another.")
    elif len(copies) + 1 == len(clips) and all(map(groups[0].best.copy.is_identical, files)):
        log.warning(f"All {len(clips):,} clips are identical.")
    if not all(file.whole for file in files):
        advice = "These are clips. To see which files can go, use "
        log.warning(Message(advice, Option("by", "file"), "."))
    elif any(member.freed for member in copies):
        room = {
            "same": sum(g.spare_bytes for g in groups),
            "part": sum(g.part_bytes for g in groups),
        }
        amounts = (f"{in_units(size)} in `{kind}` files" for kind, size in room.items() if size)
        log.warning(f"Room that could be freed: {', and '.join(amounts)}.")
