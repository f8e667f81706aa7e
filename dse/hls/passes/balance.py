"""Adds a long sum as a tree, the terms that come latest last, wherever that makes it shallower."""

from __future__ import annotations

import heapq
from collections import Counter

from dse.hls.ir.linear import Evolution
from dse.hls.ir.products import DSP_LATENCY
from dse.hls.ir.regions import Block, Loop, Module
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.values import Node, Variable

_LEVELS = {"load": 2, "mul": 2 * DSP_LATENCY, "lane": 0, "const": 0}
"""Roughly, in adders. Any other operation is one."""
_RECURRENT = 1 << 20
"""The depth of a value from the iteration before, whose path through the sum may set the II."""


def balance_sums(module: Module) -> None:
    loops = {loop.header: loop for loop in module.loops() if loop.ii_target}
    for block in module.blocks():
        nodes = block.nodes()
        if sum(node.op == "add" for node in nodes) > 1:
            depths = _depths(block, loops.get(block))
            if sums := _deep_sums(block, depths):
                _Balancer(sums, depths).rewrite(block)


def _depths(block: Block, pipeline: Loop | None) -> dict[Node, int]:
    carried: set[Variable] = set()
    if pipeline:
        counters = {*Evolution(block).steps, *(counter.variable for counter in pipeline.counters)}
        carried = block.writes.keys() - counters
    depths: dict[Node, int] = {}
    for node in block.nodes():
        if node.op == "read":
            depths[node] = _RECURRENT * (node.attr in carried)
            continue
        latest = max((depths[arg] for arg in node.args), default=0)
        if node.op == "load":
            latest %= _RECURRENT  # What gives an address is mostly a counter of some kind.
        depths[node] = latest + (0 if node.is_wiring else _LEVELS.get(node.op, 1))
    return depths


def _deep_sums(block: Block, depths: dict[Node, int]) -> dict[Node, list[Node]]:
    """The terms of each sum that a tree would finish sooner. A partial sum with other uses is a term."""
    nodes = block.nodes()
    uses = Counter(arg for node in nodes for arg in node.args)
    uses.update([*block.essential_roots(), *block.writes.values()])
    inner: set[Node] = set()
    sums = {}
    for root in reversed(nodes):
        if root in inner or not (root.op == "add" or _is_wrapped_sum(root, 0, uses)):
            continue
        terms, pending = [], list(root.args)
        while pending:
            node = pending.pop()
            # Under a wrap, one to as many bits or more changes nothing.
            is_part = node.op == "add" or (root.op == "wrap" and _is_wrapped_sum(node, root.attr[0], uses))
            if is_part and uses[node] == 1:
                inner.add(node)
                pending += node.args
            else:
                terms.append(node)
        if len(terms) > 2 and _tree_depth([depths[term] for term in terms]) < depths[root]:
            sums[root] = terms[::-1]
    return sums


def _is_wrapped_sum(node: Node, bits: int, uses: Counter[Node]) -> bool:
    return node.op == "wrap" and node.attr[0] >= bits and node.args[0].op == "add" and uses[node.args[0]] == 1


def _tree_depth(depths: list[int]) -> int:
    heapq.heapify(depths)
    while len(depths) > 1:
        heapq.heappop(depths)
        heapq.heapreplace(depths, depths[0] + 1)
    return depths[0]


class _Balancer(Rewriter):
    def __init__(self, sums: dict[Node, list[Node]], depths: dict[Node, int]) -> None:
        super().__init__()
        self._sums, self._depths = sums, depths

    def visit(self, node: Node) -> Node:
        if node not in self._sums:
            return super().visit(node)
        heap = sorted((self._depths[term], at, self.new(term)) for at, term in enumerate(self._sums[node]))
        self.builder.where = node.where
        while len(heap) > 1:
            (_, at, a), (depth, _, b) = heapq.heappop(heap), heapq.heappop(heap)
            heapq.heappush(heap, (depth + 1, at, self.builder.add(a, b)))
        total = heap[0][2]
        return self.builder.assume(
            self.builder.wrap(total, *node.attr) if node.op == "wrap" else total, node.facts
        )
