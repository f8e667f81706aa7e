"""What a load or a store touches."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from dse.hls.ir.linear import Evolution, Linear, index_form, linear
from dse.hls.ir.storage import Bank, Memory
from dse.hls.ir.values import Node, Variable


def indices_of(access: Node) -> tuple[Node, ...]:
    """Of a `get` or a `put`."""
    return access.args[1:] if access.op == "get" else access.args[2:]


def predicates_of(access: Node) -> tuple[Node, ...]:
    """Of a `load` or a `store`, one for each of its lanes."""
    return access.args[1 :: 2 if access.op == "store" else 1]


def values_of(store: Node) -> tuple[Node, ...]:
    return store.args[2::2]


def address_key(memory: Memory, indices: tuple[Node, ...]) -> tuple[tuple[object, ...], tuple[int, ...]]:
    """The run-time and the constant parts. With the first equal, the second tells whether elements are."""
    limits = memory.index_limits
    forms = [index_form(index, size) for index, size in zip(indices, limits, strict=True)]
    offsets = (form.offset % (2 << size.bit_length()) for form, size in zip(forms, limits, strict=True))
    return tuple(form.terms for form in forms), tuple(offsets)


@dataclass(eq=False)
class Footprint:
    """Elements of the C array whose indices differ by constants alone."""

    forms: list[Linear]
    """Two per dimension: one exact enough to tell any indices apart, and one that sees through every wrap."""
    offsets: list[tuple[int, ...]]
    """For each element, its offset in each form."""
    ranges: list[tuple[int, int]]
    evolution: Evolution

    @staticmethod
    def of(accesses: list[Node], evolution: Evolution) -> Footprint:
        dims = accesses[0].attr.index_limits
        indices = [indices_of(access) for access in accesses]
        each = [
            [
                form
                for index, size in zip(row, dims, strict=True)
                for form in (index_form(index, size), linear(index, 1))
            ]
            for row in indices
        ]
        forms = [
            column[0]._replace(bits=min(form.bits if form.terms == column[0].terms else 0 for form in column))
            for column in zip(*each, strict=True)
        ]
        ranges = [
            (min(index.facts.lo for index in column), max(index.facts.hi for index in column))
            for column in zip(*indices, strict=True)
        ]
        return Footprint(forms, [tuple(form.offset for form in row) for row in each], ranges, evolution)

    def may_meet(self, later: Footprint, distance: int, moves: dict[Variable, int]) -> bool:
        """Whether `later`, `distance` iterations on, might touch one of these elements."""
        if any(a[1] < b[0] or b[1] < a[0] for a, b in zip(self.ranges, later.ranges, strict=True)):
            return False
        if len(self.offsets) == len(later.offsets) == 1:  # As most are, and then one form may settle it.
            for a, b, at, other in zip(self.forms, later.forms, *self.offsets, *later.offsets, strict=True):
                shift, modulus = self._congruence(a, b, distance, moves)
                if (other + shift - at) % modulus:
                    return False
            return True
        rules = [
            self._congruence(a, b, distance, moves) for a, b in zip(self.forms, later.forms, strict=True)
        ]
        ours = {
            tuple(at % modulus for at, (_, modulus) in zip(row, rules, strict=True)) for row in self.offsets
        }
        return any(
            tuple((at + shift) % modulus for at, (shift, modulus) in zip(row, rules, strict=True)) in ours
            for row in later.offsets
        )

    def _congruence(self, a: Linear, b: Linear, distance: int, moves: dict[Variable, int]) -> tuple[int, int]:
        """(shift, modulus): equal indices need a's offset to be congruent to b's plus the shift."""
        bits = min(a.bits, b.bits)
        if a.terms == b.terms:
            moved = self.evolution.shift(a.terms, distance, moves) if distance else (0, bits)
            if moved is not None:
                return moved[0], 1 << min(bits, moved[1])
        common = math.gcd(a.stride(), b.stride())
        return 0, common if common and bits > 64 else math.gcd(common, 1 << bits)


class Access(NamedTuple):
    """The `attr` of a load or a store."""

    bank: Bank
    lanes: tuple[int, ...]
    footprint: Footprint
