"""Objects seen as other types, through casts and unions. An access goes to the true elements."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from dse.csource.ctypes import (
    BOOL,
    UNSIGNED_LONG,
    ArrayType,
    CType,
    IntType,
    Padding,
    StructType,
    VoidType,
    holds_pointer,
    leaves,
    qualified,
    same_shape,
    size_of,
)
from dse.hls.frontend.objects import Integer, Place, Pointer, Window
from dse.hls.frontend.padding import UPPER_BITS
from dse.hls.ir.regions import Module
from dse.hls.ir.storage import Registers
from dse.hls.ir.values import Facts, Node, low_mask

if TYPE_CHECKING:
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.places import Places

Padded = Callable[[Padding], None]
"""Told of each padding that an access may reach."""


def base_of(place: Place) -> Place:
    return place._replace(ctype=place.window.base, window=None) if place.window else place


def bytes_around(place: Place) -> int:
    """The size of the run of objects that a pointer to this one can move in."""
    place = base_of(place)
    storage, indices = place.references[0]
    return size_of(place.ctype) * (
        math.prod(storage.dims[place.floor : len(indices)]) if place.in_array else 1
    )


def grain(ctype: CType) -> int:
    """The most bytes, aligned to as many, that always lie within one of its integers."""
    numbers = [(size_of(leaf.element), leaf.offset, *leaf.strides) for leaf in leaves(ctype)]
    return math.gcd(size_of(ctype), *(number for row in numbers for number in row))


class Windows:
    module: Module
    flow: Flow
    places: Places

    def retyped(self, place: Place, ctype: CType) -> Place:
        """What a pointer to it points at after a cast. A void pointer remembers the type that it had."""
        if isinstance(ctype, VoidType) and not ctype.volatile:
            return place
        if place.choices:
            return self.places.each_choice(place, lambda each: self.retyped(each, ctype))
        if isinstance(ctype, VoidType):
            return place._replace(ctype=qualified(place.ctype, const=False, volatile=True))
        self.places.keep_const(place, ctype)
        if not place.is_direct:
            return self._checked(place._replace(ctype=ctype))
        while not same_shape(ctype, place.ctype):
            part = self.places.first_part(place)
            if part is None:
                return self._checked(self.opened(place)._replace(ctype=ctype))
            place = part
        return place._replace(ctype=ctype, strays=True)

    def _checked(self, place: Place) -> Place:
        if place.window is None:
            return place
        storage = place.references[0].storage
        if holds_pointer(place.ctype) or holds_pointer(place.window.base):
            raise self.flow.error(
                "a pointer, or a struct that holds one, cannot be cast or seen as bytes. "
                "Clear it with memset, and copy it with memcpy or an assignment."
            )
        if isinstance(storage, Registers) and storage.unsized and size_of(place.ctype) > bytes_around(place):
            raise self.places.not_an_array(storage)
        if size_of(place.ctype) > bytes_around(place):
            raise self.flow.error(
                f"this cast is to a type that is larger than '{storage.name}'. "
                "Cast a pointer to the whole object."
            )
        return place

    def opened(self, place: Place) -> Place:
        """The same place as a window, on the smallest elements that cover it."""
        if place.window:
            return place
        base = place
        while part := self.places.first_part(base):
            base = part
        return base._replace(
            ctype=place.ctype, strays=True, window=Window(base.ctype, self.flow.builder.false)
        )

    def shifted(self, place: Place, ctype: CType, distance: Node) -> Place:
        assert place.window is not None
        offset = self.flow.builder.add(place.window.offset, distance)
        return place._replace(ctype=ctype, window=place.window._replace(offset=offset))

    def read_window(self, place: Place) -> Integer:
        assert isinstance(place.ctype, IntType)
        builder, parts = self.flow.builder, []
        for start, bits, offset in self._chunks(place):
            chunk = self.flow.declare("chunk", Facts.of_type(bits, False), builder.false)
            for condition, element, shift in self._true_elements(place, offset, self._note_read):
                with self.flow.when(condition, needs_regions=False):
                    self.flow.set(
                        chunk, builder.wrap(builder.shrv(self.places.load(element).node, shift), bits, False)
                    )
            parts.append(builder.shl(self.flow.get(chunk), start))
            self.flow.forget([chunk])
        return Integer(self.places.converted(builder.tree(builder.or_, parts), place.ctype), place.ctype)

    def write_window(self, place: Place, value: Node) -> None:
        builder = self.flow.builder
        for start, bits, offset in self._chunks(place):
            chunk = builder.wrap(builder.shr(value, start), bits, False)
            for condition, element, shift in self._true_elements(
                place, offset, partial(self.note_padding, chunk)
            ):
                with self.flow.when(condition, needs_regions=False):
                    word, whole = builder.shlv(chunk, shift), 8 * size_of(element.ctype)
                    if bits < whole:
                        mask = builder.shlv(builder.const(low_mask(bits)), shift)
                        kept = builder.xor(mask, builder.const(low_mask(whole)))
                        word = builder.or_(builder.and_(self.places.load(element).node, kept), word)
                    self.places.assign(element, Integer(word, UNSIGNED_LONG))

    def note_padding(self, written: Node, padding: Padding) -> None:
        if written.facts.hi > (padding == UPPER_BITS):
            self.module.padding_writes.setdefault(padding, self.flow.where)

    def _note_read(self, padding: Padding) -> None:
        self.module.padding_reads.setdefault(padding, self.flow.where)

    def _chunks(self, place: Place) -> Iterator[tuple[int, int, Node]]:
        """The first bit, the width and the byte offset of each piece that lies within one element."""
        assert place.window is not None and isinstance(place.ctype, IntType)
        (base, offset), size, reach = place.window, size_of(place.ctype), bytes_around(place)
        storage, least = place.references[0].storage, -reach if place.in_array else 0
        if isinstance(storage, Registers) and storage.unsized and offset.facts.hi + size > reach:
            raise self.places.not_an_array(storage)
        if offset.facts.lo + size > reach or offset.facts.hi < least:
            reason = f"byte {offset.facts.lo + size - 1} is outside '{storage.name}', which has {reach:,}"
            if self.flow.is_certain:
                self.module.note_overrun(self.flow.where, reason)
            if not place.in_array:
                self.module.warn(self.flow.where, f"{reason}, so no run may get here")
            offset = self.flow.builder.false
        offset = self.flow.builder.assume(offset, Facts.of(least, reach - size))
        step = math.gcd(size, grain(base), offset.facts.ones & -offset.facts.ones)
        for start in range(0, size, step):
            yield 8 * start, 8 * step, self.flow.builder.plus(offset, start)

    def _true_elements(
        self, place: Place, offset: Node, padded: Padded
    ) -> Iterator[tuple[Node, Place, Node]]:
        """A wipe through a volatile pointer stays one."""
        assert isinstance(place.ctype, IntType)
        for condition, element, shift in self._elements(base_of(place), offset, padded):
            yield (
                condition,
                element._replace(ctype=qualified(element.ctype, False, place.ctype.volatile)),
                shift,
            )

    def _elements(self, place: Place, offset: Node, padded: Padded) -> Iterator[tuple[Node, Place, Node]]:
        """Each integer that the byte may lie in, under its condition, with the bit that it starts at."""
        builder, size = self.flow.builder, size_of(place.ctype)
        if place.in_array:
            borrowed = max(-(offset.facts.lo // size), 0)  # Division wants no sign.
            ahead, length = builder.plus(offset, borrowed * size), builder.const(size)
            if size & size - 1:
                count, offset = (
                    builder.plus(builder.div(ahead, length), -borrowed),
                    builder.rem(ahead, length),
                )
            else:
                count, offset = (
                    builder.shr(offset, size.bit_length() - 1),
                    builder.and_(offset, builder.const(size - 1)),
                )
            place = self.places.advance(Pointer(place), count).target
        if not isinstance(place.ctype, StructType):
            if place.ctype == BOOL:
                padded(UPPER_BITS)
            yield builder.true, place, builder.shl(offset, 3)
            return
        if any(
            offset.facts.lo < gap.stop and gap.start <= offset.facts.hi for gap in place.ctype.padding.gaps
        ):
            padded(place.ctype.padding)
        for (name, ctype), start in zip(place.ctype.fields, place.ctype.offsets, strict=True):
            end = start + size_of(ctype)
            is_within = builder.and_(
                builder.not_(builder.lt(offset, builder.const(start))), builder.lt(offset, builder.const(end))
            )
            if is_within.constant == 0:
                continue
            part = self.places.field(place, name)._replace(in_array=False)
            while isinstance(part.ctype, ArrayType):
                part = self.places.decay(part).target
            inner = builder.assume(builder.plus(offset, -start), Facts.of(0, end - start - 1))
            for condition, element, shift in self._elements(part, inner, padded):
                yield builder.and_(is_within, condition), element, shift
