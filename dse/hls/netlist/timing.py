"""Estimates a module's longest paths from its LUTs and their loads, a signal at a time."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from dse.hls.cell_delays import CellDelays
from dse.hls.netlist.area import ARITHMETIC, Packing
from dse.hls.netlist.cells import Gate, Netlist
from dse.hls.netlist.unit_timing import CLOCK, Paths

_Times = dict[str, float]
"""The longest delay from each input port, and from the clock."""
_Edges = list[tuple[int, float]]
"""Bits, each with the delay from it."""


def period(paths: Paths, memory_ports: Iterable[str], delays: CellDelays) -> float:
    """With a block RAM on each of `memory_ports`, and a flip-flop on any other."""
    starts = {CLOCK: 0.0} | dict.fromkeys(memory_ports, delays.block_memory_out)
    ends = dict.fromkeys(starts, delays.routing(1) + delays.block_memory_data_setup) | {CLOCK: 0.0}
    return delays.uncertainty + max(
        starts.get(source, delays.flip_flop_out) + delay + ends.get(target, delays.routing(1))
        for target, times in paths.items()
        for source, delay in times.items()
    )


def module_paths(
    netlist: Netlist, packing: Packing, children: Mapping[str, Paths], delays: CellDelays
) -> Paths:
    """`children` are by the names that its cells give them."""
    return _Timer(netlist, packing, delays).paths(children)


class _Timer:
    def __init__(self, netlist: Netlist, packing: Packing, delays: CellDelays) -> None:
        self._netlist, self._delays, self._cuts = netlist, delays, packing.cuts
        self._loads = Counter(packing.loads)
        self._signals = [0, 0]
        """For each bit, the first of its signal."""
        for signal in netlist.signals:
            self._signals += [signal.first] * signal.width
        by_loads = {loads: delays.routing(loads) for loads in {0, *self._loads.values()}}
        self._routing = [by_loads[0]] * len(self._signals)
        for bit, loads in self._loads.items():
            self._routing[bit] = by_loads[loads]
        self._gates = {gate.output.first: gate for gate in netlist.gates}
        self._from_cells: dict[int, tuple[_Edges, float | None]] = {}
        self._times: dict[int, _Times] = {
            signal.first: {name: 0.0} for name, signal in netlist.inputs.items()
        }
        self._times |= {each.output.first: {CLOCK: delays.flip_flop_out} for each in netlist.registers}

    def paths(self, children: Mapping[str, Paths]) -> Paths:
        ends: _Edges = []
        inner = 0.0
        for cell in self._netlist.cells:
            for target, times in children[cell.module].items():
                edges = [
                    edge for port in times for edge in self._crossing(cell.inputs.get(port, ()), times[port])
                ]
                if target == CLOCK:
                    ends += edges
                    inner = max(inner, times.get(CLOCK, 0.0))
                elif signal := cell.outputs.get(target):
                    self._from_cells[signal.first] = edges, times.get(CLOCK)
        for register in self._netlist.registers:
            live = [
                bit
                for bit, held in zip(register.data, register.output.bits, strict=False)
                if self._loads[held]
            ]
            # A flip-flop stands beside logic that feeds it alone.
            apart = [bit for bit in live if self._loads[bit] > 1 or self._signals[bit] not in self._gates]
            ends += [(bit, 0.0) for bit in live] + self._routed(apart, 0.0)
            ends += self._routed([register.enable] * bool(live), self._delays.flip_flop_enable_setup)
        outputs = {
            name: self._latest(self._crossing(bits, 0.0)) for name, bits in self._netlist.outputs.items()
        }
        return outputs | {CLOCK: self._latest(ends, inner)}

    def _routed(self, bits: Iterable[int], delay: float) -> _Edges:
        routing = self._routing
        return [(bit, routing[bit] + delay) for bit in bits]

    def _crossing(self, bits: Iterable[int], delay: float) -> _Edges:
        """A net through a port is counted where it ends, and only its other loads here."""
        return self._routed(bits, delay - self._delays.routing(1))

    def _latest(self, edges: _Edges, from_clock: float | None = None) -> _Times:
        by_signal: dict[int, float] = {}
        signals = self._signals
        for bit, delay in edges:
            if delay > by_signal.setdefault(signals[bit], 0.0):
                by_signal[signals[bit]] = delay
        by_signal.pop(0, None)
        latest = {} if from_clock is None else {CLOCK: from_clock}
        for signal, delay in by_signal.items():
            for source, time in self._arrival(signal).items():
                if time + delay > latest.setdefault(source, 0.0):
                    latest[source] = time + delay
        return latest

    def _arrival(self, signal: int) -> _Times:
        if signal not in self._times:
            self._times[signal] = {}  # A bit may depend on another of its own signal.
            if gate := self._gates.get(signal):
                self._times[signal] = self._latest(self._gate_edges(gate))
            elif signal in self._from_cells:
                self._times[signal] = self._latest(*self._from_cells[signal])
        return self._times[signal]

    def _gate_edges(self, gate: Gate) -> _Edges:
        delays, used = self._delays, list(filter(self._loads.get, gate.output.bits))
        if gate.op not in ARITHMETIC:
            cuts = list(filter(None, map(self._cuts.get, used)))
            wires = [(bit, 0.0) for cut in cuts if len(cut) == 1 for bit in cut]
            return wires + self._routed(set[int]().union(*(cut for cut in cuts if len(cut) > 1)), delays.lut)
        width = (
            max(used, default=0) - gate.output.first + 1 if gate.op in ("add", "sub") else len(gate.inputs[0])
        )
        inputs = {bit for bits in gate.inputs for bit in bits[:width] if bit > 1}
        lut_inputs = self._netlist.technology.lut_inputs
        if gate.op == "eq" or len(inputs) <= lut_inputs:
            levels = math.ceil(math.log(max(len(inputs), 2), lut_inputs))
            return self._routed(inputs, delays.lut + (levels - 1) * delays.level)
        if not self._netlist.technology.carry_shares_lut:
            return self._routed(inputs, delays.carry(width))
        # An operand comes through the LUT beside the chain, which can also hold logic that feeds it alone.
        beside = {bit for bit in inputs if self._loads[bit] <= 1 and len(self._cuts.get(bit, ())) > 1}
        edges = [(bit, delays.carry(width)) for bit in beside]
        return edges + self._routed(inputs - beside, delays.lut + delays.carry(width))
