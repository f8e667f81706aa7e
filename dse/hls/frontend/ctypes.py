"""C's types, as an LP64 machine with a signed `char` has them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from dse.hls.ir.values import Facts


@dataclass(frozen=True)
class IntType:
    width: int
    """1 for `_Bool`."""
    signed: bool

    @cached_property
    def facts(self) -> Facts:
        return Facts.of_type(self.width, self.signed)


@dataclass(frozen=True)
class ArrayType:
    element: CType
    length: int | None


@dataclass(frozen=True)
class StructType:
    fields: tuple[tuple[str, CType], ...]


@dataclass(frozen=True)
class PointerType:
    target: CType


@dataclass(frozen=True)
class VoidType:
    pass


CType = IntType | ArrayType | StructType | PointerType | VoidType

BOOL = IntType(1, False)
CHAR = IntType(8, True)
INT = IntType(32, True)
UNSIGNED = IntType(32, False)
LONG = IntType(64, True)
UNSIGNED_LONG = IntType(64, False)
VOID = VoidType()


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


@cache
def leaves(ctype: CType) -> tuple[Leaf, ...]:
    if isinstance(ctype, IntType):
        return (Leaf((), (), ctype),)
    if isinstance(ctype, ArrayType):
        return tuple(leaf._replace(dims=(ctype.length or 0, *leaf.dims)) for leaf in leaves(ctype.element))
    if isinstance(ctype, StructType):
        return tuple(
            leaf._replace(path=(name, *leaf.path)) for name, field in ctype.fields for leaf in leaves(field)
        )
    return ()


def same_shape(a: CType, b: CType) -> bool:
    """Whether the two differ in signedness at most."""
    return [(leaf.dims, leaf.element.width) for leaf in leaves(a)] == [
        (leaf.dims, leaf.element.width) for leaf in leaves(b)
    ]


def _alignment(ctype: CType) -> int:
    return max((size_of(leaf.element) for leaf in leaves(ctype)), default=1)


def size_of(ctype: CType) -> int:
    if isinstance(ctype, IntType):
        return max(ctype.width // 8, 1)
    if isinstance(ctype, ArrayType):
        return (ctype.length or 0) * size_of(ctype.element)
    if isinstance(ctype, StructType):
        size = 0
        for _, field in ctype.fields:
            size += -size % _alignment(field) + size_of(field)
        return size + -size % _alignment(ctype)
    return 8 if isinstance(ctype, PointerType) else 1
