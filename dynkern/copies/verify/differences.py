"""Adding up the differences that a file's sections showed, less those of logos and of cuts."""

from collections.abc import Sequence

import numpy as np

from dynkern.copies.verify.findings import GRID_CELLS, JOINED_SECONDS, Findings, Patch, joined
from dynkern.copies.verify.logos import Logo
from dynkern.copies.verify.patches import Area
from dynkern.copies.verify.pictures import WHOLE_PICTURE, Difference, PictureReport
from dynkern.copies.verify.sections import Section

LOGO_TIME_SHARE = 0.75  # of the time compared; a mark that stays less long is a caption
# A codec that usually comes near the allowance is bound to exceed it a little now and then.
GLITCH_SECONDS, GLITCH_EXCESS, GLITCH_TIMES_USUAL = 0.75, 1.35, 3


def picture_findings(reports: Sequence[tuple[Section, PictureReport]]) -> Findings:
    logos = _lasting_logos(reports)
    left = [
        [d for d in report.differences if not any(_covers(logo, d.area) for logo in logos)]
        for _, report in reports
    ]

    def counts(section: Section, difference: Difference) -> bool:
        """Beside a cut, a frame differs only if it does from both stretches' footage."""
        time = difference.start
        if section.is_sure(time) or difference.end - time > 2 / section.ours.rate:
            return True
        views = (some for (s, _), some in zip(reports, left, strict=True) if s.has(time))
        in_all = all(any(d.start <= time < d.end for d in some) for some in views)
        return in_all and (difference.area == WHOLE_PICTURE or not section.is_at_an_end(time))

    found = [d for (s, _), some in zip(reports, left, strict=True) for d in some if counts(s, d)]
    usual = float(np.median([report.usual_excess for _, report in reports]))
    found = _without_glitches(found, min(GLITCH_EXCESS, GLITCH_TIMES_USUAL * usual))
    grid = np.zeros((GRID_CELLS, GRID_CELLS))
    for area in (difference.area for difference in found):
        cell = int(area.y * GRID_CELLS), int(area.x * GRID_CELLS)
        grid[cell] = max(grid[cell], area.excess)
    worst = max(found, key=lambda difference: difference.area.excess, default=None)
    return Findings(
        picture=joined((difference.start, difference.end) for difference in found),
        worst=worst and Patch(worst.time, worst.other_time, worst.area.x, worst.area.y),
        grid=np.rint(10 * grid).astype(int).ravel().tolist() if found else (),
        logo=any(logo.is_ours for logo in logos),
        other_logo=any(not logo.is_ours for logo in logos),
    )


def _without_glitches(found: list[Difference], faint_excess: float) -> list[Difference]:
    """Leave out the runs of differences that are both brief and faint."""
    runs: list[list[Difference]] = []
    end = -np.inf
    for difference in sorted(found):
        if difference.start > end + JOINED_SECONDS:
            runs.append([])
        runs[-1].append(difference)
        end = max(end, difference.end)

    def is_glitch(run: list[Difference]) -> bool:
        is_brief = max(d.end for d in run) - run[0].start < GLITCH_SECONDS
        return is_brief and max(d.area.excess for d in run) < faint_excess

    return [difference for run in runs if not is_glitch(run) for difference in run]


def _lasting_logos(reports: Sequence[tuple[Section, PictureReport]]) -> list[Logo]:
    """Each section judges by its own time alone, which may be too short to tell."""
    judging = [report for _, report in reports if report.can_tell_logos]
    logos = [logo for report in judging for logo in report.logos]

    def share(logo: Logo) -> float:
        seen = (r for r in judging if any(logo.is_like(other) for other in r.logos))
        return sum(report.windows for report in seen) / sum(r.windows for r in judging)

    return [logo for logo in logos if share(logo) >= LOGO_TIME_SHARE]


def _covers(logo: Logo, area: Area) -> bool:
    """Whether each patch of the area touches the logo, which is enough to make it differ."""
    left, top, right, bottom = logo.box
    across = left - area.patch_width <= area.left and area.right <= right + area.patch_width
    return (
        across and top - area.patch_height <= area.top and area.bottom <= bottom + area.patch_height
    )
