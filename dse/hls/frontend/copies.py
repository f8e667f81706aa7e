"""memcpy, memset and struct assignment, as loops over the elements."""

from __future__ import annotations

import math
from collections.abc import Callable

from dse.hls.errors import MAX_UNROLLED_TRIPS
from dse.hls.frontend.ctypes import UNSIGNED_LONG, ArrayType, CType, IntType, StructType, same_shape, size_of
from dse.hls.frontend.declarations import Declarations
from dse.hls.frontend.parse import Ast
from dse.hls.frontend.places import Integer, Place, Pointer
from dse.hls.frontend.program import call_arguments
from dse.hls.ir.regions import Counter
from dse.hls.ir.storage import Registers, register_variables
from dse.hls.ir.values import Facts, Node

ElementAction = Callable[[list[Place]], object]


def _match(a: CType, b: CType) -> bool:
    """Whether the two can be walked side by side."""
    if isinstance(a, ArrayType) and isinstance(b, ArrayType):
        return a.length == b.length and _match(a.element, b.element)
    if isinstance(a, StructType) and isinstance(b, StructType):
        pairs = zip(a.fields, b.fields, strict=False)
        return (a.offsets, a.size) == (b.offsets, b.size) and all(_match(x, y) for (_, x), (_, y) in pairs)
    return type(a) is type(b) and same_shape(a, b)


class Copies(Declarations):
    def copy_object(self, target: Place, source: Place) -> None:
        self._each_element("copy", [target, source], self._copy_element)

    def fill_object(self, target: Place, byte: int) -> None:
        self._each_element(
            "fill", [target], lambda places: self._fill_element(places[0], self.builder.const(byte))
        )

    def _copy_element(self, places: list[Place]) -> None:
        self.assign(places[0], self.load(places[1]))

    def _fill_element(self, place: Place, byte: Node) -> None:
        builder = self.builder
        repeated = builder.tree(builder.add, [builder.shl(byte, shift) for shift in range(0, 64, 8)])
        self.assign(place, Integer(repeated, UNSIGNED_LONG))

    def library_call(self, node: Ast) -> None:
        name, arguments = node.name.name, [self.value(argument) for argument in call_arguments(node)]
        if len(arguments) != 3:
            raise self.error(f"{name} takes 3 arguments")
        size = self.as_integer(arguments[2]).node
        pointers = [self.as_pointer(argument) for argument in arguments[: 2 if name == "memcpy" else 1]]
        self.keep_const(pointers[0].target, UNSIGNED_LONG)
        places = self._common_elements(name, [pointer.target for pointer in pointers], size)
        count = self.builder.div(size, self.builder.const(size_of(places[0].ctype)))
        if name == "memcpy":
            self._each_in_run(name, places, count, self._copy_element)
            return
        byte = self.builder.wrap(self.as_integer(arguments[1]).node, 8, False)
        held = self.declare("memset_byte", byte.facts, byte)
        self._each_in_run(name, places, count, lambda each: self._fill_element(each[0], self.get(held)))
        self.forget([held])

    def _common_elements(self, name: str, places: list[Place], size: Node) -> list[Place]:
        """Step into arrays until both sides have one type, of which `size` bytes are a whole number."""
        while True:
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
                if size_of(place.ctype) == largest and (part := self.first_part(place)):
                    places[at] = part
                    break
            else:
                raise self.error(
                    f"{name} must cover whole elements, of one width on both sides; or whole structs, "
                    "of one layout. Write a loop instead."
                )

    def _each_element(self, name: str, places: list[Place], action: ElementAction) -> None:
        ctype = places[0].ctype
        if isinstance(ctype, IntType):
            action(places)
        elif isinstance(ctype, StructType):
            held = [self.hold(place) for place in places]
            members = [place.ctype.fields for place in places if isinstance(place.ctype, StructType)]
            for fields in zip(*members, strict=True):
                parts = [self.member(place(), field) for place, (field, _) in zip(held, fields, strict=True)]
                self._each_element(name, parts, action)
        elif isinstance(ctype, ArrayType):
            firsts = [self.decay(place).target for place in places]
            self._each_in_run(name, firsts, self.builder.const(ctype.length or 0), action)

    def _each_in_run(self, name: str, firsts: list[Place], count: Node, action: ElementAction) -> None:
        """`count` objects, from each of `firsts` on."""
        most = count.facts.hi
        for place in firsts:
            storage, indices = place.references[0]
            most = min(most, math.prod(storage.dims[place.floor : len(indices)]) if place.in_array else 1)
            if isinstance(storage, Registers) and storage.unsized and count.facts.hi > most:
                raise self.not_an_array(storage)
            if count.facts.lo > most:
                raise self.error(
                    f"this {name} runs past the end of '{storage.name}'. "
                    "Correct its size; or, to take several members of a struct, name the whole struct."
                )
        held = [self.hold(place) for place in firsts]
        limit = self.declare(f"{name}_count", Facts.of(0, max(most, 0)))
        self.set(limit, self.builder.assume(count, limit.declared))

        def visit(offset: Node) -> None:
            self._each_element(
                name, [self.advance(Pointer(place()), offset).target for place in held], action
            )

        storages = [reference.storage for place in firsts for reference in place.references]
        if self.single_block or most <= 1 or all(isinstance(storage, Registers) for storage in storages):
            if most > MAX_UNROLLED_TRIPS:
                raise self.error(
                    f"this {name} would be unrolled past the limit of {MAX_UNROLLED_TRIPS:,} elements"
                )
            for offset in range(most):
                with self.when(
                    self.builder.lt(self.builder.const(offset), self.get(limit)), needs_regions=False
                ):
                    visit(self.builder.const(offset))
        else:
            counter = self.declare(f"{name}_index", Facts.of(0, most), self.builder.false)

            def body() -> None:
                self.refine(counter, Facts.of(0, most - 1))
                with self.sweeping(counter, range(max(count.facts.lo, 0))):
                    visit(self.get(counter))
                self.set(counter, self.builder.plus(self.get(counter), 1))

            changing = register_variables([reference.storage for reference in firsts[0].references])
            loop = self.repeat_while(
                f"{name}_{firsts[0].references[0].storage.name}",
                [counter, *changing],
                lambda: self.builder.lt(self.get(counter), self.get(limit)),
                body,
            )
            loop.tripcount = (max(count.facts.lo, 0), most)
            if count.op == "const":
                loop.counters = (Counter(counter, 0, 1, most),)
            self.forget([counter])
        self.forget([limit])
