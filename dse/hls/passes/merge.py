"""LOOP_MERGE: runs neighbouring counted loops as one, where no value or element flows the wrong way."""

from __future__ import annotations

from dse.csource.errors import Location
from dse.hls.ir.access import indices_of
from dse.hls.ir.linear import Evolution, exact_index_form
from dse.hls.ir.regions import Block, Loop, Module, Region, sequences
from dse.hls.ir.rewrite import Composer
from dse.hls.ir.values import Node, Variable


def merge_loops(module: Module) -> None:
    asked = {loop.merge_scope for loop in module.loops()}
    honoured: set[Location | None] = {None}
    for header, sequence in sequences(module):
        position = 0
        while position < len(sequence):
            first, before = sequence[position], sequence[position - 1] if position else header
            if (
                isinstance(first, Loop)
                and isinstance(before, Block)
                and _merge_next(before, sequence, position)
            ):
                honoured.add(first.merge_scope)
            else:
                position += 1
    for where in sorted(scope for scope in asked - honoured if scope):
        module.warn(where, "pragma LOOP_MERGE is not honoured: no two neighbouring loops here can run as one")


def _merge_next(before: Block, sequence: list[Region], position: int) -> bool:
    if position + 2 >= len(sequence):
        return False
    first, between, second = sequence[position : position + 3]
    if not (isinstance(first, Loop) and isinstance(between, Block) and isinstance(second, Loop)):
        return False
    if (
        first.merge_scope is None
        or first.merge_scope != second.merge_scope
        or not _can_merge(first, between, second)
    ):
        return False
    before.writes |= between.writes
    longer = max(first, second, key=lambda loop: loop.trips or 0)
    composer = Composer()
    builder, master = composer.builder, longer.counters[0]
    stay = composer.test_of(longer.header)
    count = builder.assume(composer.value(master.variable), master.span)
    for loop in (first, second):
        counter = loop.counters[0]
        composer.values[counter.variable] = builder.plus(count, counter.first - master.first)
        end = builder.const(master.first + counter.trips * master.step)
        composer.run(loop.header, builder.lt(count, end) if master.step > 0 else builder.lt(end, count))
        del composer.values[counter.variable]
    composer.values[master.variable] = builder.plus(count, master.step)
    targets = [loop.ii_target for loop in (first, second) if loop.ii_target]
    first.header = Block(composer.values, stores=composer.stores, stay=stay)
    first.name, first.counters, first.tripcount = f"{first.name}_{second.name}", (master,), None
    first.ii_target = max(targets, default=None)
    del sequence[position + 1 : position + 3]
    return True


def _can_merge(first: Loop, between: Block, second: Loop) -> bool:
    if any(loop.rest or len(loop.counters) != 1 or loop.header.claims for loop in (first, second)):
        return False
    a, b = first.header, second.header
    if between.stores or any(value.op != "const" for value in between.writes.values()):
        return False
    if (a.reads() | a.writes.keys()) & (
        between.writes.keys() | b.writes.keys()
    ) or a.writes.keys() & b.reads():
        return False
    if first.counters[0].step != second.counters[0].step:
        return False
    accesses = [[node for node in block.nodes() if node.op in ("get", "put")] for block in (a, b)]
    return all(
        _stays_ahead(first, early, second, late)
        for early in accesses[0]
        for late in accesses[1]
        if early.attr is late.attr and "put" in (early.op, late.op)
    )


def _stays_ahead(first: Loop, early: Node, second: Loop, late: Node) -> bool:
    """Whether `late` touches no element before the iteration in which `early` does."""
    for x, y, size in zip(indices_of(early), indices_of(late), early.attr.index_limits, strict=True):
        if x.facts.hi < y.facts.lo or y.facts.hi < x.facts.lo:
            return True
        a, b = _progress(first, x, size), _progress(second, y, size)
        if a and b and a[:2] == b[:2] and a[1]:
            lead, apart = divmod(a[2] - b[2], a[1])
            if apart or lead >= 0:
                return True
    return False


def _progress(loop: Loop, index: Node, size: int) -> tuple[dict[Variable, int], int, int] | None:
    """The index as steady variables' coefficients, a step per iteration, and its first value."""
    counter, form, evolution = loop.counters[0], exact_index_form(index, size), Evolution(loop.header)
    steady: dict[Variable, int] = {}
    slope = 0
    for atom, factor in form.terms:
        variable = atom.variable_read()
        if variable is counter.variable:
            slope += factor
        elif variable and evolution.is_invariant(atom):
            steady[variable] = steady.get(variable, 0) + factor
        else:
            return None
    return steady, slope * counter.step, form.offset + slope * counter.first
