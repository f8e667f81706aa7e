"""C's types, as an LP64 machine with a signed `char` has them."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple


@dataclass(frozen=True)
class IntType:
    width: int
    """1 for `_Bool`."""
    signed: bool
    const: bool = field(default=False, compare=False)
    volatile: bool = field(default=False, compare=False)
    """No comparison sees these two, so a `Leaf`, which is cached, does not tell them."""

    @property
    def lo(self) -> int:
        return -(1 << self.width - 1) if self.signed else 0

    @property
    def hi(self) -> int:
        return (1 << self.width - self.signed) - 1


@dataclass(frozen=True)
class BitField:
    base: IntType
    first: int
    """Its lowest bit, counted from the start of its struct."""
    width: int

    @property
    def promoted(self) -> IntType:
        return INT if self.width < INT.width else self.base

    @property
    def pieces(self) -> list[tuple[str, int, int, int]]:
        """For each byte: its field's name, the piece's first bit there and in the value, and its width."""
        end = self.first + self.width
        starts = [self.first, *range(self.first // 8 * 8 + 8, end, 8)]
        return [(f"_Bits{at // 8}", at % 8, at - self.first, min(8 - at % 8, end - at)) for at in starts]


@dataclass(frozen=True)
class ArrayType:
    element: CType
    length: int | None


class Padding(NamedTuple):
    """The same for all structs that a copy may walk side by side."""

    size: int
    gaps: tuple[range, ...]


@dataclass(frozen=True)
class StructType:
    fields: tuple[tuple[str, CType], ...]
    offsets: tuple[int, ...]
    size: int
    overlays: tuple[tuple[str, CType], ...] = ()
    """A union's members. Its one field is the storage that they share."""
    declared: tuple[tuple[str, CType], ...] = ()
    """The members of a struct whose fields have bytes in the place of bit-fields, or of padding."""

    @property
    def members(self) -> tuple[tuple[str, CType], ...]:
        return self.overlays or self.declared or self.fields

    @property
    def padding(self) -> Padding:
        spans = zip(self.offsets, (size_of(member) for _, member in self.fields), strict=True)
        starts = [0, *(offset + size for offset, size in spans)]
        return Padding(self.size, tuple(filter(None, map(range, starts, (*self.offsets, self.size)))))


@dataclass(frozen=True)
class PointerType:
    target: CType


@dataclass(frozen=True)
class VoidType:
    const: bool = field(default=False, compare=False)
    volatile: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class RefusedType:
    """It is an error only where the top reaches it."""

    reason: str


CType = IntType | BitField | ArrayType | StructType | PointerType | VoidType | RefusedType

BOOL = IntType(1, False)
BYTE = IntType(8, False)
CHAR = IntType(8, True)
INT = IntType(32, True)
UNSIGNED = IntType(32, False)
LONG = IntType(64, True)
UNSIGNED_LONG = IntType(64, False)
VOID = VoidType()
# The rewrites take these two away where they can.
FUNCTION_POINTER = RefusedType("this function pointer cannot be made a number. Declare it by a typedef.")
VARIABLE_ROWS = RefusedType("this variable-length type cannot be given a fixed size. Index a flat array.")


def decayed(ctype: CType) -> CType:
    return PointerType(ctype.element) if isinstance(ctype, ArrayType) else ctype


def promoted(ctype: IntType) -> IntType:
    return ctype if ctype.width >= INT.width else INT


def common_type(a: IntType, b: IntType) -> IntType:
    a, b = promoted(a), promoted(b)
    if a.width != b.width:
        return a if a.width > b.width else b
    return b if a.signed else a


class Leaf(NamedTuple):
    """An integer member of an object. Each gets storage of its own, with the dimensions around it."""

    path: tuple[str, ...]
    dims: tuple[int, ...]
    element: IntType
    offset: int = 0
    strides: tuple[int, ...] = ()
    """In bytes, as C lays the object out."""


@cache
def leaves(ctype: CType) -> tuple[Leaf, ...]:
    if isinstance(ctype, IntType):
        return (Leaf((), (), ctype),)
    if isinstance(ctype, PointerType):
        return (Leaf((), (), UNSIGNED_LONG),)
    if isinstance(ctype, ArrayType):
        return tuple(
            leaf._replace(
                dims=(ctype.length or 0, *leaf.dims), strides=(size_of(ctype.element), *leaf.strides)
            )
            for leaf in leaves(ctype.element)
        )
    if isinstance(ctype, StructType):
        return tuple(
            leaf._replace(path=(name, *leaf.path), offset=offset + leaf.offset)
            for (name, member), offset in zip(ctype.fields, ctype.offsets, strict=True)
            for leaf in leaves(member)
        )
    return ()


def same_shape(a: CType, b: CType) -> bool:
    """Whether the two differ in signedness at most."""
    return a == b or (not holds_pointer(a) and not holds_pointer(b) and _shape(a) == _shape(b))


def _shape(ctype: CType) -> object:
    return size_of(ctype), [
        (each.dims, each.element.width, each.offset, each.strides) for each in leaves(ctype)
    ]


def size_of(ctype: CType) -> int:
    if isinstance(ctype, IntType):
        return max(ctype.width // 8, 1)
    if isinstance(ctype, ArrayType):
        return (ctype.length or 0) * size_of(ctype.element)
    if isinstance(ctype, StructType):
        return ctype.size
    return 8 if isinstance(ctype, PointerType) else 1


def part_type(ctype: CType, path: tuple[int | str, ...]) -> CType:
    """After these subscripts and members."""
    for step in path:
        if isinstance(ctype, ArrayType):
            ctype = ctype.element
        elif isinstance(ctype, StructType):
            ctype = dict(ctype.members)[str(step)]
    return ctype


def bit_offset(ctype: CType, path: tuple[int | str, ...]) -> int:
    """Of the part after these subscripts and members."""
    bits = 0
    for step in path:
        whole, ctype = ctype, part_type(ctype, (step,))
        if isinstance(ctype, BitField):
            bits += ctype.first
        elif not isinstance(whole, StructType):
            bits += 8 * int(step) * size_of(ctype)
        elif not whole.overlays:
            bits += 8 * whole.offsets[whole.fields.index((str(step), ctype))]
    return bits


def stored_at(ctype: CType, byte: int) -> tuple[tuple[int | str, ...], int]:
    """The path to the integer that stores a byte of the object, and which of its bytes that is."""
    step: int | str
    if isinstance(ctype, ArrayType):
        step, byte = divmod(byte, size_of(ctype.element))
        ctype = ctype.element
    elif isinstance(ctype, StructType):
        at = bisect_right(ctype.offsets, byte) - 1
        byte, (step, ctype) = byte - ctype.offsets[at], ctype.fields[at]
    else:
        return (), byte
    path, byte = stored_at(ctype, byte)
    return (step, *path), byte


def holds_pointer(ctype: CType) -> bool:
    if isinstance(ctype, ArrayType):
        return holds_pointer(ctype.element)
    if isinstance(ctype, StructType):
        return any(holds_pointer(member) for _, member in ctype.fields)
    return isinstance(ctype, PointerType)


def qualified(ctype: CType, const: bool, volatile: bool) -> CType:
    """A qualifier goes to each integer of an object. A pointer's own says nothing of its target."""
    if isinstance(ctype, IntType):
        return replace(ctype, const=ctype.const or const, volatile=ctype.volatile or volatile)
    if isinstance(ctype, VoidType):
        return VoidType(const, volatile)
    if isinstance(ctype, ArrayType):
        return replace(ctype, element=qualified(ctype.element, const, volatile))
    if isinstance(ctype, StructType):
        fields, overlays, declared = (
            tuple((name, qualified(member, const, volatile)) for name, member in each)
            for each in (ctype.fields, ctype.overlays, ctype.declared)
        )
        return replace(ctype, fields=fields, overlays=overlays, declared=declared)
    return ctype


def integers_in(ctype: CType) -> list[IntType]:
    """The type of each leaf, with its qualifiers."""
    if isinstance(ctype, ArrayType):
        return integers_in(ctype.element)
    if isinstance(ctype, StructType):
        return [each for _, member in ctype.fields for each in integers_in(member)]
    return [ctype] if isinstance(ctype, IntType) else [UNSIGNED_LONG] * isinstance(ctype, PointerType)


def is_const(ctype: CType) -> bool:
    """Whether the integers that it holds or points at are `const`."""
    ctype = ctype.target if isinstance(ctype, PointerType) else ctype
    return ctype.const if isinstance(ctype, VoidType) else all(each.const for each in integers_in(ctype))
