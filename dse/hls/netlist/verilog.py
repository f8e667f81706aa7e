"""Prints a netlist as Verilog-2005."""

from __future__ import annotations

import bisect
from collections import Counter, defaultdict

from dse.hls.netlist.cells import Bits, Cell, Gate, Netlist, Register, Signal
from dse.hls.netlist.units import module_text, vector
from dse.hls.rtl import RtlModule

_INFIX = {"and": "&", "or": "|", "xor": "^", "add": "+", "sub": "-", "lt": "<", "eq": "=="}


def function_module(netlist: Netlist, function: str, starts_idle: bool) -> RtlModule:
    """`starts_idle`: even before the first reset, the state machine writes to no register."""
    children = dict(Counter(cell.module for cell in netlist.cells))
    return RtlModule(netlist.name, _Printer(netlist).text(function, starts_idle), "function", children)


def _declared(kind: str, name: str, width: int) -> str:
    return f"{kind} {vector(width) if width > 1 else ''}{name}"


def _register(register: Register, starts_idle: bool) -> str:
    name, _, width = register.output
    first = register.reset if starts_idle and register.reset is not None else register.first
    return _declared("reg", name, width) + (";" if first is None else f" = {width}'h{first:x};")


class _Printer:
    def __init__(self, netlist: Netlist) -> None:
        self._netlist = netlist
        self._firsts = [signal.first for signal in netlist.signals]

    def text(self, function: str, starts_idle: bool) -> str:
        netlist = self._netlist
        ports = ["input wire ap_clk", "input wire ap_rst"]
        ports += [_declared("input wire", name, signal.width) for name, signal in netlist.inputs.items()]
        ports += [_declared("output wire", name, len(bits)) for name, bits in netlist.outputs.items()]
        ports = sorted(dict.fromkeys(ports), key=lambda port: not port.split()[-1].startswith("ap_"))
        early = [signal for cell in netlist.cells for signal in cell.outputs.values() if signal]
        early += [gate.output for gate in netlist.gates if gate.op == "copy"]
        sections = {
            "Registers": [_register(each, starts_idle) for each in netlist.registers],
            "Results of submodules": [_declared("wire", signal.name, signal.width) + ";" for signal in early],
            "Logic": [self._gate(gate) for gate in netlist.gates],
            "State machine": self._states([each for each in netlist.registers if each.reset is not None]),
            "Data registers": self._updates([each for each in netlist.registers if each.reset is None]),
            "Submodules": [line for cell in netlist.cells for line in self._cell(cell)],
            "Outputs": [f"assign {name} = {self._bits(bits)};" for name, bits in netlist.outputs.items()],
        }
        body = [line for title, lines in sections.items() if lines for line in ("", f"// {title}", *lines)]
        return module_text(netlist.name, f"Made by pqc-dse from the C function {function}.", ports, body)

    def _signal_of(self, bit: int) -> Signal:
        return self._netlist.signals[bisect.bisect_right(self._firsts, bit) - 1]

    def _bits(self, bits: Bits) -> str:
        pieces, at, count = [], 0, len(bits)
        while at < count:
            start, bit = at, bits[at]
            if bit < 2:
                while at < count and bits[at] < 2:
                    at += 1
                value = sum(each << position for position, each in enumerate(bits[start:at]))
                pieces.append(f"{at - start}'d{value}" if value < 1 << 16 else f"{at - start}'h{value:x}")
                continue
            name, first, width = self._signal_of(bit)
            while at < count and bits[at] == bit + at - start < first + width:
                at += 1
            low, length = bit - first, at - start
            piece = name if length == width else f"{name}[{low + length - 1}{f':{low}' * (length > 1)}]"
            while length == 1 and at < count and bits[at] == bit:
                at += 1
            pieces.append(f"{{{at - start}{{{piece}}}}}" if at - start > length else piece)
        return pieces[0] if len(pieces) == 1 else "{" + ", ".join(reversed(pieces)) + "}"

    def _gate(self, gate: Gate) -> str:
        op, (name, _, width) = gate.op, gate.output
        inputs = [self._bits(bits) for bits in gate.inputs]
        if op == "copy":
            return f"assign {name} = {inputs[0]};"
        if op == "not":
            expression = f"~{inputs[0]}"
        elif op == "select":
            expression = "{} ? {} : {}".format(*inputs)
        elif op == "slt":
            expression = "$signed({}) < $signed({})".format(*inputs)
        elif op == "onehot":
            pairs = zip(inputs[::2], inputs[1::2], strict=True)
            expression = " | ".join(f"({{{width}{{{select}}}}} & {value})" for select, value in pairs)
        else:
            expression = f" {_INFIX[op]} ".join(inputs)
        return f"{_declared('wire', name, width)} = {expression};"

    def _assignment(self, register: Register) -> str:
        return f"{register.output.name} <= {self._bits(register.data)};"

    def _states(self, states: list[Register]) -> list[str]:
        return [
            "always @(posedge ap_clk) begin",
            "    if (ap_rst) begin",
            *(f"        {state.output.name} <= 1'd{state.reset};" for state in states),
            "    end else begin",
            *(f"        {self._assignment(state)}" for state in states),
            "    end",
            "end",
        ]

    def _updates(self, registers: list[Register]) -> list[str]:
        by_enable: dict[int, list[str]] = defaultdict(list)
        for register in registers:
            by_enable[register.enable].append(self._assignment(register))
        lines = []
        for enable, assignments in by_enable.items():
            condition = "" if enable == 1 else f"if ({self._bits([enable])}) "
            if len(assignments) == 1:
                lines.append(f"always @(posedge ap_clk) {condition}{assignments[0]}")
            else:
                lines += [
                    f"always @(posedge ap_clk) {condition}begin",
                    *(f"    {each}" for each in assignments),
                    "end",
                ]
        return lines

    def _cell(self, cell: Cell) -> list[str]:
        connections = [f".{port}({port})" for port in cell.control]
        connections += [f".{port}({self._bits(bits)})" for port, bits in cell.inputs.items()]
        connections += [f".{port}({signal.name if signal else ''})" for port, signal in cell.outputs.items()]
        return [
            f"{cell.module} {cell.name} (",
            *(f"    {each}," for each in connections[:-1]),
            f"    {connections[-1]}",
            ");",
        ]
