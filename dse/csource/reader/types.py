"""Turns clang's types, with their layouts, into the compiler's."""

from __future__ import annotations

import math
from collections.abc import Set

from dse.csource.ctypes import (
    BOOL,
    BYTE,
    FUNCTION_POINTER,
    INT,
    VARIABLE_ROWS,
    VOID,
    ArrayType,
    BitField,
    CType,
    IntType,
    Padding,
    PointerType,
    RefusedType,
    StructType,
    holds_pointer,
    leaves,
    qualified,
    size_of,
)
from dse.csource.reader.libclang import Cursor, Kind, Type, TypeKind, clang, fields, spelling

NO_FLOATS = "floating point is not supported. Use integers."
# The numbers are those of CXTypeKind.
_PLAIN: dict[int, CType] = {
    2: VOID,
    3: BOOL,
    **{kind: IntType(width, False) for kind, width in ((5, 8), (8, 16), (9, 32), (10, 64), (11, 64))},
    **{
        kind: IntType(width, True)
        for kind, width in ((13, 8), (14, 8), (16, 16), (17, 32), (18, 64), (19, 64))
    },
    **dict.fromkeys((12, 20), RefusedType("integers wider than 64 bits are not supported")),
    **dict.fromkeys((21, 22, 23, 30, 31, 32, 100), RefusedType(NO_FLOATS)),
    **dict.fromkeys((110, 111), FUNCTION_POINTER),
    113: RefusedType("vector types are not supported. Use an array."),
    TypeKind.VARIABLE_ARRAY: VARIABLE_ROWS,
}


def is_variable_array(type_: Type) -> bool:
    return bool(clang.getCanonicalType(type_).kind == TypeKind.VARIABLE_ARRAY)


def _fills(ctype: CType, size: int) -> bool:
    return sum(math.prod(leaf.dims) * leaf.element.width for leaf in leaves(ctype)) == 8 * size


class TypeReader:
    """For one translation unit."""

    def __init__(self, stored_padding: Set[Padding]) -> None:
        self._stored_padding = stored_padding
        self._known: dict[int, CType] = {}

    def of(self, cursor: Cursor) -> CType:
        return self.read(clang.getCursorType(cursor))

    def of_parameter(self, cursor: Cursor) -> CType:
        type_ = clang.getCanonicalType(clang.getCursorType(cursor))
        if type_.kind == TypeKind.VARIABLE_ARRAY:
            return self._qualified(type_, self._array(type_, None))
        return self.read(type_)

    def read(self, type_: Type) -> CType:
        written = type_.identity
        if written not in self._known:
            type_ = clang.getCanonicalType(type_)
            if type_.kind == TypeKind.RECORD:
                self._known[written] = RefusedType("a struct cannot point at its own kind. Use indices.")
            self._known[written] = self._qualified(type_, self._unqualified(type_))
        return self._known[written]

    def _qualified(self, type_: Type, ctype: CType) -> CType:
        const, volatile = bool(clang.isConstQualifiedType(type_)), bool(clang.isVolatileQualifiedType(type_))
        return qualified(ctype, const, volatile) if const or volatile else ctype

    def _unqualified(self, type_: Type) -> CType:
        if type_.kind == TypeKind.POINTER:
            target = self.read(clang.getPointeeType(type_))
            return target if isinstance(target, RefusedType) else PointerType(target)
        if type_.kind in (TypeKind.ARRAY, TypeKind.UNSIZED_ARRAY):
            return self._array(type_, clang.getArraySize(type_) if type_.kind == TypeKind.ARRAY else None)
        if type_.kind == TypeKind.ENUM:
            return self.read(clang.getEnumDeclIntegerType(clang.getTypeDeclaration(type_)))
        if type_.kind == TypeKind.RECORD:
            return self._record(type_)
        return _PLAIN.get(type_.kind) or RefusedType("this type is not supported. Use stdint.h's types.")

    def _array(self, type_: Type, length: int | None) -> CType:
        element = self.read(clang.getArrayElementType(type_))
        if length == 0:
            return RefusedType("an array's size must be at least 1, not 0")
        if isinstance(element, RefusedType):
            return element
        return ArrayType(element, length)

    def _record(self, type_: Type) -> CType:
        size, cursors = clang.Type_getSizeOf(type_), fields(type_)
        if size <= 0:
            return RefusedType("this struct has no members here. Include its definition.")
        # A bit-field with no name is only padding.
        cursors = [each for each in cursors if spelling(each) or not clang.Cursor_isBitField(each)]
        members = tuple((spelling(each), self._member(each)) for each in cursors)
        if not members or not all(name.isidentifier() for name, _ in members):
            return RefusedType("unnamed members are not supported. Name each one.")
        has_bits = any(isinstance(member, BitField) for _, member in members)
        if clang.getTypeDeclaration(type_).kind == Kind.UNION:
            if has_bits:
                return RefusedType("a union's member cannot be a bit-field. Put it in a struct.")
            if any(holds_pointer(member) for _, member in members):
                return RefusedType("a union cannot hold a pointer. Use an index.")
            whole = (each for each in members if size_of(each[1]) == size and _fills(each[1], size))
            return StructType((next(whole, ("_Bytes", ArrayType(BYTE, size))),), (0,), size, members)
        for _, member in members:
            if isinstance(member, RefusedType):
                return member
            if isinstance(member, ArrayType) and member.length is None:
                return RefusedType("an array in a struct needs a size")
        stored: dict[tuple[str, CType], int] = {}
        for cursor, (name, member) in zip(cursors, members, strict=True):
            if isinstance(member, BitField):
                stored |= {(byte, BYTE): (member.first + at) // 8 for byte, _, at, _ in member.pieces}
            else:
                stored[name, member] = clang.Cursor_getOffsetOfField(cursor) // 8
        struct = StructType(tuple(stored), tuple(stored.values()), size, declared=members * has_bits)
        if struct.padding not in self._stored_padding:
            return struct
        stored |= {(f"_Gap{gap.start}", ArrayType(BYTE, len(gap))): gap.start for gap in struct.padding.gaps}
        in_order = sorted(stored, key=stored.__getitem__)
        return StructType(tuple(in_order), tuple(sorted(stored.values())), size, declared=members)

    def _member(self, cursor: Cursor) -> CType:
        ctype = self.of(cursor)
        if not isinstance(ctype, IntType) or not clang.Cursor_isBitField(cursor):
            return ctype
        width = clang.getFieldDeclBitWidth(cursor)
        if INT.width <= width < ctype.width:
            return RefusedType("C compilers differ on a bit-field of 32 to 63 bits. Use a whole member.")
        return BitField(ctype, clang.Cursor_getOffsetOfField(cursor), width)
