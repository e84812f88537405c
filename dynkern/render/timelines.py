"""Files as timelines, joined by a band wherever they share a stretch, with what only one has."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MultipleLocator
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, laplacian

from dynkern.basics.text import counted, elapsed, that_hold
from dynkern.copies.stretch import WHOLE, Stretch, own_spans
from dynkern.copies.verify.findings import Findings
from dynkern.render.figures import FAINT, INK, MUTED, Canvas
from dynkern.render.lettering import short_names, write, write_heading, write_ticks

MAX_FILES = 70
MAX_LABELLED_BANDS = 12  # With up to this many bands, each is labelled with its edits.
HALF_BAR_ROWS = 0.16  # half the thickness of a file's bar, where the rows are 1 apart
SHARED_COLORS = ("#2a6fdb", "#12917e", "#7a5bd0", "#2b9bc4", "#5c9a2e", "#b0559c", "#a98a16")
OWN_COLOR = "#e8590c"
FINDING_COLORS = {"picture": "#c2255c", "sound": "#6741d9"}
FIRST_ROWS, STEP_ROWS = 0.36, 0.1  # from the middle of a file's bar to its marks, and between them
TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


@dataclass(frozen=True, eq=False)
class FileBar:
    name: str
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


class SharedBand(NamedTuple):
    line: FileBar
    other: FileBar
    stretch: Stretch

    def swapped(self) -> "SharedBand":
        return SharedBand(self.other, self.line, self.stretch.swapped())


class PairFindings(NamedTuple):
    findings: Sequence[Findings]  # of the first file and of the second
    closeups: Sequence[np.ndarray] = ()  # of the first one's worst patch, in both


def draw_timelines(
    canvas: Canvas,
    lines: list[FileBar],
    bands: list[SharedBand],
    mark_own: bool = False,
    evidence: PairFindings | None = None,
) -> Axes:
    """Draw the files. `mark_own` highlights footage that only one has, and keeps their order."""
    needed = bands if mark_own else _needed(bands)
    shown = lines if mark_own or not lines else _arranged(lines, needed)[:MAX_FILES]
    rows = {line: row for row, line in enumerate(shown)}
    inches = max(2.6, 0.8 + len(shown) * (0.7 if len(shown) < 9 else 0.3))
    [axes] = canvas.panels((11, inches * (1.7 if evidence and evidence.closeups else 1)))
    for line, row in rows.items():
        _bar(axes, row, line.start, line.end, FAINT)
    drawn = [band for band in needed if band.line in rows and band.other in rows]
    sources = list(dict.fromkeys(band.other for band in drawn))
    is_labelled = len(drawn) <= MAX_LABELLED_BANDS
    for number, band in enumerate(drawn):
        turn = number if len(sources) < 3 else sources.index(band.other)
        color = SHARED_COLORS[turn % len(SHARED_COLORS)]
        _band(axes, rows[band.line], rows[band.other], band.stretch, color, is_labelled)
    if mark_own:
        _own(axes, rows, bands)
    _frame(axes, shown)
    if evidence:
        _findings(axes, [line.name for line in lines], evidence)
    if canvas.explains:
        note = "A band joins the same footage. "
        note += "Orange" if mark_own else "Grey"
        note += " had no match, but shots under 3 s were not looked for."
        if len(shown) < len(lines):
            note += f" Only {len(shown)} files are drawn."
        elif len(drawn) < len(bands):
            note += " Bands that others imply are left out."
        noun = "stretch" if len(bands) == 1 else "stretches"
        title = f"{counted(len(lines), 'file')} with {len(bands):,} shared {noun}"
        write_heading(axes, title if bands else "No shared stretch was found", note)
    return canvas.finish(axes)


def _needed(bands: list[SharedBand]) -> list[SharedBand]:
    """The bands to draw, each led by its shorter file. Two copies of a third need none between."""
    bands = [band.swapped() if band.line.seconds > band.other.seconds else band for band in bands]
    joined: dict[FileBar, list[Stretch]] = defaultdict(list)
    needed = []
    for band in sorted(bands, key=_weight, reverse=True):
        new = own_spans(band.stretch.start, band.stretch.end, joined[band.line])
        new_seconds = sum(end - start for start, end in new)
        if band.line is band.other or new_seconds > min(1, band.stretch.seconds / 2):
            needed.append(band)
            joined[band.line].append(band.stretch)
    return needed


def _weight(band: SharedBand) -> tuple[int, int, float]:
    """A longer source counts for most, then a longer stretch, then a closer match."""
    return round(band.other.seconds), round(band.stretch.seconds), band.stretch.match


def _arranged(lines: list[FileBar], bands: list[SharedBand]) -> list[FileBar]:
    """Group connected files, the largest group first, in an order that keeps the bands short."""
    number = {line: n for n, line in enumerate(lines)}
    ends = [number[band.line] for band in bands], [number[band.other] for band in bands]
    links = coo_array((np.ones(len(bands)), ends), shape=(len(lines),) * 2).tocsr()
    links = links + links.T
    groups = connected_components(links)[1]
    order = []
    for group in np.argsort(-np.bincount(groups), kind="stable")[:MAX_FILES]:
        members = np.flatnonzero(groups == group)[:MAX_FILES]
        order += members[_shortened(links[members][:, members].toarray())].tolist()
    return [lines[n] for n in order]


def _shortened(links: np.ndarray) -> np.ndarray:
    """The spectral order, in which neighbours then swap for as long as that shortens the bands."""
    order = np.argsort(np.linalg.eigh(laplacian(links))[1][:, :2][:, -1].round(6), kind="stable")
    for _ in range(len(order)):
        for row in range(len(order) - 1):
            pulls = links[order[row]] - links[order[row + 1]]
            if pulls[order[row + 2 :]].sum() > pulls[order[:row]].sum():
                order[[row, row + 1]] = order[[row + 1, row]]
    return order


def _bar(axes: Axes, row: int, start: float, end: float, color: str) -> None:
    axes.fill_between(
        [start, end], row - HALF_BAR_ROWS, row + HALF_BAR_ROWS, color=color, linewidth=0, zorder=3
    )


def _band(axes: Axes, row: int, other_row: int, stretch: Stretch, color: str, noted: bool) -> None:
    _bar(axes, row, stretch.start, stretch.end, color)
    _bar(axes, other_row, stretch.other_start, stretch.other_end, color)
    along = np.linspace(0, 1, 33)
    eased = (1 - np.cos(np.pi * along)) / 2
    left = stretch.start + (stretch.other_start - stretch.start) * eased
    right = stretch.end + (stretch.other_end - stretch.end) * eased
    if row == other_row:  # an arch, from one showing to the next
        rise = np.sin(np.pi * along)
        left = stretch.start + (stretch.other_end - stretch.start) * eased
        right = stretch.end + (stretch.other_start - stretch.end) * eased
        y = row - HALF_BAR_ROWS - np.concatenate([0.33 * rise, 0.15 * rise])
    else:
        edge = HALF_BAR_ROWS * np.sign(other_row - row)
        y = np.linspace(row + edge, other_row - edge, len(along))
        y = np.concatenate([y, y[::-1]])
    axes.fill(np.concatenate([left, right[::-1]]), y, color=color, alpha=0.22, linewidth=0)
    if noted and row != other_row and (note := _edits(stretch)):
        x = (left[7] + right[7]) / 2
        write(axes, x, y[7], note, size=8, ha="center", va="center", zorder=4)


def _edits(stretch: Stretch) -> str:
    edits = {
        f"{stretch.speed:.2f}x": abs(stretch.speed - 1) > 0.01,
        "mirrored": stretch.mirrored,
        f"turned {stretch.turn}°": stretch.turn,
        "reframed": stretch.crop != WHOLE or stretch.other_crop != WHOLE,
    }
    return ", ".join(that_hold(edits))


def _own(axes: Axes, rows: dict[FileBar, int], bands: list[SharedBand]) -> None:
    both_ways = bands + [band.swapped() for band in bands]
    longest = max(line.end for line in rows) - min(line.start for line in rows)
    for line, row in rows.items():
        spans = own_spans(line.start, line.end, [b.stretch for b in both_ways if b.line is line])
        free = -np.inf
        for start, end in spans:
            _bar(axes, row, start, max(end, start + longest / 500), OWN_COLOR)
            if (middle := (start + end) / 2) > free:
                y, free = row + (HALF_BAR_ROWS + 0.1) * (1 if row else -1), middle + longest / 14
                text = f"{end - start:.1f} s"
                write(axes, middle, y, text, size=8, color=OWN_COLOR, ha="center", va="center")


def _frame(axes: Axes, lines: list[FileBar]) -> None:
    start = min((one.start for one in lines), default=0)
    end = max((one.end for one in lines), default=1)
    axes.set(xlim=(start, end), ylim=(max(len(lines), 1) - 0.55, -0.55))
    whole_hours = 3600 * (1 + (end - start) // 36000)
    tick = next((tick for tick in TICK_SECONDS if (end - start) / tick < 12), whole_hours)
    axes.xaxis.set_major_locator(MultipleLocator(tick))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: elapsed(seconds)))
    axes.tick_params(axis="x", labelsize=8, color=MUTED, labelcolor=INK)
    names = short_names([one.name for one in lines], 36) if lines else []
    write_ticks(axes.yaxis, list(enumerate(names)), 9)
    axes.spines[["left", "right", "top"]].set_visible(False)
    axes.spines["bottom"].set_color(MUTED)


def _findings(axes: Axes, names: list[str], evidence: PairFindings) -> None:
    """A strip beside each file's bar for each kind of difference, and the close-ups below."""
    left, right = axes.get_xlim()
    for row, findings in enumerate(evidence.findings):
        kinds = {"picture": findings.picture, "sound": findings.sound}
        for place, (kind, spans) in enumerate(one for one in kinds.items() if one[1]):
            color = FINDING_COLORS[kind]
            y = row + (FIRST_ROWS + STEP_ROWS * place) * (1 if row else -1)
            bars = [(start, max(end - start, (right - left) / 400)) for start, end in spans]
            axes.broken_barh(bars, (y - 0.03, 0.06), color=color, linewidth=0)
            write(axes, left, y, f"own {kind}  ", size=8, color=color, ha="right", va="center")
    if evidence.closeups and (worst := evidence.findings[0].worst):
        shown = zip(short_names(names, 36), worst[:2], evidence.closeups, strict=True)
        for number, (name, time, picture) in enumerate(shown):
            panel = axes.inset_axes((0.14 + 0.38 * number, -1.0, 0.34, 0.8))
            panel.imshow(picture, cmap="gray", vmin=0, vmax=255, interpolation="nearest")
            panel.set(xticks=[], yticks=[], anchor="N")
            caption = f"Worst patch in {name} at {time:.1f} s"
            x, y = picture.shape[1] / 2, 1.04 * picture.shape[0]
            write(panel, x, y, caption, size=9, color=MUTED, ha="center", va="top")
