"""Indices as linear forms: the one analysis behind banks, forwarding and dependences."""

from __future__ import annotations

import math
from typing import NamedTuple

from dse.hls.ir.builder import Builder
from dse.hls.ir.regions import Block
from dse.hls.ir.values import Node, Variable, cone

EXACT = 128
"""The `bits` of a form that passed through no wrap. No value is that wide."""
_MAX_DEPTH = 40

Terms = tuple[tuple[Node, int], ...]


class Linear(NamedTuple):
    """The value is congruent, modulo 2^bits, to `offset` plus the sum of `atom * coefficient`."""

    terms: Terms
    offset: int
    bits: int = EXACT

    def bounds(self) -> tuple[int, int]:
        ends = [(atom.facts.lo * factor, atom.facts.hi * factor) for atom, factor in self.terms]
        return self.offset + sum(map(min, ends)), self.offset + sum(map(max, ends))

    def stride(self) -> int:
        """A number that divides the sum of the terms; 0 where there are none."""
        return math.gcd(*(factor * (atom.facts.ones & -atom.facts.ones) for atom, factor in self.terms))


def _centred(value: int, bits: int) -> int:
    half = 1 << bits - 1
    return (value + half) % (2 * half) - half


def linear(node: Node, min_bits: int) -> Linear:
    """`node` as a linear form, looking through wraps to `min_bits` or more."""
    terms: dict[Node, int] = {}
    offset, bits = 0, EXACT
    pending = [(node, 1, 0)]
    budget = 8 * _MAX_DEPTH
    while pending:
        node, factor, depth = pending.pop()
        op, args, deeper = node.op, node.args, depth + 1
        budget -= 1
        if op == "const":
            offset += factor * node.attr
        elif depth > _MAX_DEPTH or budget < 0:
            terms[node] = terms.get(node, 0) + factor
        elif op in ("add", "merge", "sub"):
            pending += [(args[0], factor, deeper), (args[1], -factor if op == "sub" else factor, deeper)]
        elif op == "shl":
            pending.append((args[0], factor << node.attr, deeper))
        elif op == "mul" and args[1].op == "const":
            pending.append((args[0], factor * args[1].attr, deeper))
        elif op == "xor" and args[1].op == "const" and _complements(args[0], args[1].attr):
            offset += factor * args[1].attr
            pending.append((args[0], -factor, deeper))
        elif op == "assume" and args[0].op != "read":
            pending.append((args[0], factor, deeper))
        elif op == "wrap" and node.attr[0] >= min_bits:
            bits = min(bits, node.attr[0])
            pending.append((args[0], factor, deeper))
        else:
            terms[node] = terms.get(node, 0) + factor
    centred = [(atom, _centred(factor, bits)) for atom, factor in terms.items()]
    kept = sorted((term for term in centred if term[1]), key=lambda term: term[0].id)
    return Linear(tuple(kept), _centred(offset, bits), bits)


def _complements(node: Node, mask: int) -> bool:
    """Whether `node ^ mask` is `mask - node`."""
    return not node.facts.ones & ~mask


def index_form(node: Node, size: int) -> Linear:
    """An index below `size`, as a form that tells any two such indices apart."""
    return linear(node, size.bit_length() + 1)


def exact_index_form(node: Node, size: int) -> Linear:
    """An index below `size`, as a form that equals it."""
    form = index_form(node, size)
    lo, hi = form.bounds()
    if size - (1 << form.bits) <= lo and hi < 1 << form.bits:
        return form._replace(bits=EXACT)
    return linear(node, EXACT)


def build_sum(builder: Builder, terms: list[tuple[Node, int]]) -> Node:
    total = builder.false
    for atom, factor in sorted(terms, key=lambda term: term[1] < 0):
        scaled = builder.times(atom, abs(factor))
        total = builder.add(total, scaled) if factor > 0 else builder.sub(total, scaled)
    return total


class Evolution:
    """How the values of a single-block loop change from one iteration to the next."""

    def __init__(self, block: Block) -> None:
        self._written = set(block.writes)
        self._invariant: dict[Node, bool] = {}
        self.steps: dict[Variable, tuple[int, int]] = {}
        """For each induction variable its step, and the bits to which that holds."""
        for variable, value in block.writes.items():
            if value.op not in ("add", "merge", "wrap", "assume") or value.loaded:
                continue
            form = linear(value, 1)
            if (
                len(form.terms) == 1
                and form.terms[0][1] == 1
                and form.terms[0][0].variable_read() is variable
            ):
                self.steps[variable] = (form.offset, form.bits)

    def is_invariant(self, atom: Node) -> bool:
        if atom not in self._invariant:
            self._invariant[atom] = not atom.loaded and not any(
                node.op == "read" and node.attr in self._written for node in cone([atom])
            )
        return self._invariant[atom]

    def shift(self, terms: Terms, distance: int, moves: dict[Variable, int]) -> tuple[int, int] | None:
        """What the terms gain over `distance` iterations, and to how many bits; `moves` are the counters'."""
        total, bits = 0, EXACT
        for atom, factor in terms:
            variable = atom.variable_read()
            if variable is not None and variable in moves:
                total += factor * moves[variable]
            elif variable is not None and variable in self.steps:
                step, step_bits = self.steps[variable]
                total, bits = total + factor * step * distance, min(bits, step_bits)
            elif not self.is_invariant(atom):
                return None
        return total, bits
