"""C's operators, on integers and pointers that have been evaluated."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dse.csource.ctypes import (
    INT,
    LONG,
    common_type,
    promoted,
    same_shape,
)
from dse.hls.frontend.objects import (
    Integer,
    Place,
    Pointer,
    Value,
)
from dse.hls.ir.builder import Builder
from dse.hls.ir.values import Node

if TYPE_CHECKING:
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers


COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_ARITHMETIC = {
    "+": Builder.add,
    "-": Builder.sub,
    "/": Builder.div,
    "%": Builder.rem,
    "&": Builder.and_,
    "|": Builder.or_,
    "^": Builder.xor,
}


def compare(builder: Builder, op: str, a: Node, b: Node) -> Node:
    if op in ("==", "!="):
        result = builder.eq(a, b)
    else:
        result = builder.lt(a, b) if op in ("<", ">=") else builder.lt(b, a)
    return builder.not_(result) if op in ("!=", "<=", ">=") else result


class Operators:
    flow: Flow
    places: Places
    pointers: Pointers
    expressions: Expressions

    def binary(self, op: str, left: Value, right: Value) -> Value:
        if type(left) is Integer and type(right) is Integer:
            return self._arithmetic(op, left, right)
        if isinstance(left, Pointer) or isinstance(right, Pointer):
            return self._pointer_arithmetic(op, left, right)
        return self._arithmetic(op, self.expressions.as_integer(left), self.expressions.as_integer(right))

    def _arithmetic(self, op: str, a: Integer, b: Integer) -> Integer:
        builder = self.flow.builder
        if op in ("<<", ">>"):
            ctype = promoted(a.ctype)
            amount = builder.wrap(b.node, (ctype.width - 1).bit_length(), False)
            result = builder.shlv(a.node, amount) if op == "<<" else builder.shrv(a.node, amount)
            return Integer(self.places.converted(result, ctype), ctype)
        ctype = common_type(a.ctype, b.ctype)
        x, y = a.node, b.node
        # The low bits of a sum or a product need no converted operands, and narrow ones multiply cheaply.
        if op not in ("+", "-", "*"):
            x, y = self.places.converted(x, ctype), self.places.converted(y, ctype)
        if op in COMPARISONS:
            return Integer(compare(builder, op, x, y), INT)
        result = (
            builder.mul(x, y, self.expressions.multiplier) if op == "*" else _ARITHMETIC[op](builder, x, y)
        )
        return Integer(self.places.converted(result, ctype), ctype)

    def _pointer_arithmetic(self, op: str, left: Value, right: Value) -> Value:
        builder = self.flow.builder
        if op == "+" and isinstance(left, Integer):
            left, right = right, left
        if op in ("+", "-") and isinstance(left, Pointer) and isinstance(right, Integer):
            return self.places.advance(
                left, right.node if op == "+" else builder.sub(builder.false, right.node)
            )
        a, b = self.expressions.as_pointer(left).target, self.expressions.as_pointer(right).target
        if op in ("==", "!=") and not (
            a.is_direct and b.is_direct and a.storages == b.storages and same_shape(a.ctype, b.ctype)
        ):
            same = self.pointers.relation(a, b, self.pointers.is_same)
            return Integer(same if op == "==" else builder.not_(same), INT)

        def distance(x: Place, y: Place) -> Node:
            if (a.choices or b.choices) and set(x.storages).isdisjoint(y.storages):
                return builder.false  # C gives this pair no order, so no run has it.
            return self.pointers.distance(x, y, in_bytes=op != "-" and not same_shape(x.ctype, y.ctype))

        between = self.pointers.relation(a, b, distance)
        return (
            Integer(between, LONG)
            if op == "-"
            else Integer(compare(builder, op, between, builder.false), INT)
        )

    def unary(self, op: str, value: Value) -> Integer:
        builder = self.flow.builder
        if op == "!":
            is_zero = (
                builder.eq(value.node, builder.false)
                if isinstance(value, Integer)
                else builder.not_(self.expressions.truth(value))
            )
            return Integer(is_zero, INT)
        operand = self.expressions.as_integer(value)
        if op not in ("+", "-", "~"):
            raise self.flow.error(f"operator {op} is not supported")
        ctype, result = promoted(operand.ctype), operand.node
        if op != "+":
            result = (
                builder.sub(builder.false, result) if op == "-" else builder.xor(result, builder.const(-1))
            )
        return self.places.convert(Integer(result, ctype), ctype)
