"""The longest path between registers, through every instance of every module."""

from __future__ import annotations

import bisect
import itertools
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from dse.backends.builtin.mapping.arcs import End, ModuleGraph
from dse.backends.builtin.mapping.netlist import Bit, Netlist
from dse.errors import DseError
from dse.hls.cell_delays import CellDelays
from dse.hls.rtl import MEMORY_ROLES, ArrayPort, RtlDesign

_UNREACHED = float("-inf")
_MOST_NAMES = 8


@dataclass(frozen=True)
class CriticalPath:
    period_ns: float
    logic_levels: int
    description: str


@dataclass(frozen=True)
class _Instance:
    path: str
    """Empty for the top; otherwise it ends in a slash."""
    netlist: Netlist
    graph: ModuleGraph
    first_net: int


class _Circuit:
    """Every instance's nets in one numbering. A port's net stands for the net that drives it."""

    def __init__(
        self, design: RtlDesign, netlists: Mapping[str, Netlist], graphs: Mapping[str, ModuleGraph]
    ) -> None:
        self._netlists, self._graphs = netlists, graphs
        self.instances: list[_Instance] = []
        self.driver: list[int] = []
        self._add(design.top, "")
        for net in range(len(self.driver)):
            source = net
            while self.driver[source] != source:
                source = self.driver[source]
            self.driver[net] = source

    def _add(self, module: str, path: str) -> _Instance:
        instance = _Instance(path, self._netlists[module], self._graphs[module], len(self.driver))
        self.instances.append(instance)
        self.driver += range(instance.first_net, instance.first_net + instance.graph.net_count)
        for cell in instance.netlist.instances:
            child = self._add(cell.type, f"{path}{cell.name}/")
            for port, bits in cell.inputs.items():
                self._drive(child, child.netlist.inputs[port], instance, bits)
            for port, bits in cell.outputs.items():
                self._drive(instance, bits, child, child.netlist.outputs[port])
        return instance

    def _drive(self, load: _Instance, loads: list[Bit], source: _Instance, sources: list[Bit]) -> None:
        for to, of in zip(loads, sources, strict=False):
            if isinstance(to, int) and isinstance(of, int):
                self.driver[load.first_net + to] = source.first_net + of

    def nets_of(self, instance: _Instance) -> list[int]:
        return self.driver[instance.first_net : instance.first_net + instance.graph.net_count]

    def name(self, net: int) -> str | None:
        instance = self.instances[bisect.bisect(self.instances, net, key=lambda i: i.first_net) - 1]
        local = net - instance.first_net
        names = [
            f"{name}[{bits.index(local)}]" if len(bits) > 1 else name
            for name, bits in instance.netlist.names.items()
            if local in bits
        ]
        name = min(names, key=len, default=instance.graph.places.get(local))
        return name and instance.path + name


def _memory_pins(design: RtlDesign) -> Iterator[tuple[str, str]]:
    for argument in design.arguments:
        for bank in argument.banks if isinstance(argument, ArrayPort) else ():
            for port, role in itertools.product(bank.ports, MEMORY_ROLES):
                yield f"{bank.name}_{role}{port.number}", role


class _Analysis:
    def __init__(self, design: RtlDesign, circuit: _Circuit, delays: CellDelays) -> None:
        self.circuit = circuit
        size = len(circuit.driver)
        self.arrival = [_UNREACHED] * size
        self.came_from: dict[int, tuple[int, int]] = {}
        self.ends: list[tuple[int, End, _Instance]] = []
        self.loads: Counter[int] = Counter()
        self._delays = delays
        self._leaving: dict[int, list[tuple[int, float, bool, int]]] = {}
        self._waiting = [0] * size
        for instance in circuit.instances:
            net, graph = circuit.nets_of(instance), instance.graph
            for local, time in graph.starts.items():
                self.arrival[net[local]] = time
            for source, target, delay, routed, levels in graph.arcs:
                self._leaving.setdefault(net[source], []).append((net[target], delay, routed, levels))
                self._waiting[net[target]] += 1
            self.ends += [(net[end.source], end, instance) for end in graph.ends]
            self.loads.update(net[local] for local in graph.loads)
        self._surround(design)
        self._propagate()

    def _surround(self, design: RtlDesign) -> None:
        """The arguments' memories are taken to be block RAMs, and the other ports to meet flip-flops."""
        top, roles, delays = self.circuit.instances[0], dict(_memory_pins(design)), self._delays
        for port, bits in top.netlist.inputs.items():
            for net in bits:
                self.arrival[int(net)] = delays.block_memory_out if port in roles else delays.flip_flop_out
        for port, bits in top.netlist.outputs.items():
            setup = (
                delays.block_memory_data_setup
                if roles.get(port) == "d"
                else delays.block_memory_address_setup
            )
            for position, net in enumerate(bits):
                if isinstance(net, int):
                    name = f"{port}[{position}]" if len(bits) > 1 else port
                    self.ends.append(
                        (self.circuit.driver[net], End(net, setup * (port in roles), True, name), top)
                    )
                    self.loads[self.circuit.driver[net]] += 1

    def _propagate(self) -> None:
        arrival, waiting = self.arrival, self._waiting
        ready = [net for net in self._leaving if waiting[net] == 0]
        for net in ready:
            routing = self._delays.routing(self.loads[net])
            for target, delay, routed, levels in self._leaving.get(net, ()):
                time = arrival[net] + delay + routing * routed
                if time > arrival[target]:
                    arrival[target], self.came_from[target] = time, (net, levels)
                waiting[target] -= 1
                if waiting[target] == 0:
                    ready.append(target)
        if any(waiting):
            stuck = (self.circuit.name(net) for net, count in enumerate(waiting) if count)
            near = next(filter(None, stuck), "an unnamed net")
            raise DseError(f"the netlist has a combinational loop, at or before {near}.")

    def finish(self, net: int, end: End) -> float:
        routed = end.routed or self.loads[net] > 1
        return self.arrival[net] + self._delays.routing(self.loads[net]) * routed + end.setup


def critical_path(
    design: RtlDesign, netlists: Mapping[str, Netlist], delays: CellDelays, graph: type[ModuleGraph]
) -> CriticalPath | None:
    """None if every output is constant."""
    graphs = {name: graph(design.modules[name], netlist, delays) for name, netlist in netlists.items()}
    analysis = _Analysis(design, _Circuit(design, netlists, graphs), delays)
    reached = [entry for entry in analysis.ends if analysis.arrival[entry[0]] != _UNREACHED]
    if not reached:
        return None
    net, end, instance = max(reached, key=lambda entry: analysis.finish(entry[0], entry[1]))
    period = analysis.finish(net, end) + delays.uncertainty
    if isinstance(end.register, str):
        names: list[str | None] = [instance.path + end.register]
    else:
        names = [analysis.circuit.name(instance.first_net + end.register) or f"{instance.path}(a register)"]
    levels = 0
    while net in analysis.came_from:
        names.append(analysis.circuit.name(net))
        net, passed = analysis.came_from[net]
        levels += passed
    names.append(analysis.circuit.name(net) or "(a register)")
    steps = [name for name in reversed(names) if name]
    if len(steps) > _MOST_NAMES:
        steps = [*steps[: _MOST_NAMES // 2], "...", *steps[-_MOST_NAMES // 2 :]]
    return CriticalPath(round(period, 3), levels, " -> ".join(steps))
