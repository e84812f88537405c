"""The commands that list a store and look after it."""

from typing import Any

import click

import dynkern
from dynkern.basics.errors import StoreError
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.commands.shell import options
from dynkern.commands.shell.group import KEEP, START, command
from dynkern.commands.shell.options import FILE, switch, with_stdin
from dynkern.commands.shell.output import conclude, show


@command(START, "list")
@options.form
def list_clips(form: str | None = None, **given: Any) -> None:
    """List the stored clips.

    `explained` is the share of a clip's variance that its model accounts for.
    """
    show(dynkern.list_clips(**given), form)


@command(KEEP)
@switch("--repair", help="Set damaged segments aside, so that the rest can be used.")
@options.summary
def check(summary: str | None = None, **given: Any) -> None:
    """Verify the store. The status is 0 when it is sound."""
    health = dynkern.check(**given)
    clips = counted(health.clips, "clip")
    repaired = given.get("repair") and health.repairable
    for path in health.damaged:
        log.warning(f"{'Set aside or restored' if repaired else 'Damaged or missing'}: {path}")
    for path in health.incomplete:
        log.warning(f"Has lost clips: {path}")
    if health.damaged and not health.repairable:
        raise StoreError("The export is damaged. Copy it again, or export the store again.")
    if health.damaged and not repaired:
        raise StoreError(
            "The store is damaged. Restore those files from a backup, or run `dynkern check "
            "--repair` and then the same `dynkern fit` as before, which refits only what was lost."
        )
    if health.damaged:
        verdict = f"{clips} remain. Run the same `dynkern fit` to get the rest."
    elif health.incomplete:
        raise StoreError("Some clips are missing. Run `dynkern fit` on those files again.")
    else:
        verdict = f"The store is sound, with {clips}."
    conclude(summary, verdict, clips=health.clips, repaired=len(health.damaged))


@command(KEEP)
@options.summary
def compact(summary: str | None = None, **given: Any) -> None:
    """Merge the store's files, and free the space of removed clips."""
    before, after = dynkern.compact(**given)
    done = f"Compacted the store from {before / 1e6:,.1f} MB to {after / 1e6:,.1f} MB."
    conclude(summary, done, bytes_before=before, bytes_after=after)


@command(KEEP)
@click.argument("file", type=FILE, metavar="FILE.h5")
@options.summary
def export(file: str, summary: str | None = None, **given: Any) -> None:
    """Write the store as one HDF5 file, which --store also reads."""
    clips = dynkern.export(file, **given)
    conclude(summary, f"Wrote {file} with {counted(clips, 'clip')}.", output=file, clips=clips)


@command(KEEP)
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@options.summary
def relocate(old: str, new: str, summary: str | None = None, **given: Any) -> None:
    """Follow a file or folder that has moved, without refitting."""
    files = dynkern.relocate(old, new, **given)
    conclude(summary, f"Relocated {counted(files, 'file')}.", files=files)


@command(KEEP)
@click.argument("clips", nargs=-1, type=FILE, metavar="[CLIP]...")
@switch("--missing", help="Remove the clips whose file is gone.")
@options.summary
def remove(clips: tuple[str, ...] = (), summary: str | None = None, **given: Any) -> None:
    """Forget clips. No video is touched.

    A CLIP is a name from `dynkern list`, a file or a folder, or - for a list on stdin.
    """
    removed = dynkern.remove(with_stdin(clips), **given)
    conclude(summary, f"Removed {counted(removed, 'clip')}.", clips=removed)
