"""Keeps in a register the element that one iteration of a pipeline stores and the next loads.

The first iteration's value is loaded before the loop. Without this a running sum in an array would wait
for the memory in every iteration.
"""

from __future__ import annotations

from collections import defaultdict

from dse.hls.ir.access import indices_of
from dse.hls.ir.linear import Evolution, index_form
from dse.hls.ir.regions import Block, Loop, Module, sequences
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Node, Variable


def carry_in_registers(module: Module) -> None:
    for _, sequence in sequences(module):
        for loop in [region for region in sequence if isinstance(region, Loop) and region.ii_target]:
            if pairs := _carried_pairs(loop):
                sequence.insert(sequence.index(loop), _carry(loop.header, pairs))


def _carried_pairs(loop: Loop) -> dict[Node, Node]:
    block = loop.header
    stores: dict[Memory, list[Node]] = defaultdict(list)
    for each in block.stores:
        stores[each.attr].append(each)
    sole = {memory: found[0] for memory, found in stores.items() if len(found) == 1 and not memory.volatile}
    if not sole:
        return {}
    evolution = Evolution(block)
    return {
        load: store
        for load in block.nodes()
        if load.op == "get"
        and (store := sole.get(load.attr))
        and load.id < store.id
        and load.args[0].constant == store.args[0].constant == 1
        and _loads_next(load, store, evolution)
    }


def _loads_next(load: Node, store: Node, evolution: Evolution) -> bool:
    for read, written, size in zip(indices_of(load), indices_of(store), load.attr.index_limits, strict=True):
        a, b = index_form(read, size), index_form(written, size)
        moved = evolution.shift(a.terms, 1, {})
        if read.loaded or a.terms != b.terms or moved is None or a.offset + moved[0] != b.offset:
            return False
        if moved[1] <= size.bit_length():
            return False
    return True


def _carry(block: Block, pairs: dict[Node, Node]) -> Block:
    variables = {load: Variable(f"{load.attr.name}_carried", load.attr.facts) for load in pairs}
    first = Block({variable: load for load, variable in variables.items()})
    Rewriter().rewrite(first)
    block.writes |= {variables[load]: store.args[1] for load, store in pairs.items()}

    class FromRegister(Rewriter):
        def visit(self, node: Node) -> Node:
            return (
                self.builder.read(variables[node], node.facts) if node in variables else super().visit(node)
            )

    FromRegister().rewrite(block)
    return first
