"""Writing stretches of stored files as playable clips."""

import os
from collections.abc import Iterable
from pathlib import Path

from dynkern.basics.errors import DynkernError, InputError, UsageError
from dynkern.basics.progress import progress
from dynkern.basics.wording import Option
from dynkern.compute.pool import processes
from dynkern.compute.resources import Resources
from dynkern.compute.watchdog import WorkerLost
from dynkern.fitting.run import skip
from dynkern.store.clips import Clips
from dynkern.video.ranges import Span
from dynkern.video.source import Source

Stretch = tuple[int, Span]  # a clip, and seconds of its file


def check_folder(folder: Path, clips: Clips) -> None:
    """Before the work whose results would go there."""
    if clips.manifest.features or clips.sources.is_array(0):
        raise UsageError("These clips come from no video to cut. Drop ", Option("save"), ".")
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise DynkernError(f"{nearest} is no folder that can be written to. Choose another.")


def save_stretches(
    clips: Clips,
    stretches: Iterable[Stretch],
    folder: Path,
    resources: Resources,
    skipped: dict[str, str],
) -> dict[Stretch, str]:
    """The file written for each. A source that is gone or has changed is added to `skipped`."""
    wanted, saved = list(dict.fromkeys(stretches)), dict[Stretch, str]()

    def arguments(stretch: Stretch) -> tuple[object, ...]:
        record = clips.ledger.record(clips.files[stretch[0]])
        return record.path, record.fingerprint, stretch[1], folder, clips.manifest.settings.fps

    with processes(resources.workers) as run, progress("Saving", len(wanted)) as advance:
        for stretch, future in run(_save, wanted, arguments):
            try:
                saved[stretch] = str(future.result())
            except (InputError, WorkerLost) as error:
                reason = error.message if isinstance(error, InputError) else "crashed the decoder."
                if (name := clips.file_name(stretch[0])) not in skipped:
                    skip(skipped, name, reason)
            advance(1)
    return saved


def _save(path: str, fingerprint: str, span: Span, folder: Path, fps: float | None) -> Path:
    from dynkern.video.excerpts import save_excerpt

    try:
        source = Source.at(path)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}. Bring it back to save it.") from error
    if source.fingerprint != fingerprint:
        raise InputError("has changed since it was fitted. Fit it again.")
    return save_excerpt(source, span, folder, fps)
