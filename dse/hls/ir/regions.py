"""Control flow as a tree of regions. Each has one timing rule, for the cycle counter and the netlist."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from dse.csource.ctypes import Padding
from dse.csource.errors import CompileError, Location
from dse.hls.blackbox import Blackbox
from dse.hls.ir.signature import Windows
from dse.hls.ir.storage import Memory, Storage, register_variables
from dse.hls.ir.values import Facts, Node, Variable, cone


class Claim(NamedTuple):
    """A DEPENDENCE pragma on one memory."""

    memory: Memory
    between_iterations: bool
    hazard: str | None
    """`RAW`, `WAR` or `WAW`; None for all three."""
    distance: int | None
    """None claims that there is no such dependence."""
    where: Location


class SkippedExit(NamedTuple):
    """`skip_exit_check`: the loop ends with `counter` less than a `step` past `bound`, or past 0."""

    counter: Variable
    bound: Variable | None
    step: int
    where: Location


@dataclass
class Schedule:
    length: int = 1
    """Cycles. A block of length 0 acts on the clock edge that ends the region before it."""
    times: dict[Node, int] = field(default_factory=dict)
    """When each operation starts. Leaves and wiring have no time."""
    latencies: dict[Node, int] = field(default_factory=dict)
    ports: dict[Node, int] = field(default_factory=dict)
    """The port of each access, and the unit of each shared multiply."""
    pools: dict[Node, Hashable] = field(default_factory=dict)
    """For each shared multiply, the set of units that its number counts in. None is ALLOCATION's."""
    write_times: dict[Variable, int] = field(default_factory=dict)
    test_time: int = 0
    """When a loop's header has its condition. No effect comes earlier."""
    relied_on: dict[Memory, Claim] = field(default_factory=dict)
    """The claims that removed a dependence, which the cycle counter therefore checks."""
    reads_old_word: bool = True
    """A write may come in the cycle of an earlier read of its element."""


@dataclass(eq=False)
class Block:
    """Straight-line code. Reads see the variables as the block found them."""

    writes: dict[Variable, Node] = field(default_factory=dict)
    enables: dict[Variable, Node] = field(default_factory=dict)
    """The condition of a write that has one."""
    stores: list[Node] = field(default_factory=list)
    stay: Node | None = None
    """In a loop's header, the loop's condition. Where it is false the block has no effect."""
    choice: Node | None = None
    """The condition of the Branch that follows."""
    arguments: list[Node] = field(default_factory=list)
    """Of the Call that follows, until it is specialized."""
    starts_call: bool = False
    claims: tuple[Claim, ...] = ()
    schedule: Schedule = field(default_factory=Schedule)
    _cone: tuple[list[Node], list[Node]] = field(default=([], []), init=False, repr=False)
    """The roots when `nodes` was last asked, and its answer."""

    def essential_roots(self) -> list[Node]:
        """What is needed even if no variable is."""
        return [*self.stores, *self.arguments, *(node for node in (self.stay, self.choice) if node)]

    def nodes(self) -> list[Node]:
        roots = [*self.essential_roots(), *self.writes.values(), *self.enables.values()]
        if roots != self._cone[0]:
            self._cone = roots, cone(roots)
        return self._cone[1].copy()

    def reads(self) -> set[Variable]:
        return {node.attr for node in self.nodes() if node.op == "read"}

    def memories(self) -> set[Memory]:
        """Before banking."""
        return {node.attr for node in self.nodes() if node.op in ("get", "put")}


class Counter(NamedTuple):
    variable: Variable
    first: int
    step: int
    trips: int

    @property
    def last(self) -> int:
        return self.first + self.step * (self.trips - 1)

    @property
    def span(self) -> Facts:
        """Of its values inside the loop."""
        return Facts.of(min(self.first, self.last), max(self.first, self.last), self.variable.declared.ones)


@dataclass(eq=False)
class Loop:
    """An iteration takes `ii` cycles if pipelined, else those of its parts. Leaving takes `exit_cycles`."""

    name: str
    where: Location
    header: Block
    rest: list[Region]
    source: object = None
    """The statement that it came from."""
    counters: tuple[Counter, ...] = ()
    """Where the trip count is fixed: one, or those of a flattened nest from the inside out."""
    tripcount: tuple[int, int] | None = None
    ii_target: int | None = None
    ii_is_automatic: bool = False
    """No pragma asked for `ii_target`."""
    ii: int | None = None
    ii_reason: str | None = None
    pipeline_off: bool = False
    flatten: bool | None = None
    merge_scope: Location | None = None
    skipped_exit: SkippedExit | None = None

    @property
    def trips(self) -> int | None:
        total = 1
        for counter in self.counters:
            total *= counter.trips
        return total if self.counters else None

    @property
    def misses_ii(self) -> bool:
        return self.ii != self.ii_target

    @property
    def exit_cycles(self) -> int:
        """From the start of the iteration whose test fails until the last real one has drained."""
        schedule = self.header.schedule
        return max(schedule.test_time + 1, schedule.length - self.ii if self.ii else 0)


@dataclass(eq=False)
class Branch:
    """Takes the cycles of the arm that `test.choice` picks. `test` is the block before it."""

    test: Block
    then: list[Region]
    otherwise: list[Region]
    where: Location


class PointerArgument(NamedTuple):
    """One integer member of what a pointer argument points at."""

    storage: Storage
    indices: tuple[int, ...]
    """Positions in the set-up block's `arguments`."""


@dataclass(eq=False)
class Instance:
    module: Module
    inputs: dict[Variable, Variable]
    """For each scalar input, the caller's register that holds it."""


@dataclass(eq=False)
class Call:
    """Takes the callee's cycles. `setup` is the block before it."""

    function: str
    where: Location
    setup: Block
    arguments: list[int | list[PointerArgument]]
    result: Variable | None
    is_certain: bool = False
    """Every run of the caller makes it."""
    windows: Windows = ()
    instance: Instance | None = None
    memories: dict[Memory, Memory] = field(default_factory=dict)
    """The caller's for each of the callee's, as with `registers`."""
    registers: dict[Variable, Variable] = field(default_factory=dict)

    @property
    def callee(self) -> Module:
        assert self.instance is not None
        return self.instance.module

    def bindings(self) -> list[tuple[Variable | Memory, Variable | Memory]]:
        """(The callee's, the caller's), for its scalar inputs, its registers and its memories."""
        assert self.instance is not None
        return [*self.instance.inputs.items(), *self.registers.items(), *self.memories.items()]

    def storages(self) -> list[Storage]:
        return [
            leaf.storage for argument in self.arguments if isinstance(argument, list) for leaf in argument
        ]

    def variables(self) -> set[Variable]:
        """The caller's registers that the callee can reach."""
        return set(register_variables(self.storages()))


@dataclass(eq=False)
class Fork:
    """Takes the cycles of its slowest path."""

    paths: list[list[Region]]


Region = Block | Loop | Branch | Call | Fork


class Parameter(NamedTuple):
    """An argument of the top function; each integer member of a struct is one."""

    name: str
    width: int
    target: Variable | Storage


class Connection(NamedTuple):
    """A blackbox's argument: the number `stride * variable + offset`, or `memory` from that element on."""

    variable: Variable | None
    stride: int
    offset: int
    memory: Memory | None
    ports: tuple[int, ...]


@dataclass(eq=False)
class Module:
    """One specialization of a C function."""

    function: str
    where: Location
    body: list[Region] = field(default_factory=list)
    inputs: list[Variable] = field(default_factory=list)
    views: list[Storage] = field(default_factory=list)
    """The callers' arrays and registers, as this module sees them."""
    memories: list[Memory] = field(default_factory=list)
    lasting: list[Variable] = field(default_factory=list)
    """The top's registers that keep their values between calls."""
    result: Variable | None = None
    parameters: list[Parameter] = field(default_factory=list)
    function_limits: dict[str, tuple[int, Location]] = field(default_factory=dict)
    multiplier_limit: int | None = None
    callees: list[Module] = field(default_factory=list)
    instances: list[Instance] = field(default_factory=list)
    public_declarations: list[Location] = field(default_factory=list)
    padding_reads: dict[Padding, Location] = field(default_factory=dict)
    padding_writes: dict[Padding, Location] = field(default_factory=dict)
    """Of anything but zeros."""
    warnings: list[str] = field(default_factory=list)
    blackbox: Blackbox | None = None
    """With one, the body is only a model of the values."""
    connections: list[Connection] = field(default_factory=list)
    is_top: bool = False
    overrun: tuple[Location, str] | None = None
    """An access outside its array that every run makes. The program is valid if no run calls the module."""

    def note_overrun(self, where: Location, reason: str) -> None:
        if self.is_top:
            raise CompileError(
                where, f"{reason}. Correct the index or the loop's bound, or enlarge the array."
            )
        self.overrun = self.overrun or (where, reason)

    def warn(self, where: Location, message: str) -> None:
        self.warnings.append(f"{where}: {message}")

    @property
    def keeps_state(self) -> bool:
        return bool(self.lasting) or any(memory.is_lasting for memory in self.memories)

    def externals(self) -> list[Variable]:
        return register_variables(self.views)

    def blocks(self) -> list[Block]:
        return [region for region in walk(self.body) if isinstance(region, Block)]

    def loops(self) -> list[Loop]:
        return [region for region in walk(self.body) if isinstance(region, Loop)]

    def calls(self) -> list[Call]:
        return [region for region in walk(self.body) if isinstance(region, Call)]

    def written(self) -> set[Variable]:
        return written_in(self.body)

    @cached_property
    def written_externals(self) -> set[Variable]:
        """For its callers, by whose time it is finished."""
        return self.written().intersection(self.externals())


def inner_sequences(region: Region) -> list[list[Region]]:
    """The lists themselves, for a pass to edit. A loop's header is in none of them."""
    if isinstance(region, Loop):
        return [region.rest]
    if isinstance(region, Branch):
        return [region.then, region.otherwise]
    return region.paths if isinstance(region, Fork) else []


def walk(sequence: list[Region]) -> Iterator[Region]:
    pending = sequence[::-1]
    while pending:
        region = pending.pop()
        yield region
        if isinstance(region, Block):
            continue
        for inner in reversed(inner_sequences(region)):
            pending.extend(reversed(inner))
        if isinstance(region, Loop):
            pending.append(region.header)


def sequences(module: Module) -> list[tuple[Block | None, list[Region]]]:
    """Every sequence, inner ones first, each with the header or the test that comes before it."""
    found: list[tuple[Block | None, list[Region]]] = [(None, module.body)]
    for region in walk(module.body):
        header = region.header if isinstance(region, Loop) else None
        found.extend((header, inner) for inner in inner_sequences(region))
    return found[::-1]


def written_in(sequence: list[Region]) -> set[Variable]:
    """After specialization."""
    written: set[Variable] = set()
    for region in walk(sequence):
        if isinstance(region, Block):
            written.update(region.writes)
        elif isinstance(region, Call):
            if region.registers:
                changed = region.callee.written_externals
                written.update(ours for theirs, ours in region.registers.items() if theirs in changed)
            if region.result:
                written.add(region.result)
    return written
