"""Gives each `goto` something to leave: the statements before its label, or one trip of a loop."""

from __future__ import annotations

from dse.csource import syntax
from dse.csource.ctypes import INT
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast


def _labels(item: Ast) -> set[str]:
    return {item.name, *_labels(item.stmt)} if isinstance(item, syntax.Label) else set()


def _targets(items: list[Ast]) -> set[object]:
    return {jump for item in items for jump in summary_of(item).jumps}


def structured(items: list[Ast]) -> list[Ast]:
    """The statements of one block. A `goto` that enters a block or a loop is left for lowering to refuse."""
    labelled = [(at, label) for at, item in enumerate(items) for label in sorted(_labels(item))]
    for at, label in reversed(labelled):
        before, after = items[:at], items[at:]
        is_in_loop = any(other in _targets(after) for position, other in labelled if position < at)
        if label in _targets(before) and not is_in_loop:
            return structured([syntax.Escape(items[0].where, label, structured(before)), *after])
    for at, label in labelled:
        if label in _targets(items[at:]):
            return [*items[:at], _loop(label, items[at:])]
    return items


def _loop(label: str, items: list[Ast]) -> Ast:
    where, end = items[0].where, f"{label}$end"
    if _targets(items) & {syntax.Break, syntax.Continue}:
        return syntax.Unsupported(
            where, f"a goto back to '{label}' cannot be mixed with break or continue. Write it as a loop."
        )
    body = structured([items[0].stmt, *items[1:], syntax.Goto(where, end)])
    name = items[0].name
    trip = syntax.Block(where, [syntax.Escape(where, name, body)])
    loop = syntax.While(where, syntax.Constant(where, 1, INT), trip)
    return syntax.Escape(where, end, [syntax.Label(where, name, loop)])
