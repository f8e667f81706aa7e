"""Refuses an expression whose result hangs on the order of its operands, which C leaves to each compiler.

The gate's compiler may then compute one thing, and the hardware another.
"""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import ArrayType, PointerType
from dse.csource.errors import CompileError
from dse.csource.summaries import STEPS, summary_of
from dse.csource.syntax import Ast

Written = dict[str, frozenset[int]]
"""For each function, the positions of the pointers that it writes through."""

LIBRARY_WRITES: Written = {"memcpy": frozenset({0}), "memset": frozenset({0})}


class _Uses(NamedTuple):
    """Objects are named by their variables, and what a pointer points at by the pointer."""

    reads: set[str]
    changed_in_calls: set[str]

    def clash(self, other: _Uses) -> set[str]:
        ours, theirs = self.changed_in_calls, other.changed_in_calls
        return ours & (other.reads | theirs) | self.reads & theirs if ours or theirs else ours


def root_of(expression: Ast) -> tuple[str, tuple[str, ...]] | None:
    """The variable that a pointer expression points into, and the members on the way."""
    path: tuple[str, ...] = ()
    while not isinstance(expression, syntax.Name):
        if isinstance(expression, syntax.Member):
            path, expression = (expression.member, *path), expression.base
        elif isinstance(expression, syntax.Subscript):
            expression = expression.base
        elif isinstance(expression, syntax.Unary | syntax.Cast):
            expression = expression.expr
        elif isinstance(expression, syntax.Binary):
            expression = expression.left
        else:
            return None
    return expression.name, path


def _base(node: Ast) -> str:
    return root[0] if (root := root_of(node)) else ""


def check_order(function: Ast, written: Written) -> tuple[frozenset[int], list[CompileError]]:
    """Also gives the entry of `written` for this function, from those of its callees."""
    called = {call.name for call in summary_of(function).calls} & written.keys()
    return _checked(function, frozenset((name, written[name]) for name in called))


@lru_cache(1000)
def _checked(
    function: Ast, callees: frozenset[tuple[str, frozenset[int]]]
) -> tuple[frozenset[int], list[CompileError]]:
    body, parameters, written, errors = function.body, function.parameters, dict(callees), []
    stored: set[str] = set()

    def visit(node: Ast, is_read: bool = True) -> _Uses:
        if isinstance(node, syntax.Name):
            return _Uses({node.name} if is_read else set(), set())
        if isinstance(node, syntax.Constant):
            return _Uses(set(), set())
        is_call, is_store = isinstance(node, syntax.Call), isinstance(node, syntax.Assignment)
        children = list(node)
        changes = written.get(node.name, frozenset()) if is_call else frozenset()
        if (is_store or getattr(node, "op", None) in STEPS) and not isinstance(children[0], syntax.Name):
            stored.add(_base(children[0]))
        parts = []
        for at, child in enumerate(children):
            only_located = at in changes or (at == 0 and (not is_read or is_store))
            parts.append(visit(child, not only_located))
        is_unordered = is_call or is_store or isinstance(node, syntax.Subscript)
        is_unordered |= isinstance(node, syntax.Binary) and node.op not in ("&&", "||")
        uses = _Uses(set(), set())
        for part in parts:
            if is_unordered and (clash := uses.clash(part)):
                errors.append(
                    CompileError(
                        node.where,
                        f"a call changes '{min(clash)}' while another operand uses it, "
                        "and C leaves their order open. Make the call in a statement of its own.",
                    )
                )
            uses.reads.update(part.reads)
            uses.changed_in_calls.update(part.changed_in_calls)
        if is_store and node.op != "=":  # C has `x += f()` read x after the call.
            uses.reads.add(_base(children[0]))
        uses.changed_in_calls.update(_base(children[at]) for at in changes if at < len(children))
        return uses

    changed = visit(body).changed_in_calls | stored
    for node in reversed(list(syntax.descendants(body))) if changed else ():
        if (
            isinstance(node, syntax.Declaration)
            and isinstance(node.ctype, PointerType)
            and node.name in changed
        ):
            changed.add(_base(node.init))
    return frozenset(
        at
        for at, each in enumerate(parameters)
        if each.name in changed and isinstance(each.ctype, PointerType | ArrayType)
    ), errors
