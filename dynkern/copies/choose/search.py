"""From a store's clips to its groups of copies, with notices of what was left out."""

from dynkern.basics.progress import log
from dynkern.basics.text import counted, some
from dynkern.basics.wording import Call, Message
from dynkern.compute.workers import Workers
from dynkern.copies.align.history import PAIRS_CACHE
from dynkern.copies.choose.candidates import Candidates
from dynkern.copies.choose.disk import Links
from dynkern.copies.choose.grouping import groups_against, groups_within
from dynkern.copies.choose.items import StoredItems
from dynkern.copies.choose.judge import Judge
from dynkern.copies.choose.members import Group
from dynkern.copies.choose.preferences import Preferences
from dynkern.copies.settings import SearchOptions
from dynkern.copies.verify.verifier import LOOKS_CACHE, Verifier
from dynkern.store.caches import memo
from dynkern.store.clips import Clips


def find_groups(
    clips: Clips,
    search: SearchOptions,
    *,
    by_file: bool = True,
    archive: Clips | None = None,
    preferences: Preferences | None = None,
) -> list[Group]:
    """The clips may be any subset of a store's. With an `archive`, only its files head groups."""
    ours = StoredItems(clips, by_file)
    theirs = ours if archive is None else StoredItems(archive, by_file)
    if archive is not None:
        ours.leave_out_shared(theirs)
    links = Links([state.path for state in ours.disk if state])
    with (
        memo(clips.store, PAIRS_CACHE) as known_pairs,
        memo(clips.store, LOOKS_CACHE) as known_looks,
        Workers(search.jobs) as workers,
    ):
        candidates = Candidates(ours, theirs, search, known_pairs)
        twinned = {ours.digests[file] for file in candidates.twinned}
        judge = Judge(Verifier(workers, known_looks), preferences or Preferences(), links, twinned)
        groups = (groups_within if archive is None else groups_against)(candidates, judge)
    for items in dict.fromkeys([ours, theirs]):
        _mention_disk(items, bool(groups))
    return groups


def _mention_disk(items: StoredItems, grouped: bool) -> None:
    sources, store = items.sources, items.clips.store
    if not items.reachable and not store.in_memory:
        log.warning(
            f"None of the files of {store.path} can be reached, so the answer is from its records "
            "alone. Check that a group's best still exists before you act on it."
        )
    forget = " ", Call("relocate"), " follows a move; ", Call("remove", missing=True), " forgets."
    refit = " ", Call("remove"), " and ", Call("fit"), " store a file anew."
    for files, state, remedy in (
        (items.gone, "missing from the disk", forget),
        (items.changed, "changed since the fit, or unreadable", refit),
        (items.second_names, "counted already, under another name or in the archive", ()),
        (items.moved, "moved aside already", ()),
    ):
        if names := [sources.name(file) for file in sorted(files)]:
            left = f"Left out {counted(len(names), 'file')} {state}: {some(names)}."
            log.warning(Message(left, *remedy))
    if grouped and None in items.facts.values():
        cause = (
            f"{store.path} has no measure of quality for some files, so their best was chosen "
            "by size, length and rate alone. "
        )
        log.warning(Message(cause, "Run ", Call("fit"), " with no path to add it."))
