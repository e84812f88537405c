"""The commands that learn from the distances between clips."""

from typing import Any

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import option
from dynkern.commands.shell.output import show
from dynkern.commands.shell.values import choice


@command(ASK)
@options.labels
@option("--method", type=choice("knn", "svm"), help="Nearest neighbours, or an SVM.", usual="knn")
@option("-k", type=int, metavar="N", help="Neighbours that vote.", usual=5)
@options.form
@options.exact
@options.kernel()
def classify(labels: str | None = None, form: str | None = None, **given: Any) -> None:
    """Label the unlabelled clips from the labelled ones."""
    show(dynkern.classify(options.required_labels(labels), **given), form)


@command(ASK)
@option(
    "-k",
    "--clusters",
    type=int,
    metavar="N",
    help="Number of clusters.",
    usual="chosen from the data",
)
@option("--pick", type=int, metavar="N", help="List only N clips that cover the collection.")
@options.form
@options.exact
@options.kernel()
def cluster(form: str | None = None, **given: Any) -> None:
    """Sort the clips into groups that move alike, and name each group's central clip."""
    show(dynkern.cluster(**given), form)


@command(ASK)
@options.against
@options.form
@options.exact
@options.kernel()
def outliers(form: str | None = None, **given: Any) -> None:
    """Rank the clips by how odd they are, oddest first.

    A score is a distance to the other clips, or to the normal clips of --against. Scores have no
    fixed threshold: look for a gap between the first few and the rest.
    """
    show(dynkern.outliers(**given), form)
