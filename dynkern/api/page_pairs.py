"""The duplicates that a page lists, and the pictures in which it plays them."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from dynkern.api.duplicates import duplicate_files
from dynkern.basics.errors import InputError, StoreError
from dynkern.basics.progress import log
from dynkern.compute.resources import Resources
from dynkern.compute.workers import Beat, Workers
from dynkern.copies.choose.members import Copy, Group
from dynkern.models.footage import Footage
from dynkern.render.page import MAX_COPIES, room_for_passages
from dynkern.render.page_content import Page
from dynkern.render.passages import film_pairs
from dynkern.store.clips import Clips
from dynkern.video.source import Source

CLOSEUP_BYTES = 12_000
CLOSEUP_SHARE = 1 / 3  # of the room for pairs' pictures, at most


def listed_duplicates(clips: Clips, resources: Resources, notices: list[str]) -> list[Group] | None:
    """As many groups as a page has room for; None if the store lacks what they are found by."""
    try:
        groups = duplicate_files(clips, resources)
    except StoreError as error:
        log.warning(error.message)
        notices.append("The files were fitted without the models that find duplicates.")
        return None
    if not clips.sources.models.has(Footage.names()).all():
        notices.append("Some files lack the model `footage`, so their duplicates may be missed.")
    if any(group.best.copy.path and not group.best.copy.disk for group in groups):
        notices.append(
            "The files were out of reach. Check that a best exists before you rely on it."
        )
    listed, room = [], MAX_COPIES
    for group in groups:
        if room > 1:
            listed.append(Group(group.best, group.copies[: room - 1]))
        room -= len(group.members)
    if room < 0:
        notices.append(
            f"Listing the first {MAX_COPIES:,} of {MAX_COPIES - room:,} duplicate files."
        )
        log.warning(notices[-1])
    return listed


def with_pair_pictures(page: Page, clips: Clips) -> Page:
    """The page with its pairs' close-ups, and with passages in whatever room those leave."""
    if clips.manifest.features or not page.duplicates:
        return page
    room = room_for_passages(page.clips, page.duplicates)
    with Workers(1) as workers:
        closeups = _closeups(workers, page.duplicates, int(room * CLOSEUP_SHARE))
        room -= sum(len(jpeg) for pair in closeups.values() for jpeg in pair)
        pictures_at = partial(_pictures_at, workers, clips.manifest.settings.fps)
        passages = film_pairs(page.duplicates, pictures_at, room)
    return replace(page, passages=passages, closeups=closeups)


def _closeups(workers: Workers, groups: list[Group], room: int) -> dict[int, tuple[bytes, bytes]]:
    """Of the worst patch of as many copies as there is room for."""
    from dynkern.copies.verify.closeups import closeups
    from dynkern.copies.verify.verifier import Request
    from dynkern.video.previews import jpeg_within

    found: dict[int, tuple[bytes, bytes]] = {}
    for member in (member for group in groups for member in group.copies):
        if member.findings.worst and member.other and len(found) < room // (2 * CLOSEUP_BYTES):
            with suppress(OSError, InputError):
                request = Request(member.copy.subject, member.other.subject, member.stretches)
                ours, theirs = (
                    jpeg_within(picture.clip(0, 255).astype(np.uint8), CLOSEUP_BYTES)
                    for picture in workers.call(closeups, (request, member.findings.worst))
                )
                found[member.copy.source] = ours, theirs
    return found


def _pictures_at(
    workers: Workers, fps: float | None, file: Copy, times: np.ndarray, side: int
) -> list[np.ndarray]:
    """From the file if it is as it was fitted, and otherwise from its track in the store."""
    if file.path and file.disk:
        with suppress(OSError, InputError):
            return workers.call(partial(_decoded, times.tolist(), side, fps), Source.at(file.path))
    track = file.track()
    steps = np.clip((times - track.start) // track.step, 0, len(track) - 1).astype(int)
    height = 2 * track.frames.shape[1]
    size = max(round(height * track.aspect), 1), height
    return [cv2.resize(frame.astype(np.uint8), size) for frame in track.frames[steps]]


def _decoded(
    times: list[float], side: int, fps: float | None, source: Source, beat: Beat
) -> list[np.ndarray]:
    from dynkern.video.stills import pictures_at  # a page without pairs loads no decoder

    return pictures_at(source, times, side, fps, beat)
