"""Scopes, and what each name is bound to. A global is defined where it is first used."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from dse.csource.ctypes import IntType
from dse.hls.frontend.findings import AlreadyRefused
from dse.hls.frontend.objects import Object, PointerVariable
from dse.hls.ir.storage import register_variables
from dse.hls.ir.values import Variable

if TYPE_CHECKING:
    from dse.hls.frontend.declarations import Declarations
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.program import Program


Binding = Object | PointerVariable


class Names:
    program: Program
    flow: Flow
    declarations: Declarations

    def __init__(self) -> None:
        self.scopes: list[dict[str, Binding]] = [{}]
        self.owned: list[list[Variable]] = [[]]
        self._globals: dict[str, Binding] = {}
        self.spoilt: set[str] = set()
        """A statement that uses one of these is passed over."""

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.scopes.append({})
        self.owned.append([])
        try:
            yield
        finally:
            owned, bindings = self.owned.pop(), self.scopes.pop()
        self.flow.forget(owned)
        for binding in bindings.values():
            if isinstance(binding, PointerVariable):
                self.flow.forget(binding.variables)

    def spoil(self, name: str) -> None:
        """A refused statement would have set it. An integer can go on as any value."""
        binding = self.find_local(name)
        if not isinstance(binding, Object) or not isinstance(binding.place.ctype, IntType):
            self.spoilt.add(name)
            return
        for variable in register_variables(binding.place.storages):
            self.flow.set(variable, self.flow.get(Variable(name, variable.declared)))

    def find_local(self, name: str) -> Binding | None:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        return None

    def lookup(self, name: str) -> Binding:
        if name in self.spoilt:
            raise AlreadyRefused(self.flow.where, name)
        binding = self.find_local(name)
        if binding is not None:
            return binding
        if name not in self._globals:
            self._define_global(name)
        return self._globals[name]

    def _define_global(self, name: str) -> None:
        if name not in self.program.globals:
            raise self.flow.error(f"'{name}' has no definition here. Add the file that defines it.")
        node, scopes, where = self.program.globals[name], self.scopes, self.flow.where
        self.scopes = [self._globals]
        self.flow.move_to(node.where)
        try:
            self.declarations.declaration(node)
        finally:
            self.scopes = scopes
        self.flow.move_to(where)
