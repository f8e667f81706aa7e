"""A compiled design: its figures, its cycle model and its Verilog."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from dse.hls.cycles.bounds import Timing
from dse.hls.cycles.model import CycleModel, Trace
from dse.hls.interpreter import room_to_work
from dse.hls.ir.regions import Loop, Module, Parameter, Region, inner_sequences
from dse.hls.ir.storage import Memory, Registers
from dse.hls.netlist.area import estimate_area
from dse.hls.netlist.control import build_hardware
from dse.hls.netlist.hardware import Hardware
from dse.hls.netlist.names import Namespace
from dse.hls.netlist.unit_area import Area
from dse.hls.netlist.units import UnitLibrary
from dse.hls.netlist.verilog import function_module
from dse.hls.rtl import ArrayPort, ElementPort, MemoryBank, MemoryPort, RtlDesign, ScalarPort
from dse.hls.target import Target


class Design:
    def __init__(self, modules: list[Module], target: Target, warnings: list[str]) -> None:
        """`modules` has callees first, and the top last."""
        self.modules, self.top, self.target = modules, modules[-1], target
        self.warnings = tuple(
            dict.fromkeys([*warnings, *(each for module in modules for each in module.warnings)])
        )
        names = Namespace()
        self.top.name = names.unique(self.top.function)
        # Prefixed, so that several operations' cores can stand in one project.
        for module in modules[:-1]:
            module.name = names.unique(f"{self.top.name}_{module.function}")
        self._library = UnitLibrary(self.top.name, target, names)
        self.hardware: dict[Module, Hardware] = {}
        for module in modules:
            self.hardware[module] = build_hardware(module, self.hardware, self._library, module is self.top)

    @cached_property
    def cycle_model(self) -> CycleModel:
        return CycleModel(self.modules)

    @cached_property
    @room_to_work()
    def _areas(self) -> dict[str, Area]:
        """Of one instance of each Verilog module, with its children."""
        areas = {name: unit.area for name, unit in self._library.units.items()}
        for module, hardware in self.hardware.items():
            netlist = hardware.netlist
            areas[module.name] = sum((areas[cell.module] for cell in netlist.cells), estimate_area(netlist))
        return areas

    def _clock_ns(self, module: Module) -> float:
        """The longest chain that the scheduler made, and a level for the multiplexer at its end."""
        own = max(block.schedule.delay_ns for block in module.blocks()) + self.target.delays.logic
        return round(max([own, *(self._clock_ns(instance.module) for instance in module.instances)]), 3)

    def module_reports(self, trace: Trace | None = None) -> list[dict[str, Any]]:
        """The top first. Cycles are `trace`'s, or without one the bounds that the trip counts give."""
        instances, timing, reports = Counter([self.top]), Timing(), []
        for module in reversed(self.modules):
            for instance in module.instances:
                instances[instance.module] += instances[module]
            area, (least, most) = self._areas[module.name], timing.cycles(module)
            report: dict[str, Any] = {
                "name": module.name,
                "function": module.function,
                "instances": instances[module],
                "children": list(dict.fromkeys(instance.module.name for instance in module.instances)),
                "resources": {name: round(count) for name, count in vars(area).items()},
                "latency_min": least - 1,
                "latency_max": most and most - 1,
                "achieved_clock_ns": self._clock_ns(module),
                "loops": list(_loop_reports(module.body, 0, timing, trace)),
            }
            if trace:
                tally, cases = trace.tallies[module], len(trace.cycles)
                report |= {"calls": tally.runs / cases, "total_cycles": tally.cycles / cases}
                if tally.runs:
                    report |= {"latency_min": tally.least_cycles, "latency_max": tally.most_cycles}
            reports.append(report)
        return reports

    def rtl(self) -> RtlDesign:
        modules = {name: unit.module for name, unit in self._library.units.items()}
        modules |= {
            each.name: function_module(self.hardware[each].netlist, each.function) for each in self.modules
        }
        result = self.top.result.declared.width if self.top.result else 0
        return RtlDesign(self.top.name, modules, tuple(map(self._port, self.top.parameters)), result)

    def _port(self, parameter: Parameter) -> ScalarPort | ArrayPort:
        hardware, (name, width, target) = self.hardware[self.top], parameter
        if isinstance(target, Registers):
            elements = tuple(
                ElementPort(at, hardware.input_names.get(each), hardware.output_names.get(each))
                for at, each in enumerate(target.variables)
            )
            return ArrayPort(
                name,
                len(elements),
                width,
                registers=tuple(each for each in elements if each.input or each.output),
            )
        if not isinstance(target, Memory):
            return ScalarPort(hardware.input_names[target], width)
        banks = tuple(
            MemoryBank(
                hardware.bank_names[bank],
                target.address_width,
                target.lanes,
                tuple(
                    MemoryPort(hardware.port_number(bank, port), port in bank.reading, port in bank.writing)
                    for port in bank.used_ports
                ),
                tuple(target.elements[bank.number]),
            )
            for bank in target.banks
            if bank.used_ports
        )
        return ArrayPort(name, target.size, width, banks)


def _loop_reports(
    regions: list[Region], nesting: int, timing: Timing, trace: Trace | None
) -> Iterator[dict[str, Any]]:
    for region in regions:
        if isinstance(region, Loop):
            iteration, trips, cycles = timing.iteration(region), timing.trips(region), timing.region(region)
            report: dict[str, Any] = {
                "name": region.name,
                "location": str(region.where),
                "nesting": nesting,
                "pipelined": region.ii is not None,
                "ii_target": region.ii_target,
                "ii": region.ii,
                "ii_reason": region.ii_reason,
                "depth": iteration.most if iteration.least == iteration.most else None,
                "trips_min": trips.least,
                "trips_max": trips.most,
                "latency_min": cycles.least,
                "latency_max": cycles.most,
            }
            if trace:
                tally = trace.tallies[region]
                report["total_cycles"] = tally.cycles / len(trace.cycles)
                if tally.runs:
                    report |= {"trips_min": tally.least_trips, "trips_max": tally.most_trips}
                    report |= {"latency_min": tally.least_cycles, "latency_max": tally.most_cycles}
            yield report
        for inner in inner_sequences(region):
            yield from _loop_reports(inner, nesting + isinstance(region, Loop), timing, trace)
