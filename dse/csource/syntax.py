"""The trees that the reader makes of C. Programs share them, so they never change.

The reader has settled all that C settles before a run: types, layouts, `sizeof`, enumerations, and which
element each value of an initializer is for.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from dse.csource.ctypes import CType, IntType
from dse.csource.errors import Location

Ast = Any
"""A `Syntax` whose kind its place in the tree tells, or None for a part that is left out."""
Path = tuple[int | str, ...]
"""Subscripts and members, from an object to a part of it."""
KEPT_NODES = 20_000
"""For a cache of what is read off syntax."""


@dataclass(eq=False)
class Syntax:
    where: Location

    def __iter__(self) -> Iterator[Ast]:
        """The nodes directly below it."""
        for part in vars(self).values():
            if isinstance(part, Syntax):
                yield part
            elif type(part) is list:
                yield from part


@dataclass(eq=False)
class Unsupported(Syntax):
    """It is refused only if the top reaches it."""

    reason: str


@dataclass(eq=False)
class Constant(Syntax):
    value: int
    ctype: IntType


@dataclass(eq=False)
class Name(Syntax):
    name: str


@dataclass(eq=False)
class Subscript(Syntax):
    base: Ast
    index: Ast


@dataclass(eq=False)
class Member(Syntax):
    base: Ast
    member: str
    through_pointer: bool


@dataclass(eq=False)
class Unary(Syntax):
    op: str
    """`p++` and `p--` are the postfix forms."""
    expr: Ast


@dataclass(eq=False)
class Binary(Syntax):
    op: str
    left: Ast
    right: Ast


@dataclass(eq=False)
class Assignment(Syntax):
    op: str
    lvalue: Ast
    rvalue: Ast


@dataclass(eq=False)
class Conditional(Syntax):
    ctype: CType
    cond: Ast
    iftrue: Ast
    iffalse: Ast


class Tested(Syntax):
    """The arm that GNU's `x ?: y` leaves out, which is the value that its condition had."""


@dataclass(eq=False)
class Comma(Syntax):
    exprs: list[Ast]


@dataclass(eq=False)
class Cast(Syntax):
    ctype: CType
    expr: Ast


@dataclass(eq=False)
class Call(Syntax):
    name: str
    arguments: list[Ast]


@dataclass(eq=False)
class Initializer(Syntax):
    """A value for the integer, pointer or whole struct at each path. The rest of the object is 0."""

    paths: Sequence[Path]
    values: list[Ast]
    is_braced: bool


@dataclass(eq=False)
class Declaration(Syntax):
    name: str
    ctype: CType
    sizes: list[Ast]
    """Of a variable-length array, outermost first. Only a rewrite takes one."""
    init: Ast = None
    is_static: bool = False
    is_read_only: bool = False
    """Of a global or static variable. `ctype` does not tell this of a pointer."""


@dataclass(eq=False)
class Literal(Syntax):
    """A compound literal or a string: an object with no name."""

    declaration: Declaration


@dataclass(eq=False)
class Block(Syntax):
    items: list[Ast]


@dataclass(eq=False)
class BlockValue(Syntax):
    """GNU's `({ ...; value; })`."""

    items: list[Ast]
    value: Ast


@dataclass(eq=False)
class Declarations(Syntax):
    decls: list[Ast]


@dataclass(eq=False)
class If(Syntax):
    cond: Ast
    iftrue: Ast
    iffalse: Ast


@dataclass(eq=False)
class For(Syntax):
    init: Ast
    cond: Ast
    next: Ast
    stmt: Ast


@dataclass(eq=False)
class While(Syntax):
    cond: Ast
    stmt: Ast


@dataclass(eq=False)
class DoWhile(Syntax):
    cond: Ast
    stmt: Ast


@dataclass(eq=False)
class Case(Syntax):
    value: int | None
    """None for `default`."""
    stmts: list[Ast]


@dataclass(eq=False)
class Switch(Syntax):
    cond: Ast
    declarations: list[Ast]
    """Those before its first case."""
    cases: list[Case]


@dataclass(eq=False)
class Label(Syntax):
    name: str
    stmt: Ast


@dataclass(eq=False)
class Goto(Syntax):
    label: str


@dataclass(eq=False)
class Escape(Syntax):
    """Statements that a `goto label` leaves. They open no scope."""

    label: str
    items: list[Ast]


class Break(Syntax):
    pass


class Continue(Syntax):
    pass


@dataclass(eq=False)
class Return(Syntax):
    expr: Ast


@dataclass(eq=False)
class PragmaLine(Syntax):
    text: str
    misplaced: str = ""
    """Where it stands, if no pragma is honoured there."""


@dataclass(eq=False)
class Function(Syntax):
    name: str
    result: CType
    parameters: list[Declaration]
    body: Ast


def descendants(node: Ast) -> Iterator[Ast]:
    """The node and all below it, in the order written."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += reversed(list(node))
