"""Reads and writes a bit-field. Each byte that bit-fields lie in is a member with storage of its own."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from dse.csource.ctypes import BYTE, BitField, StructType
from dse.hls.frontend.objects import Integer, Place

if TYPE_CHECKING:
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.places import Places


class BitFields:
    flow: Flow
    places: Places

    def _pieces(self, struct: Place, bits: BitField) -> Iterator[tuple[Place, int, int, int]]:
        """Each byte, with the piece's first bit in it, its first bit in the field, and its width."""
        for name, low, at, width in bits.pieces:
            yield self._byte(struct, name), low, at, width

    def _byte(self, struct: Place, name: str) -> Place:
        if struct.choices:
            return self.places.each_choice(struct, lambda each: self._byte(each, name))
        assert isinstance(struct.ctype, StructType)
        return self.places.member(struct._replace(ctype=replace(struct.ctype, declared=())), name)

    def load(self, struct: Place, bits: BitField) -> Integer:
        builder = self.flow.builder
        parts = [
            builder.shl(builder.wrap(builder.shr(self.places.load(byte).node, low), width, False), at)
            for byte, low, at, width in self._pieces(struct, bits)
        ]
        return Integer(
            builder.wrap(builder.tree(builder.or_, parts), bits.width, bits.base.signed), bits.promoted
        )

    def assign(self, struct: Place, bits: BitField, value: Integer) -> Integer:
        builder = self.flow.builder
        node = builder.wrap(self.places.convert(value, bits.base).node, bits.width, bits.base.signed)
        for byte, low, at, width in self._pieces(struct, bits):
            piece = builder.shl(builder.wrap(builder.shr(node, at), width, False), low)
            if width < BYTE.width:
                kept = builder.const(BYTE.hi ^ ((1 << width) - 1 << low))
                piece = builder.or_(builder.and_(self.places.load(byte).node, kept), piece)
            self.places.assign(byte, Integer(piece, BYTE))
        return Integer(node, bits.promoted)
