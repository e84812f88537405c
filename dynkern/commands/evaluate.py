"""The commands for labelled data sets: scoring kernels, and splitting without leaks."""

from typing import Any

import click

import dynkern
from dynkern.basics.progress import log
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command, kernel_table, store_kernel
from dynkern.commands.shell.options import option, switch
from dynkern.commands.shell.output import show
from dynkern.commands.shell.values import KernelName, choice


@command(ASK)
@options.labels
@option(
    "--held-out",
    type=choice("test", "val", "groups"),
    help="The split to score, or each group in turn.",
    usual="the first that the labels have",
)
@switch("--per-class", help="Give recall and precision for each class.")
@switch("--per-clip", help="Give each clip's held-out prediction, the most suspect label first.")
@switch("--leaks", help="List the pairs of clips that leak across a split or a group.")
@option(
    "--find-copies/--no-find-copies",
    help="Search the footage for leaks.",
    usual="for edited copies, in up to an hour of footage",
)
@options.output("Draw the confusion matrices to a .png, .svg or .pdf file.")
@options.figure
@options.form
@click.option(
    "--kernel",
    multiple=True,
    type=KernelName(),
    help=f"Repeat it to compare kernels.  [default: {options.OWN}]",
)
@options.kernel_options
@options.resources
def evaluate(
    labels: str | None = None,
    form: str | None = None,
    kernel: tuple[str, ...] = (),
    **given: Any,
) -> None:
    """Score kernels against labels.

    Gives accuracy by nearest neighbour and by SVM, and mean average precision. A clip is never
    judged by a clip of its own group; with a `split` column, only `train` clips judge. A kernel's
    option goes to each kernel that takes it. Each score is also given without leaks, which are
    copies, shared footage and pieces of one recording that cross a split or a group.
    """
    from dynkern.kernels.table import option_names

    names = [kernel] if isinstance(kernel, str) else list(kernel)
    if "vector_weight" in given:
        names.append("joint")
    names = names or [store_kernel(given)]
    own = {name: {key: given[key] for key in option_names(name) if key in given} for name in names}
    rest = {key: value for key, value in given.items() if all(key not in o for o in own.values())}
    kernels = [{"name": name} | kernel_table(name) | own[name] for name in own]
    show(dynkern.evaluate(options.required_labels(labels), kernel=kernels, **rest), form)
    if "output" in given:
        log.info(f"Wrote {given['output']}.")


@command(ASK)
@options.labels
@option("--test", type=float, metavar="SHARE", help="Share of each class to test on.", usual=0.2)
@option("--seed", type=int, metavar="N", help="The same seed gives the same split.", usual=0)
@option(
    "--find-copies/--no-find-copies",
    help="Seek edited copies, shared footage and pieces of one recording.",
    usual="find-copies",
)
@options.output("Write the label file there, as .csv or .parquet.")
@options.form
@options.resources
def split(labels: str | None = None, form: str | None = None, **given: Any) -> None:
    """Propose train and test sets with no leak between them.

    Each class gets its share of the test set, as nearly as can be. Clips that share a group,
    footage or a recording stay on one side. The result is a label file for `evaluate`.
    """
    table = dynkern.split(options.required_labels(labels), **given)
    if form or "output" not in given:
        show(table, form)
    if "output" in given:
        log.info(f"Wrote {given['output']}.")
