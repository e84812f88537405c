from typing import Any

import dynkern
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.output import say


@command(KEEP)
def compact(**given: Any) -> None:
    """Merge the store's segments, and free the room of removed clips."""
    before, after = dynkern.compact(**given)
    say(f"Compacted the store from {before / 1e6:,.1f} MB to {after / 1e6:,.1f} MB.")
