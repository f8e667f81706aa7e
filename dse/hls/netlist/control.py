"""The one-hot state machine. Each region is entered by a `go` bit, and answers with a `done` bit.

`go` is high in the cycle before the region's first, and `done` in its last.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from dse.hls.ir.regions import Block, Branch, Call, Fork, Instance, Loop, Module, Region
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Variable
from dse.hls.netlist.blackbox import wrap_blackbox
from dse.hls.netlist.cells import Bits, Cell, Register, extended, resized
from dse.hls.netlist.datapath import Datapath
from dse.hls.netlist.hardware import Hardware, Interface, PortUse
from dse.hls.netlist.units import UnitLibrary
from dse.hls.rtl import MEMORY_ROLES


def build_hardware(
    module: Module, name: str, callees: Mapping[Module, Interface], units: UnitLibrary, is_top: bool
) -> Hardware:
    hardware = Hardware(module, name, units, is_top)
    if module.blackbox:
        units.add_blackbox(module.blackbox)
        wrap_blackbox(hardware, module.blackbox)
    else:
        _Control(hardware, callees).build()
    hardware.finish()
    return hardware


def _relaid(word: Bits, source: Memory, target: Memory) -> Bits:
    """A word of one memory as a word of another, whose elements may be wider or narrower."""
    lanes = (word[lane * source.width :][: source.width] for lane in range(source.lanes))
    return [bit for lane in lanes for bit in extended(lane, source.facts, target.width)]


class _Control:
    def __init__(self, hardware: Hardware, callees: Mapping[Module, Interface]) -> None:
        self._hardware, self._netlist, self._callees = hardware, hardware.netlist, callees
        self._label = "entry"
        self._choices: dict[Block, int] = {}
        self._cells: dict[Instance, Cell] = {}
        self._sites: dict[Instance, list[tuple[Call, int, int]]] = defaultdict(list)
        """Each call of an instance, with its `go` and the state that is high while it runs."""

    def build(self) -> None:
        netlist, module = self._netlist, self._hardware.module
        start = netlist.input("ap_start", 1)[0]
        idle = netlist.register("state_idle", 1, reset=1)
        waiting = netlist.all([idle.output.first, netlist.invert(start)], "waiting")
        first = module.body[0]
        assert isinstance(first, Block)
        # A start during a reset must not spoil what the registers keep.
        released = netlist.invert(netlist.input("ap_rst", 1)[0]) if module.lasting else 1
        entered = netlist.all([idle.output.first, start, released], "starting")
        done = self._sequence(module.body[1:], self._block(first, entered)[0][-1])
        idle.data = [netlist.any([waiting, done], "idle_next")]
        netlist.outputs |= {"ap_done": [done], "ap_idle": [waiting], "ap_ready": [done]}
        for instance in self._sites:
            self._connect(instance)
        if module.result:
            returned = self._hardware.next_value(module.result, done)
            width = module.result.declared.width
            netlist.outputs["ap_return"] = extended(returned, module.result.facts, width)

    def _state(self, role: str = "") -> Register:
        return self._netlist.register(f"state_{self._label}{role}", 1, reset=0)

    def _after(self, bit: int, role: str = "") -> int:
        state = self._state(role)
        state.data = [bit]
        return state.output.first

    def _sequence(self, regions: list[Region], go: int) -> int:
        for region in regions:
            if isinstance(region, Block):
                go = self._block(region, self._after(go) if region.schedule.length else go)[0][-1]
            elif isinstance(region, Loop):
                go = self._loop(region, go)
            elif isinstance(region, Branch):
                go = self._branch(region, go)
            elif isinstance(region, Call):
                go = self._call(region, go)
            else:
                go = self._fork(region, go)
        return go

    def _block(self, block: Block, first: int, ii: int | None = None) -> tuple[list[int], int]:
        """For each cycle the bit of an iteration that goes on from it, and the bit of a failed test."""
        netlist, schedule = self._netlist, block.schedule
        states = [self._state(f"_cycle{time}") for time in range(1, max(schedule.length, ii or 0))]
        tokens = [first, *(state.output.first for state in states)]
        datapath = Datapath(self._hardware, block, tokens, ii)
        active, leaving = list(tokens), 0
        if block.stay:
            testing, stay = tokens[schedule.test_time], datapath.bit(block.stay, schedule.test_time)
            active[schedule.test_time] = netlist.all([testing, stay], f"{self._label}_stay")
            leaving = netlist.all([testing, netlist.invert(stay)], f"{self._label}_leave")
        for state, source in zip(states, active, strict=False):
            state.data = [source]
        if block.choice:
            self._choices[block] = datapath.bit(block.choice, len(tokens) - 1)
        datapath.connect_effects(active)
        return active, leaving

    def _loop(self, loop: Loop, go: int) -> int:
        outer, self._label = self._label, loop.name
        first = self._state()
        active, done = self._block(loop.header, first.output.first, loop.ii)
        again = active[loop.ii - 1] if loop.ii else self._sequence(loop.rest, active[-1])
        first.data = [self._netlist.any([go, again], f"{loop.name}_next")]
        for _ in range(loop.header.schedule.test_time + 1, loop.exit_cycles):
            done = self._after(done, "_drain")
        self._label = outer
        return done

    def _branch(self, branch: Branch, go: int) -> int:
        netlist, chosen = self._netlist, self._choices[branch.test]
        arms = ((branch.then, chosen), (branch.otherwise, netlist.invert(chosen)))
        return netlist.any(
            [self._sequence(arm, netlist.all([go, bit], "taken")) for arm, bit in arms], "joined"
        )

    def _fork(self, fork: Fork, go: int) -> int:
        netlist = self._netlist
        flags = [self._state("_finished") for _ in fork.paths]
        ends = [self._sequence(path, go) for path in fork.paths]
        finished = [
            netlist.any([end, flag.output.first], "finished") for end, flag in zip(ends, flags, strict=True)
        ]
        done = netlist.all(finished, "all_finished")
        for flag, bit in zip(flags, finished, strict=True):
            flag.data = [netlist.all([bit, netlist.invert(done)], "still_finished")]
        return done

    def _call(self, call: Call, go: int) -> int:
        netlist, instance, result = self._netlist, call.instance, call.result
        assert instance is not None
        busy = netlist.register(f"state_call_{call.function}", 1, reset=0)
        running = busy.output.first
        done = netlist.all([running, self._output(instance, "ap_done")[0]], f"{call.function}_returned")
        busy.data = [
            netlist.any([go, netlist.all([running, netlist.invert(done)])], f"{call.function}_running")
        ]
        self._sites[instance].append((call, go, running))
        if result and result.live:
            returned = self._output(instance, "ap_return")
            self._hardware.write(
                result, running, done, extended(returned, result.declared, result.live.bit_length())
            )
        return done

    def _output(self, instance: Instance, port: str) -> Bits:
        netlist, callee = self._netlist, self._callees[instance.module]
        if instance not in self._cells:
            name = netlist.names.unique(f"{instance.module.function}_unit")
            self._cells[instance] = Cell(
                callee.name, name, {}, dict.fromkeys(callee.output_widths), ("ap_clk", "ap_rst")
            )
            netlist.cells.append(self._cells[instance])
        cell = self._cells[instance]
        signal = cell.outputs[port] or netlist.signal(f"{cell.name}_{port}", callee.output_widths[port])
        cell.outputs[port] = signal
        return signal.bits

    def _connect(self, instance: Instance) -> None:
        hardware, netlist = self._hardware, self._netlist
        callee, cell, sites = self._callees[instance.module], self._cells[instance], self._sites[instance]
        self._label = instance.module.function
        cell.inputs["ap_start"] = [self._after(netlist.any((go for _, go, _ in sites), "go"), "_start")]
        for theirs, name in callee.input_names.items():
            width = callee.input_widths[name]
            bindings = (
                {instance.inputs[theirs]: (1, 1)}
                if theirs in instance.inputs
                else self._bindings(instance, theirs)
            )
            sources = [
                (selected, extended(hardware.read(ours), ours.facts, width))
                for ours, (selected, _) in bindings.items()
                if isinstance(ours, Variable)
            ]
            cell.inputs[name] = netlist.multiplex(f"{cell.name}_{name}", sources, width)
        for theirs, name in callee.output_names.items():
            for ours, (selected, gate) in self._bindings(instance, theirs).items():
                if isinstance(ours, Variable) and (width := hardware.write_width(ours)):
                    valid = netlist.all(
                        [gate, self._output(instance, f"{name}_ap_vld")[0]], f"{ours.name}_write"
                    )
                    hardware.write(ours, selected, valid, self._output(instance, name)[:width])
        for view in instance.module.views:
            if isinstance(view, Memory):
                self._connect_memory(instance, view)

    def _bindings(
        self, instance: Instance, theirs: Variable | Memory
    ) -> dict[Variable | Memory, tuple[int, int]]:
        """Each thing of ours that is passed for it, with when, and the gate that its enables need."""
        states: dict[Variable | Memory, list[int]] = defaultdict(list)
        for call, _, running in self._sites[instance]:
            states[call.memories[theirs] if isinstance(theirs, Memory) else call.registers[theirs]].append(
                running
            )
        passed = {ours: self._netlist.any(bits, f"passing_{ours.name}") for ours, bits in states.items()}
        return {ours: (selected, selected if len(passed) > 1 else 1) for ours, selected in passed.items()}

    def _connect_memory(self, instance: Instance, view: Memory) -> None:
        hardware, netlist = self._hardware, self._netlist
        callee, cell = self._callees[instance.module], self._cells[instance]
        bindings = self._bindings(instance, view)
        for bank in view.banks:
            for port in bank.used_ports:
                names = {role: callee.port_name(bank, role, port) for role in MEMORY_ROLES}
                sources = []
                for memory, (selected, gate) in bindings.items():
                    assert isinstance(memory, Memory)
                    ours = memory.banks[bank.number]
                    enable = netlist.all(
                        [gate, self._output(instance, names["ce"])[0]], f"{ours.name}_access"
                    )
                    address = resized(self._output(instance, names["address"]), False, memory.address_width)
                    use = PortUse(selected, enable, address)
                    if port in bank.writing:
                        lanes = self._output(instance, names["we"])
                        use.write_enables = [netlist.all([gate, bit], f"{ours.name}_write") for bit in lanes]
                        use.data = _relaid(self._output(instance, names["d"]), view, memory)
                    hardware.use_port(ours, port, use)
                    if port in bank.reading:
                        sources.append((selected, _relaid(hardware.read_data(ours, port), memory, view)))
                if port in bank.reading and view.width:
                    width = view.lanes * view.width
                    cell.inputs[names["q"]] = netlist.multiplex(f"{cell.name}_{names['q']}", sources, width)
