"""Makes one block's nodes, folding constants, sharing equal nodes and inferring ranges as it goes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from dse.csource.errors import Location
from dse.hls.ir.values import Facts, MultiplierChoice, Node, Variable, low_mask, trailing_zeros

BOOLEAN = Facts(0, 1, 1)


def _is_boolean(node: Node) -> bool:
    return node.facts.lo >= 0 and node.facts.hi <= 1


def _negated(node: Node) -> Node | None:
    if node.op == "xor" and node.args[1].constant == 1 and _is_boolean(node.args[0]):
        return node.args[0]
    return None


def _offset(node: Node) -> tuple[Node, int]:
    if node.op in ("add", "merge") and node.args[1].op == "const":
        return node.args[0], node.args[1].facts.lo
    return node, 0


def _ordered(a: Node, b: Node) -> tuple[Node, Node]:
    """The arguments of a commutative operator: a constant last, else by age."""
    return (b, a) if a.op == "const" or (b.op != "const" and b.id < a.id) else (a, b)


def _bitwise_facts(a: Facts, b: Facts, ones: int) -> Facts:
    if a.lo >= 0 and b.lo >= 0:
        return Facts.of(0, low_mask((a.hi | b.hi).bit_length()), ones)
    width = max(a.width + (a.lo >= 0), b.width + (b.lo >= 0))
    return Facts.of(-(1 << width - 1), low_mask(width - 1), ones)


def truncated_quotient(a: int, b: int) -> int:
    quotient = abs(a) // abs(b)
    return quotient if (a < 0) == (b < 0) else -quotient


class Builder:
    def __init__(self) -> None:
        self._made: dict[tuple[Any, ...], Node] = {}
        self._constants: dict[int, Node] = {}
        self.where: Location | None = None
        self.false = self.const(0)
        self.true = self.const(1)

    def __len__(self) -> int:
        return len(self._made)

    def const(self, value: int) -> Node:
        node = self._constants.get(value)
        if node is None:
            node = self._constants[value] = Node("const", (), value, Facts.of(value, value), None)
        return node

    def _node(self, op: str, args: tuple[Node, ...], facts: Facts, attr: Any = None) -> Node:
        if facts.lo == facts.hi:
            return self.const(facts.lo)
        key = (op, attr, args)
        node = self._made.get(key)
        if node is None:
            node = self._made[key] = Node(op, args, attr, facts, self.where)
        return node

    def access(self, op: str, args: Sequence[Node], attr: Any, facts: Facts = BOOLEAN) -> Node:
        """A memory access. No two are the same node."""
        return Node(op, tuple(args), attr, facts, self.where)

    def lane(self, load: Node, lane: int, facts: Facts) -> Node:
        return self._node("lane", (load,), facts, lane)

    def read(self, variable: Variable, facts: Facts) -> Node:
        return self._node("read", (), facts, variable)

    def assume(self, a: Node, facts: Facts) -> Node:
        if a.op == "const" or (narrowed := a.facts.narrowed(facts)) == a.facts:
            return a
        return self._node("assume", (a.args[0] if a.op == "assume" else a,), narrowed, narrowed)

    def public(self, a: Node) -> Node:
        return a if a.op == "public" else self._node("public", (a,), a.facts)

    def add(self, a: Node, b: Node) -> Node:
        a, b = _ordered(a, b)
        if b.op == "const":
            if a.op == "const":
                return self.const(a.attr + b.attr)
            a, offset = _offset(a)
            b = self.const(b.attr + offset)
            if b.attr == 0:
                return a
        x, y = a.facts, b.facts
        if not x.ones & y.ones:
            return self._node("merge", (a, b), Facts.of(x.lo + y.lo, x.hi + y.hi, x.ones | y.ones))
        if a is b:
            return self.shl(a, 1)
        aligned = -1 << trailing_zeros(x.ones | y.ones)
        return self._node("add", (a, b), Facts.of(x.lo + y.lo, x.hi + y.hi, aligned))

    def plus(self, a: Node, offset: int) -> Node:
        return self.add(a, self.const(offset))

    def sub(self, a: Node, b: Node) -> Node:
        if b.op == "const":
            return self.plus(a, -b.attr)
        if a is b:
            return self.false
        if a.constant == 0 and _is_boolean(b):
            return self.wrap(b, 1, True)
        x, y = a.facts, b.facts
        if a.op == "const" and x.lo > 0 and x.lo & x.lo + 1 == 0 and y.lo >= 0 and y.hi <= x.lo:
            return self.xor(b, a)
        aligned = -1 << trailing_zeros(x.ones | y.ones)
        return self._node("sub", (a, b), Facts.of(x.lo - y.hi, x.hi - y.lo, aligned))

    def mul(self, a: Node, b: Node, choice: MultiplierChoice | None = None) -> Node:
        a, b = _ordered(a, b)
        if b.op == "const":
            if a.op == "const":
                return self.const(a.attr * b.attr)
            if b.attr > 0 and b.attr & b.attr - 1 == 0:
                return self.shl(a, b.attr.bit_length() - 1)
            if b.attr == -1:
                return self.sub(self.false, a)
        x, y = a.facts, b.facts
        corners = (x.lo * y.lo, x.lo * y.hi, x.hi * y.lo, x.hi * y.hi)
        aligned = -1 << trailing_zeros(x.ones) + trailing_zeros(y.ones)
        return self._node("mul", (a, b), Facts.of(min(corners), max(corners), aligned), choice)

    def times(self, a: Node, factor: int) -> Node:
        return self.mul(a, self.const(factor))

    def div(self, a: Node, b: Node) -> Node:
        x, y = a.facts, b.facts
        if y.lo == y.hi == 0:
            return self.false
        if y.lo == y.hi:
            if y.lo == 1 or (x.lo >= 0 and y.lo > 0 and y.lo & y.lo - 1 == 0):
                return self.shr(a, y.lo.bit_length() - 1)
            ends = (truncated_quotient(x.lo, y.lo), truncated_quotient(x.hi, y.lo))
            return self._node("div", (a, b), Facts.of(min(ends), max(ends)))
        largest = max(abs(x.lo), abs(x.hi))
        return self._node("div", (a, b), Facts.of(0 if x.lo >= 0 and y.lo >= 0 else -largest, largest))

    def rem(self, a: Node, b: Node) -> Node:
        x, y = a.facts, b.facts
        if y.lo == y.hi == 0:
            return self.false
        if y.lo == y.hi:
            quotient = truncated_quotient(x.lo, y.lo)
            if quotient == truncated_quotient(x.hi, y.lo):
                return self.plus(a, -quotient * y.lo)
            if x.lo >= 0 and y.lo > 0 and y.lo & y.lo - 1 == 0:
                return self.wrap(a, y.lo.bit_length() - 1, False)
        bound = max(abs(y.lo), abs(y.hi)) - 1
        return self._node("rem", (a, b), Facts.of(max(min(x.lo, 0), -bound), min(max(x.hi, 0), bound)))

    def and_(self, a: Node, b: Node) -> Node:
        a, b = _ordered(a, b)
        x, y = a.facts, b.facts
        if b.op == "const":
            if a.op == "const":
                return self.const(a.attr & b.attr)
            if not x.ones & ~b.attr:
                return a
            if b.attr >= 0 and b.attr & b.attr + 1 == 0:
                return self.wrap(a, b.attr.bit_length(), False)
        if a is b:
            return a
        if _negated(b) is a:
            return self.false
        facts = _bitwise_facts(x, y, x.ones & y.ones)
        for side in (x, y):
            if side.lo >= 0:
                facts = Facts.of(0, min(facts.hi, side.hi), facts.ones)
        return self._node("and", (a, b), facts)

    def or_(self, a: Node, b: Node) -> Node:
        a, b = _ordered(a, b)
        x, y = a.facts, b.facts
        if a.op == "const":
            return self.const(a.attr | b.attr)
        if not x.ones & y.ones:
            return self.add(a, b)
        if a is b or (b.op == "const" and not x.ones & ~b.attr):
            return b
        if _negated(b) is a:
            return self.true
        return self._node("or", (a, b), _bitwise_facts(x, y, x.ones | y.ones))

    def xor(self, a: Node, b: Node) -> Node:
        a, b = _ordered(a, b)
        x, y = a.facts, b.facts
        if a.op == "const":
            return self.const(a.attr ^ b.attr)
        if not x.ones & y.ones:
            return self.add(a, b)
        if a is b:
            return self.false
        if b.op == "const" and a.op == "xor" and a.args[1].op == "const":
            return self.xor(a.args[0], self.const(a.args[1].attr ^ b.attr))
        if b.constant == -1:
            return self._node("xor", (a, b), Facts.of(~x.hi, ~x.lo))
        return self._node("xor", (a, b), _bitwise_facts(x, y, x.ones | y.ones))

    def not_(self, condition: Node) -> Node:
        return self.xor(condition, self.true)

    def shl(self, a: Node, amount: int) -> Node:
        if amount == 0:
            return a
        if a.op == "const":
            return self.const(a.attr << amount)
        if a.op == "shl":
            return self.shl(a.args[0], a.attr + amount)
        x = a.facts
        return self._node("shl", (a,), Facts(x.lo << amount, x.hi << amount, x.ones << amount), amount)

    def shr(self, a: Node, amount: int) -> Node:
        if amount == 0:
            return a
        if a.op == "const":
            return self.const(a.attr >> amount)
        if a.op == "shr":
            return self.shr(a.args[0], a.attr + amount)
        if a.op == "shl":
            inner = a.args[0]
            return self.shl(inner, a.attr - amount) if a.attr >= amount else self.shr(inner, amount - a.attr)
        if a.op == "merge":
            for kept, dropped in (a.args, a.args[::-1]):
                if not dropped.facts.ones >> amount:
                    return self.shr(kept, amount)
        x = a.facts
        return self._node("shr", (a,), Facts.of(x.lo >> amount, x.hi >> amount, x.ones >> amount), amount)

    def shlv(self, a: Node, amount: Node) -> Node:
        """Here and in `shrv`, `amount` is negative only on a path not taken, where any value will do."""
        if amount.op == "const":
            return self.shl(a, max(amount.attr, 0))
        x, most = a.facts, max(amount.facts.hi, 0)
        return self._node("shlv", (a, amount), Facts.of(min(x.lo, x.lo << most), max(x.hi, x.hi << most)))

    def shrv(self, a: Node, amount: Node) -> Node:
        if amount.op == "const":
            return self.shr(a, max(amount.attr, 0))
        x, least = a.facts, max(amount.facts.lo, 0)
        return self._node("shrv", (a, amount), Facts.of(min(x.lo >> least, 0), max(x.hi >> least, 0)))

    def wrap(self, a: Node, width: int, signed: bool) -> Node:
        x = a.facts
        lo = -(1 << width - 1) if signed else 0
        hi = lo + (1 << width) - 1
        if lo <= x.lo and x.hi <= hi:
            return a
        if a.op == "wrap" and a.attr[0] >= width:
            return self.wrap(a.args[0], width, signed)
        if a.op == "merge":
            for kept, dropped in (a.args, a.args[::-1]):
                if not dropped.facts.ones & low_mask(width):
                    return self.wrap(kept, width, signed)
        ones = x.ones & low_mask(width)
        if signed and ones >> width - 1:
            ones |= -1 << width
        turns = (x.lo - lo) >> width
        if turns == (x.hi - lo) >> width:
            lo, hi = x.lo - (turns << width), x.hi - (turns << width)
        return self._node("wrap", (a,), Facts.of(lo, hi, ones), (width, signed))

    def bit(self, a: Node, position: int) -> Node:
        return self.wrap(self.shr(a, position), 1, False)

    def lt(self, a: Node, b: Node) -> Node:
        x, y = a.facts, b.facts
        if x.hi < y.lo:
            return self.true
        if x.lo >= y.hi or a is b:
            return self.false
        if b.op == "const":
            inner, offset = _offset(a)
            if offset:
                return self.lt(inner, self.const(b.attr - offset))
            if b.attr == 0:
                return self.bit(a, x.width - 1)
            if x.lo >= 0 and b.attr == 1 << x.width - 1:
                return self.not_(self.bit(a, x.width - 1))
        elif a.op == "const":
            return self.not_(self.lt(b, self.const(a.attr + 1)))
        return self._node("lt", (a, b), BOOLEAN)

    def eq(self, a: Node, b: Node) -> Node:
        a, b = _ordered(a, b)
        x, y = a.facts, b.facts
        if x.hi < y.lo or y.hi < x.lo:
            return self.false
        if a is b:
            return self.true
        if b.op == "const":
            inner, offset = _offset(a)
            if offset:
                return self.eq(inner, self.const(b.attr - offset))
            if b.attr & ~x.ones:
                return self.false
            if x.ones > 0 and not x.ones & x.ones - 1:
                only_bit = self.shr(a, x.ones.bit_length() - 1)
                return only_bit if b.attr else self.not_(only_bit)
        return self._node("eq", (a, b), BOOLEAN)

    def nonzero(self, a: Node) -> Node:
        return self.not_(self.eq(a, self.false))

    def select(self, condition: Node, a: Node, b: Node) -> Node:
        if condition.op == "const":
            return a if condition.attr else b
        if (opposite := _negated(condition)) is not None:
            condition, a, b = opposite, b, a
        if a.op == "select" and a.args[0] is condition:
            a = a.args[1]
        if b.op == "select" and b.args[0] is condition:
            b = b.args[2]
        if a is b:
            return a
        # A select that keeps a variable's value stays one, so that it can become a clock enable.
        if _is_boolean(a) and _is_boolean(b) and not (a.variable_read() or b.variable_read()):
            if a.op == "const":
                return self.or_(condition, b) if a.attr else self.and_(self.not_(condition), b)
            if b.op == "const":
                return self.or_(self.not_(condition), a) if b.attr else self.and_(condition, a)
        x, y = a.facts, b.facts
        facts = Facts.of(min(x.lo, y.lo), max(x.hi, y.hi), x.ones | y.ones)
        return self._node("select", (condition, a, b), facts)

    def choose(self, index: Node, count: int, option: Callable[[int], Node]) -> Node:
        """`option(index)` as a tree of selects, for an index in [0, count)."""
        facts = index.facts

        def subtree(first: int, bits: int) -> Node | None:
            if first >= count or first > facts.hi or first + (1 << bits) <= facts.lo or first & ~facts.ones:
                return None
            if bits == 0:
                return option(first)
            low, high = subtree(first, bits - 1), subtree(first + (1 << bits - 1), bits - 1)
            if low is None or high is None:
                return low or high
            return self.select(self.bit(index, bits - 1), high, low)

        return subtree(0, (count - 1).bit_length()) or self.false

    def tree(self, combine: Callable[[Node, Node], Node], nodes: Sequence[Node]) -> Node:
        """A balanced reduction."""
        if len(nodes) == 1:
            return nodes[0]
        half = (len(nodes) + 1) // 2
        return combine(self.tree(combine, nodes[:half]), self.tree(combine, nodes[half:]))

    def copy(self, node: Node, args: Sequence[Node]) -> Node:
        """`node`'s operation, on other arguments."""
        op, attr = node.op, node.attr
        if op in _PLAIN:
            return _PLAIN[op](self, *args)
        if op == "const":
            return self.const(attr)
        if op == "wrap":
            return self.wrap(args[0], *attr)
        if op in ("shl", "shr"):
            return self.shl(args[0], attr) if op == "shl" else self.shr(args[0], attr)
        if op == "mul":
            return self.mul(args[0], args[1], attr)
        if op == "assume":
            return self.assume(args[0], attr)
        if op == "read":
            return self.read(attr, node.facts.narrowed(attr.facts))
        if op == "lane":
            return self.lane(args[0], attr, node.facts)
        return self.access(op, args, attr, attr.facts if op == "get" else BOOLEAN)


_PLAIN: dict[str, Callable[..., Node]] = {
    "add": Builder.add,
    "merge": Builder.add,
    "sub": Builder.sub,
    "div": Builder.div,
    "rem": Builder.rem,
    "and": Builder.and_,
    "or": Builder.or_,
    "xor": Builder.xor,
    "shlv": Builder.shlv,
    "shrv": Builder.shrv,
    "lt": Builder.lt,
    "eq": Builder.eq,
    "select": Builder.select,
    "public": Builder.public,
}
