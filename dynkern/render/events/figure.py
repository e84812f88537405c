"""A line of scores for each file, above a boxed still of each event."""

import math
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
    events_of = {line: [one for one in found if one.line is line] for line in lines}
    oddest = sorted(lines, key=lambda line: (not events_of[line], -line.scores.max()))[:MOST_LINES]
    drawn, stills = [line for line in lines if line in oddest], strongest(found, MOST_STILLS)

    # Stills hang below the figure's lower edge, and saving takes in whatever is drawn.
    height = max(1.5 / len(drawn), 0.42)
    figure = new_figure(path, WIDTH, AXIS + len(drawn) * (height + GAP))
    longest = max(line.seconds for line in drawn)
    highest = 1.3 * max(1.5 * level, *(line.scores.max() for line in drawn))
    panels = []
    for below, line in enumerate(reversed(drawn)):
        axes = add_panel(figure, 0, AXIS + below * (height + GAP), WIDTH, height)
        _draw_line(axes, line, events_of[line], level)
        write(axes, -0.008 * longest, highest / 3, names[line], size=8, ha="right", va="center")
        axes.set(xlim=(0, longest), ylim=(0, highest))
        panels.append(axes)
    _mark_times(panels[0], longest)
    _draw_stills(figure, stills, names)

    note = f"The score of each half second. An event is far or long above {level:.3g}, dashed."
    if len(drawn) < len(lines):
        note += f" Only the {MOST_LINES} oddest files have lines."
    if len(stills) < len(found):
        note += f" Only the {MOST_STILLS} oddest events have stills."
    title = f"{counted(len(found), 'event')} in {counted(len(lines), 'file')}"
    write_heading(panels[-1], title, note)
    save(figure, path)


def _draw_line(axes: Axes, line: Timeline, found: Sequence[Shown], level: float) -> None:
    scores, stride = peaks(line.scores, 1500)
    seconds = stride * STEP
    edges = np.minimum(np.arange(len(scores) + 1) * seconds, line.seconds)
    axes.stairs(scores, edges, fill=True, color=FAINT)
    axes.hlines(level, 0, line.seconds, MUTED, "dashed", linewidth=0.6)
    for one in found:
        event = one.event
        first, stop = int(event.start / seconds), math.ceil(event.end / seconds)
        # With an edge, so that a second in an hour still shows.
        axes.stairs(
            scores[first:stop], edges[first : stop + 1], fill=True, fc=ACCENT, ec=ACCENT, lw=0.6
        )
        write(axes, event.peak, event.score, str(one.number), size=7, ha="center", va="bottom")


def _mark_times(axes: Axes, longest: float) -> None:
    tick = next((tick for tick in TICKS if longest / tick <= 12), longest)
    times = np.arange(0, longest + 1e-6, tick)
    axes.set_xticks(times, [clock(time) for time in times])
    axes.tick_params(length=3, color=MUTED)


def _draw_stills(figure: Figure, stills: Sequence[Shown], names: dict[Timeline, str]) -> None:
    columns = 3 if len(stills) <= 6 else 4 if len(stills) <= 24 else 6
    width = (WIDTH + GAP) / columns - GAP
    for index, one in enumerate(stills):
        [picture] = one.pictures([one.event.peak])
        height = width * min(picture.shape[0] / picture.shape[1], 1)
        row, column = divmod(index, columns)
        bottom = -row * (height + CAPTION) - height
        axes = add_panel(figure, column * (width + GAP), bottom, width, height)
        axes.imshow(picture[..., ::-1])
        axes.set_anchor("SW")
        _caption(axes, one, names[one.line])


def _caption(axes: Axes, one: Shown, name: str) -> None:
    event = one.event
    what = "the view changes" if event.kind == "view" else f"score {event.score:.2f}"
    facts = f"{clock(event.start)} to {clock(math.ceil(event.end))}, {what}"
    for text, drop, colour in [(f"{one.number}. {name}", 0.16, INK), (facts, 0.31, MUTED)]:
        y = -drop * axes.figure.dpi / axes.bbox.height
        write(axes, 0, y, text, size=7.5, color=colour, transform=axes.transAxes)


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )
