"""The values that expressions have while they are lowered, and the things that names are bound to."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from dse.csource.ctypes import UNSIGNED_LONG, VOID, CType, IntType
from dse.hls.ir.storage import Registers, Storage, register_variables
from dse.hls.ir.values import Facts, MultiplierChoice, Node, Variable

_facts = cache(Facts.of_type)


def facts_of(ctype: IntType) -> Facts:
    return _facts(ctype.width, ctype.signed)


class Integer(NamedTuple):
    node: Node
    ctype: IntType


class Reference(NamedTuple):
    storage: Storage
    indices: tuple[Node, ...] = ()


class Window(NamedTuple):
    """An object seen as another type: so many bytes on from a place of the type `base`."""

    base: CType
    offset: Node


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
    window: Window | None = None
    """With one, the fields above but `ctype` are those of its base."""
    choices: tuple[tuple[Node, Place], ...] = ()
    """With these it has no references, and is the one whose condition holds."""
    struct: Place | None = None
    """Of a bit-field, which has no references."""

    @property
    def is_direct(self) -> bool:
        """Whether its references say all."""
        return self.window is None and bool(self.references)

    @property
    def is_null(self) -> bool:
        return not (self.references or self.choices)

    @property
    def storages(self) -> list[Storage]:
        own = [reference.storage for reference in self.references]
        return own + [storage for _, choice in self.choices for storage in choice.storages]


class Pointer(NamedTuple):
    target: Place


NULL = Pointer(Place(VOID, ()))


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


@dataclass(eq=False)
class Aim:
    """An object that a pointer variable can point into, and the position in it."""

    ctype: CType
    storages: tuple[Storage, ...]
    indices: list[list[Affine]]
    in_array: bool = True
    floor: int = 0
    base: CType | None = None
    """Of a window, whose offset is `byte`."""
    byte: Affine = Affine(None)  # noqa: RUF009
    variables: list[Variable] = field(default_factory=list)
    """Those of the position that are its own."""


@dataclass(eq=False)
class PointerVariable:
    name: str
    target_type: CType
    loop_depth: int
    home_arms: list[object]
    """Where it is declared and where it is first set. An assignment there leaves none of its earlier aims."""
    moves: bool = False
    """It is assigned again, and a loop may step it a little past either end."""
    constant: bool = False
    """What it points at is `const`."""
    is_global: bool = False
    """It holds nothing between calls, so each call must set it first."""
    aims: list[Aim] = field(default_factory=list)
    selector: Variable | None = None
    """Which of the aims it has. Only one that moves needs this."""
    read_in: set[object] = field(default_factory=set)
    """The loops that were lowered on the aims so far."""

    @property
    def variables(self) -> list[Variable]:
        own = [variable for aim in self.aims for variable in aim.variables]
        return [*own, self.selector] if self.selector else own

    @property
    def storages(self) -> list[Storage]:
        return [storage for aim in self.aims for storage in aim.storages]


class PointerCells(Registers):
    """Holds pointers that are members or elements, or whose address is taken. It stays in its module."""

    def __init__(self, name: str, pointers: list[PointerVariable], dims: tuple[int, ...] = ()) -> None:
        self.name, self.declared, self.dims, self.pointers = name, facts_of(UNSIGNED_LONG), dims, pointers

    @property
    def variables(self) -> list[Variable]:  # type: ignore[override]
        """All that can be changed through it."""
        return [
            each
            for pointer in self.pointers
            for each in pointer.variables + register_variables(pointer.storages)
        ]


def scalar_place(variable: Variable, ctype: IntType) -> Place:
    return Place(ctype, (Reference(Registers(variable.name, facts_of(ctype), (), [variable])),))
