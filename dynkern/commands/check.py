from typing import Any

import dynkern
from dynkern.basics.errors import StoreError
from dynkern.basics.progress import log
from dynkern.basics.text import counted
from dynkern.commands.shell import options
from dynkern.commands.shell.group import KEEP, command
from dynkern.commands.shell.options import switch
from dynkern.commands.shell.output import conclude


@command(KEEP)
@switch("--repair", help="Set damaged segments aside, so that the rest can be used.")
@options.summary
def check(summary: str | None = None, **given: Any) -> None:
    """Verify the store. The status is 0 when it is sound."""
    health = dynkern.check(**given)
    clips = counted(health.clips, "clip")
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
        verdict = f"{clips} remain. Run the same `dynkern fit` to get the rest."
    elif health.incomplete:
        raise StoreError("Some clips are missing. Run `dynkern fit` on those files again.")
    else:
        verdict = f"The store is sound, with {clips}."
    conclude(summary, verdict, clips=health.clips, repaired=len(health.damaged))
