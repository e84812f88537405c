from typing import Any

import click

import dynkern
from dynkern.basics.errors import UsageError
from dynkern.basics.progress import log
from dynkern.commands.shell import options
from dynkern.commands.shell.group import START, command
from dynkern.commands.shell.options import FILE, with_stdin
from dynkern.commands.shell.output import SOME_SKIPPED, conclude, fit_summary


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
