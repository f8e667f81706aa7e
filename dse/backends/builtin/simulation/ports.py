"""The top module's signals, as a bench sees them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from dse.hls.rtl import ArrayPort, MemoryBank, MemoryPort, RtlDesign, ScalarPort


@dataclass(frozen=True)
class Signal:
    """A port of the top module: `lanes` fields of `lane_width` bits, none wider than 64."""

    name: str
    is_input: bool
    lane_width: int = 1
    lanes: int = 1

    @property
    def width(self) -> int:
        return self.lane_width * self.lanes


@dataclass(frozen=True)
class MemorySignals:
    address: Signal
    enable: Signal
    read_data: Signal | None
    write_enable: Signal | None
    write_data: Signal | None


def memory_signals(array: ArrayPort, bank: MemoryBank, port: MemoryPort) -> MemorySignals:
    def signal(role: str, is_input: bool, lane_width: int, lanes: int) -> Signal:
        return Signal(f"{bank.name}_{role}{port.number}", is_input, lane_width, lanes)

    return MemorySignals(
        address=signal("address", False, bank.address_width, 1),
        enable=signal("ce", False, 1, 1),
        read_data=signal("q", True, array.element_width, bank.lanes) if port.reads else None,
        write_enable=signal("we", False, 1, bank.lanes) if port.writes else None,
        write_data=signal("d", False, array.element_width, bank.lanes) if port.writes else None,
    )


def _array_signals(array: ArrayPort) -> Iterator[Signal]:
    for bank in array.banks:
        for port in bank.ports:
            yield from filter(None, vars(memory_signals(array, bank, port)).values())
    for register in array.registers:
        if register.input:
            yield Signal(register.input, True, array.element_width)
        if register.output:
            yield Signal(register.output, False, array.element_width)
            yield Signal(f"{register.output}_ap_vld", False)


def top_signals(design: RtlDesign) -> list[Signal]:
    """Every port but the clock."""
    signals = [Signal(name, True) for name in ("ap_rst", "ap_start")]
    signals += [Signal(name, False) for name in ("ap_done", "ap_idle", "ap_ready")]
    if design.return_width:
        signals.append(Signal("ap_return", False, design.return_width))
    for argument in design.arguments:
        if isinstance(argument, ScalarPort):
            signals.append(Signal(argument.name, True, argument.width))
        else:
            signals.extend(_array_signals(argument))
    return signals
