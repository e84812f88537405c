"""A line of scores for each file, above a boxed still of each event."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dynkern.basics.text import counted
from dynkern.render.events.stills import ACCENT, Shown, peaks, strongest
from dynkern.render.figures import FAINT, INK, MUTED, add_panel, new_figure, save
from dynkern.render.lettering import short_names, write, write_heading
from dynkern.timeline.timelines import Timeline
from dynkern.timeline.windows import STEP

MOST_LINES, MOST_STILLS = 24, 120
WIDTH, GAP, CAPTION, AXIS = 10.0, 0.12, 0.5, 0.55  # inches
TICKS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)  # seconds


def draw_events(
    path: Path, lines: Sequence[Timeline], found: Sequence[Shown], level: float
) -> None:
    """`level` is the score above which a moment counts towards an event."""
    names = dict(zip(lines, short_names([line.source.name for line in lines], 26), strict=True))
    eventful = {one.line for one in found}
    chosen = sorted(lines, key=lambda line: (line not in eventful, -line.scores.max()))[:MOST_LINES]
    drawn, stills = [line for line in lines if line in chosen], strongest(found, MOST_STILLS)
    pictures = [one.pictures([one.event.peak])[0] for one in stills]

    shape = pictures[0].shape[0] / pictures[0].shape[1] if pictures else 1
    columns = (3 if len(stills) <= 6 else 4 if len(stills) <= 24 else 6) * (2 if shape > 1 else 1)
    wide = (WIDTH + GAP) / columns - GAP
    tall, line_height = min(wide * shape, 3.5), max(1.5 / len(drawn), 0.42)
    top = -(-len(stills) // columns) * (tall + CAPTION)
    figure = new_figure(path, WIDTH, top + AXIS + len(drawn) * (line_height + GAP))

    panels = _draw_lines(figure, drawn, found, level, top + AXIS, line_height)
    for line, axes in zip(drawn, panels, strict=True):
        write(
            axes,
            -0.008,
            0.5,
            names[line],
            size=8,
            ha="right",
            va="center",
            transform=axes.transAxes,
        )
    note = f"The score of each half second. An event is far or long above {level:.3g}, dashed."
    if len(drawn) < len(lines) or len(stills) < len(found):
        note += (
            f" Shown: the oddest {counted(len(drawn), 'file')} and {counted(len(stills), 'event')}."
        )
    title = f"{counted(len(found), 'event')} in {counted(len(lines), 'file')}"
    write_heading(panels[0], title, note)
    for index, (one, picture) in enumerate(zip(stills, pictures, strict=True)):
        row, column = divmod(index, columns)
        axes = add_panel(
            figure, column * (wide + GAP), top - row * (tall + CAPTION) - tall, wide, tall
        )
        _draw_still(axes, one, picture, names[one.line])
    save(figure, path)


def _draw_lines(
    figure: Figure,
    lines: Sequence[Timeline],
    found: Sequence[Shown],
    level: float,
    bottom: float,
    height: float,
) -> list[Axes]:
    """A panel for each, from the top down, all on one scale."""
    longest = max(line.seconds for line in lines)
    highest = 1.3 * max(1.5 * level, *(line.scores.max() for line in lines))
    panels = []
    for below, line in enumerate(reversed(lines)):
        axes = add_panel(figure, 0, bottom + below * (height + GAP), WIDTH, height)
        scores, stride = peaks(line.scores, 1500)
        edges = np.minimum(np.arange(len(scores) + 1) * stride * STEP, line.seconds)
        axes.stairs(scores, edges, fill=True, color=FAINT)
        axes.hlines(level, 0, line.seconds, MUTED, "dashed", linewidth=0.6)
        for one in (one for one in found if one.line is line):
            own = slice(
                int(one.event.start / STEP / stride), int(np.ceil(one.event.end / STEP / stride))
            )
            axes.stairs(
                scores[own],
                edges[own.start : own.stop + 1],
                fill=True,
                color=ACCENT,
                lw=0.6,
                ec=ACCENT,
            )
            write(
                axes,
                one.event.peak,
                one.event.score,
                str(one.number),
                size=7,
                ha="center",
                va="bottom",
            )
        axes.set(xlim=(0, longest), ylim=(0, highest))
        panels.append(axes)
    tick = next((tick for tick in TICKS if longest / tick <= 12), longest)
    times = np.arange(0, longest + 1e-6, tick)
    panels[0].set_xticks(times, [clock(time) for time in times])
    panels[0].tick_params(length=3, color=MUTED)
    return panels[::-1]


def _draw_still(axes: Axes, one: Shown, picture: np.ndarray, name: str) -> None:
    axes.imshow(picture[..., ::-1])
    axes.set_anchor("SW")
    event = one.event
    what = "the view changes" if event.kind == "view" else f"score {event.score:.2f}"
    facts = f"{clock(event.start)} to {clock(np.ceil(event.end))}, {what}"
    for text, drop, colour in [(f"{one.number}. {name}", 0.16, INK), (facts, 0.31, MUTED)]:
        y = -drop * axes.figure.dpi / axes.bbox.height
        write(axes, 0, y, text, size=7.5, color=colour, transform=axes.transAxes)


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )
