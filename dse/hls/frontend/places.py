"""Objects and pointers. A pointer is a storage, fixed at compile time, and an index per dimension."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from dse.hls.frontend.ctypes import (
    BOOL,
    ArrayType,
    CType,
    IntType,
    StructType,
    is_const,
    leaves,
    same_shape,
    size_of,
)
from dse.hls.frontend.flow import Flow
from dse.hls.frontend.rows import carried, flat_position, is_within, value_outside
from dse.hls.ir.linear import EXACT, linear
from dse.hls.ir.regions import Module
from dse.hls.ir.storage import Memory, Registers, Storage, flat_index
from dse.hls.ir.values import Facts, MultiplierChoice, Node, Variable


class Integer(NamedTuple):
    node: Node
    ctype: IntType


class Reference(NamedTuple):
    storage: Storage
    indices: tuple[Node, ...] = ()


class Place(NamedTuple):
    """An lvalue: a reference for each of its type's leaves."""

    ctype: CType
    references: tuple[Reference, ...]
    in_array: bool = False
    """It is an array's element, so a pointer to it can move along the last index."""
    strays: bool = False
    """It came by a pointer, so its last index may lie in another row."""
    floor: int = 0
    """From this dimension on, C lays the rows end to end. Other members of a struct part those before."""


class Pointer(NamedTuple):
    target: Place


Value = Integer | Pointer | Place | None
"""A Place is a whole struct, and None is void."""


class Affine(NamedTuple):
    variable: Variable | None
    stride: int = 1
    offset: int = 0


@dataclass
class Object:
    place: Place
    constant: bool = False
    multiplier: MultiplierChoice | None = None


@dataclass
class PointerVariable:
    name: str
    target_type: CType
    depth: int
    storages: tuple[Storage, ...] = ()
    indices: list[list[Affine]] = field(default_factory=list)
    in_array: bool = False
    floor: int = 0
    moves: bool = False
    """It is assigned again, and a loop may step it a little past either end."""
    constant: bool = False
    """What it points at is `const`."""

    variables: list[Variable] = field(default_factory=list)
    """Those of `indices` that are its own."""


def scalar_place(variable: Variable, ctype: IntType) -> Place:
    return Place(ctype, (Reference(Registers(variable.name, ctype.facts, (), [variable])),))


def _index_ranges(place: Place, reference: Reference, moves: bool) -> list[Facts]:
    """For a pointer's indices. The last may run on through all the rows that lie end to end."""
    sizes = list(reference.storage.dims[: len(reference.indices)])
    ranges = [Facts.of(-size, 2 * size) if moves else Facts.of(0, size) for size in sizes]
    if sizes and (reach := math.prod(sizes[place.floor :])) > sizes[-1]:
        if moves:
            ranges[-1] = Facts.of(-reach, 2 * reach)
        elif place.strays:
            ranges[-1] = Facts.union(
                (ranges[-1], reference.indices[-1].facts.narrowed(Facts.of(-reach, reach)))
            )
    return ranges


class Places(Flow):
    def __init__(self, module: Module) -> None:
        super().__init__(module.where)
        self.module = module

    def convert(self, value: Integer, ctype: IntType) -> Integer:
        node = self.converted(value.node, ctype)
        return value if node is value.node and ctype is value.ctype else Integer(node, ctype)

    def converted(self, node: Node, ctype: IntType) -> Node:
        if ctype.width == BOOL.width:
            return self.builder.nonzero(node)
        return self.builder.wrap(node, ctype.width, ctype.signed)

    def decay(self, array: Place) -> Pointer:
        assert isinstance(array.ctype, ArrayType)
        first = tuple(
            Reference(each.storage, (*each.indices, self.builder.false)) for each in self.settled(array)
        )
        return Pointer(Place(array.ctype.element, first, in_array=True, floor=array.floor))

    def first_part(self, place: Place) -> Place | None:
        """An array's first element or a struct's only member, from which a pointer can reach all of it."""
        if isinstance(place.ctype, ArrayType):
            return self.decay(place).target
        if isinstance(place.ctype, StructType) and place.ctype.fields:
            name, first = place.ctype.fields[0]
            return self.member(place, name) if size_of(first) == place.ctype.size else None
        return None

    def settled(self, place: Place, may_end: bool = True) -> tuple[Reference, ...]:
        """Its references, with each index in its own dimension, as banks and dependences need."""
        floor = place.floor
        if not place.strays or len(place.references[0].indices) - floor < 2:
            return place.references
        return tuple(
            Reference(
                storage,
                (*indices[:floor], *carried(self.builder, indices[floor:], storage.dims[floor:], may_end)),
            )
            for storage, indices in place.references
        )

    def overrun(self, place: Place) -> str | None:
        """Why the integer is outside its array, if that is certain."""
        storage, indices = place.references[0]
        if all(map(is_within, indices, storage.dims)) or (isinstance(storage, Registers) and storage.unsized):
            return None
        joined = min(place.floor, len(indices) - 1) if place.strays else len(indices) - 1
        for span in (*(slice(dim, dim + 1) for dim in range(joined)), slice(joined, None)):
            if (value := value_outside(indices[span], storage.dims[span], self.sweeps)) is not None:
                part = "" if storage.dims[span] == storage.dims else f" in dimension {span.start + 1}"
                size = math.prod(storage.dims[span])
                return f"index {value} is outside '{storage.name}', which has {size:,} elements{part}"
        return None

    def _accessed(self, place: Place) -> Reference:
        assert isinstance(place.ctype, IntType)
        reference = place.references[0]
        if reference.indices and self.is_certain and (reason := self.overrun(place)):
            self.module.note_overrun(self.where, reason)
        memory, indices = reference
        if isinstance(memory, Registers):
            return reference
        memory.volatile |= place.ctype.volatile and memory.kind != "rom"
        if not place.strays or len(indices) - place.floor < 2 or is_within(indices[-1], memory.dims[-1]):
            return reference
        # In one piece, its addresses already run on across the rows, which spares a division.
        memory.is_flat = all(split.factor == 1 for split in memory.layout)
        return reference if memory.is_flat else self.settled(place, may_end=False)[0]

    def keep_const(self, place: Place, target: CType) -> None:
        """What is known of a register is kept across all that sees it only as `const`."""
        registers = [each.storage for each in place.references if isinstance(each.storage, Registers)]
        if registers and is_const(place.ctype) and not is_const(target):
            raise self.error(
                f"this drops the const of '{registers[0].name}', which is not supported for what is held in "
                "registers. Make both pointers const, or neither."
            )

    def advance(self, pointer: Pointer, count: Node) -> Pointer:
        place = pointer.target
        if count.constant == 0:
            return Pointer(place._replace(strays=True))
        if not place.in_array:
            raise self.not_an_array(place.references[0].storage)
        moved = [
            Reference(storage, (*indices[:-1], self.builder.add(indices[-1], count)))
            for storage, indices in place.references
        ]
        return Pointer(Place(place.ctype, tuple(moved), True, True, place.floor))

    def not_an_array(self, storage: Storage) -> Exception:
        return self.error(
            f"'{storage.name}' is indexed, but is a single object. "
            "An array argument of the top function needs a size, as in a[256]."
        )

    def member(self, place: Place, name: str) -> Place:
        start = 0
        for field_name, ctype in place.ctype.fields if isinstance(place.ctype, StructType) else ():
            count = len(leaves(ctype))
            if field_name == name:
                references = self.settled(place)[start : start + count]
                if size_of(ctype) == size_of(place.ctype):
                    return Place(ctype, references, place.in_array, floor=place.floor)
                return Place(ctype, references, floor=len(place.references[0].indices))
            start += count
        raise self.no_member(name)

    def no_member(self, name: str | None) -> Exception:
        return self.error(f"there is no member '{name}' here")

    def _flat(self, reference: Reference) -> Node:
        storage, builder = reference.storage, self.builder
        flat = flat_position(builder, reference.indices, storage.dims)
        if isinstance(storage, Registers) and storage.unsized and flat.facts.hi >= len(storage.variables):
            raise self.not_an_array(storage)
        return builder.assume(flat, Facts.of(0, math.prod(storage.dims) - 1))

    def load(self, place: Place) -> Integer:
        assert isinstance(place.ctype, IntType)
        reference, builder = self._accessed(place), self.builder
        storage, indices = reference
        if isinstance(storage, Registers):
            variables = storage.variables
            if not storage.dims:
                node = self._held(variables[0])
            elif (flat := self._flat(reference)).op == "const":
                node = self._held(variables[flat.attr]) if 0 <= flat.attr < len(variables) else builder.false
            else:
                self.spend(len(variables))
                node = builder.choose(flat, len(variables), lambda position: self._held(variables[position]))
        elif storage.kind == "rom" and (
            storage.style == "logic" or all(each.op == "const" for each in indices)
        ):
            node = self._table_entry(storage, reference)
        else:
            node = builder.access("get", (self.predicate, *indices), storage, storage.facts)
        return Integer(builder.wrap(node, place.ctype.width, place.ctype.signed), place.ctype)

    def _held(self, variable: Variable) -> Node:
        return self.builder.public(self.get(variable)) if variable.public else self.get(variable)

    def _reach(self, reference: Reference) -> range:
        flat = self._flat(reference).facts
        return range(flat.lo, flat.hi + 1)

    def _table_entry(self, table: Memory, reference: Reference) -> Node:
        contents, builder = table.contents, self.builder
        if all(index.op == "const" for index in reference.indices):
            position = flat_index([index.attr for index in reference.indices], table.dims)
            return builder.const(contents[position] if 0 <= position < len(contents) else 0)
        return builder.choose(self._flat(reference), len(contents), lambda at: builder.const(contents[at]))

    def assign(self, place: Place, value: Integer) -> Integer:
        assert isinstance(place.ctype, IntType)
        value, builder = self.convert(value, place.ctype), self.builder
        reference = self._accessed(place)
        storage = reference.storage
        node = builder.wrap(value.node, storage.declared.width, storage.declared.lo < 0)
        if isinstance(storage, Memory):
            if storage.kind == "rom":
                raise self.error(f"'{storage.name}' is a constant table, and cannot be written")
            # A load may yet be replaced by this value.
            if storage.public and storage.public.issuperset(self._reach(reference)):
                node = builder.public(node)
            if self.predicate.constant != 0:
                self.store(builder.access("put", (self.predicate, node, *reference.indices), storage))
            return value
        node.name = node.name or storage.name
        for variable in storage.variables if place.ctype.volatile else ():
            variable.volatile = True
        if not storage.dims:
            self.set(storage.variables[0], node)
            return value
        flat = self._flat(reference)
        reachable = range(max(flat.facts.lo, 0), min(flat.facts.hi + 1, len(storage.variables)))
        self.spend(len(reachable))
        for position in reachable:
            variable, chosen = storage.variables[position], builder.eq(flat, builder.const(position))
            self.set(
                variable, node if chosen is builder.true else builder.select(chosen, node, self.get(variable))
            )
        return value

    def pointer_in(self, variable: PointerVariable) -> Pointer:
        if not variable.storages:
            raise self.error(f"pointer '{variable.name}' is used before it is given an array to point into")
        references = tuple(
            Reference(storage, tuple(self._affine(index) for index in indices))
            for storage, indices in zip(variable.storages, variable.indices, strict=True)
        )
        return Pointer(Place(variable.target_type, references, variable.in_array, True, variable.floor))

    def _affine(self, index: Affine) -> Node:
        if index.variable is None:
            return self.builder.const(index.offset)
        return self.builder.plus(self.builder.times(self.get(index.variable), index.stride), index.offset)

    def point(self, variable: PointerVariable, pointer: Pointer) -> None:
        place = pointer.target
        if not same_shape(variable.target_type, place.ctype):
            raise self.error(f"'{variable.name}' cannot point at this type: pointer casts are not supported")
        self.keep_const(place, variable.target_type)
        storages = tuple(reference.storage for reference in place.references)
        counts = [len(reference.indices) for reference in place.references]
        if storages != variable.storages or counts != [len(indices) for indices in variable.indices]:
            if variable.storages and variable.depth != self.depth:
                raise self.error(
                    f"pointer '{variable.name}' would point into one array or another depending on the run. "
                    "Make the two arrays rows of one, and choose the row."
                )
            variable.storages, variable.in_array, variable.floor = storages, place.in_array, place.floor
            variable.indices = [
                [
                    Affine(self.declare(f"{variable.name}_at", facts))
                    for facts in _index_ranges(place, reference, variable.moves)
                ]
                for reference in place.references
            ]
            variable.variables = [
                index.variable for row in variable.indices for index in row if index.variable
            ]
            if variable.depth != self.depth:
                self.invalidate(variable.variables)  # An earlier iteration may have set them.
        nodes = [index for reference in place.references for index in reference.indices]
        for held, node in zip(variable.variables, nodes, strict=True):
            self.set(held, self.builder.assume(node, held.declared))

    def follow_sources(self, variable: PointerVariable, changing: set[Variable]) -> None:
        """Lets a pointer that never moves use the counters that its indices came from, not copies of them."""
        for indices in variable.indices:
            for position, index in enumerate(indices):
                form = linear(self._affine(index), EXACT)
                source = form.terms[0][0].variable_read() if len(form.terms) == 1 else None
                if source and source not in changing and self.get(source) is form.terms[0][0]:
                    indices[position] = Affine(source, form.terms[0][1], form.offset)

    def hold(self, place: Place) -> Callable[[], Place]:
        """Keeps a place usable after the open block has been closed."""
        holder = PointerVariable(place.references[0].storage.name, place.ctype, self.depth)
        self.point(holder, Pointer(place))
        return lambda: self.pointer_in(holder).target._replace(strays=place.strays)
