"""Flattens a counted nest around a pipelined loop into one loop, so that the pipeline fills once.

The code before the inner loop then runs in its first iteration, and the code after it in its last.
"""

from __future__ import annotations

from dse.hls.ir.regions import Block, Loop, Module, sequences
from dse.hls.ir.rewrite import Composer
from dse.hls.ir.values import Node, cone


def flatten(module: Module) -> None:
    for header, sequence in sequences(module):
        for position, region in enumerate(sequence):
            before = sequence[position - 1] if position else header
            if isinstance(region, Loop) and isinstance(before, Block) and (parts := _nest(region)):
                _flatten(before, region, *parts)
    for loop in module.loops():
        if loop.flatten and len(loop.counters) < 2:
            module.warn(
                loop.where, "pragma LOOP_FLATTEN is not honoured: it needs a perfect nest of fixed counts"
            )


def _nest(outer: Loop) -> tuple[Loop, Block] | None:
    if not 1 <= len(outer.rest) <= 2 or not outer.counters or outer.flatten is False:
        return None
    inner, after = outer.rest[0], outer.rest[1] if len(outer.rest) == 2 else Block()
    if not isinstance(inner, Loop) or not isinstance(after, Block) or inner.rest or not inner.counters:
        return None
    if not (inner.flatten or (inner.flatten is None and inner.ii_target)):
        return None
    if outer.header.memories() or after.memories() & inner.header.memories():
        return None
    return inner, after


def _flatten(before: Block, outer: Loop, inner: Loop, after: Block) -> None:
    composer = Composer()
    builder, opening, body = composer.builder, outer.header, inner.header
    stay = composer.test_of(opening)
    counters = {counter.variable: counter for counter in inner.counters}
    for variable, counter in counters.items():
        before.writes[variable] = opening.writes.pop(variable)
        composer.values[variable] = builder.assume(composer.value(variable), counter.span)

    def all_at(end: str) -> Node:
        tests = [
            builder.eq(composer.value(each), builder.const(getattr(counters[each], end))) for each in counters
        ]
        return builder.tree(builder.and_, tests)

    first, last = all_at("first"), all_at("last")
    changing = opening.writes.keys() | body.writes.keys()
    steady = frozenset(
        variable
        for variable, value in opening.writes.items()
        if variable not in body.writes
        and not any(node.op == "read" and node.attr in changing for node in cone([value]))
    )
    composer.run(opening, first, always=steady)
    composer.run(body, builder.true)
    composer.run(after, last)
    for variable, counter in counters.items():
        composer.values[variable] = builder.select(
            last, builder.const(counter.first), composer.value(variable)
        )
    outer.header = Block(composer.values, stores=composer.stores, stay=stay, claims=body.claims)
    outer.rest, outer.counters = [], (*inner.counters, *outer.counters)
    outer.name, outer.where = f"{outer.name}_{inner.name}", inner.where
    outer.ii_target, outer.flatten = inner.ii_target, outer.flatten or inner.flatten
    outer.ii_is_automatic, outer.tripcount = inner.ii_is_automatic, None
