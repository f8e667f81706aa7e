"""Rebuilds blocks through a fresh Builder, which simplifies them again on the way."""

from __future__ import annotations

from dse.hls.ir.builder import Builder
from dse.hls.ir.regions import Block
from dse.hls.ir.values import Node, Variable


class Rewriter:
    """A pass overrides `visit` for the nodes that it changes."""

    def __init__(self, builder: Builder | None = None) -> None:
        self.builder = Builder() if builder is None else builder
        self.stores: list[Node] = []
        self.mapped: dict[Node, Node] = {}

    def new(self, node: Node) -> Node:
        made = self.mapped.get(node)
        if made is None:
            made = self.mapped[node] = self.visit(node)
            made.name = made.name or node.name
        return made

    def new_args(self, node: Node) -> list[Node]:
        mapped = self.mapped
        args = [mapped.get(arg) or self.new(arg) for arg in node.args]
        self.builder.where = node.where
        return args

    def visit(self, node: Node) -> Node:
        made = self.builder.copy(node, self.new_args(node))
        if made.op in ("put", "store"):
            self.stores.append(made)
        return made

    def rewrite(self, block: Block) -> None:
        for node in block.nodes():
            self.new(node)
        block.writes = {variable: self.new(value) for variable, value in block.writes.items()}
        block.enables = {variable: self.new(value) for variable, value in block.enables.items()}
        block.arguments = [self.new(value) for value in block.arguments]
        block.stay = block.stay and self.new(block.stay)
        block.choice = block.choice and self.new(block.choice)
        block.stores = self.stores


class Composer:
    """Runs several blocks one after another as a single block."""

    def __init__(self) -> None:
        self.builder = Builder()
        self.values: dict[Variable, Node] = {}
        self.stores: list[Node] = []

    def value(self, variable: Variable) -> Node:
        return self.values.get(variable) or self.builder.read(variable, variable.facts)

    def test_of(self, header: Block) -> Node:
        """A loop's condition, on the values so far."""
        assert header.stay is not None
        return self.run(Block(stay=header.stay), self.builder.true).new(header.stay)

    def run(self, block: Block, condition: Node, always: frozenset[Variable] = frozenset()) -> Rewriter:
        """Append `block` under `condition`, from which the writes of `always` are exempt."""
        step = _Step(self, condition)
        for node in block.nodes():
            step.new(node)
        self.stores += step.stores
        self.values |= {
            variable: self.builder.select(
                self.builder.true if variable in always else condition, step.new(value), self.value(variable)
            )
            for variable, value in block.writes.items()
        }
        return step


class _Step(Rewriter):
    def __init__(self, composer: Composer, condition: Node) -> None:
        super().__init__(composer.builder)
        self._composer = composer
        self._condition = condition

    def visit(self, node: Node) -> Node:
        if node.op == "read":
            return self.builder.assume(self._composer.value(node.attr), node.facts)
        if node.op not in ("get", "put"):
            return super().visit(node)
        predicate, *rest = self.new_args(node)
        made = self.builder.copy(node, [self.builder.and_(predicate, self._condition), *rest])
        if node.op == "put":
            self.stores.append(made)
        return made
