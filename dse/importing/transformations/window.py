"""Keeps in registers the elements that the inner loops of a nest go over, so that a whole row takes one trip.

In a convolution, one array's elements are the same for every trip of the outer loop, and another's move on
by one. The first are copied once. The others slide through a shift register, one in and one out per trip.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from dse.csource import syntax
from dse.csource.ctypes import IntType
from dse.csource.reader.libclang import evaluated
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast, descendants
from dse.importing.analysis.order import Group, Groups, Refusal
from dse.importing.analysis.program import Loop, Program
from dse.importing.transformations.text import (
    PIPELINED,
    array_of,
    block,
    body,
    changed_in,
    counter_of,
    header,
    lines,
    plain_name,
    plus,
    type_name,
)

_NARROWEST, _WIDEST = 4, 64


@dataclass
class _Window:
    array: str
    element: str
    slides: bool
    is_written: bool
    places: dict[Ast, tuple[Ast, int, int]]
    """For each subscript: the inner counter in it or None, that counter's sign, and the constant."""
    lowest: int
    highest: int
    name: str = ""

    @property
    def width(self) -> int:
        return self.highest - self.lowest + 1

    def shift(self, index: str) -> str:
        step = f"{self.name}[{index}] = {self.name}[{index} + 1];"
        return block(
            f"for (int {index} = 0; {index} < {self.width - 1}; {index}++)", "#pragma HLS UNROLL", step
        )


def _linear(program: Program, index: Ast) -> dict[Ast, int] | None:
    """An index as a factor for each variable, and under None a constant."""
    if not summary_of(index).names and (value := evaluated(program.editor.cursor(index))) is not None:
        return {None: value}
    match index:
        case syntax.Name():
            return {program.pointers.declaration_of(index): 1}
        case syntax.Binary(op="+" | "-"):
            left, right, sign = (
                _linear(program, index.left),
                _linear(program, index.right),
                int(f"{index.op}1"),
            )
            return (
                left
                and right
                and {key: left.get(key, 0) + sign * right.get(key, 0) for key in {*left, *right}}
            )
    return None


def _window(
    program: Program, outer: Loop, counters: dict[Loop, Ast], group: Group, groups: Groups
) -> _Window | None:
    editor, nodes, own = (
        program.editor,
        {each.node for each in group.accesses},
        set(descendants(outer.node.stmt)),
    )
    if (
        not group.is_memory
        or not group.is_exact
        or not all(
            each in own and isinstance(each, syntax.Subscript) and isinstance(editor.type_of(each), IntType)
            for each in nodes
        )
    ):
        return None
    arrays, first = {array_of(editor, each) for each in nodes}, group.accesses[0].node
    if (
        len(arrays) > 1
        or summary_of(first.base).names & changed_in(outer.node)
        or summary_of(first.base).has_effects
    ):
        return None
    places, slopes, reach = {}, set(), defaultdict[bool, set[int]](set)
    for node in nodes:
        loop = next((each for each in outer.children if node in set(descendants(each.node.stmt))), None)
        inner, form = counters[loop] if loop else None, _linear(program, node.index)
        if form is None or not {key for key in form if form[key]} <= {None, counters[outer], inner}:
            return None
        sign, constant = form.get(inner, 0) if inner else 0, form.get(None, 0)
        if abs(sign) > 1:
            return None
        slopes.add(form.get(counters[outer], 0))
        places[node] = inner, sign, constant
        values = [trip.counters[0] for trip in loop.runs[0].trips] if loop else [0]
        touches = [each for each in group.accesses if each.node is node]
        is_certain = all(each.is_certain for each in touches) and len(touches) >= len(values) * len(
            outer.runs
        ) * (outer.trips or 0)
        reach[is_certain] |= {sign * each + constant for each in values if isinstance(each, int)}
    every = reach[True] | reach[False]
    # Its ends are touched on every trip, so all between them lies within the array.
    if (
        slopes not in ({0}, {1})
        or not {min(every), max(every)} <= reach[True]
        or max(every) - min(every) + 1 < _NARROWEST
    ):
        return None
    return _Window(
        arrays.pop(),
        type_name(editor.type_of(first)),
        slopes == {1},
        group.is_written,
        places,
        min(every),
        max(every),
    )


def _windows(program: Program, outer: Loop) -> list[_Window]:
    if not outer.children or any(each.children or each.label not in outer.items for each in outer.children):
        raise Refusal(f"{outer} is not one loop around innermost ones that run on every trip")
    counters = {each: counter_of(program, each) for each in (outer, *outer.children)}
    for loop in counters:
        counts = {tuple(trip.counters for trip in run.trips) for run in loop.runs}
        if len(counts) > 1 or not loop.trips:
            raise Refusal(f"the bounds of {loop} move")
    values = [trip.counters[0] for trip in outer.runs[0].trips]
    if not isinstance(values[0], int) or values != list(range(values[0], values[0] + len(values))):
        raise Refusal(f"{outer} does not count up by one")
    if program.spread(outer.node.stmt) > _WIDEST:
        raise Refusal(f"a row has over {_WIDEST} trips")
    groups = Groups(
        (each for run in outer.runs for trip in run.trips for each in outer.walk.touched(trip)),
        program.pointers,
    )
    found = {group: _window(program, outer, counters, group, groups) for group in groups.all}
    rows = outer.walk.touched(outer.runs[0].trips[0])
    for group, window in found.items():
        if (
            group.is_memory
            and window is None
            and len(
                {
                    each.offset if group.is_exact else at
                    for at, each in enumerate(rows)
                    if groups.of(each) is group
                }
            )
            > _NARROWEST
        ):
            raise Refusal(
                f"a row's elements of {group.names[0]} neither stay nor move on by one"
                if group.is_exact
                else group.doubt
            )
    windows = [each for each in found.values() if each]
    if not windows or max(each.width for each in windows) > _WIDEST:
        raise Refusal(f"no array's part of a row spans {_NARROWEST} to {_WIDEST} elements")
    return windows


def _transfer(label: str, at: str, steps: list[tuple[int, str]]) -> str:
    """One loop for all the windows, each of which takes part in so many trips."""
    if not steps:
        return ""
    most = max(count for count, _ in steps)
    parts = (text if count == most else block(f"if ({at} < {count})", text) for count, text in steps)
    return block(f"{label}: for (int {at} = 0; {at} < {most}; {at}++)", PIPELINED, *parts)


def windowed(program: Program, outer: Loop) -> str:
    editor, windows, counter = program.editor, _windows(program, outer), counter_of(program, outer).name
    first = outer.runs[0].trips[0].counters[0]
    assert isinstance(first, int) and outer.trips
    at, slot = editor.fresh("at"), editor.fresh("slot")
    declared, fills, arrivals, departures, drains = [], [], [], [], []
    with editor.draft():
        for each in windows:
            each.name = editor.fresh(f"{plain_name(each.array)}_window")
            declared += [
                f"{each.element} {each.name}[{each.width}] = {{0}};",
                f"#pragma HLS ARRAY_PARTITION variable={each.name} complete",
            ]
            count, newest = each.width - each.slides, f"{each.name}[{each.width - 1}]"
            start = each.lowest + first * each.slides
            fills.append((count, lines(each.shift(slot), f"{newest} = {each.array}[{plus(at, start)}];")))
            if each.slides:
                arrivals += [each.shift(slot), f"{newest} = {each.array}[{plus(counter, each.highest)}];"]
                departures += [
                    f"{each.array}[{plus(counter, each.lowest)}] = {each.name}[0];"
                ] * each.is_written
            if each.is_written:
                left = plus(at, start + outer.trips * each.slides)
                store = f"{each.array}[{left}] = {each.name}[{int(each.slides)}];"
                drains.append((count, lines(store, each.shift(slot))))
            for node, (inner, sign, constant) in each.places.items():
                offset = constant - each.lowest
                index = (
                    str(offset)
                    if not sign
                    else plus(inner.name, offset)
                    if sign > 0
                    else f"{offset} - {inner.name}"
                )
                editor.replace(node, f"{each.name}[{index}]")
        rows = block(
            f"{outer.name}: {header(editor, outer)}",
            PIPELINED,
            *arrivals,
            block("", body(editor, outer)),
            *departures,
        )
    return block(
        "",
        *declared,
        _transfer(f"{outer.name}_fill", at, fills),
        rows,
        _transfer(f"{outer.name}_drain", at, drains),
    )
