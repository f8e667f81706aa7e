"""What a block's schedule must respect: each operation's inputs, its cost, and what must come before it."""

from __future__ import annotations

from collections import defaultdict

from dse.hls.ir.builder import BOOLEAN
from dse.hls.ir.regions import Block, Loop
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Node, Variable, cone
from dse.hls.passes.costs import Cost, condition_delays, operation_cost
from dse.hls.passes.dependences import Dependences
from dse.hls.target import Target


class Graph:
    """A block's operations, with a node added for each write and for each test."""

    def __init__(self, block: Block, loop: Loop | None, target: Target, multiplier_limit: int | None) -> None:
        self.target, self.multiplier_limit = target, multiplier_limit
        self.test = block.stay and Node("test", (block.stay,), None, BOOLEAN, block.stay.where)
        self.writes = {
            variable: Node(
                "write", (value, *filter(None, [block.enables.get(variable)])), variable, BOOLEAN, value.where
            )
            for variable, value in block.writes.items()
        }
        choice = [Node("choice", (block.choice,), None, BOOLEAN, None)] if block.choice else []
        first = cone([block.stay]) if block.stay else []
        self.order = [node for node in first if node.live] + ([self.test] if self.test else [])
        in_test = set(first)
        self.order += [node for node in block.nodes() if node.live and node not in in_test]
        self.order += [*self.writes.values(), *choice]
        self.rank = {node: rank for rank, node in enumerate(self.order)}
        self.inputs = {
            node: [arg for arg in node.args if arg.live and arg.op != "const"] for node in self.order
        }
        self.costs: dict[Node, Cost | None] = {
            node: None
            if node.is_wiring or node.op in ("const", "lane")
            else operation_cost(node, target, multiplier_limit is not None)
            for node in self.order
        }
        self.condition_ns = condition_delays(self.order, target)
        self.reads: dict[Variable, Node] = {node.attr: node for node in self.order if node.op == "read"}
        accesses = [node for node in self.order if node.op in ("load", "store")]
        self.dependences = Dependences(block, accesses, loop, target.technology.reads_old_word)
        self.after: dict[Node, list[tuple[Node, int]]] = defaultdict(list)
        for earlier, later, gap in self.dependences.within_iteration():
            self.after[later].append((earlier, gap))
        self.volatile: dict[Memory, list[Node]] = defaultdict(list)
        """Each volatile array's accesses, none of which may start before an earlier one."""
        for access in accesses:
            if (memory := access.attr.bank.memory).volatile:
                self.after[access] += [(earlier, 0) for earlier in self.volatile[memory][-1:]]
                self.volatile[memory].append(access)
        for variable, write in self.writes.items():
            self.after[write] += [(self.reads[variable], 0)] if variable in self.reads else []
        if self.test:
            for effect in (*accesses, *self.writes.values()):
                self.after[effect].append((self.test, 0))
        self.users: dict[Node, list[Node]] = defaultdict(list)
        for node in self.order:
            for source in (*self.inputs[node], *(earlier for earlier, _ in self.after.get(node, ()))):
                self.users[source].append(node)
