"""Groups of clips or files that show the same footage, each headed by the one to keep."""

from typing import TYPE_CHECKING, Unpack

from dynkern.api import choices
from dynkern.api.base import CollectionBase, Other, read_against
from dynkern.api.keywords import ResourceOptions, public
from dynkern.basics.errors import UsageError
from dynkern.basics.files import PathLike
from dynkern.basics.limits import check_choice, check_range
from dynkern.basics.progress import log
from dynkern.basics.text import counted, in_units, some
from dynkern.basics.wording import Call, Message, Option
from dynkern.compute.resources import Resources
from dynkern.copies.choose.groups import Group, Member
from dynkern.copies.settings import COPY_DISTANCE, Search
from dynkern.io.tables import Table
from dynkern.store.clips import Clips
from dynkern.store.memo import memo

if TYPE_CHECKING:
    from dynkern.copies.choose.holdings import Holdings

COLUMNS = (
    *("group", "clip", "distance", "best", "width", "height", "seconds", "note"),
    *("path", "bytes", "relation", "own_seconds"),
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
        **options: Unpack[ResourceOptions],
    ) -> Table:
        """Groups of copies, each headed by the one to keep. Nothing is deleted.

        A row's `relation` to its best is "same", "part" (the best has all of it, and more) or
        "overlap" (it has `own_seconds` of footage that the best lacks). `note` gives the reasons.

        Args:
            max_distance: From 0, for the very same frames, to 0.9. Above 0.3 look-alikes join.
            exact: Search without an approximate index, and verify every candidate.
            by: "clip" or "file", which differ in a split store. By clip, unless files are moved.
            against: An archive: another store or Collection. Only its files head the groups.
            move_to: A folder to move the "same" files into, with a list by which `restore` undoes
                it.
            parts: Move the "part" files too.
        """
        from dynkern.api import moves
        from dynkern.copies.move.aside import prepare_folder

        check_range(Option("max_distance"), max_distance, 0, 0.9)
        by = by or ("clip" if move_to is None else "file")
        check_choice(Option("by"), by, ("clip", "file"))
        if parts and move_to is None:
            raise UsageError(Option("parts"), " says what to move. Add ", Option("move_to"), ".")
        if move_to is not None and by == "clip":
            raise UsageError("Only whole files can be moved. Drop ", Option("by", "clip"), ".")
        clips, resources = self._clips, choices.resources_in(options)
        archive = None if against is None else read_against(clips, against)
        if move_to is not None:
            clips, folder = prepare_folder(clips, move_to)
        groups = _groups(
            clips,
            archive,
            by == "file",
            Search(resources.budget, 1 - max_distance, exact, resources.workers),
        )
        _summarize(clips, groups, by, archive is not None)
        table = _as_table(groups)
        if move_to is not None:
            table.skipped.update(moves.move_spares(clips, groups, folder, parts))
            self._all = Clips.read(clips.store)
        return table


def duplicate_files(clips: Clips, resources: Resources) -> list[Group]:
    """The groups among the files of these clips, which may be any subset of a store's."""
    return _groups(clips, None, True, Search(resources.budget, jobs=resources.workers))


def _as_table(groups: list[Group]) -> Table:
    numbered = enumerate(groups, 1)
    return Table(COLUMNS, [(n, *_row(member)) for n, group in numbered for member in group.members])


def _groups(clips: Clips, archive: Clips | None, by_file: bool, search: Search) -> list[Group]:
    from dynkern.copies.align.history import PAIRS_CACHE
    from dynkern.copies.choose.candidates import Candidates
    from dynkern.copies.choose.grouping import groups_against, groups_within
    from dynkern.copies.choose.holdings import Holdings

    ours = Holdings(clips, by_file)
    theirs = ours if archive is None else Holdings(archive, by_file)
    if archive is not None:
        ours.leave_out_shared(theirs)
    with memo(clips.store, PAIRS_CACHE) as known:
        candidates = Candidates(ours, theirs, search, known)
        groups = groups_within(candidates) if archive is None else groups_against(candidates)
    for holdings in dict.fromkeys([ours, theirs]):
        _mention_disk(holdings, bool(groups))
    return groups


def _row(member: Member) -> tuple[object, ...]:
    copy, is_best = member.copy, member.relation == "best"
    released = copy.name, member.distance, is_best, copy.width, copy.height, round(copy.seconds, 3)
    relation = None if is_best else member.relation
    return *released, member.note, copy.path, copy.bytes, relation, member.own_seconds


def _mention_disk(holdings: "Holdings", grouped: bool) -> None:
    sources, store = holdings.sources, holdings.clips.store
    if not holdings.reachable and not store.in_memory:
        log.warning(
            f"None of the files of {store.path} can be reached, so the answer is from its records "
            "alone. Check that a group's best still exists before you act on it."
        )
    forget = " ", Call("relocate"), " follows a move; ", Call("remove", missing=True), " forgets."
    refit = " ", Call("remove"), " and ", Call("fit"), " store a file anew."
    for files, state, remedy in (
        (holdings.gone, "missing from the disk", forget),
        (holdings.changed, "changed since the fit, or unreadable", refit),
        (holdings.second_names, "counted already, under another name or in the archive", ()),
        (holdings.moved, "moved aside already", ()),
    ):
        if names := [sources.name(file) for file in sorted(files)]:
            left = f"Left out {counted(len(names), 'file')} {state}: {some(names)}."
            log.warning(Message(left, *remedy))
    if grouped and None in holdings.facts.values():
        log.warning(
            Message(
                f"{store.path} has no measure of quality for some files, so their best was chosen "
                "by size, length and rate alone, and sound is unknown. Run ",
                Call("fit"),
                " with no path to add it.",
            )
        )


def _summarize(clips: Clips, groups: list[Group], by: str, archived: bool) -> None:
    total = counted(len(clips) if by == "clip" else len(clips.sources), by)
    copies = [member for group in groups for member in group.copies]
    if archived:
        had = sum(member.relation != "overlap" for member in copies)
        log.warning(f"The archive has all the footage of {had:,} of the {total}.")
    elif len(clips) == 1:
        log.warning("The store holds one clip, so there is nothing for it to be a copy of.")
    elif not groups:
        log.warning(f"None of the {total} is a copy of another.")
    elif len(copies) + 1 == len(clips) and all(
        m.copy.is_identical(groups[0].best.copy) for m in copies
    ):
        log.warning(f"All {len(clips):,} clips are identical.")
    if not all(member.copy.whole for member in copies):
        advice = "These are clips. To see which files can go, use "
        log.warning(Message(advice, Option("by", "file"), "."))
    elif any(member.freed for member in copies):
        room = {
            "same": sum(g.spare_bytes for g in groups),
            "part": sum(g.part_bytes for g in groups),
        }
        amounts = (f"{in_units(size)} in `{kind}` files" for kind, size in room.items() if size)
        log.warning(f"Room that could be freed: {', and '.join(amounts)}.")
