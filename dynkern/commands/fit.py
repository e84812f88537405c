"""The commands that fit files into a store."""

from typing import Any

import click

import dynkern
from dynkern.basics.errors import UsageError
from dynkern.basics.progress import log
from dynkern.commands.shell import options
from dynkern.commands.shell.group import START, command
from dynkern.commands.shell.options import FILE, option, with_stdin
from dynkern.commands.shell.output import SOME_SKIPPED, conclude, fit_summary, show_rows
from dynkern.commands.shell.values import CommaList, IntegerPair


@command(START)
@click.argument("paths", nargs=-1, type=FILE, metavar="[PATH]...")
@option(
    "--models",
    type=CommaList("LIST"),
    help="Fit only these, such as blend or blend,pixels.",
    usual="all, or those that the store has",
)
@option(
    "--vectors",
    type=FILE,
    metavar="FILE",
    help="Store your own vector for each clip, from a .npz, .csv, .h5 or .parquet file.",
)
@options.fitting
@options.jobs
@options.timeout
@option(
    "--shard",
    type=IntegerPair("I/N", "/", "3/8"),
    help="Fit only the I-th of N shares of the files.",
)
@options.scheduler
@options.summary
def fit(paths: tuple[str, ...] = (), summary: str | None = None, **given: Any) -> int:
    """Fit a model to each clip, and keep it in the store.

    A PATH is a video, a .npy array, a folder (searched recursively), or - for a list on stdin.
    Only what is new, changed or lacking is fitted. With no PATH, every stored file gets the models
    that it lacks. A store keeps the settings of its first fit.
    """
    report = dynkern.fit(with_stdin(paths) if paths else None, **given)
    if paths or "models" in given or "vectors" not in given:
        log.info(fit_summary(report))
    if summary:
        facts = vars(report) | {"skipped": len(report.skipped)}
        show_rows(list(facts), [facts.values()], summary)
    return SOME_SKIPPED if report.skipped else 0


@command(START)
@click.argument("paths", nargs=-1, type=FILE, metavar="[PATH]...")
@options.output("The page to write.", "explore.html")
@options.labels
@options.fitting
@options.timeout
@options.kernel()
@options.summary
def explore(
    paths: tuple[str, ...] = (),
    output: str = "explore.html",
    summary: str | None = None,
    **given: Any,
) -> int:
    """Fit what is new, and write one page that shows it all.

    The page holds a map, moving previews, neighbours, duplicates, outliers and suspect labels. It
    opens offline and needs neither the videos nor the store. It shows only the files in PATH, or
    with no PATH, the whole store.
    """
    names = with_stdin(paths)
    if paths and not names:  # no paths would show everything
        raise UsageError("The list on standard input is empty, so there is nothing to show.")
    report = dynkern.explore(names, output=output, **given)
    if paths:
        log.info(fit_summary(report))
    conclude(summary, f"Wrote {output}. Open it in a browser.", output=output)
    return SOME_SKIPPED if report.skipped else 0
