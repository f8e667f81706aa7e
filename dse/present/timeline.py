"""A timeline in words and as a text chart, and the colours that its drawings share."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from dataclasses import replace

from dse.present.numbers import percent, readable
from dse.results.analysis.timeline import Stretch, Timeline, UnitWork

_BLOCKS, _ASCII = "·░▒▓█", ".-+*#"
_LEAST_COLUMNS = 10
# Light enough for black text. The last is for all that the others do not reach.
_COLOURS = ("#8CC5EA", "#F2C166", "#7FCEB4", "#EDA278", "#DDA9C6", "#EFE77E", "#B3ABE0", "#B9D98A", "#C4C4C4")


def describe_timeline(timeline: Timeline) -> str:
    is_cut = timeline.shown_cycles < timeline.cycles
    part = f"the first {readable(timeline.shown_cycles)} of " * is_cut
    return f"Timeline of '{timeline.case}': {part}{readable(timeline.cycles)} cycles, by the schedule"


def _whole(name: str) -> str:
    """`NTT(s), layer 3` is a part of `NTT(s)`."""
    return re.sub(r", \w+ \d+$", "", name)


def _kind(name: str) -> str:
    """Jobs that differ only in their subscripts are alike."""
    return re.sub(r"\[\d+\]", "", _whole(name))


def with_parts_joined(unit: UnitWork) -> UnitWork:
    """Too short to be named one by one, the parts of a job that follow each other become one stretch."""
    joined: list[Stretch] = []
    for each in unit.stretches:
        if joined and joined[-1].end == each.start and _whole(joined[-1].name) == _whole(each.name):
            joined[-1] = Stretch(joined[-1].start, each.end, _whole(each.name))
        else:
            joined.append(each)
    return replace(unit, stretches=joined)


def kinds_of_work(unit: UnitWork) -> list[tuple[str, int]]:
    """With their cycles, the longest first."""
    totals = Counter[str]()
    for name, cycles in unit.cycles_by_name().items():
        totals[_kind(name)] += cycles
    return totals.most_common()


def colours(unit: UnitWork) -> dict[str, str]:
    """By the name of a stretch."""
    ranks = {kind: min(at, len(_COLOURS) - 1) for at, (kind, _) in enumerate(kinds_of_work(unit))}
    return {name: _COLOURS[ranks[_kind(name)]] for name in unit.cycles_by_name()}


def colour_key(unit: UnitWork) -> list[tuple[str, str]]:
    """What each of its colours stands for."""
    kinds = [kind for kind, _ in kinds_of_work(unit)]
    if len(kinds) > len(_COLOURS):
        kinds[len(_COLOURS) - 1 :] = ["the rest"]
    return list(zip(kinds, _COLOURS, strict=False))


def _bar(unit: UnitWork, cycles: int, columns: int, shades: str) -> str:
    # In these units a column is `cycles` long and a cycle `columns`, so all is whole.
    busy = [0] * columns
    for each in unit.stretches:
        start, end = each.start * columns, each.end * columns
        for column in range(start // cycles, -(-end // cycles)):
            busy[column] += min(end, (column + 1) * cycles) - max(start, column * cycles)
    return "".join(shades[round(each / cycles * (len(shades) - 1))] for each in busy)


def text_chart(timeline: Timeline, width: int, *, ascii_only: bool = False) -> list[str]:
    shades, cycles = _ASCII if ascii_only else _BLOCKS, timeline.shown_cycles
    margin = min(max(len(unit.name) for unit in timeline.units), width // 3)
    columns = max(width - margin - len("  100.0%"), _LEAST_COLUMNS)
    lines = [
        f"{unit.name[-margin:]:<{margin}} {_bar(unit, cycles, columns, shades)} {percent(unit.share):>6}"
        for unit in timeline.units
    ]
    lines.append(f"{'':<{margin}} 0{readable(cycles):>{columns - 1}} {'busy':>6}")
    notes = [f"From {shades[0]} to {shades[-1]}, a unit waits less and works more."]
    for unit in timeline.units:
        longest = kinds_of_work(unit)[:4]
        if len(longest) > 1:
            listed = "; ".join(f"{kind} {readable(total)}" for kind, total in longest)
            notes.append(f"Most cycles of {unit.name}: {listed}.")
    return lines + [line for note in notes for line in textwrap.wrap(note, width, subsequent_indent="  ")]
