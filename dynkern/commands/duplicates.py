"""The commands that group copies, move them aside, and put them back."""

from typing import Any

import click

import dynkern
from dynkern.basics.errors import UsageError
from dynkern.commands.shell import options
from dynkern.commands.shell.group import ASK, KEEP, command
from dynkern.commands.shell.options import FILE, option, switch, with_stdin
from dynkern.commands.shell.output import show
from dynkern.commands.shell.values import choice
from dynkern.copies.settings import COPY_DISTANCE


@command(ASK)
@click.argument("paths", nargs=-1, type=FILE, metavar="[PATH]...")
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
@option(
    "--protect",
    type=FILE,
    multiple=True,
    metavar="PATH",
    help="Never move this file or folder's files, and let them win ties. Repeatable.",
)
@option(
    "--from",
    "from_",
    type=FILE,
    metavar="LIST",
    help="Move only the files in this table's `path` column, each checked as usual.",
)
@switch("--quick", help="Decode only a sample of each PATH's files, and list the `likely` groups.")
@options.form
@options.exact
@options.resources
def duplicates(paths: tuple[str, ...] = (), form: str | None = None, **given: Any) -> None:
    """Group copies of the same footage. Nothing is deleted.

    With a PATH, it fits what is new there and answers for those files alone. Each group begins
    with its best copy, and `note` says why. Another's `relation` is `same` or `part` if the file in
    `keep` has all of its picture, sound and metadata. Otherwise it is `overlap`, and `own` says
    what only it has.
    """
    names = with_stdin(paths)
    if paths and not names:  # no paths would mean the whole store
        raise UsageError("The list on standard input is empty, so there is nothing to compare.")
    show(dynkern.duplicates(names, **given), form)


@command(KEEP)
@click.argument("moves", type=FILE)
@options.form
def restore(moves: str, form: str | None = None, **given: Any) -> None:
    """Put back the files that `duplicates --move-to` moved.

    MOVES is one list of moves, or the folder that was moved to. Nothing is overwritten.
    """
    show(dynkern.restore(moves, **given), form)
