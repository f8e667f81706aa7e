"""memcpy, memset and struct assignment, as loops over the elements."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from dse.csource.ctypes import (
    UNSIGNED_LONG,
    ArrayType,
    CType,
    IntType,
    PointerType,
    StructType,
    integers_in,
    qualified,
    same_shape,
    size_of,
)
from dse.csource.syntax import Ast
from dse.hls.frontend.objects import NULL, Integer, Place, Pointer
from dse.hls.frontend.padding import paddings_in
from dse.hls.frontend.windows import bytes_around, grain
from dse.hls.ir.regions import Counter
from dse.hls.ir.storage import Registers, register_variables
from dse.hls.ir.values import Facts, Node
from dse.hls.limits import MAX_UNROLLED_TRIPS

if TYPE_CHECKING:
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.windows import Windows


ElementAction = Callable[[list[Place]], object]


def _match(a: CType, b: CType) -> bool:
    """Whether the two can be walked side by side."""
    if isinstance(a, ArrayType) and isinstance(b, ArrayType):
        return a.length == b.length and _match(a.element, b.element)
    if isinstance(a, StructType) and isinstance(b, StructType):
        pairs = zip(a.fields, b.fields, strict=False)
        return (a.offsets, a.size) == (b.offsets, b.size) and all(_match(x, y) for (_, x), (_, y) in pairs)
    return type(a) is type(b) and same_shape(a, b)


class Copies:
    flow: Flow
    places: Places
    windows: Windows
    pointers: Pointers
    expressions: Expressions

    def copy_object(self, target: Place, source: Place) -> None:
        self._each_element("copy", [target, source], self._copy_element)

    def fill_object(self, target: Place, byte: int) -> None:
        self._each_element(
            "fill", [target], lambda places: self._fill_element(places[0], self.flow.builder.const(byte))
        )

    def _copy_element(self, places: list[Place]) -> None:
        if isinstance(places[0].ctype, IntType):
            self.places.assign(places[0], self.places.load(places[1]))
        elif pointer := self.pointers.load(places[1]):  # A struct may be copied before its pointers are set.
            self.pointers.store(places[0], pointer)

    def _fill_element(self, place: Place, byte: Node) -> None:
        if isinstance(place.ctype, PointerType):
            if byte.constant != 0:
                raise self.flow.error("a pointer can be filled only with 0")
            self.pointers.store(place, NULL)
            return
        builder = self.flow.builder
        repeated = builder.tree(builder.add, [builder.shl(byte, shift) for shift in range(0, 64, 8)])
        self.places.assign(place, Integer(repeated, UNSIGNED_LONG))

    def copy_or_set(self, node: Ast, is_used: bool) -> Pointer | None:
        name, arguments = node.name, [self.expressions.value(argument) for argument in node.arguments]
        if len(arguments) != 3:
            raise self.flow.error(f"{name} takes 3 arguments")
        size = self.expressions.as_integer(arguments[2]).node
        pointers = [
            self.expressions.as_pointer(argument) for argument in arguments[: 2 if name == "memcpy" else 1]
        ]
        self.places.keep_const(pointers[0].target, UNSIGNED_LONG)
        places = self._common_elements([pointer.target for pointer in pointers], size)
        count = self.flow.builder.div(size, self.flow.builder.const(size_of(places[0].ctype)))
        result = self.pointers.hold(pointers[0].target) if is_used else None
        if name == "memcpy":
            self._each_in_run(name, places, count, self._copy_element)
        else:
            byte = self.flow.builder.wrap(self.expressions.as_integer(arguments[1]).node, 8, False)
            for padding in paddings_in(places[0].ctype):
                self.windows.note_padding(byte, padding)
            held = self.flow.declare("memset_byte", byte.facts, byte)
            self._each_in_run(
                name, places, count, lambda each: self._fill_element(each[0], self.flow.get(held))
            )
            self.flow.forget([held])
        return Pointer(result()) if result else None

    def _common_elements(self, places: list[Place], size: Node) -> list[Place]:
        """Step into arrays until both sides have one type, of which `size` bytes are a whole number."""
        given = list(places)
        while all(place.is_direct for place in places):
            unit = size_of(places[0].ctype)
            whole = (
                size.attr % unit == 0
                if size.op == "const"
                else (size.facts.ones & -size.facts.ones) % unit == 0
            )
            if whole and _match(places[0].ctype, places[-1].ctype):
                return places
            largest = max(size_of(place.ctype) for place in places)
            for at, place in enumerate(places):
                if size_of(place.ctype) == largest and (part := self.places.first_part(place)):
                    places[at] = part
                    break
            else:
                break
        # Failing that, the widest integers that lie within one element on both sides.
        grains = [
            grain(place.window.base if place.window else place.ctype) if place.references else 1
            for place in given
        ]
        word = IntType(8 * math.gcd(8, size.facts.ones & -size.facts.ones, *grains), False)
        is_wipe = any(each.volatile for each in integers_in(given[0].ctype))
        return [
            self.windows.retyped(place, qualified(word, const=at > 0, volatile=is_wipe and not at))
            for at, place in enumerate(given)
        ]

    def _each_element(self, name: str, places: list[Place], action: ElementAction) -> None:
        ctype = places[0].ctype
        if isinstance(ctype, IntType | PointerType):
            action(places)
        elif isinstance(ctype, StructType):
            held = [self.pointers.hold(place) for place in places]
            members = [place.ctype.fields for place in places if isinstance(place.ctype, StructType)]
            for fields in zip(*members, strict=True):
                parts = [
                    self._field_of(place(), field) for place, (field, _) in zip(held, fields, strict=True)
                ]
                self._each_element(name, parts, action)
        elif isinstance(ctype, ArrayType):
            firsts = [self.places.decay(place).target for place in places]
            self._each_in_run(name, firsts, self.flow.builder.const(ctype.length or 0), action)

    def _field_of(self, place: Place, name: str) -> Place:
        """For a union, this is its storage."""
        if place.choices:
            return self.places.each_choice(place, lambda each: self._field_of(each, name))
        if place.is_direct:
            return self.places.field(place, name)
        assert isinstance(place.ctype, StructType)
        return self.places.member(place._replace(ctype=replace(place.ctype, overlays=(), declared=())), name)

    def _each_in_run(self, name: str, firsts: list[Place], count: Node, action: ElementAction) -> None:
        """`count` objects, from each of `firsts` on."""
        most = count.facts.hi
        for place in firsts:
            objects = [each for _, each in place.choices or [(None, place)] if not each.is_null]
            if not objects:
                return  # It is valid only with a count of 0.
            storage = objects[0].references[0].storage
            most = min(most, max(map(bytes_around, objects)) // size_of(place.ctype))
            if isinstance(storage, Registers) and storage.unsized and count.facts.hi > most:
                raise self.places.not_an_array(storage)
            if count.facts.lo > most:
                raise self.flow.error(
                    f"this {name} runs past the end of '{storage.name}'. "
                    "Correct its size; or, to take several members of a struct, name the whole struct."
                )
        held = [self.pointers.hold(place) for place in firsts]
        limit = self.flow.declare(f"{name}_count", Facts.of(0, max(most, 0)))
        self.flow.set(limit, self.flow.builder.assume(count, limit.declared))

        def visit(offset: Node) -> None:
            self._each_element(
                name, [self.places.advance(Pointer(place()), offset).target for place in held], action
            )

        storages = [storage for place in firsts for storage in place.storages]
        if self.flow.single_block or most <= 1 or all(isinstance(storage, Registers) for storage in storages):
            if most > MAX_UNROLLED_TRIPS:
                raise self.flow.error(
                    f"this {name} would be unrolled past the limit of {MAX_UNROLLED_TRIPS:,} elements"
                )
            for offset in range(most):
                with self.flow.when(
                    self.flow.builder.lt(self.flow.builder.const(offset), self.flow.get(limit)),
                    needs_regions=False,
                ):
                    visit(self.flow.builder.const(offset))
        else:
            counter = self.flow.declare(f"{name}_index", Facts.of(0, most), self.flow.builder.false)

            def body() -> None:
                self.flow.refine(counter, Facts.of(0, most - 1))
                with self.flow.sweeping(counter, range(max(count.facts.lo, 0))):
                    visit(self.flow.get(counter))
                self.flow.set(counter, self.flow.builder.plus(self.flow.get(counter), 1))

            changing = register_variables(firsts[0].storages)
            loop = self.flow.repeat_while(
                f"{name}_{firsts[0].storages[0].name}",
                [counter, *changing],
                lambda: self.flow.builder.lt(self.flow.get(counter), self.flow.get(limit)),
                body,
            )
            loop.tripcount = (max(count.facts.lo, 0), most)
            if count.op == "const":
                loop.counters = (Counter(counter, 0, 1, most),)
            self.flow.forget([counter])
        self.flow.forget([limit])
