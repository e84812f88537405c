"""From links between samples to groups of them."""

from collections import defaultdict
from collections.abc import Sequence

from dynkern.copies.quick.links import Link

EQUAL_LENGTH_SHARE = 0.95  # a file that is this long, beside another, is no excerpt of it


def linked_groups(seconds: Sequence[float], links: Sequence[Link]) -> list[dict[int, Link | None]]:
    """Every sample's number in exactly one group, with the best link that holds it there.

    A file joins only one file that is longer, so that a compilation does not unite its sources.
    Looking the same counts only for a file that moves like no other.
    """
    parents = list(range(len(seconds)))

    def root(number: int) -> int:
        while parents[number] != number:
            parents[number] = parents[parents[number]]
            number = parents[number]
        return number

    held: dict[int, Link] = {}
    placed: set[int] = set()
    for link in sorted(links, key=lambda link: (not link.moving, -link.match)):
        shorter, longer = sorted((link.first, link.other), key=lambda number: seconds[number])
        if not link.moving and shorter in held and held[shorter].moving:
            continue
        if seconds[shorter] < EQUAL_LENGTH_SHARE * seconds[longer]:
            if shorter in placed:
                continue
            placed.add(shorter)
        parents[root(shorter)] = root(longer)
        held.setdefault(shorter, link)
        held.setdefault(longer, link)
    groups = defaultdict[int, dict[int, Link | None]](dict)
    for number in range(len(seconds)):
        groups[root(number)][number] = held.get(number)
    return list(groups.values())
