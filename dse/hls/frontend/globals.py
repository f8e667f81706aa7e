"""Gives the top each global or static variable that is no table, and passes it down to its users.

Lowering then sees ordinary parameters, so it knows what each loop and each call can change.
"""

from __future__ import annotations

import itertools
import re
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import ArrayType, PointerType, RefusedType, holds_pointer, is_const
from dse.csource.errors import Location
from dse.csource.summaries import LOOPS, only_reads, summary_of
from dse.csource.syntax import Ast, descendants
from dse.hls.frontend.order import root_of

_SCOPES = (syntax.Block, syntax.BlockValue, syntax.Literal, syntax.Switch, *LOOPS)
_PRAGMA_VARIABLE = re.compile(r"(?i)(variable\s*=[\s&*]*)(\w+)")


class Threaded(NamedTuple):
    definitions: dict[str, Ast]
    owned: list[syntax.Declaration]
    """The top's, each after those that its initializer names."""


def _is_owned(node: Ast) -> bool:
    if not isinstance(node, syntax.Declaration) or not node.is_static or isinstance(node.ctype, RefusedType):
        return False
    return holds_pointer(node.ctype) or not (is_const(node.ctype) and node.init)


def _is_passed_by_name(variable: Ast) -> bool:
    """Any other goes by its address."""
    return isinstance(variable.ctype, ArrayType) or (
        isinstance(variable.ctype, PointerType) and variable.is_read_only
    )


@dataclass
class _Within:
    """A function, or the initializer of a variable of the top's."""

    is_top: bool
    used: dict[Ast, None] = field(default_factory=dict)


class _Threading:
    def __init__(self, definitions: dict[str, Ast], top: str, variables: list[Ast]) -> None:
        self._definitions, self._top, self._result = definitions, top, dict(definitions)
        taken = {
            node.name
            for tree in definitions.values()
            for node in descendants(tree)
            if isinstance(node, syntax.Declaration) and node not in variables
        }
        self._names: dict[Ast, str] = {}
        for each in variables:
            names = itertools.chain([each.name], (f"{each.name}_{number}" for number in itertools.count(2)))
            taken.add(self._names.setdefault(each, next(name for name in names if name not in taken)))
        self._owned: dict[Ast, Ast] = {}
        self._needs: dict[str, list[Ast]] = {}

    def run(self) -> Threaded:
        self._function(self._top)
        kept = {name: tree for name, tree in self._result.items() if tree not in self._names}
        return Threaded(kept, list(self._owned.values()))

    def _function(self, name: str) -> list[Ast]:
        """The variables that it needs from its caller."""
        if name not in self._needs:
            function, within = self._definitions[name], _Within(name == self._top)
            scope = ChainMap({each.name: each for each in function.parameters}, self._definitions)
            self._needs[name] = []
            body = self._rebuilt(function.body, scope, within)
            self._needs[name] = [] if within.is_top else list(within.used)
            added = [
                syntax.Declaration(
                    each.where,
                    self._names[each],
                    each.ctype if _is_passed_by_name(each) else PointerType(each.ctype),
                    [],
                )
                for each in self._needs[name]
            ]
            if body is not function.body:
                self._result[name] = replace(function, parameters=function.parameters + added, body=body)
        return self._needs[name]

    def _own(self, variable: Ast, scope: ChainMap[str, Ast]) -> None:
        if variable not in self._owned:
            self._owned[variable] = variable  # Its initializer may name it.
            init = variable.init and self._rebuilt(variable.init, scope, _Within(is_top=True))
            del self._owned[variable]
            self._owned[variable] = replace(variable, name=self._names[variable], init=init)

    def _name(self, variable: Ast, where: Location, within: _Within) -> syntax.Name:
        self._own(variable, ChainMap(self._definitions))
        within.used[variable] = None
        return syntax.Name(where, self._names[variable])

    def _rebuilt(self, node: Ast, scope: ChainMap[str, Ast], within: _Within) -> Ast:
        """The same node, if nothing in it changes."""
        where = node.where
        match node:
            case syntax.Declaration():
                scope[node.name] = node
                if node in self._names:
                    self._own(node, scope)
                    return syntax.Block(where, [])
            case syntax.Name() if scope.get(node.name) in self._names:
                name = self._name(variable := scope[node.name], where, within)
                return (
                    name if within.is_top or _is_passed_by_name(variable) else syntax.Unary(where, "*", name)
                )
            case syntax.Unary(op="&", expr=syntax.Name(name=named)) if scope.get(named) in self._names:
                if isinstance(ctype := scope[named].ctype, ArrayType):
                    return syntax.Cast(where, PointerType(ctype), self._name(scope[named], where, within))
            case syntax.PragmaLine() if (found := _PRAGMA_VARIABLE.search(node.text)) and scope.get(
                found[2]
            ) in self._names:
                name = self._name(scope[found[2]], where, within)
                return replace(node, text=node.text.replace(found[0], found[1] + name.name))
        inner = scope.new_child() if isinstance(node, _SCOPES) else scope
        changes: dict[str, Ast] = {}
        for key, part in vars(node).items():
            if isinstance(part, syntax.Syntax):
                changes[key] = self._rebuilt(part, inner, within)
            elif type(part) is list:
                changes[key] = [self._rebuilt(each, inner, within) for each in part]
        if isinstance(node, syntax.Call) and node.name in self._definitions:
            for variable in self._function(node.name):
                name = self._name(variable, where, within)
                is_addressed = within.is_top and not _is_passed_by_name(variable)
                changes["arguments"].append(syntax.Unary(where, "&", name) if is_addressed else name)
        return (
            node
            if all(new == getattr(node, key) for key, new in changes.items())
            else replace(node, **changes)
        )


def threaded(definitions: dict[str, Ast], top: str) -> Threaded:
    variables = [
        node for tree in definitions.values() for node in summary_of(tree).statics if _is_owned(node)
    ]
    return _Threading(definitions, top, variables).run() if variables else Threaded(definitions, [])


def one_sided(definitions: dict[str, Ast]) -> Iterator[tuple[Location, str]]:
    """A warning for each global that software would share with the top, but that no port carries."""
    for name, variable in definitions.items():
        if _is_owned(variable) and not variable.is_read_only:
            users = [tree for tree in definitions.values() if name in summary_of(tree).names]
            nodes = [node for tree in users for node in descendants(tree)]
            stores = [node.lvalue for node in nodes if isinstance(node, syntax.Assignment) and node.op == "="]
            stored = sum((root_of(each) or ("",))[0] == name for each in stores)
            if all(only_reads(tree, variable) for tree in users):
                yield (
                    variable.where,
                    f"nothing that the top reaches sets '{name}', so it keeps its first value",
                )
            elif stored == sum(isinstance(node, syntax.Name) and node.name == name for node in nodes):
                yield (
                    variable.where,
                    f"'{name}' is only written, and a global has no port. Make it an argument.",
                )
