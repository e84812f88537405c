"""`duplicates --quick`: the likely groups among files, from a sample of each."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from dynkern.api.duplicates import COLUMNS
from dynkern.basics.errors import InputError, UsageError
from dynkern.basics.progress import log
from dynkern.basics.text import counted, some
from dynkern.basics.wording import Message, Option
from dynkern.compute.resources import Resources
from dynkern.copies.settings import COPY_DISTANCE
from dynkern.fitting.run import skip
from dynkern.io.tables import Table
from dynkern.store.disk import DiskStore, StorePath
from dynkern.video.walk import find_sources


def check_quick(names: list[str], asked: Mapping[str, Any]) -> None:
    """Refuse the keywords of `duplicates` that a quick scan could only ignore."""
    quick = Option("quick")
    if not names:
        raise UsageError(quick, " samples files, not a store. Name the files or folders to scan.")
    if asked["against"] is not None:
        advice = " cannot look into a store. Name the archive's folder too, or drop "
        raise UsageError(quick, advice, quick, ".")
    if asked["by"] == "clip":
        raise UsageError(quick, " compares whole files. Drop ", Option("by", "clip"), ".")
    given = {"max_distance": asked["max_distance"] != COPY_DISTANCE}
    given |= {"exact": asked["exact"], "protect": asked["protect"]}
    for name, is_given in given.items():
        if is_given and asked["move_to"] is None:
            cause = " has no effect on a quick scan, only on the second look that "
            raise UsageError(Option(name), cause, Option("move_to"), " adds. Drop it.")


def likely_groups(names: list[str], store: StorePath, resources: Resources) -> Table:
    from dynkern.copies.quick.scan import scan

    table = Table(COLUMNS)
    sources, problems = find_sources(names)
    for name, reason in problems:
        skip(table.skipped, name, reason)
    found = scan(sources, DiskStore.at(store), resources.workers, partial(skip, table.skipped))
    if not found.files:
        raise InputError(f"There is nothing to compare: no video in {some(names)} could be used.")
    for number, group in enumerate(found.groups, 1):
        for copy in group:
            is_best, source = copy is group[0], copy.file.source
            row = {"group": number, "clip": source.name, "distance": copy.distance, "best": is_best}
            row |= {"width": copy.sample.size[0], "height": copy.sample.size[1]}
            row |= {"seconds": round(copy.sample.seconds, 3), "note": copy.note}
            row |= {"path": source.path, "bytes": copy.file.disk.size}
            row |= {"relation": None if is_best else "likely"}
            table.append(dict.fromkeys(COLUMNS) | row)
    outcome = counted(len(found.groups), "likely group") if found.groups else "no likely copies"
    log.warning(
        Message(
            f"A quick scan found {outcome} among {counted(found.files, 'file')}. It can miss "
            "excerpts, crops and recuts, which a run without ",
            Option("quick"),
            " finds.",
        )
    )
    return table
