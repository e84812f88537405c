from typing import Any

import dynkern
from dynkern.commands.shell import options
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.output import conclude


@command(KEEP)
@options.summary
def compact(summary: str | None = None, **given: Any) -> None:
    """Merge the store's segments, and free the room of removed clips."""
    before, after = dynkern.compact(**given)
    done = f"Compacted the store from {before / 1e6:,.1f} MB to {after / 1e6:,.1f} MB."
    conclude(summary, done, bytes_before=before, bytes_after=after)
