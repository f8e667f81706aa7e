"""Replacements in one document, which may nest, and the text that they give."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dse.csource.editing.document import Document
from dse.csource.editing.expansion import Expansion, Point
from dse.csource.lexer import directives

_PRAGMA = re.compile(r"#\s*pragma\b")


class Piece(NamedTuple):
    text: str
    offset: int
    """Where it stood in the document, or where it was put."""
    is_new: bool


class _Edit(NamedTuple):
    start: Point
    end: Point
    pieces: Sequence[Piece]


class Edits:
    def __init__(self, document: Document, expansion: Expansion) -> None:
        self._document, self._expansion = document, expansion
        self.made: list[_Edit] = []

    def replace(self, start: Point, end: Point, pieces: Sequence[Piece]) -> None:
        self.made.append(_Edit(start, end, pieces))

    def lasting_directives(self, start: Point, end: Point) -> list[Piece]:
        """Those between the two that act beyond them, such as an `#endif`."""
        found = directives(self._document.text[start.offset : end.offset])
        return [
            Piece(f"\n{each[0]}\n", start.offset + each.start(), True)
            for each in found
            if not _PRAGMA.match(each[0])
        ]

    def pieces(self, start: Point, end: Point) -> list[Piece]:
        """An insertion at either end is outside."""
        within = [
            (each.start, each.start != each.end, -each.end.offset, -each.end.inside, order, each)
            for number, each in enumerate(self.made)
            for order in [number if each.start == each.end else -number]
            if start <= each.start and each.end <= end and start < each.end and each.start < end
        ]
        pieces: list[Piece] = []
        for *_, edit in sorted(within):
            if edit.start >= start:
                pieces += [*self._unchanged(start, edit.start), *edit.pieces]
                start = edit.end
        return [*pieces, *self._unchanged(start, end)]

    def _unchanged(self, start: Point, end: Point) -> Iterator[Piece]:
        """A macro that is cut into is written out."""
        offset = max(start.offset, 0)
        if start.inside:
            offset, text = self._expansion.expanded(start.offset)
            text += "\n" * text.rpartition("\n")[2].startswith("#")  # From a `_Pragma`.
            yield Piece(
                text[start.inside : end.inside if end.offset == start.offset else None], start.offset, True
            )
            if end.offset == start.offset:
                return
        yield Piece(self._document.text[offset : end.offset], offset, False)
        if end.inside:
            text = self._expansion.expanded(end.offset)[1][: end.inside]
            yield Piece("\n" * text.startswith("#") + text, end.offset, True)

    def result(self) -> Document:
        text = self._document.text
        pieces = self.pieces(Point(-1), Point(len(text) + 1))
        line_starts = [found.end() for found in re.finditer("\n", text)]
        numbers, is_blank = [0], True
        for piece in pieces:
            first = bisect_right(line_starts, piece.offset)
            for count, part in enumerate(piece.text.split("\n")):
                if count:
                    numbers.append(first)
                    is_blank = True
                if is_blank:
                    numbers[-1], is_blank = first + count * (not piece.is_new), not part.strip()
        origins = self._document.origins
        return Document("".join(each.text for each in pieces), tuple(origins[each] for each in numbers))
