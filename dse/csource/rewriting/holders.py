"""Which variables of a function can come to hold a pointer, whatever the order of its statements."""

from __future__ import annotations

from collections.abc import Container
from functools import cached_property
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import (
    ArrayType,
    CType,
    IntType,
    PointerType,
    RefusedType,
    StructType,
    VoidType,
    decayed,
)
from dse.csource.editing.editor import Editor
from dse.csource.syntax import Ast, descendants


class Flow(NamedTuple):
    """Its ends are declarations. A source may also be a call, and a target the function, for its result."""

    node: Ast
    targets: set[Ast]
    sources: set[Ast]


def _levels(ctype: CType) -> int:
    """How many pointers can be followed from it, one after another. What `void` hides may have any."""
    if isinstance(ctype, PointerType):
        return 2 if isinstance(ctype.target, VoidType) else 1 + _levels(ctype.target)
    if isinstance(ctype, StructType):
        return max(_levels(member) for _, member in ctype.members)
    return _levels(ctype.element) if isinstance(ctype, ArrayType) else 2 * isinstance(ctype, RefusedType)


def can_pass_on(ctype: CType) -> bool:
    """Whether a pointer that is stored through it lands in another's object."""
    return _levels(decayed(ctype)) > 1


class Holders:
    def __init__(self, editor: Editor, function: Ast, moving: Container[str]) -> None:
        """`moving` names the callees that may store one of their arguments' pointers in another."""
        self._editor, self._function, self.flows = editor, function, list[Flow]()
        self.nodes = list(descendants(function.body))
        for node in self.nodes:
            if isinstance(node, syntax.Assignment) and node.op == "=":
                self._add(node, self.roots(node.lvalue), node.rvalue)
            elif isinstance(node, syntax.Declaration) and node.init and _levels(node.ctype):
                self._add(node, {node}, node.init)
            elif isinstance(node, syntax.Return) and node.expr and _levels(function.result):
                self._add(node, {function}, node.expr)
            elif isinstance(node, syntax.Call) and node.name in moving:
                targets = (self.roots(each) for each in node.arguments if can_pass_on(editor.type_of(each)))
                self._add(node, set().union(*targets), *node.arguments)

    def _add(self, node: Ast, targets: set[Ast], *values: Ast) -> None:
        if targets and (sources := set().union(*map(self.roots, values))):
            self.flows.append(Flow(node, targets, sources))

    def roots(self, node: Ast, is_located: bool = False) -> set[Ast]:
        """What the pointers in the expression's value can come from."""
        if not is_located and self._editor.has_text(node) and isinstance(self._editor.type_of(node), IntType):
            return set()
        if isinstance(node, syntax.Name):
            variable = self._editor.declaration_of(node)
            return {variable} if variable and self._levels(variable) else set()
        is_address = isinstance(node, syntax.Unary) and node.op == "&"
        own = {node} if isinstance(node, syntax.Call) else set()
        return own.union(*(self.roots(each, is_address) for each in node))

    def _levels(self, variable: Ast) -> int:
        return _levels(decayed(variable.ctype) if variable in self._function.parameters else variable.ctype)

    def of(self, source: Ast, flows: list[Flow]) -> set[Ast]:
        """Those that can hold what `source` gives, also by pointing at its holder."""
        found, count = {source}, 0
        while len(found) > count:
            count = len(found)
            for flow in flows:
                if flow.sources & found:
                    found |= flow.targets
                if any(
                    isinstance(each, syntax.Declaration) and self._levels(each) > 1
                    for each in flow.targets & found
                ):
                    found |= {each for each in flow.sources if isinstance(each, syntax.Declaration)}
        return found - {source}

    def is_outside(self, holder: Ast) -> bool:
        """Whether what it is given outlasts the call, other than as its result."""
        if not isinstance(holder, syntax.Declaration):
            return False
        return holder.is_static or (holder in self._function.parameters and self._levels(holder) > 1)

    @cached_property
    def moves_pointers(self) -> bool:
        """Whether it can store a pointer that it was given where its caller finds it."""
        given = [each for each in self._function.parameters if self._levels(each)]
        stores = [
            each
            for each in self.flows
            if isinstance(each.node, syntax.Call)
            or (isinstance(each.node, syntax.Assignment) and not self._is_local(each.node.lvalue))
        ]
        held = set(given).union(*(self.of(each, self.flows) for each in given))
        return any(
            each.sources & held and (each.targets & held or any(map(self.is_outside, each.targets)))
            for each in stores
        )

    def _is_local(self, lvalue: Ast) -> bool:
        variable = self._editor.declaration_of(lvalue) if isinstance(lvalue, syntax.Name) else None
        return variable is not None and not variable.is_static


def holders_of(editor: Editor, order: list[str]) -> dict[str, Holders]:
    """`order` has callees first."""
    found, moving = {}, {"memcpy", "memmove"}
    for name in order:
        found[name] = Holders(editor, editor.functions[name], moving)
        moving |= {name} if found[name].moves_pointers else set()
    return found
