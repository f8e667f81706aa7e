"""One translation unit: where its definitions are, and what names each piece of it."""

from __future__ import annotations

import itertools
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack

from dse.csource.ctypes import Padding
from dse.csource.errors import CompileError, Location
from dse.csource.lexer import masked
from dse.csource.outline import line_runs
from dse.csource.reader.libclang import Cursor, Kind, clang, parsed, spelling
from dse.csource.reader.pieces import Line, SourceMap, words_of
from dse.csource.reader.types import TypeReader
from dse.csource.syntax import Ast

IS_CPP = "this is C++, which only the vitis backend takes"
_CPP_WORDS = re.compile(r"\b(?:template\s*<|namespace\s|class\s+\w+\s*[{:]|using\s|extern\s+\"C\")|\w::\w")
_DIRECTIVE = re.compile(r"\s*#\s*(?:pragma\b\s*(.*))?")
_PACK = re.compile(r"pack\s*\((?:\s|,|push|pop|\d)*\)\s*")
_CONSTRUCTOR = re.compile(r"__attribute__\s*\(\([^;{]*\b_*constructor")
_TAG = re.compile(r"\b(?:struct|union)\b")
_PRAGMA_NAME = re.compile(r"((?:variable|instances)\s*=[\s&*]*)(\w+)", re.IGNORECASE)
_INTERNAL_LINKAGE = 2


class TranslationUnit:
    def __init__(
        self,
        lines: list[Line],
        source_map: SourceMap,
        resources: ExitStack,
        keeps_cursors: bool = False,
        stored_padding: frozenset[Padding] = frozenset(),
    ) -> None:
        self.keeps_cursors = keeps_cursors
        self.cursors: dict[Ast, tuple[Cursor, Cursor]] = {}
        """For each node its cursor, without and with its parentheses and implicit conversions."""
        self._lines, self._source_map = lines, source_map
        self._pragmas: list[tuple[int, str]] = []
        self._packs: list[tuple[int, str]] = []
        encoded = [self._for_clang(number, line) for number, line in enumerate(lines)]
        self._starts = [0, *itertools.accumulate(len(each) + 1 for each in encoded)]
        self.parsed = resources.enter_context(parsed(b"\n".join(encoded)))
        self.types = TypeReader(stored_padding)
        self._flawed = self._check()
        self.renamed: dict[str, str] = {}
        """Its `static` names that another unit has too."""
        self.definitions: dict[str, Cursor] = {}
        self.statics: set[str] = set()
        self._declared_in: dict[str, set[int]] = defaultdict(set)
        self._function_lines: list[range] = []
        self._names: dict[int, str] = {}
        self._locations: dict[int, Location] = {}
        self._index(self.parsed.declarations())

    def _for_clang(self, number: int, line: Line) -> bytes:
        if "constructor" in line.text and _CONSTRUCTOR.search(line.text) and not line.is_system:
            raise CompileError(
                line.where, "attribute constructor is not supported. Call the function in the top."
            )
        if "#" not in line.text or not (directive := _DIRECTIVE.match(line.text)):
            return line.text.encode()
        text = directive[1] or ""
        if not re.match(r"pack\b", text):
            self._pragmas.append((number, text))
            return b" " * len(line.text.encode())
        if not _PACK.fullmatch(text):
            raise CompileError(
                line.where,
                "this pragma pack is not supported. Write (n), (), (push), (push, n) or (pop), "
                "with a number for n.",
            )
        self._packs.append((number, text))
        return line.text.encode()

    def _line(self, offset: int) -> int:
        return min(max(bisect_right(self._starts, offset) - 1, 0), len(self._lines) - 1)

    def _check(self) -> dict[int, str]:
        """System headers may hold what only their own compiler reads. Gives the errors of those, by line."""
        errors = {self._line(offset): reason for offset, reason in reversed(list(self.parsed.errors()))}
        for number in sorted(errors):
            line = self._lines[number]
            if not line.is_system:
                own = "\n".join(each.text for each in self._lines if each.where.file == line.where.file)
                reason = f"this is not valid C: {errors[number]}"
                raise CompileError(line.where, IS_CPP if _CPP_WORDS.search(own) else reason)
        return errors

    def _index(self, cursors: list[Cursor]) -> None:
        spans = [
            range(self._line(start), self._line(end - 1) + 1) for start, end in map(self.parsed.span, cursors)
        ]
        code = masked("\n".join(line.text for line in self._lines))
        inside = {number for span in spans for number in span[1:]}
        self._firsts = [run.start for run in line_runs(code) if run.start not in inside]
        self._texts = [
            "\n".join(line.text for line in self._lines[first:end])
            for first, end in itertools.pairwise([*self._firsts, len(self._lines)])
        ]
        self._interfaces = list(self._texts)
        """What other pieces can see of each."""
        sharing = Counter(self._piece(span.start) for span in spans)
        for cursor, span in zip(cursors, spans, strict=True):
            name, piece = spelling(cursor), self._piece(span.start)
            text = self._texts[piece]
            # A tag or an enumerator may be declared at any depth of a type.
            for word in words_of(text) if cursor.kind in (Kind.STRUCT, Kind.UNION, Kind.ENUM) else (name,):
                if word == name or "enum" in text or len(_TAG.findall(text)) > 1:
                    self._declared_in[word].add(piece)
            if cursor.kind == Kind.FUNCTION and clang.isCursorDefinition(cursor):
                self._function_lines.append(span)
                if sharing[piece] == 1:
                    self._interfaces[piece] = text.partition("{")[0]
            elif cursor.kind != Kind.VARIABLE or not self._defines(name, cursor):
                continue
            self.definitions[name] = cursor
            if clang.getCursorLinkage(cursor) == _INTERNAL_LINKAGE:
                self.statics.add(name)

    def _defines(self, name: str, variable: Cursor) -> bool:
        is_tentative = clang.Cursor_hasVarDeclExternalStorage(variable) != 1 and name not in self.definitions
        return bool(is_tentative or clang.isCursorDefinition(variable))

    def _piece(self, line: int) -> int:
        return bisect_right(self._firsts, line) - 1

    def noted(self, node: Ast, cursor: Cursor, outer: Cursor) -> Ast:
        if self.keeps_cursors and node is not None:
            self.cursors[node] = self.cursors.get(node, (cursor,))[0], outer
        return node

    def declares(self, name: str) -> bool:
        return name in self._declared_in

    def linked(self, name: str) -> str:
        return self.renamed.get(name, name)

    def words(self, cursor: Cursor | None = None) -> frozenset[str]:
        """Of the cursor's piece, or of them all."""
        if cursor is None:
            return frozenset().union(*map(words_of, self._texts))
        return words_of(self._texts[self._piece(self._line(self.parsed.offset(cursor)))])

    def user_location(self, cursor: Cursor) -> Location:
        return self._lines[self._line(self.parsed.offset(cursor))].where

    def flaw(self, cursor: Cursor) -> str | None:
        first, last = map(self._line, self.parsed.span(cursor))
        return next((reason for line, reason in self._flawed.items() if first <= line <= last), None)

    def location(self, offset: int) -> Location:
        line = bisect_right(self._starts, offset) - 1
        if line not in self._locations:
            piece = self._piece(line)
            self._locations[line] = Location(self._name(piece), line - self._firsts[piece] + 1)
        return self._locations[line]

    def _name(self, piece: int) -> str:
        """It covers the piece's text, and every declaration that the meaning of that text can depend on."""
        if piece not in self._names:
            seen, words, pending = {piece}, set[str](), [self._texts[piece]]
            while pending:
                new = words_of(pending.pop()) - words
                words |= new
                reached = {
                    each for word in new & self._declared_in.keys() for each in self._declared_in[word]
                }
                pending += [self._interfaces[each] for each in reached - seen]
                seen |= reached
            content = [
                self._texts[piece],
                *(self.renamed[word] for word in sorted(words & self.renamed.keys())),
            ]
            for each in sorted(seen):
                content += [
                    self._interfaces[each],
                    *(text for line, text in self._packs if line < self._firsts[each]),
                ]
            first = self._firsts[piece]
            lines = self._lines[first : first + self._texts[piece].count("\n") + 1]
            self._names[piece] = self._source_map.add("\0".join(content), lines)
        return self._names[piece]

    def pragmas_within(self, start: int, end: int) -> Iterator[tuple[int, str]]:
        """The offset and the text of each."""
        first, last = (bisect_left(self._pragmas, (self._line(each),)) for each in (start, end))
        for line, text in self._pragmas[first:last]:
            yield self._starts[line], _PRAGMA_NAME.sub(lambda found: found[1] + self.linked(found[2]), text)

    def warnings(self) -> Iterator[str]:
        for line, text in self._pragmas:
            if text.upper().startswith("HLS") and not any(line in span for span in self._function_lines):
                is_alone = self._texts[self._piece(line)].lstrip().startswith("#")
                place = "outside a function" if is_alone else "in a struct"
                yield f"{self._lines[line].where}: a pragma {place} is not honoured"
