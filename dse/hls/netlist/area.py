"""Estimates the LUTs and flip-flops that Yosys maps a module's own logic to.

Bits that reach no output are dropped, bitwise logic is packed greedily into the technology's LUTs, and the
arithmetic operators are priced per bit.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, compress

from dse.hls.netlist.cells import Gate, Netlist, Register, resized
from dse.hls.netlist.unit_area import Area

ARITHMETIC = ("add", "sub", "lt", "slt", "eq")
_SHIFT_REGISTER_LENGTH = 3


class Packing:
    """It visits every bit of a design, so it works a gate at a time wherever it can."""

    def __init__(self, netlist: Netlist) -> None:
        self.items: Counter[str] = Counter()
        self._technology = technology = netlist.technology
        self._drivers: list[Gate | Register | None] = [None] * netlist.bit_count
        self._sources: list[Sequence[int]] = [()] * netlist.bit_count
        drivers: list[Gate | Register] = [*netlist.gates, *netlist.registers]
        spans = [slice(first, first + width) for _, first, width in (each.output for each in drivers)]
        for driver, span in zip(drivers, spans, strict=True):  # Gates first, since a register looks at them.
            self._drivers[span] = [driver] * (span.stop - span.start)
            if isinstance(driver, Register):
                self._sources[span] = self._flop_inputs(driver)
            else:
                self._sources[span] = (_carry_inputs if driver.op in ARITHMETIC else _logic_inputs)(driver)
        self._roots = [bit for bits in netlist.outputs.values() for bit in bits]
        self._roots += chain.from_iterable(bits for cell in netlist.cells for bits in cell.inputs.values())
        self._fanout = fanout = [0] * netlist.bit_count
        self._trace()
        logic: list[int] = []
        flops: dict[int, Register] = {}
        addends: list[Sequence[int]] = []
        for driver, span in zip(drivers, spans, strict=True):
            live = list(compress(range(span.start, span.stop), fanout[span]))
            if isinstance(driver, Register):
                flops |= dict.fromkeys(live, driver)
            elif driver.op not in ARITHMETIC:
                logic += live
                continue
            elif live:
                self._price_arithmetic(driver, len(live))
                if driver.op in ("add", "sub"):
                    addends += [self._sources[bit][:2] for bit in live]
                    continue
            self._roots += chain.from_iterable(map(self._sources.__getitem__, live))
        self.cuts = cuts = self._pack(sorted(logic))
        # A carry chain takes its first addend as it is. The second meets only an XOR, whose LUT has room.
        for first, second in addends:
            inputs = cuts.get(second) if first > 1 and technology.carry_shares_lut else None
            self._roots += (
                (first, *inputs)
                if inputs and len(inputs | {first}) <= technology.lut_inputs
                else (first, second)
            )
        self._count_luts(cuts)
        self._count_flops(flops)

    @property
    def area(self) -> Area:
        prices = self._technology.lut_prices
        return Area(sum(price * self.items[name] for name, price in prices.items()), self.items["ff"])

    @property
    def loads(self) -> list[int]:
        """A bit for each input of a LUT, a flip-flop, a carry chain or a port that it drives."""
        return self._roots

    def _flop_inputs(self, register: Register) -> list[Sequence[int]]:
        """A choice between a constant and a value, just before a flip-flop, goes to its set or reset pin."""
        inputs: list[Sequence[int]] = []
        for bit in resized(register.data, False, register.output.width):
            driver = self._drivers[bit]
            if isinstance(driver, Gate) and driver.op == "select":
                (select,), first, second = driver.inputs
                a, b = first[bit - driver.output.first], second[bit - driver.output.first]
                if (a < 2) != (b < 2):
                    inputs.append((select, max(a, b), register.enable))
                    continue
            inputs.append((bit, register.enable))
        return inputs

    def _trace(self) -> None:
        """A bit with no fanout is dead."""
        fanout, sources, pending = self._fanout, self._sources, list(self._roots)
        for bit in pending:
            if not fanout[bit]:
                pending += sources[bit]
            fanout[bit] += 1

    def _price_arithmetic(self, gate: Gate, live: int) -> None:
        reach = live if gate.op in ("add", "sub") else None
        pairs = set(zip(gate.inputs[0][:reach], gate.inputs[1][:reach], strict=True))
        variables = [(a > 1) + (b > 1) for a, b in pairs]
        both, one, items = variables.count(2), variables.count(1), self.items
        if reach:
            items["adder"] += 1
            items["sum_bit"] += both
            items["increment_bit"] += one
            if gate.op == "sub":
                items["negate_bit"] += sum(a < 2 and b > 1 for a, b in pairs)
        elif gate.op == "eq":
            items.update(equal_bit=2 * both + one, equality=1)
        else:
            items.update(compare_bit=both, compare_constant_bit=one, comparator=1)

    def _pack(self, logic: list[int]) -> dict[int, frozenset[int]]:
        """The inputs of the LUT that would give each bit."""
        cuts: dict[int, frozenset[int]] = {}
        mergeable: set[int] = set()
        fanout, sources, lut_inputs = self._fanout, self._sources, self._technology.lut_inputs
        is_mergeable, fanout_of = mergeable.__contains__, fanout.__getitem__
        for bit in logic:
            cut = frozenset(sources[bit])
            if not mergeable.isdisjoint(cut):
                inner = [*filter(is_mergeable, cut)]
                if len(inner) > 1:
                    inner.sort(key=fanout_of)
                for source in inner:
                    merged = (cut - {source}) | cuts[source]
                    if len(merged) <= lut_inputs:
                        cut = merged
            cuts[bit] = cut
            if fanout[bit] <= 2 or len(cut) <= 1:
                mergeable.add(bit)
        return cuts

    def _count_luts(self, cuts: Mapping[int, frozenset[int]]) -> None:
        unmapped, pending = dict(cuts), self._roots
        by_cut: dict[frozenset[int], list[int]] = defaultdict(list)
        for bit in pending:
            if bit in unmapped:
                pending += cuts[bit]
                by_cut[unmapped.pop(bit)].append(bit)
        inverts: dict[int, bool] = {}
        luts = inverters = 0
        for cut, bits in by_cut.items():
            if len(cut) > 1:
                luts += 1 if len(bits) == 1 else len(set(map(self._kind, bits)))
            elif cut:
                inverters += sum(self._inverts(bit, inverts) for bit in bits)
        self.items.update(lut=luts, inverter=inverters)

    def _inverts(self, bit: int, known: dict[int, bool]) -> bool:
        driver = self._drivers[bit]
        if not isinstance(driver, Gate) or driver.op in ARITHMETIC:
            return False
        if bit not in known:
            earlier = (source for source in self._sources[bit] if source < bit)
            known[bit] = driver.op in ("not", "xor") or any(self._inverts(each, known) for each in earlier)
        return known[bit]

    def _kind(self, bit: int) -> object:
        """Equal for the bits of a gate that have the same inputs, as in a sign extension."""
        driver = self._drivers[bit]
        assert isinstance(driver, Gate)
        at = bit - driver.output.first
        return driver.op, *[bits[at] if at < len(bits) else bits[-1] for bits in driver.inputs]

    def _count_flops(self, flops: dict[int, Register]) -> None:
        """Three or more in a row, with one enable and no other reader, become a shift register."""
        data = {bit: register.data[bit - register.output.first] for bit, register in flops.items()}
        follows = {
            bit: source
            for bit, source in data.items()
            if source in flops
            and self._fanout[source] == 1
            and flops[bit].enable == flops[source].enable
            and flops[bit].reset is flops[source].reset is None
        }
        distinct = set()
        for bit in flops.keys() - follows.values():
            length, first, register = 1, bit, flops[bit]
            while first in follows:
                length, first = length + 1, follows[first]
            start = register.first and register.first >> bit - register.output.first & 1
            leaves_start = start not in (None, data[first]) and register.enable
            if data[first] > 1 or register.reset is not None or leaves_start:
                distinct.add((length, data[first], register.enable, register.reset, start))
        depth = self._technology.shift_register_depth
        for length, count in Counter(each[0] for each in distinct).items():
            if depth and length >= _SHIFT_REGISTER_LENGTH:
                self.items["shift_register"] += count * -(-length // depth)
            else:
                self.items["ff"] += count * length


def _carry_inputs(gate: Gate) -> list[Sequence[int]]:
    """Each bit of a sum needs the one below it."""
    a, b = gate.inputs
    if gate.op in ("add", "sub"):
        return list(zip(a, b, [0, *gate.output.bits[:-1]], strict=True))
    return [a + b]


def _logic_inputs(gate: Gate) -> list[Sequence[int]]:
    """For each bit, those that still matter once constants are folded."""
    op, inputs = gate.op, gate.inputs
    rows: list[Sequence[int]]
    if op == "select":
        (select,), first, second = inputs
        rows = [(a,) if a == b else (select, a, b) for a, b in zip(first, second, strict=True)]
    elif op == "onehot":
        columns = [bits * gate.output.width if at % 2 == 0 else bits for at, bits in enumerate(inputs)]
        rows = [
            [bit for at in range(0, len(row), 2) if row[at + 1] for bit in row[at : at + 2]]
            if 0 in row
            else row
            for row in zip(*columns, strict=True)
        ]
    else:
        rows = list(zip(*inputs, strict=True))
    if min(map(min, inputs)) > 1:
        return rows
    dominant = {"and": 0, "or": 1}.get(op)
    return [() if dominant in row else [bit for bit in row if bit > 1] for row in rows]
