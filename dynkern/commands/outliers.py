from typing import Any

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.output import show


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
