"""Judging pairs of copies: which is the better, and whether one has anything of its own."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from dynkern.basics.text import that_hold
from dynkern.copies.choose import best
from dynkern.copies.choose.best import CopyTraits, Merit
from dynkern.copies.choose.disk import Links
from dynkern.copies.choose.members import Copy
from dynkern.copies.choose.preferences import Preferences
from dynkern.copies.choose.relate import CopyPair
from dynkern.copies.verify.findings import Findings, Inventory
from dynkern.copies.verify.sidecars import Sidecars
from dynkern.copies.verify.verifier import Request, Verifier


@dataclass(frozen=True)
class Verdict:
    """What was measured of one copy against another. Their relation follows from it."""

    findings: Findings  # what only it has, from the files or else from the records
    lacking_seconds: float  # for which the other has footage that it lacks
    sidecars: Sequence[Path] = ()  # beside it, and not beside the other
    advantages: Sequence[str] = ()  # in which it is the better copy
    unverified: str = ""  # why the files were not looked at

    @property
    def own(self) -> list[str]:
        """What only this copy has. If the second look failed, it might have anything."""
        others = {"sidecar": self.sidecars, "unverified": self.findings.failure}
        return [*self.findings.own, *that_hold(others)]

    @property
    def own_seconds(self) -> float:
        """For how long its picture is its own."""
        return float(sum(end - start for start, end in self.findings.picture))

    @property
    def relation(self) -> Literal["same", "part", "overlap"]:
        if self.own:
            return "overlap"
        return "part" if self.lacking_seconds else "same"

    @property
    def is_spare(self) -> bool:
        """Whether the other file is known to replace this one in every way."""
        return not (self.own or self.advantages or self.unverified)


class PairMerits(NamedTuple):
    visible: list[Merit]  # the differences that a viewer could notice
    tie_breakers: list[Merit]

    @property
    def deciding(self) -> Merit | None:
        return next(iter(self.visible + self.tie_breakers), None)


class Judge:
    """Ranks two copies, and looks at their files to see whether one can replace the other.

    `twinned` holds the identity of each file that has a twin, which is a file with the same bytes.
    """

    def __init__(
        self, verifier: Verifier, preferences: Preferences, links: Links, twinned: Container[str]
    ) -> None:
        self.preferences, self._links, self._sidecars = preferences, links, Sidecars()
        self._verifier, self._twinned = verifier, twinned
        self._merits: dict[object, PairMerits] = {}
        self._with_logo: set[str] = set()  # the identities of files in which a logo was found

    def prepare(self, pairs: Iterable[CopyPair]) -> None:
        """Read on all cores what these pairs' merits will need."""
        copies = {c: None for pair in pairs if _needs_files(pair) for c in (pair.first, pair.other)}
        self._verifier.inventories(copy.subject for copy in copies)

    def merits(self, pair: CopyPair) -> PairMerits:
        key = pair, self._traits(pair), self._traits(pair.swapped())
        if key not in self._merits:
            self._merits[key] = PairMerits(best.merits(*key), best.tie_breakers(*key))
        return self._merits[key]

    def lead(self, pair: CopyPair) -> int:
        """1 if the first is the one to keep, -1 if the other is, and 0 if nothing tells."""
        if merit := self.merits(pair).deciding:
            return merit.lead
        # In a tie, keep a file that links lead to, or else the larger.
        first = bool(self._links.to(pair.first.path)), pair.first.bytes or 0
        other = bool(self._links.to(pair.other.path)), pair.other.bytes or 0
        return (first > other) - (first < other)

    def verdicts(self, pairs: Sequence[CopyPair]) -> list[Verdict]:
        """A pair gets a second look if, by the tracks, the other may hold all of the first."""
        self.prepare(pairs)
        due = {n: p for n, p in enumerate(pairs) if _needs_files(p) and p.may_lie_within}
        requests = [Request(p.first.subject, p.other.subject, p.stretches) for p in due.values()]
        looks = dict(zip(due, self._verifier.findings(requests), strict=True))
        for number, findings in looks.items():
            sides = (pairs[number].first, findings.logo), (pairs[number].other, findings.other_logo)
            self._with_logo.update(copy.identity for copy, has_logo in sides if has_logo)
        return [self._verdict(pair, looks.get(number)) for number, pair in enumerate(pairs)]

    def _verdict(self, pair: CopyPair, look: Findings | None) -> Verdict:
        findings = look or self._from_records(pair)
        lacking = pair.swapped().extra_seconds
        advantages = best.advantages(self.merits(pair).visible, not lacking)
        if findings.other_logo and "no logo" not in advantages:  # each may have a logo elsewhere
            advantages.append("no logo")
        return Verdict(
            findings=findings,
            lacking_seconds=lacking,
            sidecars=self._own_sidecars(pair),
            advantages=advantages,
            unverified="" if look else _why_unverified(pair),
        )

    def _from_records(self, pair: CopyPair) -> Findings:
        """Time that was not compared counts as footage that only the first has."""
        first, (ours, theirs) = pair.first, self._inventories(pair)
        has_sound = ours.audible_tracks and (not theirs.audible_tracks or pair.is_still)
        unknown = [(first.end, first.end)] if pair.is_partly_unknown else []
        return Findings(
            picture=pair.own_spans or unknown,
            sound=[(first.start, first.end)] if has_sound else [],
            container=ours.beyond(theirs),
        )

    def _traits(self, pair: CopyPair) -> CopyTraits:
        copy, (ours, theirs) = pair.first, self._inventories(pair)
        return CopyTraits(
            has_logo=copy.identity in self._with_logo,
            sound_tracks=len(ours.audible_tracks),
            mix=ours.mix,
            is_protected=self.preferences.protects(copy),
            is_unlisted=not self.preferences.lists(copy),
            extras=(*ours.beyond(theirs), *that_hold({"sidecar": self._own_sidecars(pair)})),
            has_twin=copy.whole and copy.identity in self._twinned,
        )

    def _inventories(self, pair: CopyPair) -> list[Inventory]:
        """What each container holds. Without the file, the store says only if it has sound."""
        copies = pair.first, pair.other
        if pair.first.is_identical(pair.other):
            return [Inventory(), Inventory()]
        if _needs_files(pair):
            read = self._verifier.inventories(copy.subject for copy in copies)
            if len(found := [one for one in read if isinstance(one, Inventory)]) == 2:
                return found
        known = all(copy.facts for copy in copies)
        return [Inventory((0,) if known and c.facts and c.facts.sound else ()) for c in copies]

    def _own_sidecars(self, pair: CopyPair) -> list[Path]:
        first, other = pair.first, pair.other
        if not (first.whole and first.disk and other.disk):
            return []
        return self._sidecars.beyond(first.disk.path, other.disk.path)


def _needs_files(pair: CopyPair) -> bool:
    return not (pair.first.is_identical(pair.other) or _why_unverified(pair))


def _why_unverified(pair: CopyPair) -> str:
    """Why the files cannot have a second look. Identical ones need none."""
    copies: tuple[Copy, Copy] = pair.first, pair.other
    if pair.first.is_identical(pair.other):
        return ""
    if not all(copy.whole for copy in copies):
        return "it is a clip rather than a whole file"
    if not pair.first.track().has_pictures:
        # A track keeps how each feature rises and falls, but neither its level nor its scale.
        return "it is a series that runs like the other, but may have other values"
    absent = [copy.name for copy in copies if not copy.disk]
    return f"{absent[0]} is out of reach" if absent else ""
