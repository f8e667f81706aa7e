"""Gates, registers and instances over numbered bits. Shifts, masks and casts are only lists of bits."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from dse.hls.ir.values import Facts
from dse.hls.netlist.names import Namespace
from dse.hls.technology import Technology

Bits = list[int]
"""Lowest first. 0 and 1 are the constants."""
Source = tuple[int, Bits]
"""A value, and the bit that selects it."""
_Input = TypeVar("_Input")


def constant_bits(value: int, width: int) -> Bits:
    return [value >> position & 1 for position in range(width)] if value else [0] * width


def resized(bits: Bits, signed: bool, width: int) -> Bits:
    if width <= len(bits):
        return bits[:width]
    return bits + [bits[-1] if signed and bits else 0] * (width - len(bits))


def extended(bits: Bits, facts: Facts, width: int) -> Bits:
    """The live bits of a value with these facts, at another width."""
    return resized(bits, facts.extends_sign(len(bits)), width)


class Signal(NamedTuple):
    name: str
    first: int
    width: int

    @property
    def bits(self) -> Bits:
        return list(range(self.first, self.first + self.width))


class Gate(NamedTuple):
    """`copy and or xor not add sub lt slt eq select`, or `onehot` over (select bit, value) pairs."""

    op: str
    output: Signal
    inputs: tuple[Bits, ...]


@dataclass
class Register:
    output: Signal
    data: Bits = field(default_factory=list)
    enable: int = 1
    reset: int | None = None
    first: int | None = None
    """Its value when the FPGA is configured, if it has to have one."""


@dataclass
class Cell:
    """An instance of another module."""

    module: str
    name: str
    inputs: dict[str, Bits] = field(default_factory=dict)
    outputs: dict[str, Signal | None] = field(default_factory=dict)
    control: tuple[str, ...] = ("ap_clk",)


class Netlist:
    def __init__(self, name: str, technology: Technology) -> None:
        self.name, self.technology = name, technology
        self.names = Namespace()
        self.signals: list[Signal] = []
        self.zeros = {0}
        """The bits that a linter can see to be 0. Two values can turn out to be the same wires."""
        self.inputs: dict[str, Signal] = {}
        self.outputs: dict[str, Bits] = {}
        self.gates: list[Gate] = []
        self.registers: list[Register] = []
        self.cells: list[Cell] = []
        self.bit_count = 2
        self._made: dict[object, Bits] = {}

    def signal(self, name: str, width: int, exact: bool = False) -> Signal:
        signal = Signal(name if exact else self.names.unique(name), self.bit_count, width)
        self.signals.append(signal)
        self.bit_count += width
        return signal

    def input(self, name: str, width: int) -> Bits:
        """`name` is one that the namespace has given out."""
        if name not in self.inputs:
            self.inputs[name] = self.signal(name, width, exact=True)
        return self.inputs[name].bits

    def gate(self, op: str, name: str, width: int, *inputs: Bits) -> Bits:
        key = (op, *map(tuple, inputs))
        if (bits := self._made.get(key)) is None:
            output = self.signal(name, width)
            self.gates.append(Gate(op, output, inputs))
            bits = self._made[key] = output.bits
            if op in ("sub", "xor") and len(inputs) == 2 and inputs[0] == inputs[1]:
                self.zeros.update(bits)
        return bits

    def alias(self, signal: Signal, bits: Bits) -> None:
        """Drives a signal that had to be named before its source existed."""
        self.gates.append(Gate("copy", signal, (bits,)))

    def register(self, name: str, width: int, reset: int | None = None) -> Register:
        self.registers.append(Register(self.signal(name, width), reset=reset))
        return self.registers[-1]

    def invert(self, bit: int) -> int:
        return 1 - bit if bit < 2 else self.gate("not", "not", 1, [bit])[0]

    def all(self, bits: Iterable[int], name: str = "all") -> int:
        return self._reduce("and", name, bits, 1)

    def any(self, bits: Iterable[int], name: str = "any") -> int:
        return self._reduce("or", name, bits, 0)

    def _per_lut(self, inputs: list[_Input]) -> list[list[_Input]]:
        size = self.technology.lut_inputs
        return [inputs[at : at + size] for at in range(0, len(inputs), size)]

    def _reduce(self, op: str, name: str, bits: Iterable[int], neutral: int) -> int:
        distinct = sorted(set(bits) - {neutral})
        if 1 - neutral in distinct or len(distinct) < 2:
            return distinct[0] if distinct else neutral
        while len(distinct) > self.technology.lut_inputs:
            distinct = [self._reduce(op, name, batch, neutral) for batch in self._per_lut(distinct)]
        return self.gate(op, name, 1, *([bit] for bit in distinct))[0]

    def multiplex(self, name: str, sources: list[Source], width: int) -> Bits:
        """At most one source is selected at a time, and the result matters only then."""
        by_value: dict[tuple[int, ...], list[int]] = {}
        for selected, value in sources:
            by_value.setdefault(tuple(value), []).append(selected)
        if len(by_value) < 2 or not width:
            return list(next(iter(by_value), [0] * width))
        choices = [
            ([self.any(selects, f"{name}_select")], list(value)) for value, selects in by_value.items()
        ]
        if len(choices) <= 3:
            result = choices[0][1]
            for select, value in choices[1:]:
                result = self.gate("select", name, width, select, value, result)
            return result
        flat = [bits for choice in choices if any(choice[1]) for bits in choice]
        groups = [self.gate("onehot", name, width, *batch) for batch in self._per_lut(flat)]
        while len(groups) > 1:
            groups = [
                self.gate("or", name, width, *batch) if len(batch) > 1 else batch[0]
                for batch in self._per_lut(groups)
            ]
        return groups[0]
