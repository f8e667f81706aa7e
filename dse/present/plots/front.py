"""A front and a LAP chart, sized for a paper's column."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from dse.designs import BASELINE
from dse.present.checks import describe_checks
from dse.present.landmarks import LANDMARKS_KEY, Landmark
from dse.present.numbers import compact, readable, times
from dse.present.overlay import front_name
from dse.present.plots.drawing import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    STYLE,
    VERMILION,
    Plot,
    add_heading,
    freeze_layout,
    heading,
    log_range,
    mark_checks,
    number_axis,
    tick_log_axis,
)
from dse.present.plots.labels import place_labels
from dse.results.fronts import Comparison
from dse.results.limits import sense
from dse.results.measures import measure_titles

_WIDTH_IN = 5.2
_MAX_CHART_ROWS = 14
_RASTER_ABOVE = 2000
_LINE_IN = 0.12
_FRONT_COLOURS = (BLUE, GREEN, "#CC79A7", "#56B4E9", "black")
_FRONT_MARKERS = "osph"

_Label = tuple[str, float, float]


def _figure(texts: Sequence[str], height_in: float) -> tuple[Figure, Axes]:
    """A long heading takes no room from the plot."""
    figure = Plot(_WIDTH_IN, height_in + _LINE_IN * max(len(texts) - 5, 0))
    axes = figure.subplots()
    add_heading(axes, texts)
    return figure, axes


def _drawable(rows: pd.DataFrame) -> pd.DataFrame:
    """A log axis has no zero."""
    return rows[rows["lap"] > 0]


def _name(row: pd.Series[Any]) -> str:
    return str(row["variant"]) if pd.isna(row["preset"]) else str(row["preset"]).replace(";", ", ")


def _scale(axes: Axes, name: str, values: pd.Series[float], zoom: Sequence[float] | None) -> None:
    """Logarithmic, unless there is a zero to show."""
    axis = axes.xaxis if name == "x" else axes.yaxis
    if values.min() > 0:
        axes.set(**{f"{name}scale": "log", f"{name}lim": zoom or log_range(values, 0.1, 0.1)})
        tick_log_axis(axis, readable if values.name == "wall_us" and name == "y" else compact)
    else:
        most = max(float(values.max()), 1)
        axes.set(**{f"{name}lim": zoom or (-0.08 * most, 1.1 * most)})
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
        number_axis(axis, compact)


def _mark(axes: Axes, places: pd.DataFrame, label: str, **style: Any) -> None:
    if not places.empty:
        style = {"linestyle": "none", "rasterized": len(places) > _RASTER_ABOVE, **style}
        # One entry in the legend serves every front.
        is_new = all(line.get_label() != label for line in axes.lines)
        axes.plot(*places.to_numpy(dtype=float).T, label=label if is_new else None, **style)


def _draw_front(axes: Axes, shown: Sequence[Comparison], at: int, measures: list[str]) -> list[_Label]:
    """Among its variants. Only the first front has its presets marked. Gives the names to write."""
    comparison, (x, y) = shown[at], measures
    rows, front, best = comparison.rows.dropna(subset=measures), comparison.front_over(x, y), comparison.best
    presets = comparison.presets.dropna(subset=measures).iloc[: 0 if at else None]
    look = {
        "color": _FRONT_COLOURS[at % len(_FRONT_COLOURS)],
        "marker": _FRONT_MARKERS[at % len(_FRONT_MARKERS)],
    }
    is_alone, others = len(shown) == 1, rows.drop(front.index)
    faint = {"marker": "o", "color": GREY} if is_alone else {**look, "alpha": 0.3}
    _mark(axes, others.loc[others["status"] == "ok", measures], "dominated", ms=3.5, mew=0, **faint)
    over = others.loc[others["status"] != "ok", measures]
    _mark(axes, over, "over a limit", marker="x", ms=4, color="0.35", mew=0.8)
    label = "Pareto front" if is_alone else front_name(comparison, shown).replace("$", r"\$")
    steps = "steps-post" if sense(x) > 0 else "steps-pre"
    _mark(axes, front[measures], label, ms=4.5, linestyle="-", lw=1, ds=steps, **look)
    _mark(axes, presets[measures], "preset", marker="D", ms=7.5, mfc="none", mec=ORANGE, mew=1.3)
    names = []
    for _, row in presets.iterrows():
        clock = f" ({row['target_clock_ns']:g} ns)" if rows["target_clock_ns"].nunique() > 1 else ""
        names.append((_name(row) + clock, row[x], row[y]))
    if best is not None and best.name in rows.index:
        star = rows.loc[[best.name], measures]
        _mark(axes, star, "lowest LAP", marker="*", ms=10, color=VERMILION, mec="white", mew=0.4)
        if is_alone and all((best[x], best[y]) != each[1:] for each in names):
            names.append((_name(best), best[x], best[y]))
    return names


def _checked(comparison: Comparison, x: str, y: str, *, has_presets: bool) -> list[dict[Any, Any]]:
    """A sweep gives the full check to its front and its presets, so only there is the lack of it news."""
    rows = comparison.rows.dropna(subset=[x, y])
    named = rows.index.isin(
        [*comparison.front_over(x, y).index, *list(comparison.presets.index) * has_presets]
    )
    return rows.assign(fully_verified=rows["fully_verified"] | ~named).to_dict("records")


def _joined(names: Sequence[_Label]) -> list[_Label]:
    """One label for each place."""
    places: dict[tuple[float, float], list[str]] = {}
    for text, x, y in names:
        places.setdefault((x, y), []).append(text)
    return [(", ".join(texts), *place) for place, texts in places.items()]


def front_plot(
    comparison: Comparison,
    x: str = "area",
    y: str = "wall_us",
    others: Sequence[Comparison] = (),
    landmarks: Sequence[Landmark] = (),
    zoom: Sequence[Sequence[float]] | None = None,
) -> Figure:
    """The front over two measures among all the variants, with any other fronts and published designs.

    `zoom` has the ends of the two axes.
    """
    shown, measures = [comparison, *others], [x, y]
    fronts = [each.front_over(x, y) for each in shown]
    placed = {each.label: each for each in landmarks if None not in map(each.figures.get, measures)}
    published = pd.DataFrame(
        [[each.figures[x], each.figures[y]] for each in placed.values()], columns=measures
    )
    notes = [describe_checks(pd.concat(fronts).to_dict("records"), "on the front" + "s" * bool(others))]
    notes += [*dict.fromkeys(each.origin for each in placed.values()), LANDMARKS_KEY * bool(placed)]
    with mpl.rc_context(STYLE):
        figure, axes = _figure(heading(shown, notes), 4.2)
        names = [name for at in range(len(shown)) for name in _draw_front(axes, shown, at, measures)]
        _mark(axes, published, "published", marker="^", ms=5.5, color="black")
        for each, (across, up) in zip(placed.values(), published.to_numpy(), strict=True):
            names.append((each.label if others else each.name, across, up))
        checked = (row for each in shown for row in _checked(each, x, y, has_presets=each is comparison))
        mark_checks(axes, ((row, row[x], row[y]) for row in checked))

        titles = measure_titles(comparison.basis.area_metric, comparison.basis.part)
        axes.set(xlabel=titles[x], ylabel=titles[y])
        known = [each.rows[measures].dropna() for each in shown]
        points = np.vstack([each.to_numpy(dtype=float) for each in (*known, published)])
        if not len(points):
            return figure
        for at, name in enumerate("xy"):
            _scale(axes, name, pd.Series(points[:, at], name=measures[at]), zoom[at] if zoom else None)
        axes.grid()
        figure.legend(
            loc="outside lower center", ncols=3 if others else 4, columnspacing=1.2, handletextpad=0.4
        )
        freeze_layout(figure)
        place_labels(axes, _joined(names), points, [each[measures].to_numpy(dtype=float) for each in fronts])
    return figure


def lap_chart(comparison: Comparison) -> Figure:
    """The LAP of the presets and of the front's best points, each against the baseline's."""
    rows, best = _drawable(comparison.rows), comparison.best
    presets = _drawable(comparison.presets)
    front = _drawable(comparison.front).drop_duplicates(["area", "wall_us"])
    unnamed = front[front["preset"].isna()].nsmallest(max(_MAX_CHART_ROWS - len(presets), 1), "lap")
    shown = pd.concat([presets, unnamed]).sort_values("lap")
    with mpl.rc_context(STYLE):
        records = shown.to_dict("records")
        figure, axes = _figure(
            heading([comparison], [describe_checks(records, "shown")]), 1.7 + 0.2 * max(len(shown), 3)
        )
        axes.set_xlabel(measure_titles(comparison.basis.area_metric, comparison.basis.part)["lap"])
        if shown.empty:
            return figure
        left, right = log_range(shown["lap"], 0.1, 0.55)
        names = []
        for height, (index, row) in enumerate(shown.iterrows()):
            if best is not None and index == best.name:
                colour, marker, size = VERMILION, "*", 10.0
            else:
                colour, marker, size = (BLUE, "o", 5.5) if pd.isna(row["preset"]) else (ORANGE, "D", 5.5)
            axes.plot(
                [left, row["lap"]],
                [height, height],
                color=colour,
                lw=1.2,
                marker=marker,
                ms=size,
                markevery=[1],
            )
            axes.annotate(
                _lap_note(comparison, row),
                (row["lap"], height),
                (8, 0),
                textcoords="offset points",
                va="center",
                size=7,
            )
            clock = f" ({row['target_clock_ns']:g} ns)" if rows["target_clock_ns"].nunique() > 1 else ""
            names.append(_name(row) + clock)
        if marks := mark_checks(axes, ((row, row["lap"], at) for at, row in enumerate(records))):
            figure.legend(handles=marks, loc="outside lower center", ncols=len(marks), handletextpad=0.4)
        axes.set(xscale="log", xlim=(left, right), ylim=(-0.7, len(shown) - 0.3))
        axes.set_yticks(range(len(shown)), names, parse_math=False)
        tick_log_axis(axes.xaxis)
        axes.grid(axis="x")
        freeze_layout(figure)
    return figure


def _lap_note(comparison: Comparison, row: pd.Series[Any]) -> str:
    notes = [compact(row["lap"])]
    baseline = comparison.preset(BASELINE, row["target_clock_ns"])
    if baseline is not None and baseline.name != row.name and baseline["lap"]:
        notes.append(f"{times(baseline['lap'] / row['lap'])} baseline")
    if row["status"] != "ok":
        notes.append("over a limit")
    return ", ".join(notes)
