from typing import Any

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import START, command
from dynkern.commands.shell.output import show


@command(START, "list")
@options.form
def list_clips(form: str | None = None, **given: Any) -> None:
    """List the stored clips.

    `explained` is the share of a clip's variation that its model holds.
    """
    show(dynkern.list_clips(**given), form)
