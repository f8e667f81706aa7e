"""A program's trees, with the type and the place of each node, and the edits that are made through them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import CType
from dse.csource.editing.document import Document
from dse.csource.editing.edits import Edits, Piece
from dse.csource.editing.expansion import Expansion, Point
from dse.csource.errors import CompileError, Location
from dse.csource.interpreter import room_to_work
from dse.csource.lexer import comment_above, tokens
from dse.csource.reader.libclang import Cursor, Kind, clang, spelling
from dse.csource.reader.linker import Linker
from dse.csource.reader.pieces import words_of
from dse.csource.reader.preprocess import Search, preprocessor
from dse.csource.reader.unit import TranslationUnit
from dse.csource.syntax import Ast

_UP_TO_SEMICOLON = re.compile(rb"\s*;")


class Span(NamedTuple):
    file: str
    start: Point
    end: Point

    @property
    def before(self) -> Span:
        return self._replace(end=self.start)

    @property
    def after(self) -> Span:
        return self._replace(start=self.end)

    def through(self, last: Span) -> Span:
        return self._replace(end=last.end)


class File:
    """One document, as a translation unit."""

    def __init__(self, name: str, document: Document, expansion: Expansion, unit: TranslationUnit) -> None:
        self.name, self.document, self.unit, self._expansion = name, document, unit, expansion
        self.edits = Edits(document, expansion)
        self.declarations = [each for each in unit.parsed.declarations() if self.is_own(each)]
        """Those at file scope, but for the system headers'."""

    def is_own(self, cursor: Cursor) -> bool:
        return self._expansion.point(self.unit.parsed.offset(cursor)) is not None

    def between(self, start: int, end: int) -> Span:
        """From offsets in the preprocessed text."""
        first, last = self._expansion.point(start), self._expansion.point(end)
        if first is None or last is None:
            raise CompileError(None, f"{self.name} needs a change in a system header, which cannot be made")
        return Span(self.name, first, last)

    def span(self, cursor: Cursor) -> Span:
        return self.between(*self.unit.parsed.span(cursor))

    def statement_span(self, cursor: Cursor) -> Span:
        """With its semicolon."""
        (start, end), text = self.unit.parsed.span(cursor), self.unit.parsed.text
        closing = _UP_TO_SEMICOLON.match(text, end)
        is_closed = text[end - 1] in b";" or (text[end - 1] in b"}" and not closing)
        return self.between(start, closing.end() if closing and not is_closed else end)

    def name_span(self, cursor: Cursor) -> Span:
        """Of the name that a declaration declares."""
        start = self.unit.parsed.offset(cursor)
        return self.between(start, start + len(spelling(cursor).encode()))

    def words(self, cursor: Cursor) -> list[str]:
        """Its tokens, with macros expanded."""
        return [each[0] for each in tokens(self.unit.parsed.source(cursor).decode())]

    def prototypes(self, name: str) -> list[Cursor]:
        """Of the function that the linker calls so."""
        return [
            each
            for each in self.declarations
            if each.kind == Kind.FUNCTION
            and self.unit.linked(spelling(each)) == name
            and not clang.isCursorDefinition(each)
        ]


class Editor:
    def __init__(self, files: Sequence[File], linker: Linker, tops: Sequence[str]) -> None:
        self.files, self.tops = {each.name: each for each in files}, tops
        self._linked = linker.reach(tops)
        self._homes = {node: each for each in files for node in each.unit.cursors}
        self.definitions = {
            name: node for name, node in self._linked.definitions.items() if node in self._homes
        }
        """The functions and the global variables that the tops reach, but for the library's."""
        self.functions = {
            name: node for name, node in self.definitions.items() if isinstance(node, syntax.Function)
        }
        self._declared = {
            (file.name, file.unit.parsed.offset(self.cursor(node))): node
            for node, file in self._homes.items()
            if isinstance(node, syntax.Declaration)
        }
        self._taken = set[str]().union(*(each.unit.words() | words_of(each.document.text) for each in files))

    def has_text(self, node: Ast) -> bool:
        """The reader makes up some nodes, such as the loop of a `goto`. A pragma has none either."""
        return node in self._homes

    def file(self, node: Ast) -> File:
        return self._homes[node]

    def cursor(self, node: Ast) -> Cursor:
        return self._homes[node].unit.cursors[node][0]

    def outer_cursor(self, node: Ast) -> Cursor:
        """With an expression's parentheses and implicit conversions."""
        return self._homes[node].unit.cursors[node][1]

    def type_of(self, node: Ast) -> CType:
        """Before implicit conversions."""
        if isinstance(node, syntax.Constant | syntax.Cast | syntax.Declaration):
            return node.ctype
        return self._homes[node].unit.types.of(self.cursor(node))

    def converted_type_of(self, expression: Ast) -> CType:
        if not self.has_text(expression):
            return self.type_of(expression)
        return self._homes[expression].unit.types.of(self.outer_cursor(expression))

    def declaration_of(self, name: syntax.Name) -> syntax.Declaration | None:
        file = self._homes[name]
        offset = file.unit.parsed.offset(clang.getCursorReferenced(self.cursor(name)))
        found = self._declared.get((file.name, offset)) or self.definitions.get(name.name)
        return found if isinstance(found, syntax.Declaration) else None

    def location(self, node: Ast) -> Location:
        return self._linked.source_map.location(node.where)

    def span(self, part: Ast | Span) -> Span:
        if isinstance(part, Span):
            return part
        is_statement = not (
            self.cursor(part).is_expression or isinstance(part, syntax.Declaration | syntax.Function)
        )
        return self.statement_span(part) if is_statement else self._homes[part].span(self.cursor(part))

    def statement_span(self, node: Ast) -> Span:
        """Also for an expression or a declaration that stands as a statement."""
        return self._homes[node].statement_span(self.outer_cursor(node))

    def with_comment(self, part: Ast | Span) -> Span:
        """From the comments directly above it."""
        span = self.span(part)
        if span.start.inside:
            return span
        return span._replace(
            start=Point(comment_above(self.files[span.file].document.text, span.start.offset))
        )

    def indent(self, part: Ast | Span) -> str:
        """Of the line on which it starts."""
        span = self.span(part)
        text = self.files[span.file].document.text
        line = text[text.rfind("\n", 0, span.start.offset) + 1 : span.start.offset]
        return line[: len(line) - len(line.lstrip())]

    def fresh(self, name: str) -> str:
        """A name that nothing has yet."""
        names = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
        self._taken.add(found := next(each for each in names if each not in self._taken))
        return found

    def source(self, part: Ast | Span) -> str:
        """As the user wrote it, with the edits so far."""
        return "".join(each.text for each in self.copy(part))

    def copy(self, part: Ast | Span) -> list[Piece]:
        """The same, for a place in the same file. Errors in it name the lines of the original."""
        span = self.span(part)
        return self.files[span.file].edits.pieces(span.start, span.end)

    def replace(self, part: Ast | Span, *texts: str | list[Piece]) -> None:
        """It overrides the edits within, so build the text from their `source`."""
        span = self.span(part)
        pieces = [
            piece
            for text in texts
            for piece in ([Piece(text, span.start.offset, True)] if isinstance(text, str) else text)
        ]
        self.files[span.file].edits.replace(span.start, span.end, pieces)

    def insert(self, span: Span, *texts: str | list[Piece]) -> None:
        self.replace(span.before, *texts)

    def delete(self, part: Ast | Span, rest: str = "") -> None:
        """`rest` stays in its place, and so does any directive that acts beyond it. Empty lines go too."""
        span = self.span(part)
        file = self.files[span.file]
        kept, text = file.edits.lasting_directives(span.start, span.end), file.document.text
        start, end = text.rfind("\n", 0, span.start.offset) + 1, text.find("\n", span.end.offset) + 1
        is_alone = not (text[start : span.start.offset] + text[span.end.offset : end]).strip()
        if is_alone and end and not (rest or span.start.inside or span.end.inside):
            has_two_gaps = text[start - 2 : start] == "\n\n" == text[end - 1 : end + 1]
            span = Span(span.file, Point(start), Point(end + has_two_gaps))
        self.replace(span, rest, kept)

    @contextmanager
    def draft(self) -> Iterator[None]:
        """The edits made inside are taken back afterwards, so a `copy` alone keeps them."""
        counts = [len(each.edits.made) for each in self.files.values()]
        yield
        for file, count in zip(self.files.values(), counts, strict=True):
            del file.edits.made[count:]

    @property
    def has_edits(self) -> bool:
        return any(each.edits.made for each in self.files.values())

    def result(self) -> dict[str, Document]:
        return {name: file.edits.result() for name, file in self.files.items()}


@contextmanager
def editing(documents: Mapping[str, Document], tops: Sequence[str], search: Search) -> Iterator[Editor]:
    with room_to_work(), ExitStack() as resources:
        with preprocessor({}, search) as running:
            expansions = {name: Expansion(name, each, running) for name, each in documents.items()}
        names = [name for name, each in expansions.items() if each.lines]
        linker = Linker(resources, [expansions[name].lines for name in names], keeps_cursors=True)
        files = [
            File(name, documents[name], expansions[name], unit)
            for name, unit in zip(names, linker.units, strict=True)
        ]
        yield Editor(files, linker, tops)
