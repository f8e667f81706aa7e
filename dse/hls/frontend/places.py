"""Reads, writes and steps through objects. A place is a storage and an index per dimension."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from dse.csource.ctypes import (
    BOOL,
    ArrayType,
    BitField,
    CType,
    IntType,
    RefusedType,
    StructType,
    is_const,
    leaves,
    size_of,
)
from dse.csource.syntax import Path
from dse.hls.frontend.objects import (
    Integer,
    Place,
    Pointer,
    PointerCells,
    PointerVariable,
    Reference,
    facts_of,
)
from dse.hls.frontend.rows import carried, flat_position, is_within, value_outside
from dse.hls.ir.regions import Module
from dse.hls.ir.storage import Memory, Registers, Storage, flat_index
from dse.hls.ir.values import Facts, Node, Variable

if TYPE_CHECKING:
    from dse.hls.frontend.bit_fields import BitFields
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.windows import Windows


class Places:
    module: Module
    flow: Flow
    windows: Windows
    bit_fields: BitFields

    def convert(self, value: Integer, ctype: IntType) -> Integer:
        node = self.converted(value.node, ctype)
        return value if node is value.node and ctype is value.ctype else Integer(node, ctype)

    def converted(self, node: Node, ctype: IntType) -> Node:
        if ctype.width == BOOL.width:
            return self.flow.builder.nonzero(node)
        return self.flow.builder.wrap(node, ctype.width, ctype.signed)

    def each_choice(self, place: Place, step: Callable[[Place], Place]) -> Place:
        choices = tuple((condition, step(each)) for condition, each in place.choices)
        return Place(choices[0][1].ctype, (), choices=choices)

    def _within(self, place: Place, ctype: CType, distance: Node, step: Callable[[Place], Place]) -> Place:
        """So many bytes on from a place that is not direct. `step` gets there from one that is."""
        if place.choices:
            return self.each_choice(place, step)
        return self.windows.shifted(place, ctype, distance) if place.window else place._replace(ctype=ctype)

    def decay(self, array: Place) -> Pointer:
        assert isinstance(array.ctype, ArrayType)
        if not array.is_direct:
            return Pointer(
                self._within(
                    array, array.ctype.element, self.flow.builder.false, lambda each: self.decay(each).target
                )
            )
        first = tuple(
            Reference(each.storage, (*each.indices, self.flow.builder.false)) for each in self.settled(array)
        )
        return Pointer(Place(array.ctype.element, first, in_array=True, floor=array.floor))

    def first_part(self, place: Place) -> Place | None:
        """An array's first element or a struct's only member, from which a pointer can reach all of it."""
        if isinstance(place.ctype, ArrayType):
            return self.decay(place).target
        if isinstance(place.ctype, StructType) and place.ctype.fields:
            name, first = place.ctype.fields[0]
            return self.field(place, name) if size_of(first) == place.ctype.size else None
        return None

    def settled(self, place: Place, may_end: bool = True) -> tuple[Reference, ...]:
        """Its references, with each index in its own dimension, as banks and dependences need."""
        floor = place.floor
        if not place.strays or len(place.references[0].indices) - floor < 2:
            return place.references
        return tuple(
            Reference(
                storage,
                (
                    *indices[:floor],
                    *carried(self.flow.builder, indices[floor:], storage.dims[floor:], may_end),
                ),
            )
            for storage, indices in place.references
        )

    def overrun(self, place: Place) -> str | None:
        """Why the integer is outside its array, if that is certain."""
        if not place.is_direct:
            return None
        storage, indices = place.references[0]
        if all(map(is_within, indices, storage.dims)) or (isinstance(storage, Registers) and storage.unsized):
            return None
        joined = min(place.floor, len(indices) - 1) if place.strays else len(indices) - 1
        for span in (*(slice(dim, dim + 1) for dim in range(joined)), slice(joined, None)):
            if (value := value_outside(indices[span], storage.dims[span], self.flow.sweeps)) is not None:
                part = "" if storage.dims[span] == storage.dims else f" in dimension {span.start + 1}"
                size = math.prod(storage.dims[span])
                return f"index {value} is outside '{storage.name}', which has {size:,} elements{part}"
        return None

    def _accessed(self, place: Place) -> Reference:
        assert isinstance(place.ctype, IntType)
        reference = place.references[0]
        if reference.indices and self.flow.is_certain and (reason := self.overrun(place)):
            self.module.note_overrun(self.flow.where, reason)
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
        if is_const(target) or not is_const(place.ctype):
            return
        if registers := [each for each in place.storages if isinstance(each, Registers)]:
            raise self.flow.error(
                f"this drops the const of '{registers[0].name}', which is not supported for what is held in "
                "registers. Make both pointers const, or neither."
            )

    def advance(self, pointer: Pointer, count: Node) -> Pointer:
        place = pointer.target
        if not place.is_direct:
            distance = self.flow.builder.times(count, size_of(place.ctype))
            return Pointer(
                self._within(
                    place, place.ctype, distance, lambda each: self.advance(Pointer(each), count).target
                )
            )
        if count.constant == 0:
            return Pointer(place._replace(strays=True))
        if not place.in_array:
            raise self.not_an_array(place.references[0].storage)
        moved = [
            Reference(storage, (*indices[:-1], self.flow.builder.add(indices[-1], count)))
            for storage, indices in place.references
        ]
        return Pointer(Place(place.ctype, tuple(moved), True, True, place.floor))

    def not_an_array(self, storage: Storage) -> Exception:
        return self.flow.error(
            f"'{storage.name}' is indexed, but is a single object. "
            "An array argument of the top function needs a size, as in a[256] or --size a=256."
        )

    def member(self, place: Place, name: str) -> Place:
        whole = place.ctype
        if not isinstance(whole, StructType) or name not in dict(whole.members):
            raise self.no_member(name)
        ctype, names = self.supported(dict(whole.members)[name]), [each for each, _ in whole.fields]
        if isinstance(ctype, BitField):
            return Place(ctype, (), struct=place)
        if place.is_direct:
            return (
                self.field(place, name) if name in names else self.windows.opened(place)._replace(ctype=ctype)
            )
        distance = self.flow.builder.const(0 if whole.overlays else whole.offsets[names.index(name)])
        return self._within(place, ctype, distance, lambda each: self.member(each, name))

    def supported(self, ctype: CType) -> CType:
        if isinstance(ctype, RefusedType):
            raise self.flow.error(ctype.reason)
        return ctype

    def part(self, place: Place, path: Path) -> Place:
        for step in path:
            if isinstance(step, str):
                place = self.member(place, step)
            else:
                place = self.advance(self.decay(place), self.flow.builder.const(step)).target._replace(
                    strays=False
                )
        return place

    def field(self, place: Place, name: str) -> Place:
        """A member that has storage of its own, of a direct place."""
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
        return self.flow.error(f"there is no member '{name}' here")

    def _flat(self, reference: Reference) -> Node:
        storage, builder = reference.storage, self.flow.builder
        flat = flat_position(builder, reference.indices, storage.dims)
        if isinstance(storage, Registers) and storage.unsized and flat.facts.hi >= len(storage.variables):
            raise self.not_an_array(storage)
        return builder.assume(flat, Facts.of(0, math.prod(storage.dims) - 1))

    def load(self, place: Place) -> Integer:
        if place.struct and isinstance(place.ctype, BitField):
            return self.bit_fields.load(place.struct, place.ctype)
        assert isinstance(place.ctype, IntType)
        if not place.is_direct:
            return self.windows.read_window(place) if place.window else self._load_chosen(place, place.ctype)
        reference, builder = self._accessed(place), self.flow.builder
        storage, indices = reference
        if isinstance(storage, Registers):
            variables = storage.variables
            if not storage.dims:
                node = self._held(variables[0])
            elif (flat := self._flat(reference)).op == "const":
                node = self._held(variables[flat.attr]) if 0 <= flat.attr < len(variables) else builder.false
            else:
                self.flow.spend(len(variables))
                node = builder.choose(flat, len(variables), lambda position: self._held(variables[position]))
        elif storage.kind == "rom" and (
            storage.style == "logic" or all(each.op == "const" for each in indices)
        ):
            node = self._table_entry(storage, reference)
        else:
            node = builder.access("get", (self.flow.predicate, *indices), storage, storage.facts)
        return Integer(builder.wrap(node, place.ctype.width, place.ctype.signed), place.ctype)

    def _load_chosen(self, place: Place, ctype: IntType) -> Integer:
        self._refuse_null(place)
        result = self.flow.declare("chosen", facts_of(ctype), self.flow.builder.false)
        for condition, choice in place.choices:
            with self.flow.when(condition, needs_regions=False):
                self.flow.set(result, self.load(choice).node)
        value = Integer(self.flow.get(result), ctype)
        self.flow.forget([result])
        return value

    def _refuse_null(self, place: Place) -> None:
        """Where not every run gets, the program is valid if none does."""
        if place.is_null and self.flow.is_certain:
            self.module.note_overrun(self.flow.where, "a null pointer is followed")

    def pointers_at(self, place: Place) -> list[tuple[Node, PointerVariable]]:
        """Each pointer that the place may be, with the condition under which it is."""
        builder = self.flow.builder
        if place.choices:
            return [
                (builder.and_(outer, inner), pointer)
                for outer, choice in place.choices
                for inner, pointer in self.pointers_at(choice)
            ]
        if place.is_null:
            self._refuse_null(place)
            return []
        if not place.is_direct or not isinstance(cells := place.references[0].storage, PointerCells):
            raise self.flow.error("a pointer cannot be read from or written to bytes")
        if not cells.dims:
            return [(builder.true, cells.pointers[0])]
        if self.flow.is_certain and (reason := self.overrun(place)):
            self.module.note_overrun(self.flow.where, reason)
        flat = self._flat(place.references[0])
        reachable = range(max(flat.facts.lo, 0), min(flat.facts.hi + 1, len(cells.pointers)))
        self.flow.spend(len(reachable))
        return [(builder.eq(flat, builder.const(at)), cells.pointers[at]) for at in reachable]

    def _held(self, variable: Variable) -> Node:
        return (
            self.flow.builder.public(self.flow.get(variable)) if variable.public else self.flow.get(variable)
        )

    def _reach(self, reference: Reference) -> range:
        flat = self._flat(reference).facts
        return range(flat.lo, flat.hi + 1)

    def _table_entry(self, table: Memory, reference: Reference) -> Node:
        contents, builder = table.contents, self.flow.builder
        if all(index.op == "const" for index in reference.indices):
            position = flat_index([index.attr for index in reference.indices], table.dims)
            return builder.const(contents[position] if 0 <= position < len(contents) else 0)
        return builder.choose(self._flat(reference), len(contents), lambda at: builder.const(contents[at]))

    def assign(self, place: Place, value: Integer) -> Integer:
        if place.struct and isinstance(place.ctype, BitField):
            return self.bit_fields.assign(place.struct, place.ctype, value)
        assert isinstance(place.ctype, IntType)
        value, builder = self.convert(value, place.ctype), self.flow.builder
        if not place.is_direct:
            self._refuse_null(place)
            if place.window:
                self.windows.write_window(place, value.node)
            for condition, choice in place.choices:
                with self.flow.when(condition, needs_regions=False):
                    self.assign(choice, value)
            return value
        reference = self._accessed(place)
        storage = reference.storage
        node = builder.wrap(value.node, storage.declared.width, storage.declared.lo < 0)
        if isinstance(storage, Memory):
            if storage.kind == "rom":
                raise self.flow.error(f"'{storage.name}' is a constant table, and cannot be written")
            # A load may yet be replaced by this value.
            if storage.public and storage.public.issuperset(self._reach(reference)):
                node = builder.public(node)
            if self.flow.predicate.constant != 0:
                self.flow.store(
                    builder.access("put", (self.flow.predicate, node, *reference.indices), storage)
                )
            return value
        node.name = node.name or storage.name
        for variable in storage.variables if place.ctype.volatile else ():
            variable.volatile = True
        if not storage.dims:
            self.flow.set(storage.variables[0], node)
            return value
        flat = self._flat(reference)
        reachable = range(max(flat.facts.lo, 0), min(flat.facts.hi + 1, len(storage.variables)))
        self.flow.spend(len(reachable))
        for position in reachable:
            variable, chosen = storage.variables[position], builder.eq(flat, builder.const(position))
            self.flow.set(
                variable,
                node if chosen is builder.true else builder.select(chosen, node, self.flow.get(variable)),
            )
        return value
