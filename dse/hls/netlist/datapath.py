"""A scheduled block's operators, and the registers that hold their results for later cycles."""

from __future__ import annotations

from dse.hls.ir.access import predicates_of, values_of
from dse.hls.ir.regions import Block
from dse.hls.ir.values import Node
from dse.hls.netlist.cells import Bits, constant_bits, extended, resized
from dse.hls.netlist.hardware import Hardware, PortUse

_NAMES = {"add": "sum", "sub": "difference", "lt": "less", "eq": "equal"}


def _masked(bits: Bits, live: int) -> Bits:
    if not live & live + 1:
        return bits
    return [bit if live >> position & 1 else 0 for position, bit in enumerate(bits)]


class Datapath:
    """`tokens[t]` is high when an iteration is in its cycle t."""

    def __init__(self, hardware: Hardware, block: Block, tokens: list[int], ii: int | None) -> None:
        self._hardware, self._netlist = hardware, hardware.netlist
        self._block, self._schedule = block, block.schedule
        self._tokens, self._ii = tokens, ii
        self._held: dict[Node, list[Bits]] = {}
        """A result as it is made, then in each register after that."""
        self._born: dict[Node, int | None] = {}
        """The last cycle in which a result is there without a register; None for all."""
        self._steady: set[Node] = set()
        self._wired: dict[tuple[Node, int], Bits] = {}
        self._accesses: list[Node] = []
        for node in block.nodes():
            if node.live:
                self._build(node)

    def value(self, node: Node, time: int, width: int) -> Bits:
        if node.op == "const":
            return constant_bits(node.attr, width)
        if not node.live:
            return [0] * width
        bits = self._wiring(node, time) if node.is_wiring else self._result(node, time)
        return extended(bits, node.facts, width)

    def bit(self, node: Node, time: int) -> int:
        return self.value(node, time, 1)[0]

    def connect_effects(self, active: list[int]) -> None:
        """`active` is the tokens, less an iteration whose loop test has just failed."""
        hardware, netlist, schedule = self._hardware, self._netlist, self._schedule
        for variable, value in self._block.writes.items():
            time, enable = schedule.write_times[variable], self._block.enables.get(variable)
            writing = netlist.all(
                [active[time], self.bit(enable, time) if enable else 1], f"{variable.name}_write"
            )
            hardware.write(
                variable, active[time], writing, self.value(value, time, hardware.write_width(variable))
            )
        for access in self._accesses:
            time, (bank, lanes, _) = schedule.times[access], access.attr
            memory, is_store = bank.memory, access.op == "store"
            predicates = [self.bit(each, time) for each in predicates_of(access)]
            gate = active[time] if is_store else self._tokens[time]
            accessing = netlist.all([gate, netlist.any(predicates)], f"{bank.name}_access")
            use = PortUse(
                self._tokens[time], accessing, self.value(access.args[0], time, memory.address_width)
            )
            if is_store:
                use.write_enables, use.data = [0] * memory.lanes, [0] * (memory.lanes * memory.width)
                for lane, predicate, value in zip(lanes, predicates, values_of(access), strict=True):
                    use.write_enables[lane] = netlist.all([gate, predicate], f"{bank.name}_write")
                    use.data[lane * memory.width : (lane + 1) * memory.width] = self.value(
                        value, time, memory.width
                    )
            hardware.use_port(bank, schedule.ports[access], use)

    def _build(self, node: Node) -> None:
        op, schedule = node.op, self._schedule
        if op in ("load", "store"):
            self._accesses.append(node)
            return
        if op == "read":
            bits = extended(self._hardware.read(node.attr), node.attr.facts, node.width)
            self._born[node] = schedule.write_times.get(node.attr)
            if self._born[node] is None:
                self._steady.add(node)
        elif op == "lane":
            load = node.args[0]
            memory = load.attr.bank.memory
            word = self._hardware.read_data(load.attr.bank, schedule.ports[load])
            bits = extended(word[node.attr * memory.width :][: memory.width], memory.facts, node.width)
            self._born[node] = schedule.times[load] + 1
        else:
            # A shared multiplier holds this product only in its own cycle.
            if node not in schedule.ports and all(arg in self._steady or not arg.live for arg in node.args):
                self._steady.add(node)
            if node.is_wiring or op == "const":
                return
            bits = self._operator(node, schedule.times[node])
            self._born[node] = schedule.times[node] + schedule.latencies.get(node, 0)
        self._held[node] = [_masked(bits, node.live)]

    def _operator(self, node: Node, time: int) -> Bits:
        op, netlist, width = node.op, self._netlist, node.width
        if op in ("mul", "div", "rem"):
            operands = [self.value(arg, time, arg.facts.width) for arg in node.args]
            if op == "mul":
                schedule, latency = self._schedule, self._schedule.latencies.get(node, 0)
                unit = (schedule.pools[node], schedule.ports[node]) if node in schedule.pools else None
                return self._hardware.multiply(node, operands, latency, unit, self._tokens[time])
            return resized(self._hardware.divide(op, *operands), False, width)
        name = node.name or _NAMES.get(op, op)
        if op in ("lt", "eq"):
            signed = any(arg.signed for arg in node.args)
            span = max(arg.facts.width + (signed and not arg.signed) for arg in node.args)
            inputs = [self.value(arg, time, span) for arg in node.args]
            # A register can turn out constant after the last simplification, and linters warn of such a test.
            if op == "lt" and not signed and (netlist.zeros.issuperset(inputs[1]) or set(inputs[0]) == {1}):
                return [0]
            return netlist.gate("slt" if op == "lt" and signed else op, name, 1, *inputs)
        inputs = [self.value(arg, time, width) for arg in node.args[-2:]]
        if op == "select":
            return netlist.gate(op, name, width, [self.bit(node.args[0], time)], *inputs)
        if op in ("add", "sub") and not any(inputs[1]):
            return inputs[0]
        if op == "xor" and all(bit == 1 for bit in inputs[1]):
            return netlist.gate("not", node.name or "not", width, inputs[0])
        return netlist.gate(op, name, width, *inputs)

    def _wiring(self, node: Node, time: int) -> Bits:
        if (node, time) not in self._wired:
            op, width, first = node.op, node.width, node.args[0]
            if op == "shl":
                bits = [0] * node.attr + self.value(first, time, width - node.attr)
            elif op == "shr":
                bits = self.value(first, time, width + node.attr)[node.attr :]
            elif op in ("merge", "or"):
                taken, second = node.args[1].facts.ones, self.value(node.args[1], time, width)
                bits = [
                    second[at] if taken >> at & 1 else bit
                    for at, bit in enumerate(self.value(first, time, width))
                ]
            else:
                bits = self.value(first, time, width)
            self._wired[node, time] = _masked(bits, node.live)
        return self._wired[node, time]

    def _result(self, node: Node, time: int) -> Bits:
        born, held = self._born[node], self._held[node]
        if born is None or time <= born:
            return held[0]
        # A register keeps its value for a whole II, or for good if every iteration gives the same.
        shifting = self._ii and node not in self._steady
        stages = -((born - time) // (self._ii or 1)) if shifting else 1
        while len(held) <= stages:
            variable = [bit for bit in dict.fromkeys(held[-1]) if bit > 1]
            if not variable:
                return held[-1]
            name = node.name or (node.attr.name if node.op == "read" else _NAMES.get(node.op, node.op))
            register = self._netlist.register(f"{name}_delay", len(variable))
            register.data = variable
            if self._ii != 1:
                register.enable = self._tokens[born + (len(held) - 1) * (self._ii or 0)]
            moved = dict(zip(variable, register.output.bits, strict=True))
            held.append([moved.get(bit, bit) for bit in held[-1]])
        return held[stages]
