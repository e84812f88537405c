from typing import Any

import dynkern
from dynkern.basics.errors import StoreError
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.options import switch
from dynkern.commands.shell.output import say


@command(KEEP)
@switch("--repair", help="Set damaged segments aside, so that the rest can be used.")
def check(**given: Any) -> None:
    """Verify the store. The status is 0 when it is sound."""
    health = dynkern.check(**given)
    repaired = given.get("repair") and health.repairable
    for path in health.damaged:
        log.warning(f"{'Set aside or restored' if repaired else 'Damaged or missing'}: {path}")
    for path in health.incomplete:
        log.warning(f"Has lost clips: {path}")
    if health.damaged and not health.repairable:
        raise StoreError("The export is damaged. Copy it again, or export the store again.")
    if health.damaged and not repaired:
        raise StoreError(
            "The store is damaged. Restore those files from a backup, or run `dynkern check "
            "--repair` and then the same `dynkern fit` as before, which refits only what was lost."
        )
    if health.damaged:
        say(f"{counted(health.clips, 'clip')} remain. Run the same `dynkern fit` to get the rest.")
    elif health.incomplete:
        raise StoreError("Some clips are missing. Run `dynkern fit` on those files again.")
    else:
        say(f"The store is sound, with {counted(health.clips, 'clip')}.")
