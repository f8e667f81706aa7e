"""Which objects each expression may denote or point into, over all calls and all paths."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import ArrayType, CType, IntType, Leaf, PointerType, StructType, decayed, leaves
from dse.csource.editing.editor import Editor
from dse.csource.syntax import Ast, descendants

_DEEPEST = 8


class Storage(NamedTuple):
    """A variable, or one member of it. With no declaration, it may be anything."""

    declaration: Ast
    path: tuple[str, ...] = ()


ANYTHING = Storage(None)
Storages = frozenset[Storage]


class Array(NamedTuple):
    """What becomes one memory: an array, or an array member in all the elements of a variable."""

    declaration: Ast
    leaf: Leaf

    @property
    def size(self) -> int:
        return math.prod(self.leaf.dims)

    @property
    def name(self) -> str:
        return ".".join((self.declaration.name, *self.leaf.path))


def _innermost(ctype: CType) -> CType:
    while isinstance(ctype, ArrayType | PointerType):
        ctype = ctype.element if isinstance(ctype, ArrayType) else ctype.target
    return ctype


class Pointers:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.parameters = {each for function in editor.functions.values() for each in function.parameters}
        self.punned: set[Ast] = set()
        """Variables that are also seen as another type, so that their members cannot be told apart."""
        self._types: dict[Ast, CType] = {}
        self._declarations: dict[Ast, Ast] = {}
        self._held: dict[object, set[Storage]] = defaultdict(set)
        """By a pointer's declaration, or by the name of a member that is a pointer."""
        for top in editor.tops:
            for parameter in editor.functions[top].parameters:
                self._held[parameter].add(Storage(parameter))
        nodes = [node for each in editor.definitions.values() for node in descendants(each)]
        flows = [flow for node in nodes for flow in self._flows(node)]
        known = -1
        while known < (known := sum(map(len, self._held.values()))):
            for holder, value in flows:
                self._held[holder] |= {ANYTHING} if value is None else self._of(value)
        self._known: dict[Ast, Storages] = {}
        for node in nodes:
            self._note_pun(node)

    def type_of(self, node: Ast) -> CType:
        if node not in self._types:
            self._types[node] = self._editor.type_of(node)
        return self._types[node]

    def declaration_of(self, name: Ast) -> Ast:
        if name not in self._declarations:
            self._declarations[name] = self._editor.declaration_of(name)
        return self._declarations[name]

    def is_pointer(self, declaration: Ast) -> bool:
        ctype = decayed(declaration.ctype) if declaration in self.parameters else declaration.ctype
        return isinstance(ctype, PointerType)

    def _holder(self, place: Ast) -> object:
        if isinstance(place, syntax.Name):
            return self.declaration_of(place)
        return place.member if isinstance(place, syntax.Member) else None

    def _flows(self, node: Ast) -> Iterator[tuple[object, Ast]]:
        """Each pointer that the node sets, with the value, which is None where it cannot be followed."""
        if isinstance(node, syntax.Declaration) and self.is_pointer(node) and node.init:
            yield node, node.init
        elif isinstance(node, syntax.Initializer):
            for path, value in zip(node.paths, node.values, strict=True):
                if path and isinstance(path[-1], str) and self.is_address(value):
                    yield path[-1], value
        elif isinstance(node, syntax.Assignment) and node.op == "=" and self.is_address(node.lvalue):
            yield self._holder(node.lvalue), node.rvalue
        elif (
            isinstance(node, syntax.Unary)
            and node.op == "&"
            and isinstance(self.type_of(node.expr), PointerType)
        ):
            yield self._holder(node.expr), None
        elif isinstance(node, syntax.Call) and node.name in self._editor.functions:
            for parameter, value in zip(
                self._editor.functions[node.name].parameters, node.arguments, strict=False
            ):
                if self.is_pointer(parameter):
                    yield parameter, value

    def is_address(self, node: Ast) -> bool:
        return self._editor.has_text(node) and isinstance(decayed(self.type_of(node)), PointerType)

    def of(self, node: Ast) -> Storages:
        """What an address points into, or what any other place is part of."""
        if node not in self._known:
            self._known[node] = frozenset(self._of(node))
        return self._known[node]

    def held_by(self, declaration: Ast) -> Storages:
        return frozenset(self._held[declaration] if self.is_pointer(declaration) else [Storage(declaration)])

    def _of(self, node: Ast) -> set[Storage]:
        match node:
            case syntax.Name():
                declaration = self.declaration_of(node)
                return set(self.held_by(declaration)) if declaration else set()
            case syntax.Member():
                if isinstance(self.type_of(node), PointerType):
                    return set(self._held[node.member])
                return {
                    each._replace(path=(*each.path, node.member)[:_DEEPEST]) for each in self._of(node.base)
                }
            case syntax.Subscript() | syntax.Unary(op="*") if isinstance(self.type_of(node), PointerType):
                return {ANYTHING}
            case syntax.Subscript() | syntax.Binary():
                return set().union(*(self._of(each) for each in node if self.is_address(each)))
            case syntax.Unary() | syntax.Cast():
                return self._of(node.expr)
            case syntax.Conditional():
                return self._of(node.iftrue) | self._of(node.iffalse)
            case syntax.Assignment():
                return self._of(node.lvalue)
            case syntax.Comma():
                return self._of(node.exprs[-1])
            case syntax.Literal():
                return {Storage(node.declaration)}
        return set() if isinstance(node, syntax.Constant) else {ANYTHING}

    def _note_pun(self, node: Ast) -> None:
        seen: list[tuple[Ast, CType]] = []
        if isinstance(node, syntax.Member):
            owner = _innermost(self.type_of(node.base))
            if isinstance(owner, StructType) and owner.overlays and owner.fields[0][0] != node.member:
                self.punned |= {each.declaration for each in self.of(node.base)}
        elif isinstance(node, syntax.Cast):
            seen = [(node.expr, node.ctype)]
        elif isinstance(node, syntax.Declaration) and node.init:
            seen = [(node.init, node.ctype)]
        elif isinstance(node, syntax.Assignment):
            seen = [(node.rvalue, self.type_of(node.lvalue))]
        elif isinstance(node, syntax.Call):
            callee = self._editor.functions.get(node.name)
            types = (
                [each.ctype for each in callee.parameters]
                if callee
                else [IntType(8, False)] * len(node.arguments)
            )
            seen = list(zip(node.arguments, types, strict=False))
        for value, ctype in seen:
            if self.is_address(value):
                before, after = _innermost(self.type_of(value)), _innermost(ctype)
                if before != after and (isinstance(before, StructType) or isinstance(after, StructType)):
                    self.punned |= {each.declaration for each in self.of(value)}

    def may_overlap(self, first: Iterable[Storage], second: Storages) -> bool:
        return any(self._overlap(a, b) for a in first for b in second)

    def _overlap(self, a: Storage, b: Storage) -> bool:
        if a.declaration is None or b.declaration is None:
            return True
        is_nested = a.path[: len(b.path)] == b.path[: len(a.path)]
        return a.declaration is b.declaration and (is_nested or a.declaration in self.punned)

    def arrays(self, storages: Iterable[Storage]) -> list[Array]:
        """In the order of their declarations' places, so that what is made of them is always the same."""
        found = {
            Array(each.declaration, leaf)
            for each in storages
            if each.declaration
            for leaf in leaves(each.declaration.ctype)
            if leaf.dims and self._overlap(each, each._replace(path=leaf.path))
        }
        return sorted(found, key=lambda each: (self._editor.location(each.declaration), each.name))
