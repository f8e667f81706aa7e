"""Turns accesses to C arrays into accesses to banks.

Where the index settles the bank, an access goes to that bank alone. Otherwise it takes a port of every
bank that it might reach. Accesses at constant offsets from one run-time index are known to reach
different banks of a cyclic partition, so they share those ports and a rotator. Accesses to one word of a
reshaped array share a port too.
"""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from dse.hls.ir.access import Access, Footprint, address_key, indices_of
from dse.hls.ir.linear import EXACT, Evolution, Linear, build_sum, exact_index_form, index_form
from dse.hls.ir.regions import Block, Module
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.storage import Bank, Memory, Split
from dse.hls.ir.values import Facts, Node
from dse.hls.passes.rotator import rotated

Word = tuple[Bank, Node]


def resolve_banks(module: Module) -> None:
    for block in module.blocks():
        accesses = [node for node in block.nodes() if node.op in ("get", "put")]
        if accesses:
            _Banker(block, accesses).rewrite(block)


def _is_power_of_two(number: int) -> bool:
    return not number & number - 1


def _cyclic_form(index: Node, split: Split, size: int) -> Linear:
    return index_form(index, size) if _is_power_of_two(split.factor) else exact_index_form(index, size)


def _is_static(form: Linear, factor: int) -> bool:
    if _is_power_of_two(factor):
        return form.stride() % factor == 0
    return all(coefficient % factor == 0 for _, coefficient in form.terms)


def _rotating_dim(access: Node) -> int | None:
    """The last cyclic dimension whose part is not known at compile time."""
    memory: Memory = access.attr
    for dim in reversed(range(len(memory.dims))):
        split, size = memory.layout[dim], memory.dims[dim]
        is_cyclic = split.cyclic and split.factor > 1
        if is_cyclic and not _is_static(_cyclic_form(indices_of(access)[dim], split, size), split.factor):
            return dim
    return None


@dataclass
class _Run:
    """Accesses with one run-time index part. Its loads can all go first, and its stores last."""

    loads: dict[tuple[int, ...], Node] = field(default_factory=dict)
    stores: dict[tuple[int, ...], Node] = field(default_factory=dict)


def _batches(accesses: list[Node], claimed: set[Memory]) -> dict[Node, list[Node]]:
    """For each access, those that are issued together with it."""
    runs: list[_Run] = []
    open_runs: dict[Memory, dict[object, _Run]] = defaultdict(dict)
    for access in accesses:
        memory, is_store = access.attr, access.op == "put"
        key: object = access
        offsets: tuple[int, ...] = ()
        # A claim is checked with the true predicates, and one that waits for a load cannot move up.
        waits = memory in claimed and not is_store and access.args[0].loaded
        if (memory.lanes > 1 or _rotating_dim(access) is not None) and not (waits or memory.volatile):
            terms, offsets = address_key(memory, indices_of(access))
            # Indices that read memory must read the same loads, or a later one could not move up either.
            key = terms, tuple(index.loaded for index in indices_of(access))
        others = open_runs[memory]
        run = others.get(key)
        if run is None or offsets in run.stores or (not is_store and offsets in run.loads):
            run = _Run()
            runs.append(run)
        (run.stores if is_store else run.loads)[offsets] = access
        kept = {} if is_store else {each: other for each, other in others.items() if not other.stores}
        open_runs[memory] = kept if key is access else kept | {key: run}
    batches = [list(batch.values()) for run in runs for batch in (run.loads, run.stores)]
    return {access: batch for batch in batches for access in batch}


class _Part(NamedTuple):
    """Where an index lies along one dimension."""

    part: Node
    within: Node


@dataclass
class _Window:
    """Accesses that differ only by offsets within one turn of the rotating dimension."""

    members: dict[int, Node]
    parts: list[_Part]
    """Along the rotating dimension, that of offset 0."""
    dim: int | None


class _Banker(Rewriter):
    def __init__(self, block: Block, accesses: list[Node]) -> None:
        super().__init__()
        self._claimed = {claim.memory for claim in block.claims}
        self._batches = _batches(accesses, self._claimed)
        self._evolution = Evolution(block)
        self._values: dict[Node, Node] = {}

    def visit(self, node: Node) -> Node:
        if node.op == "get":
            if node not in self._values:
                self._load(self._batches[node])
            return self._values[node]
        if node.op == "put":
            if node is self._batches[node][-1]:
                self._store(self._batches[node])
            return self.builder.false
        return super().visit(node)

    def _locate(self, index: Node, split: Split, size: int) -> _Part:
        builder, factor = self.builder, split.factor
        if factor == 1:
            return _Part(builder.false, self.new(index))
        if not split.cyclic:
            bounded, extent = (
                builder.assume(self.new(index), Facts.of(0, size - 1)),
                builder.const(split.extent(size)),
            )
            return _Part(builder.div(bounded, extent), builder.rem(bounded, extent))
        form = _cyclic_form(index, split, size)
        terms = [(self.new(atom), coefficient) for atom, coefficient in form.terms]
        if all(coefficient % factor == 0 for _, coefficient in terms):
            turns = build_sum(builder, [(atom, coefficient // factor) for atom, coefficient in terms])
            return _Part(builder.const(form.offset % factor), builder.plus(turns, form.offset // factor))
        total, shift = build_sum(builder, terms), factor.bit_length() - 1
        if _is_static(form, factor):
            return _Part(
                builder.const(form.offset % factor),
                builder.plus(builder.shr(total, shift), form.offset >> shift),
            )
        total = builder.plus(total, form.offset)
        if _is_power_of_two(factor):
            return _Part(builder.wrap(total, shift, False), builder.shr(total, shift))
        assert form.bits == EXACT
        # A window may start just below the array, and division wants no sign.
        lift = factor if total.facts.lo < 0 else 0
        lifted = builder.assume(builder.plus(total, lift), Facts.of(0, size - 1 + lift))
        divisor = builder.const(factor)
        return _Part(
            builder.rem(lifted, divisor), builder.plus(builder.div(lifted, divisor), -lift // factor)
        )

    def _windows(self, batch: list[Node]) -> Iterator[_Window]:
        memory: Memory = batch[0].attr
        dim = _rotating_dim(batch[0])
        lines: dict[object, list[tuple[int, Node]]] = defaultdict(list)
        for access in batch:
            if dim is None or len(batch) == 1:
                lines[access].append((0, access))
                continue
            form = _cyclic_form(indices_of(access)[dim], memory.layout[dim], memory.dims[dim])
            offsets = address_key(memory, indices_of(access))[1]
            lines[form.terms, offsets[:dim], offsets[dim + 1 :]].append((form.offset, access))
        for line in lines.values():
            line.sort(key=lambda entry: entry[0])
            while line:
                start, first = line[0]
                span = 1 if dim is None else memory.layout[dim].factor
                members = {offset - start: access for offset, access in line if offset - start < span}
                line = line[len(members) :]
                self.builder.where = first.where
                places = zip(indices_of(first), memory.layout, memory.dims, strict=True)
                yield _Window(members, [self._locate(*place) for place in places], dim)

    def _columns(self, memory: Memory, window: _Window) -> Iterator[tuple[tuple[int, ...], Node, Word, int]]:
        """Each place that the window might reach: its parts, the condition for it, its word and its lane."""
        builder, options = self.builder, []
        for dim, (split, (part, within)) in enumerate(zip(memory.layout, window.parts, strict=True)):
            if dim == window.dim:
                options.append(list(self._turns(split, part, within, max(window.members))))
            else:
                reachable = range(max(part.facts.lo, 0), min(part.facts.hi + 1, split.factor))
                options.append([(at, builder.eq(part, builder.const(at)), within) for at in reachable])
        for combination in itertools.product(*options):
            condition, address = builder.true, builder.false
            for (_, chosen, within), split, extent in zip(
                combination, memory.layout, memory.extents, strict=True
            ):
                if split.factor > 1:
                    within = builder.wrap(within, (extent - 1).bit_length(), False)
                condition = builder.and_(condition, chosen)
                address = builder.add(builder.times(address, extent), within)
            parts = tuple(at for at, _, _ in combination)
            bank, lane = memory.column(parts)
            yield parts, condition, (bank, builder.wrap(address, memory.address_width, False)), lane

    def _turns(self, split: Split, start: Node, within: Node, reach: int) -> Iterator[tuple[int, Node, Node]]:
        """The parts before the window's start hold its end, one address further on."""
        builder = self.builder
        for at in range(split.factor):
            wrapped = builder.lt(builder.const(at), start) if at < reach else builder.false
            if split.reshape and wrapped.op != "const":
                yield at, builder.not_(wrapped), within
                yield at, wrapped, builder.plus(within, 1)
            else:
                yield at, builder.true, builder.select(wrapped, builder.plus(within, 1), within)

    def _spread(
        self, memory: Memory, window: _Window, argument: int
    ) -> Callable[[tuple[int, ...]], Node | None]:
        """An argument of the window's accesses, as it arrives at each place."""
        values = {offset: self.new(access.args[argument]) for offset, access in window.members.items()}
        dim = window.dim
        if dim is None:
            return lambda _: values[0]
        absent = self.builder.false if argument == 0 else None
        count = memory.layout[dim].factor
        arrives = rotated(
            self.builder, lambda at: values.get(at, absent), count, window.parts[dim].part, forward=False
        )
        return lambda parts: arrives(parts[dim])

    def _footprints(self) -> Callable[[tuple[Node, ...]], Footprint]:
        return cache(lambda accesses: Footprint.of(list(accesses), self._evolution))

    def _store(self, batch: list[Node]) -> None:
        builder, memory = self.builder, batch[0].attr
        words: dict[Word, dict[int, tuple[Node, Node]]] = defaultdict(dict)
        sources: dict[Word, list[_Window]] = defaultdict(list)
        for window in self._windows(batch):
            predicates, values = self._spread(memory, window, 0), self._spread(memory, window, 1)
            for parts, condition, word, lane in self._columns(memory, window):
                predicate, value = builder.and_(predicates(parts) or builder.false, condition), values(parts)
                if predicate.constant != 0 and value is not None:
                    if lane in words[word]:
                        other, other_value = words[word][lane]
                        predicate, value = (
                            builder.or_(predicate, other),
                            builder.select(predicate, value, other_value),
                        )
                    words[word][lane] = predicate, value
                    _note(sources[word], window)
        footprint = self._footprints()
        for word, lanes in words.items():
            access = Access(word[0], tuple(lanes), footprint(_members(sources[word])))
            self.stores.append(builder.access("store", [word[1], *itertools.chain(*lanes.values())], access))

    def _load(self, batch: list[Node]) -> None:
        builder, memory = self.builder, batch[0].attr
        words: dict[Word, dict[int, Node]] = defaultdict(dict)
        sources: dict[Word, list[_Window]] = defaultdict(list)
        windows = [(window, list(self._columns(memory, window))) for window in self._windows(batch)]
        for window, columns in windows:
            exact = self._spread(memory, window, 0) if memory in self._claimed else None
            loose = self.new(batch[0].args[0]) if len(batch) == 1 else builder.true
            for parts, condition, word, lane in columns:
                predicate = builder.and_(exact(parts) or builder.false, condition) if exact else loose
                words[word][lane] = builder.or_(predicate, words[word].get(lane, builder.false))
                _note(sources[word], window)
        footprint = self._footprints()
        loads = {
            word: builder.access(
                "load",
                [word[1], *lanes.values()],
                Access(word[0], tuple(lanes), footprint(_members(sources[word]))),
            )
            for word, lanes in words.items()
        }
        for window, columns in windows:
            data: dict[tuple[int, ...], Node] = {}
            for parts, condition, word, lane in columns:
                value = builder.lane(loads[word], lane, memory.facts)
                value.name = value.name or f"{memory.name}_data"
                data[parts] = builder.select(condition, value, data[parts]) if parts in data else value
            self._gather(memory, window, data)

    def _gather(self, memory: Memory, window: _Window, data: dict[tuple[int, ...], Node]) -> None:
        builder = self.builder

        def pick(parts: tuple[int, ...], turn: int) -> Node:
            dim = len(parts)
            if dim == len(memory.dims):
                return data.get(parts, builder.false)
            if dim == window.dim:
                return pick((*parts, turn), turn)
            return builder.choose(
                window.parts[dim].part, memory.layout[dim].factor, lambda at: pick((*parts, at), turn)
            )

        count, start = 1, builder.false
        if window.dim is not None:
            count, start = memory.layout[window.dim].factor, window.parts[window.dim].part
        leaves = rotated(builder, lambda turn: pick((), turn), count, start, forward=True)
        for offset, access in window.members.items():
            self._values[access] = leaves(offset) or builder.false


def _note(windows: list[_Window], window: _Window) -> None:
    if not windows or windows[-1] is not window:
        windows.append(window)


def _members(windows: list[_Window]) -> tuple[Node, ...]:
    return tuple(access for window in windows for access in window.members.values())
