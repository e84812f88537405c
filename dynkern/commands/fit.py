from typing import Any

import click

import dynkern
from dynkern.basics.progress import log
from dynkern.commands.shell import options
from dynkern.commands.shell.group import START, command
from dynkern.commands.shell.options import FILE, option, with_stdin
from dynkern.commands.shell.output import SOME_SKIPPED, fit_summary, show_rows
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
