"""One attempt at scheduling a block: every operation as early as its inputs, its ports and the clock allow.

In a pipeline a dependence on an earlier iteration pushes its reader later, and the change ripples on.
An operation that is pushed again and again lies on a cycle that does not fit in the II.
"""

from __future__ import annotations

import heapq
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from dse.hls.ir.storage import Bank
from dse.hls.ir.values import Node, cone
from dse.hls.passes.costs import Cost
from dse.hls.passes.dependences import hazard
from dse.hls.passes.graph import Graph
from dse.hls.passes.sharing import Pool, allocated_multipliers

_MAX_PUSHES = 10
_HAZARDS = {"RAW": ("write", "read"), "WAR": ("read", "write"), "WAW": ("write", "write")}


class Arrival(NamedTuple):
    cycle: int
    ns: float
    lut: frozenset[object] | None = None
    """Where it is bitwise logic, the inputs of the LUT that gives it."""


@dataclass
class Miss(Exception):
    """The II is too small, by about `cycles`."""

    reason: str
    cycles: int = 1


class Placement:
    def __init__(
        self,
        graph: Graph,
        ii: int | None,
        floors: dict[Node, int] | None = None,
        pools: dict[Node, Pool] | None = None,
    ) -> None:
        self._graph, self._ii = graph, ii
        self.pools = pools or allocated_multipliers(graph)
        self._floors = dict(floors or {})
        self._taken: dict[tuple[object, int, int], Node] = {}
        self._arrivals: dict[Node, Arrival] = {}
        self._write_ports = {
            bank: self._writable(bank, each) for bank, each in graph.dependences.by_bank.items()
        }
        self._spare = {
            bank: (ii or 0) - sum(access.op == "store" for access in accesses)
            for bank, accesses in graph.dependences.by_bank.items()
        }
        self.times: dict[Node, int] = {}
        self.ports: dict[Node, int] = {}
        for node in graph.order:
            self._place(node)
        if ii:
            self._close_cycles(ii)

    @property
    def length(self) -> int:
        return max(self.times.values(), default=0) + 1

    def _writable(self, bank: Bank, accesses: list[Node]) -> tuple[int, ...]:
        """A second writer would force a small memory into block RAM, so only an II gets one."""
        ports = bank.memory.ports.writes
        needed = self._ii is not None and sum(access.op == "store" for access in accesses) > self._ii
        return ports[:1] if bank.memory.is_small and not needed else ports

    def _readable(self, bank: Bank) -> tuple[int, ...]:
        """A pipeline gets as many copies of a table as its II needs."""
        ports = bank.memory.ports.reads
        if not (self._ii and bank.memory.may_be_copied):
            return ports
        copies = -(-len(self._graph.dependences.by_bank[bank]) // (2 * self._ii))
        return tuple(2 * copy + port for copy in range(copies) for port in ports)

    def _place(self, node: Node) -> bool:
        """Whether its result now comes later than it did."""
        graph, arrivals = self._graph, self._arrivals
        cost, inputs = graph.costs[node], graph.inputs[node]
        cycle, ns = 0, 0.0
        for arg in inputs:
            its_cycle, its_ns, _ = arrivals[arg]
            if its_cycle > cycle or (its_cycle == cycle and its_ns > ns):
                cycle, ns = its_cycle, its_ns
        if cost is None and len(inputs) == 1 and arrivals[inputs[0]].lut is None:
            result = arrivals[inputs[0]]
        elif cost is None:
            result = Arrival(cycle, ns, self._wired_lut(node, inputs, cycle, ns))
        else:
            floor = max(self._floors.get(node, 0), self.times.get(node, 0))
            for earlier, gap in graph.after.get(node, ()):
                floor = max(floor, self.times[earlier] + gap)
            if floor > cycle:
                cycle, ns = floor, 0.0
            finish, lut = self._merged(inputs, cycle, ns, cost) if cost.merges else (ns + cost.before, None)
            steered = cost.before + graph.condition_ns.get(node, 0.0)
            if node in graph.condition_ns and (condition := arrivals.get(node.args[0])):
                finish = max(finish, steered + (condition.ns if condition.cycle == cycle else 0.0))
            start = cycle + 1 if finish > graph.target.budget_ns and finish > ns > 0 else cycle
            start = self._reserve(node, start)
            if start > cycle:
                finish, lut = steered, frozenset(inputs) if cost.merges else None
            self.times[node] = start
            result = (
                Arrival(start + cost.latency, cost.after) if cost.latency else Arrival(start, finish, lut)
            )
        changed = arrivals.get(node) != result
        arrivals[node] = result
        return changed

    def _wired_lut(self, node: Node, inputs: list[Node], cycle: int, ns: float) -> frozenset[object] | None:
        luts = [self._arrivals[arg].lut for arg in inputs if self._arrivals[arg][:2] == (cycle, ns)]
        if not luts or None in luts:
            return None
        widest = max(luts, key=lambda lut: len(lut or ())) or frozenset()
        # A shifted bit's inputs are other bits than the unshifted one's.
        return frozenset((node, each) for each in widest) if node.op in ("shl", "shr") else widest

    def _merged(
        self, inputs: list[Node], cycle: int, ns: float, cost: Cost
    ) -> tuple[float, frozenset[object]]:
        """Bitwise logic joins the LUT of its latest inputs if all the inputs still fit in one."""
        lut: set[object] = set()
        finish = ns
        for arg in inputs:
            arrival = self._arrivals[arg]
            if arrival.cycle == cycle and arrival.lut and arrival.ns > ns - cost.before / 2:
                lut |= arrival.lut
            else:
                lut.add(arg)
                finish = max(finish, (arrival.ns if arrival.cycle == cycle else 0.0) + cost.before)
        fits = len(lut) <= self._graph.target.technology.lut_inputs
        return (finish, frozenset(lut)) if fits else (ns + cost.before, frozenset(inputs))

    def _reserve(self, node: Node, start: int) -> int:
        """The first cycle from `start` on with a free port or multiplier, if it needs one."""
        resource: object
        if node.op in ("load", "store"):
            resource = bank = node.attr.bank
            options = self._readable(bank) if node.op == "load" else self._write_ports[bank]
        elif pool := self.pools.get(node):
            resource, options = pool.name, tuple(range(pool.units))
        else:
            return start
        ii = self._ii
        # A load must leave the writers enough slots on a port that is their only one.
        is_load = node.op == "load" and not bank.memory.may_be_copied
        scarce = self._write_ports[bank] if ii and is_load and len(self._write_ports[bank]) == 1 else ()
        if node in self.ports:
            del self._taken[resource, self.ports[node], self.times[node] % ii if ii else self.times[node]]
            if self.ports[node] in scarce:
                self._spare[bank] += 1
        for cycle in range(start, start + (ii or len(self._taken) + 1)):
            for port in options:
                slot = resource, port, cycle % ii if ii else cycle
                if slot not in self._taken and not (port in scarce and self._spare[bank] <= 0):
                    self._taken[slot], self.ports[node] = node, port
                    if port in scarce:
                        self._spare[bank] -= 1
                    return cycle
        raise Miss(f"no port or multiplier is free for the operation at {node.where}")

    def _close_cycles(self, ii: int) -> None:
        graph = self._graph
        pushes: Counter[Node] = Counter()
        writes = list(graph.writes.values())
        while True:
            if graph.test and self.times[graph.test] >= ii:
                raise Miss(self._late_test(), self.times[graph.test] + 1 - ii)
            late = self._late_readers(writes, ii)
            if not late:
                late = self._late_accesses(ii)
            if not late:
                return
            for node, (time, reason, distance) in late.items():
                pushes[node] += 1
                if pushes[node] > _MAX_PUSHES:
                    raise Miss(reason, -((self.times[node] - time) // distance))
                self._floors[node] = time
            writes = self._ripple(list(late))

    def _late_test(self) -> str:
        graph = self._graph
        assert graph.test is not None
        waited = [node.attr.name for node in cone([graph.test]) if node.op == "read" and self.times.get(node)]
        cause = f"waits for '{waited[0]}' of the iteration before" if waited else "takes more than one cycle"
        return f"the exit test at {graph.test.where} {cause}"

    def _late_readers(self, writes: list[Node], ii: int) -> dict[Node, tuple[int, str, int]]:
        late = {}
        for write in writes:
            read = self._graph.reads.get(write.attr)
            if read and (time := self.times[write] + 1 - ii) > self.times[read]:
                value = f"'{write.attr.name}'" + (f", computed at {write.where}," if write.where else "")
                late[read] = time, f"dependence: {value} is needed by the next iteration", 1
        return late

    def _late_accesses(self, ii: int) -> dict[Node, tuple[int, str, int]]:
        late = {}
        for earlier, later, distance, time in self._graph.dependences.violations(self.times, ii):
            first, second = _HAZARDS[hazard(earlier, later)]
            reason = (
                f"dependence: the {second} of '{later.attr.bank.memory.name}' at {later.where} may meet the "
                f"{first} at {earlier.where} of {distance} iteration{'s' * (distance > 1)} before"
            )
            late[later] = time, reason, distance
        for memory, accesses in self._graph.volatile.items():
            opening, time = accesses[0], self.times[accesses[-1]] - ii
            if time > self.times[opening] and opening not in late:
                reason = f"dependence: '{memory.name}' is volatile, so its accesses keep their order"
                late[opening] = time, reason, 1
        return late

    def _ripple(self, nodes: list[Node]) -> list[Node]:
        """Place these again, and whatever that moves. Returns the writes among them."""
        graph, queued, writes = self._graph, set(nodes), []
        pending = sorted(graph.rank[node] for node in nodes)
        while pending:
            node = graph.order[heapq.heappop(pending)]
            if self._place(node):
                writes += [node] if node.op == "write" else []
                for user in graph.users.get(node, ()):
                    if user not in queued:
                        queued.add(user)
                        heapq.heappush(pending, graph.rank[user])
        return writes
