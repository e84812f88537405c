"""A timeline of scores for each recording, above a boxed still of each event."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dynkern.basics.text import elapsed
from dynkern.render.events.marking import still
from dynkern.render.events.report import EventReport, peaks
from dynkern.render.figures import FAINT, INK, MUTED, add_panel, new_figure, save
from dynkern.render.lettering import short_names, write, write_heading
from dynkern.timeline.scores import Event, RecordingScores

ACCENT = "#d55e00"
MAX_TIMELINES, MAX_STILLS = 24, 120
WIDTH, GAP, CAPTION, AXIS = 10.0, 0.12, 0.5, 0.55  # inches
TICKS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)  # seconds


def draw_events(path: Path, report: EventReport) -> None:
    timelines, names, level = report.timelines, report.names(26), report.level
    events_of = {timeline: dict[Event, int]() for timeline in timelines}
    for event, number in report.events.items():
        events_of[event.scores][event] = number
    ranked = sorted(timelines, key=lambda each: (not events_of[each], -each.values.max()))
    drawn = [timeline for timeline in timelines if timeline in ranked[:MAX_TIMELINES]]
    stills = report.each(still, report.strongest(MAX_STILLS), "Drawing")

    # Stills hang below the figure's lower edge, and saving takes in whatever is drawn.
    height = max(1.5 / len(drawn), 0.42)
    figure = new_figure(path, WIDTH, AXIS + len(drawn) * (height + GAP))
    longest = max(timeline.recording.seconds for timeline in drawn)
    highest = 1.3 * max(1.5 * level, *(timeline.values.max() for timeline in drawn))
    panels = []
    for below, timeline in enumerate(reversed(drawn)):
        axes = add_panel(figure, 0, AXIS + below * (height + GAP), WIDTH, height)
        _draw_timeline(axes, timeline, events_of[timeline], level)
        write(axes, -0.008 * longest, highest / 3, names[timeline], size=8, ha="right", va="center")
        axes.set(xlim=(0, longest), ylim=(0, highest))
        panels.append(axes)
    _mark_times(panels[0], longest)
    _draw_stills(figure, stills, report.events)

    note = f"The score of each half second. An event is far or long above {level:.3g}, dashed."
    if len(drawn) < len(timelines):
        note += f" Only the {MAX_TIMELINES} oddest recordings have lines."
    if len(stills) < len(report.events):
        note += f" Only the {MAX_STILLS} oddest events have stills."
    write_heading(panels[-1], report.title, note)
    save(figure, path)


def _draw_timeline(
    axes: Axes, timeline: RecordingScores, events: dict[Event, int], level: float
) -> None:
    scores, edges = peaks(timeline, 1500)
    axes.stairs(scores, edges, fill=True, color=FAINT)
    axes.hlines(level, 0, timeline.recording.seconds, MUTED, "dashed", linewidth=0.6)
    for event, number in events.items():
        start, end = event.span
        first, stop = np.searchsorted(edges, start + 1e-3) - 1, np.searchsorted(edges, end - 1e-3)
        # With an edge, so that a second in an hour still shows.
        own = scores[first:stop], edges[first : stop + 1]
        axes.stairs(*own, fill=True, fc=ACCENT, ec=ACCENT, lw=0.6)
        write(axes, (start + end) / 2, event.score, str(number), size=7, ha="center", va="bottom")


def _mark_times(axes: Axes, longest: float) -> None:
    tick = next((tick for tick in TICKS if longest / tick <= 12), longest)
    times = np.arange(0, longest + 1e-6, tick)
    axes.set_xticks(times, [elapsed(time) for time in times])
    axes.tick_params(length=3, color=MUTED)


def _draw_stills(
    figure: Figure, stills: dict[Event, np.ndarray], numbers: dict[Event, int]
) -> None:
    columns = 3 if len(stills) <= 6 else 4 if len(stills) <= 24 else 6
    width = (WIDTH + GAP) / columns - GAP
    for index, (event, picture) in enumerate(stills.items()):
        height = width * min(picture.shape[0] / picture.shape[1], 1)
        row, column = divmod(index, columns)
        bottom = -row * (height + CAPTION) - height
        axes = add_panel(figure, column * (width + GAP), bottom, width, height)
        axes.imshow(picture[..., ::-1])
        axes.set_anchor("SW")
        _caption(axes, event, numbers[event])


def _caption(axes: Axes, event: Event, number: int) -> None:
    first, (start, end) = event.parts()[0], event.span
    [name], clock = short_names([first.file.source.name], 22), first.file.clock_at(first.start)
    when = f"{clock:%H:%M:%S}" if clock else elapsed(first.start)
    facts = f"{when} for {math.ceil(end - start)} s, {event.reason}"
    for text, drop, colour in [(f"Event {number} in {name}", 0.16, INK), (facts, 0.31, MUTED)]:
        y = -drop * axes.figure.dpi / axes.bbox.height
        write(axes, 0, y, text, size=7.5, color=colour, transform=axes.transAxes)
