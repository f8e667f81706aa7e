"""What a module's blocks and calls share: registers, memory ports, arithmetic units and its own ports."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial

from dse.hls.ir.products import Operand, multiplier_operands
from dse.hls.ir.regions import Module
from dse.hls.ir.storage import Bank, Memory
from dse.hls.ir.values import Node, Variable
from dse.hls.netlist.cells import Bits, Cell, Netlist, Register, Signal, resized
from dse.hls.netlist.units import UnitLibrary
from dse.hls.rtl import MEMORY_ROLES


@dataclass
class PortUse:
    selected: int
    enable: int
    address: Bits
    write_enables: Bits = field(default_factory=list)
    data: Bits = field(default_factory=list)


@dataclass
class _Product:
    selected: int
    operands: list[tuple[Bits, Operand]]
    result: Signal


@dataclass(frozen=True)
class Interface:
    """All that a caller needs of a module's hardware."""

    name: str
    input_widths: dict[str, int]
    output_widths: dict[str, int]
    input_names: dict[Variable, str]
    output_names: dict[Variable, str]
    bank_names: dict[Bank, str]

    def port_name(self, bank: Bank, role: str, port: int) -> str:
        return f"{self.bank_names[bank]}_{role}{port}"


class Hardware:
    def __init__(self, module: Module, name: str, units: UnitLibrary, is_top: bool) -> None:
        self.module, self.netlist = module, Netlist(name, units.technology)
        self._units, self._is_top = units, is_top
        self._registers: dict[Variable, Register] = {}
        self._writes: dict[Variable, list[tuple[int, int, Bits]]] = defaultdict(list)
        self._uses: dict[tuple[Bank, int], list[PortUse]] = defaultdict(list)
        self._data: dict[tuple[Bank, int], Signal] = {}
        self._shared_products: dict[tuple[Hashable, int], list[_Product]] = defaultdict(list)
        self.input_names: dict[Variable, str] = {}
        self.output_names: dict[Variable, str] = {}
        self.bank_names: dict[Bank, str] = {}
        self.memory_cells: dict[str, Bank] = {}
        self._name_ports()

    def _name_ports(self) -> None:
        module, names = self.module, self.netlist.names
        widths = {parameter.target: parameter.width for parameter in module.parameters}
        for variable in module.inputs:
            if self._is_top or variable.live:
                self.input_names[variable] = names.unique(variable.name)
                self.netlist.input(
                    self.input_names[variable], widths.get(variable) or variable.live.bit_length()
                )
        written = module.written()
        for variable in module.externals():
            both = variable.live and variable in written
            if variable.live:
                name = self.input_names[variable] = names.unique(variable.name + "_i" * bool(both))
                self.netlist.input(
                    name, variable.declared.width if self._is_top else variable.live.bit_length()
                )
            if variable in written:
                self.output_names[variable] = names.unique(variable.name + "_o" * bool(both), ("", "_ap_vld"))
        for view in module.views:
            for bank in view.banks if isinstance(view, Memory) else ():
                signals = (f"_{role}{port}" for role in MEMORY_ROLES for port in {0, 1, *bank.reading})
                self.bank_names[bank] = names.unique(bank.name, tuple(signals))

    def interface(self) -> Interface:
        return Interface(
            self.netlist.name,
            {name: signal.width for name, signal in self.netlist.inputs.items()},
            {name: len(bits) for name, bits in self.netlist.outputs.items()},
            self.input_names,
            self.output_names,
            self.bank_names,
        )

    def port_number(self, bank: Bank, port: int) -> int:
        """The top's only port of a memory is its port 0, as with Vitis."""
        return bank.outside_ports.index(port) if self._is_top else port

    def port_name(self, bank: Bank, role: str, port: int) -> str:
        return f"{self.bank_names[bank]}_{role}{self.port_number(bank, port)}"

    def read(self, variable: Variable) -> Bits:
        if variable in self.input_names:
            return self.netlist.inputs[self.input_names[variable]].bits
        if not variable.live:
            return []
        if variable not in self._registers:
            self._registers[variable] = self.netlist.register(
                f"{variable.name}_reg", variable.live.bit_length()
            )
            if variable.first is not None:
                self._registers[variable].first = variable.first & variable.live
        return self._registers[variable].output.bits

    def write_width(self, variable: Variable) -> int:
        return variable.declared.width if variable.kind == "external" else variable.live.bit_length()

    def write(self, variable: Variable, selected: int, enable: int, data: Bits) -> None:
        if data:
            self._writes[variable].append((selected, enable, data))

    def next_value(self, variable: Variable, now: int) -> Bits:
        """What it holds after the present cycle, for a cycle in which `now` is high."""
        self.read(variable)
        enable, data = self._written(variable)
        if enable in (0, now) or not data:
            return data if enable else self.read(variable)
        return self.netlist.gate("select", variable.name, len(data), [enable], data, self.read(variable))

    def _written(self, variable: Variable) -> tuple[int, Bits]:
        writes, name = self._writes.get(variable, []), variable.name
        enable = self.netlist.any((enable for _, enable, _ in writes), f"{name}_enable")
        sources = [(selected, data) for selected, _, data in writes]
        return enable, self.netlist.multiplex(f"{name}_next", sources, self.write_width(variable))

    def use_port(self, bank: Bank, port: int, use: PortUse) -> None:
        self._uses[bank, port].append(use)

    def read_data(self, bank: Bank, port: int) -> Bits:
        memory = bank.memory
        if not memory.width:
            return []
        if memory.kind == "argument" and not memory.is_mirrored:
            return self.netlist.input(self.port_name(bank, "q", port), memory.lanes * memory.width)
        if (bank, port) not in self._data:
            self._data[bank, port] = self.netlist.signal(f"{bank.name}_q{port}", memory.lanes * memory.width)
        return self._data[bank, port].bits

    def multiply(self, node: Node, values: list[Bits], latency: int, unit: Hashable, selected: int) -> Bits:
        operands = [
            (bits[: shape.width], shape)
            for bits, shape in zip(values, multiplier_operands(node), strict=True)
        ]
        operands.sort(key=lambda operand: -operand[1].signed_width)
        product = _Product(selected, operands, self.netlist.signal(node.name or "product", node.width))
        if unit is None:
            self._multiplier([product], latency, product.result)
        else:
            self._shared_products[unit, latency].append(product)
        return product.result.bits

    def _multiplier(self, products: list[_Product], latency: int, result: Signal) -> None:
        shapes, inputs = [], {}
        for side, port in enumerate("ab"):
            operands = [product.operands[side] for product in products]
            signed = any(shape.signed for _, shape in operands)
            width = max(shape.signed_width if signed else shape.width for _, shape in operands)
            shapes.append(Operand(width, signed))
            sources = [
                (product.selected, resized(bits, shape.signed, width))
                for product, (bits, shape) in zip(products, operands, strict=True)
            ]
            inputs[port] = self.netlist.multiplex(f"multiplier_{port}", sources, width)
        module = self._units.multiplier(shapes[0], shapes[1], result.width, latency)
        self.netlist.cells.append(
            Cell(module, self.netlist.names.unique("multiplier"), inputs, {"p": result})
        )

    def divide(self, op: str, dividend: Bits, divisor: Bits) -> Bits:
        module, width = self._units.divider(op, len(dividend), len(divisor))
        result = self.netlist.signal("quotient" if op == "div" else "remainder", width)
        inputs = {"a": dividend, "b": divisor}
        self.netlist.cells.append(Cell(module, self.netlist.names.unique("divider"), inputs, {"p": result}))
        return result.bits

    def finish(self) -> None:
        netlist = self.netlist
        for (_, latency), products in self._shared_products.items():
            shared = netlist.signal("shared_product", max(product.result.width for product in products))
            self._multiplier(products, latency, shared)
            for product in products:
                netlist.alias(product.result, shared.bits[: product.result.width])
        for variable, register in self._registers.items():
            register.enable, register.data = self._written(variable)
        for variable, name in self.output_names.items():
            enable, netlist.outputs[name] = self._written(variable)
            netlist.outputs[f"{name}_ap_vld"] = [enable]
        for bank in self.bank_names:
            driven = {}
            for port in bank.used_ports:
                if port in bank.reading:
                    self.read_data(bank, port)
                driven[port] = self._drive(bank, port)
                for role, bits in driven[port].items() if port in bank.outside_ports else ():
                    netlist.outputs[self.port_name(bank, role, port)] = bits
            if bank.memory.is_mirrored and bank.reading:
                self._instantiate(bank, driven.__getitem__)
        for memory in self.module.memories:
            for bank in memory.banks:
                for copy in sorted({port // 2 for port in bank.reading if (bank, port) in self._data}):
                    self._instantiate(bank, partial(self._drive, bank), copy)

    def _drive(self, bank: Bank, port: int) -> dict[str, Bits]:
        netlist, memory, uses = self.netlist, bank.memory, self._uses[bank, port]
        name = f"{bank.name}_port{port}"
        addresses = [(use.selected, use.address) for use in uses]
        signals = {
            "address": netlist.multiplex(f"{name}_address", addresses, memory.address_width),
            "ce": [netlist.any((use.enable for use in uses), f"{name}_ce")],
        }
        if port in bank.writing:
            writers = [use for use in uses if use.write_enables]
            lanes = range(memory.lanes if bank.masked or memory.kind == "argument" else 1)
            signals["we"] = [
                netlist.any((use.write_enables[lane] for use in writers), f"{name}_we") for lane in lanes
            ]
            signals["d"] = []
            for lane in range(memory.lanes) if bank.masked else [None]:
                span = slice(None) if lane is None else slice(lane * memory.width, (lane + 1) * memory.width)
                sources = [(use.selected, use.data[span]) for use in writers if use.write_enables[lane or 0]]
                signals["d"] += netlist.multiplex(
                    f"{name}_d", sources, memory.width * (memory.lanes if lane is None else 1)
                )
        return signals

    def _instantiate(self, bank: Bank, drive: Callable[[int], dict[str, Bits]], copy: int = 0) -> None:
        built = bank.copy(copy)
        cell = Cell(self._units.memory(built), self.netlist.names.unique(f"{bank.name}_memory"))
        cell.control += ("ap_rst",) * bank.memory.is_lasting
        self.memory_cells[cell.name] = bank
        for port in built.used_ports:
            cell.inputs |= {f"{role}{port}": bits for role, bits in drive(2 * copy + port).items()}
            if port in built.reading:
                cell.outputs[f"q{port}"] = self._data.get((bank, 2 * copy + port))
        self.netlist.cells.append(cell)
