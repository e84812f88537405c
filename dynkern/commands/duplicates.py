from typing import Any

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, command
from dynkern.commands.shell.options import FILE, choice, option, switch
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
@option(
    "--by",
    type=choice("clip", "file"),
    help="What to group, in a split store.",
    usual="clip; file with --move-to",
)
@option("--against", type=FILE, metavar="STORE", help="Tell which files this archive has already.")
@option(
    "--move-to",
    type=FILE,
    metavar="DIR",
    help="Move the `same` files into this folder. `dynkern restore DIR` puts them back.",
)
@switch("--parts", help="Move the `part` files too.")
@options.form
@options.exact
@options.resources
def duplicates(form: str | None = None, **given: Any) -> None:
    """Group copies of the same footage. Nothing is deleted.

    Each group begins with the copy to keep, and `note` says why. Another's `relation` to it is
    `same`, `part` (the best has all of it, and more) or `overlap` (it has footage of its own).
    """
    show(dynkern.duplicates(**given), form)
