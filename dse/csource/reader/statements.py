"""Turns clang's cursors for functions and statements into trees, with the pragmas put back among them."""

from __future__ import annotations

import re
from collections import deque

from dse.csource import syntax
from dse.csource.ctypes import VARIABLE_ROWS, VOID, RefusedType
from dse.csource.errors import Location
from dse.csource.lexer import tokens
from dse.csource.reader.expressions import ExpressionReader
from dse.csource.reader.gotos import structured
from dse.csource.reader.libclang import Cursor, Kind, children, clang, evaluated, spelling
from dse.csource.reader.types import is_variable_array
from dse.csource.reader.unit import TranslationUnit
from dse.csource.summaries import may_be_table, only_reads, read_only, summary_of
from dse.csource.syntax import Ast

_NO_RANGES = "a range of cases is not supported. List them."
_BARRIER = re.compile(rb'[\w\s]*\(\s*""\s*(?::[^=]*)?\)\s*', re.DOTALL)
"""Assembly with no instruction, whose operands keep their values."""


class DefinitionReader:
    """For one function or one global variable."""

    def __init__(self, unit: TranslationUnit, cursor: Cursor) -> None:
        self._unit, self._parsed, self._cursor = unit, unit.parsed, cursor
        self._pragmas = deque(unit.pragmas_within(*unit.parsed.span(cursor)))
        self._expressions = ExpressionReader(unit, self._statement)
        self.mentioned = self._expressions.mentioned
        self._has_goto = False

    def read(self) -> Ast:
        cursor = self._cursor
        if cursor.kind == Kind.VARIABLE:
            return self._expressions.declaration(cursor)
        where, parts = self._where(cursor), children(cursor)
        result = self._unit.types.read(clang.getCursorResultType(cursor))
        start = self._parsed.offset(cursor)
        parameters = [
            self._parameter(each)
            for each in parts
            if each.kind == Kind.PARAMETER and self._parsed.span(each)[0] > start
        ]
        body = self._statement(next(each for each in parts if each.kind == Kind.BLOCK))
        if (
            clang.Cursor_isVariadic(cursor)
            and b"..." in self._parsed.text[start : self._parsed.offset(parts[-1])]
        ):
            body = syntax.Unsupported(where, "a function needs a fixed list of typed parameters")
        for node in syntax.descendants(body) if b"static" in self._parsed.source(parts[-1]) else ():
            if (
                isinstance(node, syntax.Declaration)
                and node.is_static
                and may_be_table(node)
                and only_reads(body, node)
            ):
                node.ctype, node.is_read_only = read_only(node).ctype, True
        return syntax.Function(where, self._unit.linked(spelling(cursor)), result, parameters, body)

    def _where(self, cursor: Cursor) -> Location:
        return self._unit.location(self._parsed.offset(cursor))

    def _parameter(self, cursor: Cursor) -> syntax.Declaration:
        ctype = self._unit.types.of_parameter(cursor)
        self._expressions.declared.add(self._unit.linked(spelling(cursor)))
        node = syntax.Declaration(self._where(cursor), self._unit.linked(spelling(cursor)), ctype, [])
        is_array = is_variable_array(clang.getCursorType(cursor))
        if is_array or ctype == VARIABLE_ROWS:
            sizes = self._expressions.sizes(cursor)
            if any(summary_of(size).has_effects or summary_of(size).calls for size in sizes):
                node.ctype = RefusedType("a parameter's size cannot hold a call or an assignment")
            elif ctype == VARIABLE_ROWS:
                is_sized = not re.match(rb"\w*\s*\[\s*\]", self._parsed.text[self._parsed.offset(cursor) :])
                node.sizes = sizes[is_array and is_sized :]
        self._unit.noted(node, cursor, cursor)
        return node

    def _pragmas_before(self, offset: int, misplaced: str = "") -> list[Ast]:
        found = []
        while self._pragmas and self._pragmas[0][0] < offset:
            at, text = self._pragmas.popleft()
            found.append(syntax.PragmaLine(self._unit.location(at), text, misplaced))
        return found

    def _items(self, cursor: Cursor) -> list[Ast]:
        """One statement after its pragmas. A case label stands alone, before what it labels."""
        items = self._pragmas_before(self._parsed.offset(cursor)) if self._pragmas else []
        if cursor.kind in (Kind.CASE, Kind.DEFAULT):
            *values, labelled = children(cursor)
            where = self._where(cursor)
            case = syntax.Case(where, evaluated(values[0]) if values else None, [])
            items += [syntax.Unsupported(where, _NO_RANGES)] * (len(values) > 1)
            return [*items, case, *self._items(labelled)]
        node = self._statement(cursor)
        if isinstance(node, syntax.Declarations):
            for each in node.decls:
                self._unit.noted(each, cursor, cursor)
            return [*items, *node.decls, *self._pragmas_before(self._parsed.span(cursor)[1], "in a struct")]
        return items if node is None else [*items, node]

    def _body(self, cursor: Cursor) -> Ast:
        items = self._items(cursor)
        return items[0] if len(items) == 1 else syntax.Block(self._where(cursor), items)

    def _block_items(self, cursor: Cursor) -> list[Ast]:
        if cursor.kind != Kind.BLOCK:
            return self._items(cursor)
        items = [item for each in children(cursor) for item in self._items(each)]
        return items + self._pragmas_before(self._parsed.span(cursor)[1])

    def _statement(self, cursor: Cursor) -> Ast:
        if cursor.is_expression:
            return self._expressions.expression(cursor)
        return self._unit.noted(self._keyword_statement(cursor), cursor, cursor)

    def _keyword_statement(self, cursor: Cursor) -> Ast:
        kind, expression = cursor.kind, self._expressions.expression
        where = self._where(cursor)
        if kind == Kind.BLOCK:
            items = self._block_items(cursor)
            return syntax.Block(where, structured(items) if self._has_goto else items)
        parts = children(cursor)
        match kind:
            case Kind.DECLARATIONS:
                outside = {self._unit.linked(spelling(each)) for each in parts if _is_outside(each)}
                if hidden := outside & self._expressions.declared:
                    return syntax.Unsupported(
                        where, f"'{min(hidden)}' is both local and extern. Rename the local."
                    )
                return syntax.Declarations(
                    where, [self._expressions.declaration(each) for each in parts if _is_local(each)]
                )
            case Kind.IF:
                condition, then = expression(parts[0]), self._body(parts[1])
                return syntax.If(where, condition, then, self._body(parts[2]) if len(parts) > 2 else None)
            case Kind.FOR:
                return self._for(cursor, parts)
            case Kind.WHILE:
                return syntax.While(where, expression(parts[0]), self._body(parts[1]))
            case Kind.DO:
                return syntax.DoWhile(where, stmt=self._body(parts[0]), cond=expression(parts[1]))
            case Kind.SWITCH:
                return _switch(where, expression(parts[0]), self._block_items(parts[1]))
            case Kind.LABEL:
                return syntax.Label(where, spelling(cursor), self._body(parts[-1]))
            case Kind.GOTO:
                self._has_goto = True
                return syntax.Goto(where, spelling(parts[0]))
            case Kind.BREAK | Kind.CONTINUE:
                return (syntax.Break if kind == Kind.BREAK else syntax.Continue)(where)
            case Kind.RETURN:
                return syntax.Return(where, expression(parts[0]) if parts else None)
            case Kind.EMPTY:
                return None
            case Kind.ATTRIBUTED if parts:
                return self._statement(parts[-1])
            case Kind.ASM if _BARRIER.fullmatch(self._parsed.source(cursor)):
                operands = [expression(each) for each in parts if each.is_expression]
                return syntax.Block(where, [syntax.Cast(where, VOID, each) for each in operands])
        what = "assembly" if kind == Kind.ASM else "this kind of statement"
        return syntax.Unsupported(
            where, f"{what} is not supported. Write plain C where __SYNTHESIS__ is defined."
        )

    def _for(self, cursor: Cursor, parts: list[Cursor]) -> Ast:
        """libclang does not say which parts of the head are left out, but the semicolons do."""
        *head, body = parts
        depth, ends, start = 0, [], self._parsed.offset(cursor)
        # One character for each byte keeps the offsets.
        for token in tokens(self._parsed.text[start : self._parsed.span(body)[0]].decode("latin-1")):
            depth += (token[0] in "({") - (token[0] in ")}")
            ends += [start + token.start()] if token[0] == ";" and depth == 1 else []
        found = {sum(end < self._parsed.offset(each) for end in ends): self._statement(each) for each in head}
        return syntax.For(self._where(cursor), found.get(0), found.get(1), found.get(2), self._body(body))


def _is_outside(cursor: Cursor) -> bool:
    return bool(cursor.kind == Kind.FUNCTION or clang.Cursor_hasVarDeclExternalStorage(cursor) == 1)


def _is_local(cursor: Cursor) -> bool:
    """Whether it is a declaration that acts at run time."""
    if cursor.kind == Kind.TYPEDEF:
        return is_variable_array(clang.getCursorType(cursor))
    return bool(cursor.kind == Kind.VARIABLE and not _is_outside(cursor))


def _cases_in(node: Ast) -> list[Ast]:
    if isinstance(node, syntax.Case | syntax.Switch):
        return [node] * isinstance(node, syntax.Case)
    return [case for child in node for case in _cases_in(child)]


def _switch(where: Location, selector: Ast, items: list[Ast]) -> Ast:
    switch = syntax.Switch(where, selector, [], [])
    for item in items:
        if isinstance(item, syntax.Case):
            switch.cases.append(item)
        elif isinstance(item, syntax.Unsupported) and item.reason == _NO_RANGES:
            return item
        elif nested := _cases_in(item):
            return syntax.Unsupported(
                nested[0].where, "a case label must stand directly in its switch's braces"
            )
        elif switch.cases:
            switch.cases[-1].stmts.append(item)
        elif isinstance(item, syntax.Declaration | syntax.PragmaLine):
            switch.declarations.append(item)
    return switch
