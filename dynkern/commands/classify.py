from typing import Any

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import choice, option
from dynkern.commands.shell.output import show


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
