"""Values: dataflow nodes within a block, and the variables that carry them between blocks.

A node is a mathematical integer. C's overflow is an explicit `wrap`, left out where the range shows
that it changes nothing, and the widths pass decides how many of the bits exist in hardware.

    const read                      leaves; `attr` is the value, or the Variable
    add sub mul div rem             `div` truncates; `attr` of `mul` is a MultiplierChoice or None
    and or xor merge                `merge` is an `or` of values that share no bit
    shl shr shlv shrv               by `attr`, or by the second argument; right shifts floor
    lt eq select                    conditions are 0 or 1
    wrap assume                     `attr` is (width, signed), or Facts that hold wherever the value is used
    public                          its argument, which the C declares to be no secret
    get put                         (predicate, [value,] indices...) on the Memory `attr`, before banking
    load lane store                 (address, predicates...), (load), (address, predicate, value, ...) after
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from dse.csource.errors import Location


def low_mask(width: int) -> int:
    return (1 << width) - 1


def trailing_zeros(mask: int) -> int:
    return (mask & -mask).bit_length() - 1 if mask else 128


_new = tuple.__new__
"""Twice as fast as a named tuple's own constructor."""


class Facts(NamedTuple):
    """A value lies in [lo, hi], and only the bits of `ones` can be set in its two's complement."""

    lo: int
    hi: int
    ones: int

    @staticmethod
    def of(lo: int, hi: int, ones: int = -1) -> Facts:
        if ones >= 0:
            lo, hi = lo if lo > 0 else 0, hi if hi < ones else ones
        if lo >= hi:
            return _new(Facts, (hi, hi, hi))
        return _new(Facts, (lo, hi, ones & (1 << hi.bit_length()) - 1 if lo >= 0 else ones))

    @staticmethod
    def of_type(width: int, signed: bool) -> Facts:
        return Facts.of(-(1 << width - 1), low_mask(width - 1)) if signed else Facts.of(0, low_mask(width))

    @staticmethod
    def union(all_facts: Iterable[Facts]) -> Facts:
        lows, highs, ones = [], [], 0
        for facts in all_facts:
            lows.append(facts.lo)
            highs.append(facts.hi)
            ones |= facts.ones
        return Facts.of(min(lows, default=0), max(highs, default=0), ones)

    def narrowed(self, other: Facts) -> Facts:
        """Both at once. Facts contradict each other only about a value that is never used."""
        if self is other:
            return self
        lo, hi = max(self.lo, other.lo), min(self.hi, other.hi)
        return Facts.of(lo, hi, self.ones & other.ones) if lo <= hi else other

    @property
    def width(self) -> int:
        lo, hi, _ = self
        return hi.bit_length() if lo >= 0 else (hi if hi > ~lo else ~lo).bit_length() + 1

    def extends_sign(self, width: int) -> bool:
        """Whether the top one of `width` bits is the sign. If not, the bits above are 0 or unused."""
        return self.lo < 0 and width >= self.width

    def live_bits(self, demand: int) -> int:
        """The bits to build so that a user gets those of `demand`, by sign or zero extension."""
        lo, hi, ones = self
        if lo >= 0:
            return demand & ones & (1 << hi.bit_length()) - 1
        width = self.width
        if demand >> width:
            demand |= 1 << width - 1
        return demand & ones & low_mask(width)


@dataclass(eq=False, slots=True)
class Variable:
    """A register. An `input` is a scalar argument; an `external` is a register of the caller's."""

    name: str
    declared: Facts
    kind: Literal["local", "input", "external"] = "local"
    shared: bool = False
    """A callee can write it."""
    volatile: bool = False
    """A write to it is made even if nothing reads it afterwards."""
    stored: Facts | None = None
    live: int = 0
    public: bool = False
    """The C declares that it holds no secret."""
    first: int | None = None
    """One that keeps its value between calls has this when the FPGA is configured."""

    @property
    def facts(self) -> Facts:
        return self.stored or self.declared


class MultiplierChoice(NamedTuple):
    """What a BIND_OP pragma asked for."""

    implementation: str | None
    latency: int | None


_ids = itertools.count()
WIRING = frozenset({"shl", "shr", "wrap", "assume", "merge", "public"})


class Node:
    """Ids grow with creation, so they order a block's nodes by dataflow and its accesses by program."""

    __slots__ = ("args", "attr", "facts", "id", "live", "loaded", "name", "op", "where")

    def __init__(
        self, op: str, args: tuple[Node, ...], attr: Any, facts: Facts, where: Location | None
    ) -> None:
        self.op = op
        self.args = args
        self.attr = attr
        self.facts = facts
        self.where = where
        self.id = next(_ids)
        self.name: str | None = None
        self.live = 0
        self.loaded: bool = op in ("get", "load")
        for arg in args:
            if arg.loaded:
                self.loaded = True

    @property
    def constant(self) -> int | None:
        return self.facts.lo if self.op == "const" else None

    @property
    def width(self) -> int:
        return self.live.bit_length()

    @property
    def signed(self) -> bool:
        return self.facts.lo < 0

    @property
    def is_wiring(self) -> bool:
        """It costs no logic: its bits are its arguments' bits or constants."""
        return self.op in WIRING or (self.op in ("and", "or") and self.args[1].op == "const")

    def variable_read(self) -> Variable | None:
        """The variable whose value at the start of the block this is, if it is one."""
        node = self
        while node.op == "assume":
            node = node.args[0]
        return node.attr if node.op == "read" else None


def cone(roots: Iterable[Node]) -> list[Node]:
    """The roots and all that they depend on, in dataflow order."""
    found = set(roots)
    pending = list(found)
    while pending:
        for arg in pending.pop().args:
            if arg not in found:
                found.add(arg)
                pending.append(arg)
    return sorted(found, key=attrgetter("id"))
