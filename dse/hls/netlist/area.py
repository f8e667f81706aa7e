"""Estimates the LUTs and flip-flops that Yosys maps a module's own logic to.

Bits that reach no output are dropped, bitwise logic is packed greedily into 6-input LUTs, and the
arithmetic operators are priced per bit.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from dse.hls.netlist.cells import Gate, Netlist, Register
from dse.hls.netlist.unit_area import Area
from dse.hls.passes.costs import LUT_INPUTS

LUT_PRICES: Mapping[str, float] = {
    "lut": 1.0,
    "inverter": 1.0,
    "sum_bit": 0.89,
    "increment_bit": 0.01,
    "negate_bit": 0.62,
    "compare_bit": 0.66,
    "compare_constant_bit": 0.2,
    "equal_bit": 0.25,
    "adder": 1.35,
    "comparator": 1.12,
    "equality": 0.0,
    "shift_register": 1.0,
}
"""LUTs per item that `count_items` finds. `checks/fit_area.py` fits them."""
_ARITHMETIC = ("add", "sub", "lt", "slt", "eq")
_SHIFT_REGISTER_LENGTH = 3


def estimate_area(netlist: Netlist) -> Area:
    items = count_items(netlist)
    return Area(sum(price * items[name] for name, price in LUT_PRICES.items()), items["ff"])


def count_items(netlist: Netlist) -> Counter[str]:
    return _Mapper(netlist).items


class _Mapper:
    def __init__(self, netlist: Netlist) -> None:
        self.items: Counter[str] = Counter()
        self._drivers: list[Gate | Register | None] = [None] * netlist.bit_count
        drivers: list[Gate | Register] = [*netlist.gates, *netlist.registers]
        for driver in drivers:
            first, width = driver.output.first, driver.output.width
            self._drivers[first : first + width] = [driver] * width
        self._fanout = [0] * netlist.bit_count
        self._logic: dict[int, list[int]] = {}
        self._roots: set[int] = set()
        self._reach: dict[int, int] = {}
        self._flops: dict[int, Register] = {}
        sinks = [bit for bits in netlist.outputs.values() for bit in bits]
        sinks += [bit for cell in netlist.cells for bits in cell.inputs.values() for bit in bits]
        self._trace(sinks)
        self._price_arithmetic(netlist)
        self._pack()
        self._count_flops()

    def _trace(self, pending: list[int]) -> None:
        """Finds the live bits, and the inputs of each that is logic."""
        fanout, drivers = self._fanout, self._drivers
        self._roots.update(pending)
        while pending:
            bit = pending.pop()
            fanout[bit] += 1
            driver = drivers[bit]
            if fanout[bit] > 1 or driver is None:
                continue
            at = bit - driver.output.first
            if isinstance(driver, Register):
                self._flops[bit] = driver
                inputs = [*self._past_resets(driver.data[at]), driver.enable]
            elif driver.op in _ARITHMETIC:
                done = self._reach.get(driver.output.first, 0)
                reach = self._reach[driver.output.first] = max(
                    done, at + 1 if driver.op in ("add", "sub") else 64 * 2
                )
                inputs = [each for bits in driver.inputs for each in bits[done:reach]]
            else:
                self._logic[bit] = inputs = _logic_inputs(driver, at)
                pending += inputs
                continue
            self._roots.update(inputs)
            pending += inputs

    def _past_resets(self, bit: int) -> list[int]:
        """A choice between a constant and a value, just before a flip-flop, goes to its set or reset pin."""
        driver = self._drivers[bit]
        if isinstance(driver, Gate) and driver.op == "select":
            arms = sorted(arm[bit - driver.output.first] for arm in driver.inputs[1:])
            if arms[0] < 2 <= arms[1]:
                return [driver.inputs[0][0], arms[1]]
        return [bit]

    def _price_arithmetic(self, netlist: Netlist) -> None:
        for gate in netlist.gates:
            if reach := self._reach.get(gate.output.first):
                pairs = {(a, b) for a, b in zip(gate.inputs[0][:reach], gate.inputs[1][:reach], strict=True)}
                both = sum(a > 1 and b > 1 for a, b in pairs)
                one = sum((a > 1) != (b > 1) for a, b in pairs)
                if gate.op in ("add", "sub"):
                    self.items.update(sum_bit=both, increment_bit=one, adder=1)
                    if gate.op == "sub":
                        self.items["negate_bit"] += sum(a < 2 and b > 1 for a, b in pairs)
                elif gate.op == "eq":
                    self.items.update(equal_bit=2 * both + one, equality=1)
                else:
                    self.items.update(compare_bit=both, compare_constant_bit=one, comparator=1)

    def _pack(self) -> None:
        cuts: dict[int, frozenset[int]] = {}
        inverts: set[int] = set()
        fanout = self._fanout
        for bit in sorted(self._logic):
            inputs = self._logic[bit]
            cut = set(inputs)
            for source in sorted(cut, key=fanout.__getitem__):
                inner = cuts.get(source)
                if inner is not None and (fanout[source] <= 2 or len(inner) <= 1):
                    merged = (cut - {source}) | inner
                    if len(merged) <= LUT_INPUTS:
                        cut = merged
            cuts[bit] = frozenset(cut)
            driver = self._drivers[bit]
            if isinstance(driver, Gate) and (driver.op in ("not", "xor") or inverts.intersection(inputs)):
                inverts.add(bit)
        needed, pending = set(), [bit for bit in self._roots if bit in cuts]
        while pending:
            bit = pending.pop()
            if bit not in needed and bit in cuts:
                needed.add(bit)
                pending += cuts[bit]
        self.items["lut"] = len({(cuts[bit], self._kind(bit)) for bit in needed if len(cuts[bit]) > 1})
        self.items["inverter"] = sum(len(cuts[bit]) == 1 and bit in inverts for bit in needed)

    def _kind(self, bit: int) -> object:
        """Equal for the bits of a gate that have the same inputs, as in a sign extension."""
        driver = self._drivers[bit]
        assert isinstance(driver, Gate)
        at = bit - driver.output.first
        return driver.op, *(bits[min(at, len(bits) - 1)] for bits in driver.inputs)

    def _count_flops(self) -> None:
        """Three or more in a row, with one enable and no other reader, become a shift register."""
        follows = {}
        for bit, register in self._flops.items():
            source = register.data[bit - register.output.first]
            before = self._flops.get(source)
            alike = before and register.enable == before.enable and register.reset is before.reset is None
            if alike and self._fanout[source] == 1:
                follows[bit] = source
        inner = set(follows.values())
        distinct = set()
        for bit, register in self._flops.items():
            if bit in inner:
                continue
            length, first = 1, bit
            while first in follows:
                length, first = length + 1, follows[first]
            source = self._flops[first].data[first - self._flops[first].output.first]
            key = (source, register.enable, register.reset, length)
            if key in distinct or (source < 2 and register.reset is None):
                continue
            distinct.add(key)
            if length >= _SHIFT_REGISTER_LENGTH:
                self.items["shift_register"] += -(-length // 32)
            else:
                self.items["ff"] += length


def _logic_inputs(gate: Gate, at: int) -> list[int]:
    """Those that still matter once constants are folded."""
    op, inputs = gate.op, gate.inputs
    if op == "select":
        bits = [inputs[1][at], inputs[2][at]]
        bits = bits[:1] if bits[0] == bits[1] else [inputs[0][0], *bits]
    elif op == "onehot":
        pairs = zip(inputs[::2], inputs[1::2], strict=True)
        bits = [bit for select, value in pairs if value[at] for bit in (select[0], value[at])]
    else:
        bits = [each[at] for each in inputs]
        if (op == "and" and 0 in bits) or (op == "or" and 1 in bits):
            return []
    return [bit for bit in bits if bit > 1]
