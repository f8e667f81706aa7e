"""C's integer operators, on ranges of values."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import NamedTuple

from dse.csource.ctypes import BOOL, IntType


class Range(NamedTuple):
    lo: int
    hi: int

    @property
    def is_exact(self) -> bool:
        return self.lo == self.hi

    def union(self, other: Range) -> Range:
        return Range(min(self.lo, other.lo), max(self.hi, other.hi))


def whole(ctype: IntType) -> Range:
    return Range(ctype.lo, ctype.hi)


def converted(value: Range, ctype: IntType) -> Range:
    if ctype == BOOL:
        return Range(int(not value.lo <= 0 <= value.hi), int(value != (0, 0)))
    lo = (value.lo - ctype.lo) % (1 << ctype.width) + ctype.lo
    hi = lo + value.hi - value.lo
    return Range(lo, hi) if hi <= ctype.hi else whole(ctype)


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


_MONOTONE: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _quotient,
    "<<": operator.lshift,
    ">>": operator.rshift,
}
_BITWISE = {"&": operator.and_, "|": operator.or_, "^": operator.xor}


def operated(op: str, a: Range, b: Range, ctype: IntType) -> Range:
    """`ctype` is the type of the result."""
    a, b = converted(a, ctype), b if op in ("<<", ">>") else converted(b, ctype)
    if op in ("<<", ">>") and not 0 <= b.lo <= b.hi < ctype.width:
        return Range(0, a.hi) if op == ">>" and a.lo >= 0 else whole(ctype)
    if op in ("/", "%") and b.lo <= 0 <= b.hi:
        if b.lo < 0 or not b.hi:
            return whole(ctype)
        b = Range(1, b.hi)
    if op in _MONOTONE:
        corners = [_MONOTONE[op](x, y) for x in a for y in b]
        return converted(Range(min(corners), max(corners)), ctype)
    if a.is_exact and b.is_exact:
        value = _BITWISE[op](a.lo, b.lo) if op in _BITWISE else a.lo - _quotient(a.lo, b.lo) * b.lo
        return Range(value, value)
    if op == "%":
        most = max(-b.lo, b.hi) - 1
        return Range(max(min(a.lo, 0), -most), min(max(a.hi, 0), most))
    positive = [each.hi for each in (a, b) if each.lo >= 0]
    if op == "&" and positive:
        return Range(0, min(positive))
    return Range(0, (1 << max(positive).bit_length()) - 1) if len(positive) == 2 else whole(ctype)


NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}


def satisfying(op: str, a: Range, b: Range) -> Range | None:
    """The values of `a` for which `a op b` can hold."""
    lo, hi = a
    if op == "!=" and b.is_exact:
        lo, hi = lo + (lo == b.lo), hi - (hi == b.lo)
    if op in ("<", "<=", "=="):
        hi = min(hi, b.hi - (op == "<"))
    if op in (">", ">=", "=="):
        lo = max(lo, b.lo + (op == ">"))
    return Range(lo, hi) if lo <= hi else None
