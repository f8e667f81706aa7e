"""Joins a design to the driver (support/driver.h): a Verilog wrapper, and the C that stands for the top."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from dse.backends.builtin.simulation.ports import Signal, memory_signals, top_signals
from dse.hls.rtl import ArrayPort, RtlDesign
from dse.kernel import Kernel

WRAPPER = "pqc_dse_harness"
CORE = "dut"
"""The design's instance in the wrapper."""
_NONE = "RTL_NONE"


@dataclass(frozen=True)
class Pin:
    """One lane of a signal. Its plain name and its 64 bits at most spare us each simulator's rules."""

    signal: Signal
    index: int

    @property
    def name(self) -> str:
        return f"{'i' if self.signal.is_input else 'o'}{self.index}"

    @property
    def width(self) -> int:
        return self.signal.lane_width

    @property
    def driven_value(self) -> str:
        return f"inputs[{self.index}] & {(1 << self.width) - 1:#x}ull"


class Harness:
    def __init__(
        self,
        design: RtlDesign,
        shows_state: bool = False,
        signals: Iterable[Signal] = (),
        clock: str = "ap_clk",
    ) -> None:
        """`signals` are the other ports of a top that is not a C function."""
        self.design, self.shows_state, self._clock = design, shows_state, clock
        self.inputs: list[Pin] = []
        self.outputs: list[Pin] = []
        self._lanes: dict[str, list[Pin]] = {}
        for signal in signals or top_signals(design):
            side = self.inputs if signal.is_input else self.outputs
            self._lanes[signal.name] = [Pin(signal, len(side) + lane) for lane in range(signal.lanes)]
            side.extend(self._lanes[signal.name])

    def verilog(self, *, register_inputs: bool) -> str:
        """The design, then the wrapper."""
        ports = ["input clock"]
        ports += [f"input [{pin.width - 1}:0] {pin.name}" for pin in self.inputs]
        ports += [f"output [{pin.width - 1}:0] {pin.name}" for pin in self.outputs]
        lines = [f"module {WRAPPER}({', '.join(ports)});"]
        if register_inputs:
            for pin in self.inputs:
                lines.append(f"reg [{pin.width - 1}:0] {pin.name}r;")
                lines.append(f"always @(posedge clock) {pin.name}r <= {pin.name};")
        connections = [f".{self._clock}(clock)"]
        for name, pins in self._lanes.items():
            suffix = "r" if register_inputs and pins[0].signal.is_input else ""
            connections.append(f".{name}({{{', '.join(pin.name + suffix for pin in reversed(pins))}}})")
        lines += [f"{self.design.top} {CORE}({', '.join(connections)});", "endmodule"]
        return "\n".join([module.text for module in self.design.modules.values()] + lines)

    def shim(self, kernel: Kernel, cycle_limit: int) -> str:
        """C that defines the kernel's top function by describing the ports to the driver."""
        lines = ['#include "driver.h"']
        types: list[str] = []
        memory_ports: list[str] = []
        element_ports: list[str] = []
        for index, (port, argument) in enumerate(zip(self.design.arguments, kernel.arguments, strict=True)):
            width = port.element_width if isinstance(port, ArrayPort) else port.width
            signed = int(not argument.ctype.startswith("u"))
            types.append(_braced([f'"{port.name}"', argument.element_bytes, width, signed]))
            if not isinstance(port, ArrayPort):
                element_ports.append(_braced([index, 0, self._pin(port.name), _NONE, _NONE]))
                continue
            for register in port.registers:
                names = (register.input, register.output, register.output and f"{register.output}_ap_vld")
                element_ports.append(_braced([index, register.element, *map(self._pin, names)]))
            for bank in port.banks:
                table = f"rtl_elements_{bank.name}"
                words = -(-len(bank.elements) // bank.lanes)
                elements = [_NONE if element is None else element for element in bank.elements]
                elements += [_NONE] * (words * bank.lanes - len(elements))
                lines.append(f"static const int32_t {table}[] = {_braced(elements)};")
                for memory_port in bank.ports:
                    signals = vars(memory_signals(port, bank, memory_port)).values()
                    pins = [self._pin(signal and signal.name) for signal in signals]
                    memory_ports.append(_braced([f'"{bank.name}"', index, bank.lanes, words, table, *pins]))
        tables = {"argument": types, "memory_port": memory_ports, "element_port": element_ports}
        for kind, rows in tables.items():
            lines.append(f"static const rtl_{kind} rtl_{kind}s[] = {_braced(rows or ['{0}'])};")
        controls = ("ap_rst", "ap_start", "ap_done", "ap_idle", "ap_ready", "ap_return")
        interface = [
            *(f"rtl_{kind}s" for kind in tables),
            len(memory_ports),
            len(element_ports),
            len(self.inputs),
            len(self.outputs),
            *map(self._pin, controls),
            f"{cycle_limit}ull",
        ]
        lines.append(f"static const rtl_interface rtl_top = {_braced(interface)};")
        return "\n".join([*lines, _top_function(kernel)])

    def _pin(self, signal: str | None) -> int | str:
        return self._lanes[signal][0].index if signal in self._lanes else _NONE


def _braced(values: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def _top_function(kernel: Kernel) -> str:
    parameters, addresses = [], []
    for index, argument in enumerate(kernel.arguments):
        by_value = argument.length is None
        parameters.append(f"{argument.ctype} {'' if by_value else '*'}a{index}")
        addresses.append(f"{'&' if by_value else ''}a{index}")
    result = "" if kernel.return_type == "void" else f"return ({kernel.return_type})"
    return (
        f"{kernel.return_type} {kernel.top}({', '.join(parameters) or 'void'}) {{\n"
        f"    void *const data[] = {_braced(addresses or [0])};\n"
        f"    {result}rtl_call(&rtl_top, data);\n"
        "}\n"
    )
