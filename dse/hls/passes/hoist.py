"""Moves before an innermost loop each load that gives the same element in every iteration."""

from __future__ import annotations

from dse.hls.ir.access import indices_of
from dse.hls.ir.regions import Block, Loop, Module, sequences
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.values import Node, Variable, cone


def hoist_loads(module: Module) -> None:
    for header, sequence in sequences(module):
        for loop in [region for region in sequence if isinstance(region, Loop) and not region.rest]:
            loads, steady = _invariant_loads(loop.header)
            if not loads:
                continue
            position = sequence.index(loop)
            before = sequence[position - 1] if position else header
            # A claim is about its own block's accesses.
            if not isinstance(before, Block) or before.claims:
                before = Block()
                sequence.insert(position, before)
            variables = {load: Variable(f"{load.attr.name}_held", load.facts) for load in loads}
            _load_in(before, variables, steady)
            _FromRegisters(variables).rewrite(loop.header)


def _invariant_loads(block: Block) -> tuple[list[Node], set[Node]]:
    """With all the nodes that do not change. A load whose condition changes moves only if it is in range."""
    written = {store.attr for store in block.stores}
    steady: set[Node] = set()
    for node in block.nodes():
        if node.op == "read":
            is_steady = node.attr not in block.writes
        elif node.op == "get":
            is_safe = node.args[0] in steady or all(index.op == "const" for index in indices_of(node))
            is_fixed = node.attr not in written and not node.attr.volatile
            is_steady = is_fixed and is_safe and steady.issuperset(indices_of(node))
        else:
            is_steady = node.op != "put" and steady.issuperset(node.args)
        if is_steady:
            steady.add(node)
    return [node for node in block.nodes() if node.op == "get" and node in steady], steady


def _load_in(before: Block, variables: dict[Node, Variable], steady: set[Node]) -> None:
    own = Rewriter()
    own.rewrite(before)

    class Moved(Rewriter):
        def visit(self, node: Node) -> Node:
            if node not in steady:
                return self.builder.true  # The condition of a load that is safe without it.
            if node.op == "read" and node.attr in before.writes:
                return self.builder.assume(before.writes[node.attr], node.facts)
            return super().visit(node)

    moved = Moved(own.builder)
    for node in cone(variables):
        moved.new(node)
    before.writes |= {variable: moved.new(load) for load, variable in variables.items()}


class _FromRegisters(Rewriter):
    def __init__(self, variables: dict[Node, Variable]) -> None:
        super().__init__()
        self._variables = variables

    def visit(self, node: Node) -> Node:
        variable = self._variables.get(node)
        return self.builder.read(variable, node.facts) if variable else super().visit(node)
