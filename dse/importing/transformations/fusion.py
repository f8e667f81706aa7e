"""Joins neighbouring loops that count alike, so that their trips run side by side."""

from __future__ import annotations

from collections.abc import Sequence

from dse.csource import syntax
from dse.csource.summaries import summary_of
from dse.csource.syntax import descendants
from dse.importing.analysis.order import Refusal, check_order
from dse.importing.analysis.program import Loop, Program
from dse.importing.transformations.text import block, body, changed_in, counter_of, header


def following(program: Program, loop: Loop) -> Loop | None:
    """The loop that is the very next statement."""
    for node in descendants(program.functions[loop.function].body):
        if isinstance(node, syntax.Block) and loop.label in node.items[:-1]:
            after = node.items[node.items.index(loop.label) + 1]
            return next((each for each in program.loops if each.label is after), None)
    return None


def _check(program: Program, loops: Sequence[Loop]) -> None:
    first, counters = loops[0], [counter_of(program, each) for each in loops]
    bounds = set().union(
        *(
            summary_of(part).names
            for each in loops
            for part in (each.node.init, each.node.cond, each.node.next)
        )
    )
    for loop, counter in zip(loops, counters, strict=True):
        is_own = all(isinstance(each.node.init, syntax.Declarations) for each in (first, loop))
        if counter is not counters[0] and not (
            is_own and (counter.name, counter.ctype) == (counters[0].name, counters[0].ctype)
        ):
            raise Refusal(f"{loop} has another counter")
        if [[trip.counters for trip in run.trips] for run in loop.runs] != [
            [trip.counters for trip in run.trips] for run in first.runs
        ]:
            raise Refusal(f"{loop} has other bounds")
        if loop.children or bounds & changed_in(loop.node.stmt):
            raise Refusal(f"{loop} has loops inside, or changes a bound")
    for runs in zip(*(each.runs for each in loops), strict=True):
        count = len(runs[0].trips)
        order = [number * count + trip for trip in range(count) for number in range(len(loops))]
        check_order([first.walk.touched(trip) for run in runs for trip in run.trips], order, program.pointers)


def fusible(program: Program, first: Loop) -> list[Loop]:
    """The loop, and as many of those after it as can join it."""
    loops = [first]
    while after := following(program, loops[-1]):
        try:
            _check(program, [*loops, after])
        except Refusal:
            if len(loops) == 1:
                raise
            break
        loops.append(after)
    if len(loops) == 1:
        raise Refusal("no loop follows it directly")
    return loops


def fused(program: Program, loops: Sequence[Loop], pragmas: str) -> str:
    editor = program.editor
    bodies = (
        block("", body(editor, each))
        if any(isinstance(item, syntax.Declaration) for item in each.items)
        else body(editor, each)
        for each in loops
    )
    return block(f"{loops[0].name}: {header(editor, loops[0])}", pragmas, *bodies)
