"""Commands that answer a question about the clips with a table."""

from typing import Any

import click

import dynkern
from dynkern.cli import options
from dynkern.cli.group import command, kernel_table
from dynkern.cli.options import FILE, choice, option
from dynkern.cli.output import show
from dynkern.cli.storing import with_stdin
from dynkern.errors import UsageError
from dynkern.progress import log
from dynkern.settings import COPY_DISTANCE, KERNEL_NAMES


@command()
@click.argument("queries", nargs=-1, required=True, type=FILE, metavar="QUERY...")
@option("-k", type=int, metavar="N", help="Matches for each query.", usual=10)
@options.form
@options.exact
@options.kernel()
def search(queries: tuple[str, ...], form: str | None = None, **given: Any) -> None:
    """Find the clips nearest to a stored clip or a new file.

    A QUERY is a name from `list`, or any file or folder; the store is left as it is. Copies of the
    query come first, even when edited or mirrored. Their `match` runs up to 1, and `start` and
    `end` say where in `path` the query lies. To place excerpts, fit with --split windows.
    """
    show(dynkern.search(with_stdin(queries), **given), form)


@command()
@option(
    "--max-distance",
    type=float,
    metavar="X",
    help="Lower is stricter: 0 groups only the very same frames, and 0.5 also some look-alikes.",
    usual=COPY_DISTANCE,
)
@options.form
@options.exact
@options.resources
def duplicates(form: str | None = None, **given: Any) -> None:
    """Group copies of the same footage. Nothing is deleted.

    Copies may be resized, trimmed, cropped, mirrored, graded, branded or at another rate. Each
    group begins with its best clip, by resolution and then length, and `note` says why.
    """
    show(dynkern.duplicates(**given), form)


@command()
@options.against
@options.form
@options.exact
@options.kernel()
def outliers(form: str | None = None, **given: Any) -> None:
    """Rank the clips by how odd they are, oddest first.

    A score is a distance to the other clips, or to the normal clips of --against. It ranks, and
    does not decide: look for a gap between the first scores and the rest.
    """
    show(dynkern.outliers(**given), form)


@command()
@option("-k", "--clusters", type=int, metavar="N", help="How many.", usual="as many as suit")
@options.form
@options.exact
@options.kernel()
def cluster(form: str | None = None, **given: Any) -> None:
    """Sort the clips into groups that move alike."""
    show(dynkern.cluster(**given), form)


@command()
@options.labels
@option("--method", type=choice("knn", "svm"), help="Nearest neighbours, or an SVM.", usual="knn")
@option("-k", type=int, metavar="N", help="Neighbours that vote.", usual=5)
@options.form
@options.exact
@options.kernel()
def classify(labels: str | None = None, form: str | None = None, **given: Any) -> None:
    """Label the unlabelled clips from the labelled ones."""
    show(dynkern.classify(_required(labels), **given), form)


@command()
@options.labels
@options.output("Draw the confusion matrices to a .png, .svg or .pdf file.")
@options.form
@click.option(
    "--kernel",
    multiple=True,
    type=choice(*KERNEL_NAMES),
    metavar="NAME",
    help="Repeat it to compare kernels.  [default: blend]",
)
@options.kernel_options
@options.resources
def evaluate(
    labels: str | None = None,
    form: str | None = None,
    kernel: tuple[str, ...] = ("blend",),
    **given: Any,
) -> None:
    """Score kernels against labels.

    Gives accuracy by nearest neighbour and by SVM, and mean average precision. A clip is never
    judged by a clip of its own group. A kernel's option goes to each kernel that takes it.
    """
    from dynkern.kernels.table import option_names

    names = [kernel] if isinstance(kernel, str) else kernel
    own = {name: {key: given[key] for key in option_names(name) if key in given} for name in names}
    rest = {key: value for key, value in given.items() if all(key not in o for o in own.values())}
    kernels = [{"name": name} | kernel_table(name) | own[name] for name in own]
    show(dynkern.evaluate(_required(labels), kernel=kernels, **rest), form)
    if "output" in given:
        log.info(f"Wrote {given['output']}.")


def _required(labels: str | None) -> str:
    if labels is None:
        raise UsageError("--labels is missing. Give a CSV file of path,label, or `folders`.")
    return labels
