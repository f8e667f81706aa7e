"""Scopes, and what each name is bound to. A global is defined where it is first used."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from dse.hls.frontend.objects import Object, PointerVariable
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

    @contextmanager
    def scope(self) -> Iterator[None]:
        self.scopes.append({})
        self.owned.append([])
        yield
        self.flow.forget(self.owned.pop())
        for binding in self.scopes.pop().values():
            if isinstance(binding, PointerVariable):
                self.flow.forget(binding.variables)

    def find_local(self, name: str) -> Binding | None:
        for scope in reversed(self.scopes):
            if name in scope:
                return scope[name]
        return None

    def lookup(self, name: str) -> Binding:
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
        self.declarations.declaration(node)
        self.scopes = scopes
        self.flow.move_to(where)
