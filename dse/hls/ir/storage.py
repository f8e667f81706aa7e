"""Where arrays live: memories cut into banks and lanes, or registers."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from dse.hls.ir.values import Facts, Variable

BLOCK_RAM_BITS = 1024
"""Vitis HLS puts a bank of this size or more in block RAM."""


class Split(NamedTuple):
    """One dimension dealt out to banks or, reshaped, to the lanes of a word."""

    cyclic: bool
    factor: int
    reshape: bool = False

    def extent(self, size: int) -> int:
        return -(-size // self.factor)

    def locate(self, index: int, size: int) -> tuple[int, int]:
        """The part that holds `index`, and its place there."""
        if self.cyclic:
            return index % self.factor, index // self.factor
        return divmod(index, self.extent(size))


WHOLE = Split(True, 1)


class Ports(NamedTuple):
    """The port numbers that reads and writes may use, best first."""

    reads: tuple[int, ...]
    writes: tuple[int, ...]


# Reads and writes start from opposite ends, so that most memories come out simple dual-port.
TRUE_DUAL_PORT = Ports((1, 0), (0, 1))


@dataclass(eq=False)
class Memory:
    name: str
    declared: Facts
    dims: tuple[int, ...]
    layout: tuple[Split, ...]
    kind: Literal["local", "rom", "argument"] = "local"
    contents: tuple[int, ...] = ()
    """A table's. A local memory that has any starts with them, and keeps its words between calls."""
    ports: Ports = TRUE_DUAL_PORT
    style: str | None = None
    """`block`, `distributed` or `ultra`, if a pragma or the caller chose; `logic` for a table of gates."""
    shared: bool = False
    """A callee can write it."""
    volatile: bool = False
    """This module's accesses to it are neither spared nor joined."""
    is_flat: bool = False
    """It is in one piece, and this module's accesses give the whole position as their last index."""
    stored: Facts | None = None
    live: int = 0
    """The bits of an element that are read."""
    public: frozenset[int] = frozenset()
    """The elements, of the flattened array, that the C declares to be no secret."""
    is_slow: bool = False
    """An argument of the top's that is timed as block RAM, whatever its size."""
    may_be_copied: bool = False
    """A table that no pragma binds. Its ports 2 and 3 are those of a second copy, and so on."""
    is_mirrored: bool = False
    """An output of the top that the C reads back. The core reads a copy of its own, not the port."""

    @property
    def facts(self) -> Facts:
        return self.stored or self.declared

    @property
    def is_lasting(self) -> bool:
        return self.kind == "local" and bool(self.contents)

    @property
    def size(self) -> int:
        return math.prod(self.dims)

    @property
    def index_limits(self) -> tuple[int, ...]:
        return (*self.dims[:-1], self.size) if self.is_flat else self.dims

    @property
    def width(self) -> int:
        return self.facts.width if self.kind == "argument" else self.live.bit_length()

    @cached_property
    def extents(self) -> tuple[int, ...]:
        return tuple(split.extent(size) for split, size in zip(self.layout, self.dims, strict=True))

    @cached_property
    def depth(self) -> int:
        return math.prod(self.extents)

    @property
    def address_width(self) -> int:
        return max((self.depth - 1).bit_length(), 1)

    @cached_property
    def lanes(self) -> int:
        return math.prod(split.factor for split in self.layout if split.reshape)

    @cached_property
    def banks(self) -> list[Bank]:
        count = math.prod(split.factor for split in self.layout if not split.reshape)
        return [
            Bank(self, number, f"{self.name}_{number}" if count > 1 else self.name) for number in range(count)
        ]

    @property
    def is_small(self) -> bool:
        if self.style or self.is_slow:
            return self.style in ("distributed", "logic")
        return self.depth * self.lanes * self.facts.width < BLOCK_RAM_BITS

    def column(self, parts: Sequence[int]) -> tuple[Bank, int]:
        """The bank and the lane for a part of each dimension."""
        bank = lane = 0
        for split, part in zip(self.layout, parts, strict=True):
            if split.reshape:
                lane = lane * split.factor + part
            else:
                bank = bank * split.factor + part
        return self.banks[bank], lane

    @cached_property
    def elements(self) -> list[list[int | None]]:
        """Per bank, at `address * lanes + lane`, the index in the flattened array."""
        if all(split.factor == 1 for split in self.layout):
            return [list(range(self.depth))]
        table: list[list[int | None]] = [[None] * (self.depth * self.lanes) for _ in self.banks]
        located = [
            [split.locate(index, size) for index in range(size)]
            for split, size in zip(self.layout, self.dims, strict=True)
        ]
        for flat, places in enumerate(itertools.product(*located)):
            bank, lane = self.column([part for part, _ in places])
            address = flat_index([within for _, within in places], self.extents)
            table[bank.number][address * self.lanes + lane] = flat
        return table


@dataclass(eq=False)
class Bank:
    memory: Memory
    number: int
    name: str
    reading: set[int] = field(default_factory=set)
    """The ports that the module and its callees read through."""
    writing: set[int] = field(default_factory=set)
    masked: bool = False
    """Some write leaves lanes of its word as they are."""

    @property
    def used_ports(self) -> list[int]:
        return sorted(self.reading | self.writing)

    @property
    def outside_reads(self) -> set[int]:
        """Of an argument: those of `reading` that reach the caller's memory."""
        return set() if self.memory.is_mirrored else self.reading

    @property
    def outside_ports(self) -> list[int]:
        return sorted(self.outside_reads | self.writing)

    @property
    def style(self) -> str:
        """`block`, `distributed` or `ultra`, once its ports and its live bits are settled."""
        memory = self.memory
        if memory.style:
            return "distributed" if memory.style == "logic" else memory.style
        is_large = memory.depth * memory.lanes * memory.width >= BLOCK_RAM_BITS
        return "block" if is_large or len(self.writing) > 1 else "distributed"

    def copy(self, number: int) -> Bank:
        """One of a table's copies, which has the ports 0 and 1. Any other bank is its own copy 0."""
        return replace(self, reading={port % 2 for port in self.reading if port // 2 == number})

    def contents(self) -> list[int]:
        memory = self.memory
        return [0 if flat is None else memory.contents[flat] for flat in memory.elements[self.number]]


@dataclass(eq=False)
class Registers:
    """A scalar, which has no dimension, or a completely partitioned array."""

    name: str
    declared: Facts
    dims: tuple[int, ...]
    variables: list[Variable]
    unsized: bool = False
    """The target of a pointer argument of the top's, taken to be one object."""


Storage = Memory | Registers


def register_variables(storages: Iterable[Storage]) -> list[Variable]:
    return [each for storage in storages if isinstance(storage, Registers) for each in storage.variables]


def flat_index(indices: Sequence[int], dims: Sequence[int]) -> int:
    flat = 0
    for index, size in zip(indices, dims, strict=True):
        flat = flat * size + index
    return flat
