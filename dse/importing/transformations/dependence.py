"""Tells the tool that a loop's trips share no element of an array, where the walk has proved it."""

from __future__ import annotations

from collections.abc import Sequence

from dse.csource import syntax
from dse.csource.syntax import Ast, descendants
from dse.importing.analysis.order import Groups, Refusal, distances
from dse.importing.analysis.program import Loop, Program
from dse.importing.analysis.walk import Access
from dse.importing.transformations.text import array_of, changed_in, check_plain, lines

Trips = Sequence[Sequence[Access]]


def _is_nameable(node: Ast, hidden: set[str]) -> bool:
    if not isinstance(node, syntax.Subscript):
        return False
    base = node.base
    while isinstance(base, syntax.Member):
        base = base.base
    return isinstance(base, syntax.Name) and base.name not in hidden


def proved_pragmas(program: Program, scope: Ast, runs: Sequence[Trips], *, is_linear: bool) -> str:
    """Where the indices `is_linear`, a tool sees for itself through accesses that keep their distances."""
    groups = Groups((access for trips in runs for trip in trips for access in trip), program.pointers)
    found = [distances(trips, groups) for trips in runs]
    own, hidden, pragmas = set(descendants(scope)), changed_in(scope), []
    for group in (each for each in groups.all if each.is_memory and each.is_written and each.is_exact):
        least = min((each[group] for each in found if group in each), default=None)
        offsets = (
            [each.offset or 0 for each in trip if groups.of(each) is group]
            for trips in runs
            for trip in trips
        )
        patterns = {frozenset(each - min(row) for each in row) for row in offsets if row}
        nodes = {each.node for each in group.accesses}
        is_news = least != 1 and (len(patterns) > 1 or not is_linear)
        if is_news and all(each in own and _is_nameable(each, hidden) for each in nodes):
            claim = "false" if least is None else f"true distance={least}"
            names = sorted({array_of(program.editor, each) for each in nodes})
            pragmas += [f"#pragma HLS DEPENDENCE variable={name} inter {claim}" for name in names]
    # Flattened, the promise would cover the loops around it too.
    return lines(*pragmas, "#pragma HLS LOOP_FLATTEN off" * bool(pragmas))


def dependence_pragmas(program: Program, loop: Loop) -> str:
    check_plain(program, loop)
    runs = [[loop.walk.touched(trip) for trip in run.trips] for run in loop.runs]
    if not (pragmas := proved_pragmas(program, loop.node.stmt, runs, is_linear=True)):
        raise Refusal("the trips share elements, or the tool sees for itself that they do not")
    return pragmas
