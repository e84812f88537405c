from typing import Any

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import option
from dynkern.commands.shell.output import show


@command(ASK)
@option("-k", "--clusters", type=int, metavar="N", help="How many.", usual="as many as suit")
@option("--pick", type=int, metavar="N", help="List only N clips that cover the collection.")
@options.form
@options.exact
@options.kernel()
def cluster(form: str | None = None, **given: Any) -> None:
    """Sort the clips into groups that move alike, and name each group's central clip."""
    show(dynkern.cluster(**given), form)
