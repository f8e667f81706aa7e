"""Finds which bits of each value, register and memory are ever used."""

from __future__ import annotations

import heapq
from collections import defaultdict

from dse.hls.ir.access import predicates_of, values_of
from dse.hls.ir.regions import Module
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Node, Variable, low_mask

_ALL = -1


def _argument_demands(node: Node) -> tuple[int, ...]:
    """For its arguments in order. It demands nothing of any that are left over."""
    op, live = node.op, node.live
    if op in ("and", "xor", "merge", "wrap", "assume", "public"):
        return live, live
    if op in ("shl", "shr"):
        return (live >> node.attr if op == "shl" else live << node.attr,)
    if op == "select":
        return 1, live, live
    if op in ("add", "sub", "mul"):
        return (low_mask(node.width),) * 2
    if op == "or":
        return live & ~(node.args[1].constant or 0), live
    if op == "shlv":
        return low_mask(node.width), _ALL
    return (_ALL,) * (1 if op == "store" else len(node.args))


class _Demands:
    def __init__(self, module: Module) -> None:
        self._pending: list[tuple[int, Node]] = []
        self._queued: set[Node] = set()
        self._writers: dict[Variable | Memory, list[Node]] = defaultdict(list)
        self._guards: dict[Variable | Memory, list[Node]] = defaultdict(list)
        self._roots: list[Node] = []
        for block in module.blocks():
            for node in block.nodes():
                node.live = 0
                if node.op == "read":
                    node.attr.live = 0
            for variable, value in block.writes.items():
                variable.live = 0
                self._writers[variable].append(value)
            for variable, enable in block.enables.items():
                self._guards[variable].append(enable)
            for store in block.stores:
                self._writers[store.attr.bank.memory] += values_of(store)
                self._guards[store.attr.bank.memory] += [store, *predicates_of(store)]
            self._roots += [node for node in (block.stay, block.choice) if node]
        for memory in (*module.memories, *module.views):
            if isinstance(memory, Memory):
                memory.live = 0

    def need(self, node: Node, demand: int) -> None:
        live = node.live | node.facts.live_bits(demand)
        if live != node.live:
            node.live = live
            if node.op != "const" and node not in self._queued:
                self._queued.add(node)
                heapq.heappush(self._pending, (-node.id, node))

    def need_writes(self, holder: Variable | Memory, demand: int) -> None:
        for value in self._writers.get(holder, ()):
            self.need(value, demand)
        for guard in self._guards.get(holder, ()):
            self.need(guard, 1)

    def need_stored(self, holder: Variable | Memory, demand: int) -> None:
        live = holder.live | holder.facts.live_bits(demand)
        if live != holder.live:
            holder.live = live
            self.need_writes(holder, live)

    def settle(self) -> None:
        for root in self._roots:
            self.need(root, 1)
        while self._pending:
            node = heapq.heappop(self._pending)[1]
            self._queued.remove(node)
            if node.op == "read":
                self.need_stored(node.attr, node.live)
            elif node.op == "lane":
                self.need_stored(node.args[0].attr.bank.memory, node.live)
            for arg, demand in zip(node.args, _argument_demands(node), strict=False):
                self.need(arg, demand)


def infer_widths(module: Module) -> None:
    demands = _Demands(module)
    outside: list[Variable | Memory] = [view for view in module.views if isinstance(view, Memory)]
    for holder in (*outside, *module.externals()):
        demands.need_writes(holder, low_mask(holder.declared.width))
    if module.result:
        demands.need_stored(module.result, _ALL)
    for call in module.calls():
        for theirs, ours in call.bindings():
            demands.need_stored(ours, theirs.live)
    demands.settle()
