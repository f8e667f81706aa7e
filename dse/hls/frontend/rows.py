"""Indices that leave their row: carried into the next one, or found to leave the array."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from dse.hls.ir.builder import Builder
from dse.hls.ir.linear import EXACT, linear
from dse.hls.ir.regions import Module
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.storage import flat_index
from dse.hls.ir.values import Facts, Node, Variable


def is_within(index: Node, size: int) -> bool:
    return index.facts.lo >= 0 and index.facts.hi < size


def carried(builder: Builder, indices: Sequence[Node], dims: Sequence[int], may_end: bool) -> list[Node]:
    """The same element with each index in its own dimension. With `may_end`, it may be just past the last."""
    *outer, index = indices
    size, rows = dims[len(outer)], math.prod(dims[: len(outer)])
    if rows == 1 or is_within(index, size):
        return list(indices)
    first = flat_index([max(each.facts.lo, 0) for each in outer], dims[: len(outer)])
    last = min(flat_index([each.facts.hi for each in outer], dims[: len(outer)]), rows)
    index = builder.assume(index, Facts.of(-last * size, (rows - first) * size - 1 + may_end))
    borrowed = max(-(index.facts.lo // size), 0)  # Division wants no sign.
    index, length = builder.plus(index, borrowed * size), builder.const(size)
    outer[-1] = builder.add(outer[-1], builder.plus(builder.div(index, length), -borrowed))
    return [*carried(builder, outer, dims, may_end), builder.rem(index, length)]


def flat_position(builder: Builder, indices: Sequence[Node], dims: Sequence[int]) -> Node:
    flat = builder.false
    for index, size in zip(indices, dims, strict=True):
        flat = index if flat is builder.false else builder.add(builder.times(flat, size), index)
    return flat


def join_indices(module: Module) -> None:
    """For each flat memory, also in the accesses that were lowered before it was found to be one."""
    for block in module.blocks():
        if any(memory.is_flat for memory in block.memories()):
            _Joiner().rewrite(block)


class _Joiner(Rewriter):
    def new_args(self, node: Node) -> list[Node]:
        args = super().new_args(node)
        if node.op in ("get", "put") and node.attr.is_flat:
            rank = len(node.attr.dims)
            flat = flat_position(self.builder, args[-rank:], node.attr.dims)
            args[-rank:] = [*[self.builder.false] * (rank - 1), flat]
        return args


def value_outside(
    indices: Sequence[Node], dims: Sequence[int], sweeps: Mapping[Variable, tuple[int, int]]
) -> int | None:
    """A position outside `dims` that the indices are certain to name, as the counters sweep their values."""
    size = math.prod(dims)
    least = flat_index([each.facts.lo for each in indices], dims)
    most = flat_index([each.facts.hi for each in indices], dims)
    if least >= size or most < 0:
        return least if least >= size else most
    if least >= 0 and most < size:
        return None
    slopes: Counter[Variable] = Counter()
    offset, bits = 0, EXACT
    for dim, index in enumerate(indices):
        form, weight = linear(index, 1), math.prod(dims[dim + 1 :])
        offset, bits = offset + weight * form.offset, min(bits, form.bits)
        for atom, factor in form.terms:
            if (counter := atom.variable_read()) is None or counter not in sweeps:
                return None
            slopes[counter] += weight * factor
    for end in (max, min):
        value = offset + sum(end(slope * at for at in sweeps[each]) for each, slope in slopes.items())
        if value % (1 << bits) >= size:
            return value if least < 0 or bits >= 32 else value % (1 << bits)
    return None
