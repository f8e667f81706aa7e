"""A compiled design: its figures, its cycle model and its Verilog."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import starmap
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from dse.csource.interpreter import room_to_work
from dse.csource.reader.pieces import SourceMap
from dse.hls.cycles.bounds import Timing
from dse.hls.cycles.job_tables import JobTables
from dse.hls.cycles.model import CycleModel, Trace
from dse.hls.ir.regions import Loop, Module, Parameter, Region, inner_sequences
from dse.hls.ir.storage import Memory, Registers
from dse.hls.netlist.area import Packing
from dse.hls.netlist.control import build_hardware
from dse.hls.netlist.hardware import Hardware, Interface
from dse.hls.netlist.names import Namespace
from dse.hls.netlist.timing import module_paths, period
from dse.hls.netlist.unit_area import Area
from dse.hls.netlist.unit_timing import Paths
from dse.hls.netlist.units import UnitLibrary
from dse.hls.netlist.verilog import function_module
from dse.hls.rtl import MEMORY_ROLES, ArrayPort, ElementPort, MemoryBank, MemoryPort, RtlDesign, ScalarPort
from dse.hls.target import Target


class _Estimate(NamedTuple):
    interface: Interface
    area: Area
    paths: Paths


_ESTIMATES: WeakKeyDictionary[Module, _Estimate] = WeakKeyDictionary()
"""Designs share modules, and no area depends on a name."""


def _estimate(module: Module, target: Target, is_top: bool) -> _Estimate:
    """After those of its callees."""
    library = UnitLibrary("unit", target, Namespace())
    callees = {
        each: replace(_ESTIMATES[each].interface, name=str(at)) for at, each in enumerate(module.callees)
    }
    hardware = build_hardware(module, module.function, callees, library, is_top)
    children = library.units | {interface.name: _ESTIMATES[each] for each, interface in callees.items()}
    netlist, packing = hardware.netlist, Packing(hardware.netlist)
    area = sum((children[cell.module].area for cell in netlist.cells), packing.area)
    inner = {name: child.paths for name, child in children.items()}
    paths = module_paths(netlist, packing, inner, target.cells)
    return _Estimate(hardware.interface(), area, paths)


def _missed_automatic_iis(modules: list[Module]) -> list[str]:
    """One warning for all, since reference code has dozens."""
    missed = dict.fromkeys(
        f"{module.function}/{loop.name} (II {loop.ii})"
        for module in modules
        for loop in ([] if module.blackbox else module.loops())
        if loop.misses_ii and loop.ii_is_automatic
    )
    return [f"automatic pipelining misses II 1 in {', '.join(missed)}"] if missed else []


class Design:
    def __init__(
        self,
        modules: list[Module],
        target: Target,
        warnings: list[str],
        source_map: SourceMap,
        job_tables: JobTables,
    ) -> None:
        """`modules` has callees first, and the top last."""
        self.modules, self.top, self.target, self._source_map = modules, modules[-1], target, source_map
        self._job_tables = job_tables
        warnings = [*warnings, *(each for module in modules for each in module.warnings)]
        warnings += _missed_automatic_iis(modules)
        self.warnings = tuple(dict.fromkeys(map(source_map.message, warnings)))
        declared = (where for module in modules for where in module.public_declarations)
        self.public_declarations = tuple(dict.fromkeys(map(source_map.location, declared)))
        names = Namespace()
        self._names = {self.top: names.unique(self.top.function)}
        # Prefixed, so that several operations' cores can stand in one project.
        prefix = self._names[self.top]
        self._names |= {module: names.unique(f"{prefix}_{module.function}") for module in modules[:-1]}
        self._library = UnitLibrary(prefix, target, names)

    @cached_property
    @room_to_work()
    def hardware(self) -> dict[Module, Hardware]:
        built: dict[Module, Hardware] = {}
        interfaces: dict[Module, Interface] = {}
        for module in self.modules:
            name, is_top = self._names[module], module is self.top
            built[module] = build_hardware(module, name, interfaces, self._library, is_top)
            interfaces[module] = built[module].interface()
        return built

    @cached_property
    def cycle_model(self) -> CycleModel:
        return CycleModel(self.modules, self._source_map, self._job_tables)

    @cached_property
    @room_to_work()
    def _areas(self) -> dict[Module, Area]:
        """Of one instance of each module, with its children."""
        for module in self.modules:
            if module not in _ESTIMATES:
                _ESTIMATES[module] = _estimate(module, self.target, module is self.top)
        return {module: _ESTIMATES[module].area for module in self.modules}

    def _clock_ns(self, module: Module) -> float:
        """After `_areas`."""
        if module.blackbox:
            return 0.0
        interface, _, paths = _ESTIMATES[module]
        banks = (bank for bank in interface.bank_names if module is self.top or not bank.memory.is_small)
        ports = (
            (bank, role, port) for bank in banks for role in MEMORY_ROLES for port in {0, 1, *bank.reading}
        )
        return round(period(paths, starmap(interface.port_name, ports), self.target.cells), 3)

    def module_reports(self, trace: Trace | None = None) -> list[dict[str, Any]]:
        """The top first. Cycles are `trace`'s, or without one the bounds that the trip counts give."""
        instances, timing, reports = Counter([self.top]), Timing(), []
        for module in reversed(self.modules):
            for instance in module.instances:
                instances[instance.module] += instances[module]
            area, (least, most) = self._areas[module], timing.cycles(module)
            report: dict[str, Any] = {
                "name": self._names[module],
                "function": module.function,
                "instances": instances[module],
                "children": list(
                    dict.fromkeys(self._names[instance.module] for instance in module.instances)
                ),
                "resources": {name: round(count) for name, count in vars(area).items()},
                "latency_min": least - 1,
                "latency_max": most and most - 1,
                "achieved_clock_ns": self._clock_ns(module) or None,
                "loops": list(
                    _loop_reports([] if module.blackbox else module.body, 0, timing, trace, self._source_map)
                ),
            }
            if trace:
                tally, cases = trace.tallies[module], len(trace.cycles)
                report |= {"calls": tally.runs / cases, "total_cycles": tally.cycles / cases}
                if tally.runs:
                    report |= {"latency_min": tally.least_cycles, "latency_max": tally.most_cycles}
            reports.append(report)
        return reports

    def rtl(self) -> RtlDesign:
        functions = {
            self._names[module]: function_module(hardware.netlist, module.function, bool(self.top.lasting))
            for module, hardware in self.hardware.items()
        }
        modules = {name: unit.module for name, unit in self._library.units.items()} | functions
        result = self.top.result.declared.width if self.top.result else 0
        return RtlDesign(self._names[self.top], modules, tuple(map(self._port, self.top.parameters)), result)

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
                    MemoryPort(
                        hardware.port_number(bank, port), port in bank.outside_reads, port in bank.writing
                    )
                    for port in bank.outside_ports
                ),
                tuple(target.elements[bank.number]),
            )
            for bank in target.banks
            if bank.outside_ports
        )
        return ArrayPort(name, target.size, width, banks)


def _loop_reports(
    regions: list[Region], nesting: int, timing: Timing, trace: Trace | None, source_map: SourceMap
) -> Iterator[dict[str, Any]]:
    for region in regions:
        if isinstance(region, Loop):
            iteration, trips, cycles = timing.iteration(region), timing.trips(region), timing.region(region)
            report: dict[str, Any] = {
                "name": region.name,
                "location": str(source_map.location(region.where)),
                "nesting": nesting,
                "pipelined": region.ii is not None,
                "ii_target": region.ii_target,
                "ii": region.ii,
                "ii_reason": region.ii_reason and source_map.message(region.ii_reason),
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
            yield from _loop_reports(inner, nesting + isinstance(region, Loop), timing, trace, source_map)
