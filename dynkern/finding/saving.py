"""Writing stretches of stored files as playable clips."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from dynkern.basics.errors import DynkernError, InputError, UsageError
from dynkern.basics.files import obstacle_to_writing
from dynkern.basics.progress import progress
from dynkern.basics.wording import Option
from dynkern.compute.resources import Resources
from dynkern.compute.workers import Beat, Workers
from dynkern.fitting.run import skip
from dynkern.store.clips import Clips
from dynkern.store.records import FileRecord
from dynkern.video.ranges import Span
from dynkern.video.source import Source

ClipSpan = tuple[int, Span]  # a clip, and seconds of its file


def check_folder(folder: Path, clips: Clips) -> None:
    """Before the work whose results would go there."""
    if clips.manifest.features or clips.sources.is_array(0):
        raise UsageError("These clips come from no video to cut. Drop ", Option("save"), ".")
    if obstacle := obstacle_to_writing(folder):
        raise DynkernError(f"{obstacle} is no folder that can be written to. Choose another.")


def save_stretches(
    clips: Clips,
    stretches: Iterable[ClipSpan],
    folder: Path,
    resources: Resources,
    skipped: dict[str, str],
) -> dict[ClipSpan, str]:
    """The file written for each. A source that is gone or has changed is added to `skipped`."""
    items = {one: (clips.ledger.record(clips.files[one[0]]), one[1]) for one in stretches}
    wanted = {item: one for one, item in items.items()}
    saved: dict[tuple[FileRecord, Span], str] = {}
    task = partial(_save, folder=folder, fps=clips.manifest.settings.fps)
    with Workers(resources.workers) as workers, progress("Saving", len(wanted)) as advance:
        for item, outcome in workers.run(task, wanted):
            if not isinstance(outcome, InputError):
                saved[item] = str(outcome)
            elif (name := clips.file_name(wanted[item][0])) not in skipped:
                skip(skipped, name, outcome.message)
            advance(1)
    return {one: saved[item] for one, item in items.items() if item in saved}


def _save(item: tuple[FileRecord, Span], beat: Beat, folder: Path, fps: float | None) -> Path:
    from dynkern.video.excerpts import SourceSpan, save_excerpts

    record, span = item
    try:
        source = Source.at(record.path)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}. Bring it back to save it.") from error
    if source.fingerprint != record.fingerprint:
        raise InputError("has changed since it was fitted. Fit it again.")
    try:
        return save_excerpts([SourceSpan(source, span)], folder, fps, beat)
    except OSError as error:  # the source's own faults are InputError
        raise DynkernError(
            f"Cannot write in {folder}: {error.strerror}. Choose another."
        ) from error
