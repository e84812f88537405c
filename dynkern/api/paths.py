"""Questions that start from paths: fit what is new in them, and answer for those files alone."""

from collections.abc import Iterable
from typing import Any, Unpack

from dynkern.api.base import Other, read_clips
from dynkern.api.choices import resources_in
from dynkern.api.collection import Collection
from dynkern.api.duplicates import check_request
from dynkern.api.fit import fit
from dynkern.api.keywords import ResourceOptions, public
from dynkern.api.quick import check_quick, likely_groups
from dynkern.basics.errors import InputError, StoreError
from dynkern.basics.files import PathLike, as_names
from dynkern.basics.text import some
from dynkern.copies.settings import COPY_DISTANCE
from dynkern.fitting.run import FitReport, skip
from dynkern.io.tables import Table
from dynkern.store.clips import Clips
from dynkern.store.disk import DiskStore, StorePath
from dynkern.store.ledger import Ledger
from dynkern.video.source import Source
from dynkern.video.walk import find_sources


@public
def duplicates(
    paths: PathLike | Iterable[PathLike] = (),
    *,
    max_distance: float = COPY_DISTANCE,
    exact: bool = False,
    by: str | None = None,
    against: Other | None = None,
    move_to: PathLike | None = None,
    parts: bool = False,
    protect: PathLike | Iterable[PathLike] = (),
    from_: PathLike | None = None,
    quick: bool = False,
    store: StorePath = None,
    **options: Unpack[ResourceOptions],
) -> Table:
    """Groups of copies, each headed by its best. See `Collection.duplicates` for the columns.

    Args:
        paths: Files and folders. What is new in them is fitted, and the answer is for them alone.
            With none, it is for the whole store.
        max_distance: From 0, for the very same frames, to 0.9. Above 0.3 look-alikes join.
        exact: Search without an approximate index, and verify every candidate.
        by: "clip" or "file", which differ in a split store. By clip, unless files are moved.
        against: An archive: another store or Collection. Only its files head the groups.
        move_to: A folder to move the "same" files into. `restore` undoes that.
        parts: Move the "part" files too.
        protect: Files and folders that never move, and that win ties.
        from_: A table whose `path` column names the only files that may move.
        quick: Decode only a sample of each file, and list the "likely" groups. With `move_to`,
            the files of those groups are then fitted and judged as usual.
        store: A store or an export; by default $DYNKERN_STORE, or dynkern.store.
    """
    asked: Any = {"max_distance": max_distance, "exact": exact, "by": by, "against": against}
    asked |= {"move_to": move_to, "parts": parts, "protect": as_names(protect), "from_": from_}
    names = as_names(paths)
    if quick:
        check_quick(names, asked)
    if not names:
        return Collection.open(store).duplicates(**asked, **options)
    # A fit may take hours, so whatever can be refused is refused before it.
    check_request(max_distance, by, move_to, parts, asked["protect"], from_)
    skipped = {}
    if quick:
        likely = likely_groups(names, store, resources_in(options))
        if move_to is None or not likely:
            return likely
        names, skipped = [row["clip"] for row in likely], likely.skipped
    clips, report = fitted_clips(names, store, jobs=options.get("jobs"))
    table = Collection(clips).duplicates(**asked, **options)
    table.skipped.update(skipped | report.skipped)
    return table


def fitted_clips(names: list[str], store: StorePath, **settings: Any) -> tuple[Clips, FitReport]:
    """The clips of these files and folders, of which the new ones are fitted first."""
    target, (sources, problems) = DiskStore.at(store), find_sources(names)
    if _is_read_only(target):
        report = _without_fitting(target, sources, problems)
    else:
        report = fit(names, store=store, **settings)
    if not (kept := [source for source in sources if source.name not in report.skipped]):
        raise InputError(f"There is nothing to show: no video in {some(names)} could be fitted.")
    # The files are named as they were given now. A stored name may hold a private folder.
    return read_clips(store).under_aliases({source.path: source.name for source in kept}), report


def _is_read_only(store: DiskStore) -> bool:
    try:
        store.check_writable()
    except StoreError:
        return store.exists()
    return False


def _without_fitting(
    store: DiskStore, sources: list[Source], problems: list[tuple[str, str]]
) -> FitReport:
    """The report of a fit that can add nothing."""
    report, ledger = FitReport(), Ledger.read(store)
    unfitted = f"is new or changed, and {store.path} is read-only. Fit it into another store."
    new = [s for s in sources if not ledger.is_fitted(s.path, s.fingerprint)]
    for name, reason in problems + [(source.name, unfitted) for source in new]:
        skip(report.skipped, name, reason)
    report.unchanged = len(sources) - len(new)
    return report
