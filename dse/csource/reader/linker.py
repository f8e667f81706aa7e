"""Reads each C file as a translation unit of its own, and links what the top reaches."""

from __future__ import annotations

import itertools
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from dse.csource import syntax
from dse.csource.ctypes import Padding
from dse.csource.errors import CompileError, Location
from dse.csource.reader.libclang import Cursor, Kind, clang
from dse.csource.reader.pieces import Line, SourceMap
from dse.csource.reader.preprocess import Search, preprocess
from dse.csource.reader.statements import DefinitionReader
from dse.csource.reader.unit import IS_CPP, TranslationUnit
from dse.csource.summaries import may_be_table, only_reads, read_only, summary_of
from dse.csource.syntax import Ast

_CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".C")
_LIBRARY = Path(__file__).with_name("library.c")
_KEPT_TREES = 1000
_TREES: OrderedDict[tuple[str, str], tuple[Ast, frozenset[str]]] = OrderedDict()
"""By piece and name, a tree and the names that it mentions. The variants of a design share most."""


@dataclass
class Linked:
    definitions: dict[str, Ast] = field(default_factory=dict)
    """The functions and the global variables that the top reaches."""
    mentions: dict[str, frozenset[str]] = field(default_factory=dict)
    function_names: set[str] = field(default_factory=set)
    """Also those that it does not reach."""
    source_map: SourceMap = field(default_factory=SourceMap)
    warnings: list[str] = field(default_factory=list)


def read_program(
    sources: Mapping[str, str],
    tops: Sequence[str],
    search: Search,
    stored_padding: frozenset[Padding] = frozenset(),
) -> Linked:
    """Structs with any of `stored_padding` get fields for it."""
    for name in sources:
        if name.endswith(_CPP_SUFFIXES):
            raise CompileError(Location(name, 1), IS_CPP)
    with ExitStack() as resources:
        files = [lines for lines in preprocess(sources, search) if lines]
        return Linker(resources, files, stored_padding=stored_padding).reach(tops)


class Linker:
    def __init__(
        self,
        resources: ExitStack,
        files: list[list[Line]],
        keeps_cursors: bool = False,
        stored_padding: frozenset[Padding] = frozenset(),
    ) -> None:
        self._resources, self._linked = resources, Linked()
        self._defined: dict[str, tuple[TranslationUnit, Cursor]] = {}
        self._library: TranslationUnit | None = None
        self._trees = OrderedDict() if keeps_cursors or stored_padding else _TREES
        self.units = [
            TranslationUnit(lines, self._linked.source_map, resources, keeps_cursors, stored_padding)
            for lines in files
        ]
        self._link(self.units)

    def _link(self, units: list[TranslationUnit]) -> None:
        for unit in units:
            self._linked.warnings += unit.warnings()
            for name, cursor in unit.definitions.items():
                if name not in unit.statics:
                    self._define(name, unit, cursor)
        taken = set[str]().union(*(unit.words() for unit in units if len(units) > 1))
        for unit in units:
            for name in sorted(unit.statics):
                # What another file declares and never defines must not be bound to this file's static.
                if name in self._defined or any(
                    each.declares(name) and name not in each.statics for each in units
                ):
                    free = (f"{name}_{number}" for number in itertools.count(2))
                    unit.renamed[name] = next(each for each in free if each not in taken)
                    taken.add(unit.renamed[name])
                self._defined[unit.linked(name)] = unit, unit.definitions[name]

    def _define(self, name: str, unit: TranslationUnit, cursor: Cursor) -> None:
        other, earlier = self._defined.setdefault(name, (unit, cursor))
        is_repeatable = clang.Cursor_isFunctionInlined(cursor) and other.parsed.source(
            earlier
        ) == unit.parsed.source(cursor)
        if other is not unit and not is_repeatable:
            raise CompileError(
                unit.user_location(cursor),
                f"'{name}' is also defined at {other.user_location(earlier)}. "
                "Leave one file out, or make one static.",
            )

    def reach(self, tops: Sequence[str]) -> Linked:
        linked = self._linked
        functions = [name for name, (_, cursor) in self._defined.items() if cursor.kind == Kind.FUNCTION]
        for top in set(tops).difference(functions):
            known = ", ".join(name for name in functions if not name.startswith("__")) or "none"
            raise CompileError(
                None, f"there is no function '{top}' to be the top. The functions are: {known}."
            )
        linked.function_names, pending = set(functions), list(tops)
        while pending:
            name = pending.pop()
            if name in linked.definitions or name not in self._defined:
                continue
            tree, linked.mentions[name] = self._tree(name)
            linked.definitions[name] = self._settled(tree) if isinstance(tree, syntax.Declaration) else tree
            pending += sorted(linked.mentions[name])
            if isinstance(tree, syntax.Function):
                self._add_library({call.name for call in summary_of(tree).calls} - self._defined.keys())
        return linked

    def _add_library(self, missing: set[str]) -> None:
        if missing - {"memcpy", "memset"} and self._library is None:
            texts = enumerate(_LIBRARY.read_text(encoding="utf-8").splitlines(), 1)
            lines = [Line(text, Location("<library>", at)) for at, text in texts if text]
            self._library = TranslationUnit(lines, self._linked.source_map, self._resources)
        for name in missing:
            if self._library and name in self._library.definitions:
                self._defined[name] = self._library, self._library.definitions[name]

    def _tree(self, name: str) -> tuple[Ast, frozenset[str]]:
        unit, cursor = self._defined[name]
        if flaw := unit.flaw(cursor):
            raise CompileError(unit.user_location(cursor), f"'{name}' cannot be read: {flaw}")
        key = unit.location(unit.parsed.offset(cursor)).file, name
        if key not in self._trees:
            reader = DefinitionReader(unit, cursor)
            self._trees[key] = unit.noted(reader.read(), cursor, cursor), frozenset(reader.mentioned)
            if len(_TREES) > _KEPT_TREES:
                _TREES.popitem(last=False)
        self._trees.move_to_end(key)
        return self._trees[key]

    def _settled(self, variable: syntax.Declaration) -> Ast:
        """A global that nothing in any file can change is a constant, even if it does not say so."""
        if not may_be_table(variable):
            return variable
        users = [
            self._tree(name)[0]
            for name, (unit, cursor) in self._defined.items()
            if variable.name in map(unit.linked, unit.words(cursor))
        ]
        if not all(only_reads(each, variable) for each in users):
            return variable
        unit, cursor = self._defined[variable.name]
        return unit.noted(read_only(variable), cursor, cursor)
