from typing import Any

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import option
from dynkern.commands.shell.output import show
from dynkern.copies.settings import COPY_DISTANCE


@command(ASK)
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
