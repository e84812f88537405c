"""Saying what `overlaps` and `search` did not look for, so that no one takes it to be absent."""

from collections.abc import Collection

from dynkern.basics.progress import log
from dynkern.basics.text import some
from dynkern.basics.wording import Call, Message


def mention_short_shots(queries: Collection[str]) -> None:
    """`queries` are the names of videos of which some or all was not found in any stored file."""
    if queries:
        cause = (
            "Shots shorter than about 3 s, and those that are reversed, frozen or much retimed, "
            f"were not looked for. To trace those in {some(queries)}, run "
        )
        log.info(Message(cause, Call("conform"), "."))
