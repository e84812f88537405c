"""Commands that fill a store, list it and look after it."""

import os
import sys
from typing import TYPE_CHECKING, Any

import click

import dynkern
from dynkern.cli import options
from dynkern.cli.group import command
from dynkern.cli.options import FILE, option, switch
from dynkern.cli.output import SOME_SKIPPED, say, show
from dynkern.errors import StoreError
from dynkern.progress import log
from dynkern.settings import PATIENCE
from dynkern.text import counted

if TYPE_CHECKING:
    from dynkern.workflows.fit import FitReport

timeout = option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="Skip a file that gives no frame for this long.",
    usual=f"{PATIENCE:g}",
)


def with_stdin(paths: tuple[str, ...]) -> list[str]:
    """Replace `-` by the list on stdin: one path a line, or ended by zeros as by `find -print0`."""
    if "-" not in paths:
        return list(paths)
    data = sys.stdin.buffer.read().removeprefix(b"\xef\xbb\xbf")
    listed = data.split(b"\0") if b"\0" in data else data.splitlines()
    return [p for p in paths if p != "-"] + [os.fsdecode(line) for line in listed if line.strip()]


def summary(report: "FitReport") -> str:
    parts = [f"Fitted {counted(report.clips, 'clip')} from {counted(report.files, 'file')}"]
    if report.unchanged:
        parts.append(f"{counted(report.unchanged, 'file')} already stored")
    if report.skipped:
        parts.append(f"{len(report.skipped):,} skipped")
    return "; ".join(parts) + "."


@command()
@click.argument("paths", nargs=-1, required=True, type=FILE, metavar="PATH...")
@options.fitting
@options.jobs
@timeout
@option(
    "--shard",
    type=options.Pair("I/N", "/", "3/8"),
    help="Fit only the I-th of N shares of the files.",
)
@options.scheduler
def fit(paths: tuple[str, ...], **given: Any) -> int:
    """Fit a model to each clip, and keep it in the store.

    A PATH is a video, a .npy array, a folder (searched recursively), or - for a list on stdin.
    Only what is new or changed is fitted. A store keeps the settings of its first fit.
    """
    report = dynkern.fit(with_stdin(paths), **given)
    log.info(summary(report))
    return SOME_SKIPPED if report.skipped else 0


@command("list")
@options.form
def list_clips(form: str | None = None, **given: Any) -> None:
    """List the stored clips.

    `explained` is the share of a clip's variation that its model holds.
    """
    show(dynkern.list_clips(**given), form)


@command()
@click.argument("file", type=FILE, metavar="FILE.h5")
def export(file: str, **given: Any) -> None:
    """Write the store as one HDF5 file, which --store also reads."""
    say(f"Wrote {file} with {counted(dynkern.export(file, **given), 'clip')}.")


@command()
@click.argument("clips", nargs=-1, type=FILE, metavar="[CLIP]...")
@switch("--missing", help="Remove the clips whose file is gone.")
def remove(clips: tuple[str, ...] = (), **given: Any) -> None:
    """Forget clips. No video is touched.

    A CLIP is a name from `dynkern list`, a file or a folder, or - for a list on stdin.
    """
    say(f"Removed {counted(dynkern.remove(with_stdin(clips), **given), 'clip')}.")


@command()
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
def relocate(old: str, new: str, **given: Any) -> None:
    """Follow a file or folder that has moved, without refitting."""
    say(f"Relocated {counted(dynkern.relocate(old, new, **given), 'file')}.")


@command()
@switch("--repair", help="Set damaged segments aside, so that the rest can be used.")
def check(**given: Any) -> None:
    """Verify the store. The status is 0 when it is sound."""
    health, repair = dynkern.check(**given), given.get("repair")
    for path in health.damaged:
        log.warning(f"{'Set aside or restored' if repair else 'Damaged or missing'}: {path}")
    for path in health.incomplete:
        log.warning(f"Has lost clips: {path}")
    if health.damaged and not health.repairable:
        raise StoreError("The export is damaged. Copy it again, or export the store again.")
    if health.damaged and not repair:
        raise StoreError(
            "The store is damaged. Restore those files from a backup, or run `dynkern check "
            "--repair` and then the same `dynkern fit` as before, which refits only what was lost."
        )
    if health.damaged:
        say(f"{counted(health.clips, 'clip')} remain. Run the same `dynkern fit` to get the rest.")
    elif health.incomplete:
        raise StoreError("Some clips are missing. Run `dynkern fit` on those files again.")
    else:
        say(f"The store is sound, with {counted(health.clips, 'clip')}.")


@command()
def compact(**given: Any) -> None:
    """Merge the store's segments, and free the room of removed clips."""
    before, after = dynkern.compact(**given)
    say(f"Compacted the store from {before / 1e6:,.1f} MB to {after / 1e6:,.1f} MB.")
