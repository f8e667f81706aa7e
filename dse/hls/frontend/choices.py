"""The operators that evaluate an operand only in some runs: `&&`, `||` and `?:`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dse.csource import syntax
from dse.csource.ctypes import (
    INT,
    VOID,
    IntType,
    PointerType,
    StructType,
)
from dse.csource.summaries import STEPS, summary_of
from dse.csource.syntax import Ast
from dse.hls.frontend.objects import (
    Integer,
    Place,
    Pointer,
    Reference,
    Value,
    facts_of,
)
from dse.hls.ir.values import Node

if TYPE_CHECKING:
    from dse.hls.frontend.calls import Calls
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.statements import Statements


def _assigns(node: Ast) -> bool:
    return any(
        isinstance(each, syntax.Assignment | syntax.BlockValue)
        or (isinstance(each, syntax.Unary) and each.op in STEPS)
        for each in syntax.descendants(node)
    )


class Choices:
    flow: Flow
    places: Places
    pointers: Pointers
    expressions: Expressions
    statements: Statements
    calls: Calls

    def logical(self, node: Ast) -> Integer:
        left = self.expressions.test(node.left)
        undecided = left if node.op == "&&" else self.flow.builder.not_(left)
        if undecided.op == "const":
            return Integer(self.expressions.test(node.right) if undecided.attr else left, INT)
        result = self.flow.declare("condition", left.facts, self.flow.builder.const(int(node.op == "||")))
        with self.flow.when(undecided, self.calls.needs_regions(node.right)):
            self.flow.set(result, self.expressions.test(node.right))
        return self.expressions.take(result, INT)

    def conditional(self, node: Ast) -> Value:
        ctype = node.ctype
        if node in self.statements.discarded and isinstance(ctype, PointerType):
            ctype = VOID  # As where a function pointer has become a choice of calls.
        tested = self.expressions.evaluate(node.cond)
        condition = self.expressions.truth(tested)
        if isinstance(node.iftrue, syntax.Tested) and condition.constant != 0:
            self.expressions.keep(node.iftrue, tested)
        if condition.op == "const":
            value = self.expressions.evaluate(node.iftrue if condition.attr else node.iffalse)
            return self.expressions.as_type(value, ctype)
        if isinstance(ctype, PointerType | StructType):
            return self._choose_pointer(condition, node)
        result = self.flow.declare("choice", facts_of(ctype)) if isinstance(ctype, IntType) else None

        def arm(expression: Ast) -> None:
            value = self.expressions.evaluate(expression)
            if result and isinstance(ctype, IntType):
                self.flow.set(result, self.places.convert(self.expressions.as_integer(value), ctype).node)

        needs_regions = self.calls.needs_regions(node.iftrue) or self.calls.needs_regions(node.iffalse)
        self.flow.either(condition, lambda: arm(node.iftrue), lambda: arm(node.iffalse), needs_regions)
        return self.expressions.take(result, ctype) if result and isinstance(ctype, IntType) else None

    def _choose_pointer(self, condition: Node, node: Ast) -> Value:
        """Or between two structs."""
        arms, builder = (node.iftrue, node.iffalse), self.flow.builder
        if any(summary_of(arm).calls or _assigns(arm) for arm in arms):
            raise self.flow.error(
                "a choice between pointers or structs cannot hold a call or an assignment. Use an if."
            )
        with self.flow.uncertain():
            values = [self.expressions.as_type(self.expressions.value(arm), node.ctype) for arm in arms]
        first, second = (
            each if isinstance(each, Place) else self.expressions.as_pointer(each).target for each in values
        )
        shapes = [
            [(storage, len(indices)) for storage, indices in each.references] for each in (first, second)
        ]
        if first.is_direct and second.is_direct and shapes[0] == shapes[1]:
            references = tuple(
                Reference(
                    a.storage,
                    tuple(builder.select(condition, x, y) for x, y in zip(a.indices, b.indices, strict=True)),
                )
                for a, b in zip(first.references, second.references, strict=True)
            )
            chosen = first._replace(references=references, strays=True)
        else:
            chosen = self.pointers.one_of(
                first.ctype, [(condition, first), (builder.not_(condition), second)]
            )
        return chosen if isinstance(node.ctype, StructType) else Pointer(chosen)
