"""Writes the program that walks a design's regions, adding up each one's timing rule."""

from __future__ import annotations

from contextlib import nullcontext
from typing import NamedTuple

from dse.csource.errors import Location
from dse.hls.cycles.job_tables import JobTables
from dse.hls.cycles.machine import ALL_BITS, NOW, OVERLAP, Assembly, Op
from dse.hls.cycles.slicing import checked_accesses, control_slice
from dse.hls.cycles.timeline import Recorder
from dse.hls.ir.access import predicates_of, values_of
from dse.hls.ir.regions import Block, Branch, Call, Claim, Fork, Loop, Module, Region, SkippedExit, walk
from dse.hls.ir.storage import Bank, Memory
from dse.hls.ir.values import Node, Variable, low_mask

_OPS = {op.name.lower(): op for op in Op} | {
    "merge": Op.OR,
    "wrap": Op.COPY,
    "assume": Op.COPY,
    "public": Op.COPY,
}


def words_in(thing: Variable | Bank) -> int:
    """A bank is padded to its whole address range, which an unused read may reach."""
    return thing.memory.lanes << thing.memory.address_width if isinstance(thing, Bank) else 1


def _rotation(node: Node) -> tuple[Node, int] | None:
    """A 64-bit word and how far it is rotated left. A third of Keccak's instructions are these."""
    if node.op != "merge" or node.live != ALL_BITS:
        return None
    low, high = sorted(node.args, key=lambda arg: arg.op)
    if (low.op, high.op) != ("shr", "wrap") or high.attr != (64, False):
        return None
    shifted, word = high.args[0], low.args[0]
    is_pair = shifted.op == "shl" and shifted.args[0] is word and shifted.attr + low.attr == 64
    return (word, shifted.attr) if is_pair and not word.signed and word.facts.width <= 64 else None


def _without_rotated_halves(block: Block, nodes: list[Node]) -> list[Node]:
    """Drops the shifts that only rotations use."""
    rotations = {node: rotation[0] for node in nodes if (rotation := _rotation(node))}
    if not rotations:
        return nodes
    halves = {part for node in rotations for arg in node.args for part in (arg, *arg.args)}
    used = {*block.writes.values(), *block.enables.values(), block.stay, block.choice}
    for node in reversed(nodes):
        if node in used or node not in halves:
            used.update([node, rotations[node]] if node in rotations else [node, *node.args])
    return [node for node in nodes if node in used]


class _Place(NamedTuple):
    """The cells that hold where a bank starts, and the mask of its addresses."""

    start: int
    mask: int


class _Routine(NamedTuple):
    entry: int
    return_address: int
    parameters: list[Variable | Bank]


class ModelWriter:
    """`modules` has callees first, and the top last."""

    def __init__(self, modules: list[Module], tables: JobTables) -> None:
        self._slice = control_slice(modules, tables)
        self.assembly = code = Assembly()
        self.recorder, self._top = Recorder(code, tables), modules[-1]
        self._records_calls = self._records_loops = False
        self._loops_beside = 0
        """Within a fork, the loops on its earlier paths. Each takes a row of the timeline."""
        self._cells: dict[Node | Variable | tuple[Node, int], int] = {}
        self._bits: dict[int, int] = {}
        """For some cells, the only bits that can be set. A copy that would mask no others is left out."""
        self._places: dict[Bank, _Place] = {}
        self._histories: dict[tuple[Block, Bank], int] = {}
        self._routines: dict[Module, _Routine] = {}
        self.tallies: list[Module | Loop] = []
        self.run_once: dict[Module | Loop, Module] = {}
        """The loops that are tallied in only the first call of their function."""
        self.promises: list[Claim | SkippedExit] = []
        self.public_cells: list[int] = []
        self.lasting_cells: list[int] = []
        self.decisions: dict[int, tuple[Location | None, Loop | None]] = {}
        """By instruction: where each comparison, select and jump stands, with the loop that a jump leaves."""
        for module in modules:
            self._function(module)
        top = self._routines[modules[-1]]
        self.inputs = top.parameters
        """What a case gives, in order."""
        size = sum(map(words_in, self.inputs))
        at = code.cells(size)
        self.input_cells, self.entry = range(at, at + size), code.here
        for each in self.inputs:
            if isinstance(each, Bank):
                self._pass_bank(each, self._fixed_place(each, at))
            else:
                self._assign(each, at)
            at += words_in(each)
        code.emit(Op.CALL, top.return_address, number=top.entry)
        code.emit(Op.STOP)

    def _variable(self, variable: Variable) -> int:
        if variable not in self._cells:
            is_own = variable.kind != "external" and variable.facts.lo >= 0
            bits = variable.live if is_own else ALL_BITS
            first = [] if variable.first is None else [variable.first & bits]
            cell = self._cells[variable] = self.assembly.cells(1, first)
            self._bits[cell] = bits
            self.lasting_cells += [cell] if first else []
            self.public_cells += [cell] if variable.public else []
        return self._cells[variable]

    def _assign(self, variable: Variable, value: int, enable: int | None = None) -> None:
        cell = self._variable(variable)
        if enable is None:
            self.assembly.emit(Op.COPY, cell, value, number=self._bits[cell])
        else:
            self.assembly.emit(Op.SELECT, cell, enable, value, cell, self._bits[cell])

    def _operand(self, node: Node) -> int:
        if node.op == "const" or not node.live:
            return self.assembly.constant(node.constant or 0)
        return self._cells[node]

    def _fixed_place(self, bank: Bank, start: int) -> _Place:
        return _Place(*map(self.assembly.constant, (start, low_mask(bank.memory.address_width))))

    def _pass_bank(self, parameter: Bank, given: _Place) -> None:
        for theirs, ours in zip(self._places[parameter], given, strict=True):
            self.assembly.emit(Op.COPY, theirs, ours)

    def _elapsed(self) -> int:
        return self.assembly.compute(Op.SUB, NOW, OVERLAP)

    def _spend(self, cycles: int) -> None:
        if cycles:
            self.assembly.emit(Op.ADD, NOW, NOW, self.assembly.constant(cycles))

    def _tally(self, thing: Module | Loop, begun: int, trips: int) -> None:
        self.assembly.emit(Op.TALLY, 0, begun, trips, number=len(self.tallies))
        self.tallies.append(thing)

    def _function(self, module: Module) -> None:
        code = self.assembly
        for bank in (bank for memory in module.memories if memory in self._slice for bank in memory.banks):
            start = code.cells(words_in(bank), bank.contents() if bank.memory.contents else ())
            self._places[bank] = self._fixed_place(bank, start)
            if bank.memory.is_lasting:
                self.lasting_cells += range(start, start + words_in(bank))
            if public := bank.memory.public:
                elements = enumerate(bank.memory.elements[bank.number], start)
                self.public_cells += [cell for cell, at in elements if at is not None and at in public]
        views = [view for view in module.views if isinstance(view, Memory) and view in self._slice]
        banks = [bank for view in views for bank in view.banks]
        self._places |= {bank: _Place(code.cells(), code.cells()) for bank in banks}
        scalars = [each for each in (*module.inputs, *module.externals()) if each in self._slice]
        routine = self._routines[module] = _Routine(code.here, code.cells(), [*scalars, *banks])
        self._records_calls = self._records_loops = module is self._top
        # A module's latency is one less than its cycles.
        begun = code.compute(Op.ADD, self._elapsed(), code.constant(1))
        if module.blackbox:
            self._blackbox(module, banks)
            code.emit(
                Op.SUB, OVERLAP, NOW, code.compute(Op.ADD, begun, code.constant(module.blackbox.latency))
            )
        elif self._runs_alike(module):
            self._first_call_only(module, begun)
        else:
            self._sequence(module.body)
        self._tally(module, begun, code.constant(0))
        code.emit(Op.RETURN, 0, routine.return_address)

    def _runs_alike(self, module: Module) -> bool:
        """Whether nothing that the model follows goes into a function, or comes out of it."""
        is_closed = not (self._routines[module].parameters or module.result in self._slice)
        return is_closed and module is not self._top and not (module.keeps_state or module.calls())

    def _first_call_only(self, module: Module, begun: int) -> None:
        """Later calls take the first one's cycles. A permutation in RAM is thousands of trips."""
        code, tallied = self.assembly, len(self.tallies)
        is_new, cycles = code.cells(1, [1]), code.cells()
        to_known = code.emit(Op.JUMP_UNLESS, 0, is_new)
        self._sequence(module.body)
        code.emit(Op.COPY, is_new, code.constant(0))
        code.emit(Op.SUB, cycles, code.compute(Op.ADD, self._elapsed(), code.constant(1)), begun)
        to_end = code.emit(Op.JUMP)
        code.land(to_known)
        code.emit(Op.ADD, NOW, NOW, cycles)
        code.land(to_end)
        code.join(to_known)
        self.run_once |= dict.fromkeys(self.tallies[tallied:], module)

    def _blackbox(self, module: Module, banks: list[Bank]) -> None:
        code = self.assembly
        code.emit(Op.BLACKBOX, number=1)
        self._sequence(module.body)
        for bank in banks:
            if bank.writing:
                code.emit(Op.BLACKBOX_OUTPUT, 0, *self._places[bank], number=bank.memory.lanes)
        if module.result and module.result in self._slice:
            result = code.constant(self._variable(module.result))
            code.emit(Op.BLACKBOX_OUTPUT, 0, result, code.constant(0), number=1)
        code.emit(Op.BLACKBOX, number=0)

    def _sequence(self, regions: list[Region]) -> None:
        for region in regions:
            if isinstance(region, Block):
                self._block(region)
                self._spend(region.schedule.length)
            elif isinstance(region, Loop):
                self._recorded_loop(region)
            elif isinstance(region, Branch):
                self._branch(region)
            elif isinstance(region, Call):
                self._call(region)
            else:
                self._fork(region)

    def _branch(self, branch: Branch) -> None:
        code = self.assembly
        assert branch.test.choice is not None
        to_otherwise = code.emit(Op.JUMP_UNLESS, 0, self._operand(branch.test.choice))
        self.decisions[to_otherwise] = branch.where, None
        self._sequence(branch.then)
        to_end = code.emit(Op.JUMP)
        code.land(to_otherwise)
        self._sequence(branch.otherwise)
        code.land(to_end)
        code.join(to_otherwise)

    def _recorded_loop(self, loop: Loop) -> None:
        """The top's own work is its outermost loops that call nothing."""
        if not self._records_loops or any(isinstance(each, Call) for each in walk(loop.rest)):
            self._loop(loop)
            return
        self._records_loops = False
        with self.recorder.working(self._loops_beside, self._top.function, loop.name):
            self._loop(loop)
        self._records_loops = True

    def _loop(self, loop: Loop) -> None:
        code = self.assembly
        self.recorder.enter(loop)
        begun, trips = self._elapsed(), code.compute(Op.COPY, code.constant(0))
        top, step = code.here, loop.ii or loop.header.schedule.length
        leaving = self._block(loop.header)
        if loop.rest:
            self._spend(step)
        self._sequence(loop.rest)
        if not loop.counters:
            code.emit(Op.CHECK_LIMIT)
        code.emit(Op.REPEAT, trips, code.constant(0 if loop.rest else step), number=top)
        if leaving is not None:
            code.land(leaving)
            code.join(leaving)
            self.decisions[leaving] = loop.where, loop
        if loop.skipped_exit:
            self._check_exit(loop.skipped_exit, trips)
        self._spend(loop.exit_cycles)
        self._tally(loop, begun, trips)

    def _fork(self, fork: Fork) -> None:
        code = self.assembly
        forked, longest = self._elapsed(), code.constant(0)
        for path in fork.paths:
            self._sequence(path)
            self._loops_beside += isinstance(path[-1], Loop)
            taken = code.compute(Op.SUB, self._elapsed(), forked)
            longest = code.compute(Op.SELECT, code.compute(Op.LT, longest, taken), taken, longest)
            code.emit(Op.SUB, OVERLAP, NOW, forked)
        code.emit(Op.SUB, OVERLAP, OVERLAP, longest)
        self._loops_beside = 0

    def _call(self, call: Call) -> None:
        code, routine = self.assembly, self._routines[call.callee]
        assert call.instance is not None
        results = [(call.result, call.callee.result)] if call.result in self._slice else []
        for each in routine.parameters:
            if isinstance(each, Bank):
                self._pass_bank(each, self._places[call.memories[each.memory].banks[each.number]])
                continue
            ours = call.instance.inputs[each] if each.kind == "input" else call.registers[each]
            self._assign(each, self._variable(ours))
            if each.kind == "external":
                # Aliased arguments are one view, so copying in and out is as good as a reference.
                results.insert(0, (ours, each))
        name = call.callee.function
        with self.recorder.working(call.instance, name, name) if self._records_calls else nullcontext():
            code.emit(Op.CALL, routine.return_address, number=routine.entry)
        for target, source in results:
            if target and source:
                self._assign(target, self._variable(source))

    def _block(self, block: Block) -> int | None:
        """Gives the jump that leaves, in a loop's header."""
        code, checked, leaving = self.assembly, set(checked_accesses(block)), None
        nodes = [
            node for node in block.nodes() if node.op != "const" and (node in self._slice or node in checked)
        ]
        nodes = _without_rotated_halves(block, nodes)
        # The test reads no memory, and nothing may happen once it has failed.
        first_access = next((at for at, node in enumerate(nodes) if node.op in ("load", "store")), len(nodes))
        for at, node in enumerate([*nodes, None]):
            if at == first_access and block.stay:
                leaving = code.emit(Op.JUMP_UNLESS, 0, self._operand(block.stay))
            if node in checked and node:
                self._check(block, node)
            if node in self._slice and node:
                if node.op in ("load", "store"):
                    self._access(node)
                else:
                    self._cells[node] = self._value(node)
        self.recorder.name_work(block, self._operand)
        self._write_variables(block)
        return leaving

    def _write_variables(self, block: Block) -> None:
        writes = {each: value for each, value in block.writes.items() if each in self._slice}
        enables = {each: block.enables[each] for each in writes if each in block.enables}
        overwritten = set(map(self._variable, writes))
        # A read may stand for its variable's cell, whose old value is needed beyond the first write.
        for node in (*writes.values(), *enables.values(), block.choice):
            if node and self._operand(node) in overwritten:
                self._cells[node] = self.assembly.compute(Op.COPY, self._cells[node])
        for each, value in writes.items():
            self._assign(
                each, self._operand(value), self._operand(enables[each]) if each in enables else None
            )

    def _check_exit(self, promise: SkippedExit, trips: int) -> None:
        code = self.assembly
        counter, bound = (
            self._variable(each)
            if each and each in self._slice
            else code.constant(each.facts.lo if each else 0)
            for each in (promise.counter, promise.bound)
        )
        last = code.compute(Op.SUB, counter, code.constant(promise.step))
        was_within = code.compute(Op.LT_SIGNED, *((last, bound) if promise.step > 0 else (bound, last)))
        within = code.compute(Op.SELECT, trips, was_within, code.constant(1))
        code.emit(Op.CHECK_PROMISE, 0, within, number=len(self.promises))
        self.promises.append(promise)

    def _check(self, block: Block, access: Node) -> None:
        code, bank, memory = self.assembly, access.attr.bank, access.attr.bank.memory
        if (block, bank) not in self._histories:
            self._histories[block, bank] = code.cells(2 * words_in(bank))
        claim = block.schedule.relied_on[memory]
        if claim not in self.promises:
            self.promises.append(claim)
        op = Op.CHECK_LOAD if access.op == "load" else Op.CHECK_STORE
        for lane, predicate in zip(access.attr.lanes, predicates_of(access), strict=True):
            place = self._fixed_place(bank, self._histories[block, bank] + 2 * lane)
            history = code.compute(Op.ADDRESS, self._operand(access.args[0]), *place, 2 * memory.lanes)
            number = code.constant(self.promises.index(claim))
            time = block.schedule.times[access]
            code.emit(op, 0, history, self._operand(predicate), number, time)
            if access.op == "load" and not block.schedule.reads_old_word:
                # As if it went on for another cycle, so that a write in its own comes too early.
                code.emit(op, 0, history, self._operand(predicate), number, time + 1)

    def _access(self, access: Node) -> None:
        code, bank, lanes = self.assembly, access.attr.bank, access.attr.lanes
        word = code.compute(Op.ADDRESS, self._operand(access.args[0]), *self._places[bank], bank.memory.lanes)
        if access.op == "load":
            live = bank.memory.live if bank.memory.facts.lo >= 0 else ALL_BITS
            for lane in lanes:
                cell = self._cells[access, lane] = code.compute(Op.LOAD, word, code.constant(lane), 0, live)
                self._bits[cell] = live
            return
        for lane, predicate, value in zip(lanes, predicates_of(access), values_of(access), strict=True):
            code.emit(Op.STORE, 0, word, self._operand(predicate), self._operand(value), lane)

    def _value(self, node: Node) -> int:
        """The cell that holds a node's live bits, with its sign extended if that is among them."""
        assert node.width <= 64
        code, (op, operands) = self.assembly, self._instruction(node)
        a, b, c = (*operands, 0, 0)[:3]
        extends = node.facts.extends_sign(node.width) and node.width < 64
        is_copy = op is Op.COPY and node.op != "public"
        if is_copy and not extends and not self._bits.get(a, ALL_BITS) & ~node.live:
            return a
        if node.op in ("lt", "eq", "select"):
            self.decisions[code.here] = node.where, None
        cell = code.compute(op, a, b, c, node.live, sign=1 << node.width - 1 if extends else 0)
        if node.op == "public":
            self.public_cells.append(cell)
        self._bits[cell] = ALL_BITS if extends else node.live
        return cell

    def _instruction(self, node: Node) -> tuple[Op, list[int]]:
        if node.op == "read":
            return Op.COPY, [self._variable(node.attr)]
        if node.op == "lane":
            return Op.COPY, [self._cells[node.args[0], node.attr]]
        if rotation := _rotation(node):
            return Op.ROTATE, [self._operand(rotation[0]), self.assembly.constant(rotation[1])]
        operands = [self._operand(arg) for arg in node.args]
        if node.op in ("shl", "shr"):
            operands.append(self.assembly.constant(min(node.attr, 63)))
        signed = node.op in ("lt", "shr") and any(arg.signed for arg in node.args)
        return _OPS[node.op + "_signed" * signed], operands
