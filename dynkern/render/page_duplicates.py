"""The groups of copies, as the explorer's scripts read them."""

from typing import Any

from dynkern.basics.text import printable
from dynkern.basics.wording import for_shell
from dynkern.copies.choose.members import Copy, Group, Member
from dynkern.render.page_content import Page, Passage
from dynkern.render.page_values import csv_line, rounded, rounded_time, shown_path
from dynkern.render.passages import shared_passages
from dynkern.render.standalone import image_url

_COPY_COLUMNS = ("path", "keep", "group", "best", "relation", "distance", "bytes", "note")


def duplicates_data(page: Page) -> dict[str, Any]:
    groups = [
        [_file(member, group, number, page) for member in group.members]
        for number, group in enumerate(page.duplicates or [], 1)
    ]
    sought = page.duplicates is not None
    return {
        "duplicates": groups,
        "duplicatesSought": sought,
        "filesHeader": csv_line(_COPY_COLUMNS),
    }


def _file(member: Member, group: Group, number: int, page: Page) -> dict[str, Any]:
    file, best, found = member.copy, group.best.copy, member.findings
    other = member.other or best
    row = [file.name, (member.keep or other).name, number, file is best, member.relation]
    return _facts(file) | {
        "other": None if file is best else _facts(other) | {"isBest": other is best},
        "hasKeep": member.keep is not None,
        "freed": member.freed,
        "relation": member.relation,
        "removable": member.removable,
        "hold": printable(for_shell(member.why_it_stays)),
        "own": member.own,
        "ownSeconds": rounded_time(member.own_seconds),
        "distance": rounded(member.distance),
        "note": printable(member.note),
        "differences": {
            kind: [[rounded_time(start), rounded_time(end)] for start, end in spans]
            for kind, spans in (("picture", found.picture), ("sound", found.sound))
        },
        "worst": _worst_patch(member, page),
        "shared": [_times(passage) for passage in shared_passages(member)],
        "passages": [
            _times(p) | {"strip": image_url(p.strip), "otherStrip": image_url(p.other_strip)}
            for p in page.passages.get(file.source, [])
        ],
        "csv": csv_line([*row, member.distance, file.bytes, member.note]),
    }


def _facts(file: Copy) -> dict[str, Any]:
    return {
        "path": shown_path(file.name),
        "source": int(file.source),
        "width": int(file.width),
        "height": int(file.height),
        "start": rounded_time(file.start),
        "end": rounded_time(file.end),
        "bytes": file.bytes,
    }


def _worst_patch(member: Member, page: Page) -> dict[str, Any] | None:
    worst, pictures = member.findings.worst, page.closeups.get(member.copy.source)
    if not (worst and pictures):
        return None
    return {
        "time": rounded_time(worst.time),
        "otherTime": rounded_time(worst.other_time),
        "picture": image_url(pictures[0]),
        "otherPicture": image_url(pictures[1]),
    }


def _times(passage: Passage) -> dict[str, Any]:
    ours, theirs = passage.in_copy or (None, None), passage.in_other or (None, None)
    times = map(rounded_time, [*ours, *theirs])
    return dict(zip(("start", "end", "otherStart", "otherEnd"), times, strict=True))
