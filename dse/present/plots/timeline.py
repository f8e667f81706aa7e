"""A timeline as a figure: a row for each unit, in as many strips as keep its work legible."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from dse.present.numbers import percent
from dse.present.plots.drawing import STYLE, Plot, add_page_heading, freeze_layout
from dse.present.timeline import colour_key, colours, describe_timeline, with_parts_joined
from dse.results.analysis.timeline import Timeline

_WIDTH_IN, _ROW_IN, _KEY_LINE_IN = 11, 0.27, 0.16
_STRETCHES_A_STRIP, _MOST_ROWS = 30, 32
_LABEL_PT, _LETTER_PT = 6, 3.6


def _draw_strip(axes: Axes, timeline: Timeline, start: float, end: float) -> None:
    for row, unit in enumerate(timeline.units):
        colour = colours(unit)
        shown = [each for each in unit.stretches if each.end > start and each.start < end]
        axes.broken_barh(
            [(each.start, each.end - each.start) for each in shown],
            (row - 0.4, 0.8),
            facecolors=[colour[each.name] for each in shown],
            edgecolor="0.35",
            linewidth=0.2,
        )
    names = [f"{unit.name}  {percent(unit.share)}" for unit in timeline.units]
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(xlim=(start, end), ylim=(len(names) - 0.5, -0.5))
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")


def _name_stretches(axes: Axes, timeline: Timeline) -> None:
    """Where there is room for a name, or for a good part of it."""
    low, high = axes.get_xlim()
    letters_a_cycle = axes.get_position().width * _WIDTH_IN * 72 / _LETTER_PT / (high - low)
    for row, unit in enumerate(timeline.units):
        for each in unit.stretches:
            start, end = max(each.start, low), min(each.end, high)
            room = int((end - start) * letters_a_cycle)
            if room >= min(len(each.name), 5):
                text = each.name if len(each.name) <= room else f"{each.name[: room - 1]}…"
                axes.text(
                    (start + end) / 2, row, text, ha="center", va="center", size=_LABEL_PT, parse_math=False
                )


def _draw_keys(axes: Axes, keys: Mapping[str, Sequence[tuple[str, str]]]) -> None:
    """For the stretches that have no room for their names."""
    axes.set_axis_off()
    for at, (unit, key) in enumerate(keys.items()):
        handles = [Patch(facecolor=colour) for _, colour in key]
        legend = Legend(
            axes,
            handles,
            [kind for kind, _ in key],
            title=unit,
            alignment="left",
            loc="upper left",
            bbox_to_anchor=(at / len(keys), 1),
            fontsize=_LABEL_PT + 1,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        legend.set_in_layout(False)
        axes.add_artist(legend)


def plot_timeline(timeline: Timeline, heading: Sequence[str]) -> Plot:
    timeline = replace(timeline, units=list(map(with_parts_joined, timeline.units)))
    rows, most = len(timeline.units), max(len(unit.stretches) for unit in timeline.units)
    strips = max(min(-(-most // _STRETCHES_A_STRIP), _MOST_ROWS // rows), 1)
    length = timeline.shown_cycles / strips
    keys = {unit.name: key for unit in timeline.units if len(key := colour_key(unit)) > 1}
    key_lines = max(map(len, keys.values()), default=-1) + 1
    heights = [*[rows * _ROW_IN] * strips, key_lines * _KEY_LINE_IN + 0.1]
    with mpl.rc_context(STYLE):
        figure = Plot(_WIDTH_IN, 0.75 + sum(heights) + 0.3 * strips)
        note = "Beside each unit is its busy share of the whole call. Where its row is blank, it waits."
        add_page_heading(figure, [*heading, f"{describe_timeline(timeline)}.", note])
        *panels, below = figure.subplots(strips + 1, height_ratios=heights, squeeze=False)[:, 0]
        _draw_keys(below, keys)
        for at, axes in enumerate(panels):
            _draw_strip(axes, timeline, at * length, (at + 1) * length)
        panels[-1].set_xlabel("Cycle")
        freeze_layout(figure)
        for axes in panels:
            _name_stretches(axes, timeline)
    return figure
