"""Splits a loop in two, so that each part needs fewer ports of the memories."""

from __future__ import annotations

from dse.csource import syntax
from dse.importing.analysis.order import Refusal, check_order
from dse.importing.analysis.program import Loop, Program
from dse.importing.transformations.text import block, counter_of, header, interior, variables


def _check(program: Program, loop: Loop, cut: int) -> None:
    first, second = loop.items[:cut], loop.items[cut:]
    if crossing := sorted(each.name for each in variables(program, *second) if each in first):
        raise Refusal(f"'{crossing[0]}' is declared in one part and used in the other")
    for run in loop.runs:
        parts = [
            part
            for trip in run.trips
            for part in (loop.walk.touched(trip, 0, cut), loop.walk.touched(trip, cut))
        ]
        check_order(parts, [*range(0, len(parts), 2), *range(1, len(parts), 2)], program.pointers)


def split(program: Program, loop: Loop, pragmas: str) -> str:
    """At the legal place that is nearest to the middle of its stores."""
    counter_of(program, loop)
    editor, items = program.editor, loop.items
    stores = [
        any(each.writes and each.size for each in loop.walk.touched(trip, at, at + 1))
        for trip in loop.runs[0].trips[:1]
        for at in range(len(items))
    ]
    cuts = [
        at + 1
        for at, item in enumerate(items)
        if any(stores[at : at + 1])
        and any(stores[at + 1 :])
        and editor.has_text(item)
        and not isinstance(item, syntax.Declaration)
    ]
    refusal = Refusal("it has only one statement that stores")
    for cut in sorted(cuts, key=lambda at: abs(2 * sum(stores[:at]) - sum(stores))):
        try:
            _check(program, loop, cut)
        except Refusal as found:
            refusal = found
            continue
        inside, end = interior(editor, loop.node.stmt), editor.statement_span(items[cut - 1]).end
        parts = (
            editor.source(each).strip() for each in (inside._replace(end=end), inside._replace(start=end))
        )
        labels = loop.name, f"{loop.name}_rest"
        return block(
            "",
            *(
                block(f"{label}: {header(editor, loop)}", pragmas, part)
                for label, part in zip(labels, parts, strict=True)
            ),
        )
    raise refusal
