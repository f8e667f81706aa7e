"""Swaps the two loops of a perfect nest."""

from __future__ import annotations

from dse.importing.analysis.order import Refusal, check_order
from dse.importing.analysis.program import Loop, Program
from dse.importing.transformations.text import block, body, counter_of, header, variables


def interchanged(program: Program, outer: Loop, pragmas: str) -> str:
    """`pragmas` are for the loop that comes to be inside."""
    if len(outer.children) != 1 or outer.items != [outer.children[0].label]:
        raise Refusal(f"{outer} must hold one loop and nothing else")
    (inner,) = outer.children
    counters = counter_of(program, outer), counter_of(program, inner)
    if counters[0] in variables(program, inner.node.init, inner.node.cond, inner.node.next):
        raise Refusal(f"the bounds of {inner} depend on '{counters[0].name}'")
    if counters[0].name == counters[1].name or not all(run.trips for run in (*outer.runs, *inner.runs)):
        raise Refusal("the counters have one name, or a loop may have no trip")
    inner_runs = iter(inner.runs)
    for run in outer.runs:
        rows = [next(inner_runs).trips for _ in run.trips]
        width = len(rows[0])
        order = [row * width + column for column in range(width) for row in range(len(rows))]
        check_order([inner.walk.touched(trip) for row in rows for trip in row], order, program.pointers)
    editor = program.editor
    nested = block(f"{outer.name}: {header(editor, outer)}", pragmas, body(editor, inner))
    return block(f"{inner.name}: {header(editor, inner)}", nested)
