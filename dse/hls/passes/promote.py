"""Keeps in a register the element that is set just before a pipeline, and is all that it touches of an array.

The element is stored once, after the loop. A sum such as `c[i][j] += ...` then leaves its nest perfect.
"""

from __future__ import annotations

from dse.hls.ir.access import indices_of
from dse.hls.ir.linear import Evolution, index_form
from dse.hls.ir.regions import Block, Loop, Module, sequences
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Node, Variable, cone


def promote_elements(module: Module) -> None:
    for header, sequence in sequences(module):
        for loop in [region for region in sequence if isinstance(region, Loop)]:
            position = sequence.index(loop)
            before = sequence[position - 1] if position else header
            if not (loop.ii_target and loop.counters and isinstance(before, Block)):
                continue
            for memory in dict.fromkeys(store.attr for store in loop.header.stores):
                if first := _first_store(memory, before, loop.header):
                    after = sequence[position + 1] if position + 1 < len(sequence) else None
                    if not isinstance(after, Block) or after.claims:
                        after = Block()
                        sequence.insert(position + 1, after)
                    _promote(first, before, loop.header, after)


def _accesses(block: Block, memory: Memory) -> list[Node]:
    return [node for node in block.nodes() if node.op in ("get", "put") and node.attr is memory]


def _element(access: Node) -> object:
    """Equal in two blocks where the indices are the same sums of variables."""
    forms = map(index_form, indices_of(access), access.attr.index_limits)
    return [
        ({atom.variable_read() or atom: factor for atom, factor in form.terms}, form.offset, form.bits)
        for form in forms
    ]


def _first_store(memory: Memory, before: Block, body: Block) -> Node | None:
    """The store in `before` that gives the loop's one element its first value."""
    earlier, evolution = _accesses(before, memory), Evolution(body)
    if memory.volatile or not earlier or (first := earlier[-1]).op != "put" or first.args[0].constant != 1:
        return None
    indices = cone(indices_of(first))
    if any(node.op == "read" and node.attr in before.writes for node in indices):
        return None
    stays = all(
        _element(access) == _element(first) and all(map(evolution.is_invariant, indices_of(access)))
        for access in _accesses(body, memory)
    )
    is_certain = any(store.attr is memory and store.args[0].constant == 1 for store in body.stores)
    return first if stays and is_certain else None


def _promote(first: Node, before: Block, body: Block, after: Block) -> None:
    memory = first.attr
    variable = Variable(f"{memory.name}_element", memory.declared)
    before.stores.remove(first)
    before.writes[variable] = first.args[1]

    last = next(store for store in body.stores if store.attr is memory and store.args[0].constant == 1)
    address = Rewriter()
    builder = address.builder
    for node in cone(indices_of(last)):
        address.new(node)
    arguments = [builder.true, builder.read(variable, memory.declared), *map(address.new, indices_of(last))]
    rest = Rewriter(builder)
    rest.stores.append(builder.copy(last, arguments))
    rest.rewrite(after)

    inside = _InRegister(memory, variable)
    inside.rewrite(body)
    body.writes[variable] = inside.value


class _InRegister(Rewriter):
    def __init__(self, memory: Memory, variable: Variable) -> None:
        super().__init__()
        self._memory = memory
        self.value = self.builder.read(variable, variable.declared)

    def visit(self, node: Node) -> Node:
        if node.op not in ("get", "put") or node.attr is not self._memory:
            return super().visit(node)
        if node.op == "put":
            predicate, value, *_ = self.new_args(node)
            self.value = self.builder.select(predicate, value, self.value)
        return self.value
