"""Preprocesses a document so that each place in the result can be traced to the text as written.

A marker goes before each token and each use of a macro, and is read back from the preprocessor's output.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from dse.csource.editing.document import Document
from dse.csource.lexer import closing, tokens
from dse.csource.reader.pieces import Line
from dse.csource.reader.preprocess import Preprocessor, lines_of

_MARK = re.compile(rb"\s*\bpqc_dse_(at|end)_(\d+)\b ?")
_MACRO = re.compile(r"(?m)^#define (\w+)(\(?)")


class Point(NamedTuple):
    offset: int
    """In the document's text."""
    inside: int = 0
    """How far into the expansion of the macro that is used there."""


class _Atom(NamedTuple):
    """A token, or a macro with its arguments."""

    start: int
    end: int
    is_macro: bool


def _atoms(text: str, macros: set[str], take_arguments: set[str]) -> Iterator[_Atom]:
    found = [each for each in tokens(text) if each[0][0] != "#"]
    words, at = [each[0] for each in found], 0
    while at < len(words):
        last = at
        while words[at] in take_arguments and words[last + 1 : last + 2] == ["("]:
            if (end := closing(words, last + 1)) is None:
                break
            last = end
        yield _Atom(found[at].start(), found[last].end(), words[at] in macros)
        at = last + 1


class Expansion:
    def __init__(self, name: str, document: Document, running: Preprocessor) -> None:
        self._text = document.text
        defined = _MACRO.findall(running.output(name, document.marked()))
        macros, with_arguments = {each for each, _ in defined}, {each for each, opens in defined if opens}
        while True:
            atoms = list(_atoms(self._text, macros, with_arguments))
            self._read(atoms, running.output(name, replace(document, text=self._marked(atoms)).marked()))
            # A macro may stand for the name of another, whose arguments follow.
            forwarding = {
                re.split(r"\W", self._text[atom.start : atom.end])[0]
                for atom in atoms
                if atom.is_macro and re.split(r"\W", self.expanded(atom.start)[1])[-1] in with_arguments
            }
            if forwarding <= with_arguments:
                return
            with_arguments |= forwarding

    def _marked(self, atoms: list[_Atom]) -> str:
        parts, done = [], 0
        for number, (start, end, _) in enumerate(atoms):
            parts += [self._text[done:start], f" pqc_dse_at_{number} ", self._text[start:end]]
            parts += [f" pqc_dse_end_{number} "] * atoms[number].is_macro
            done = end
        return "".join([*parts, self._text[done:]])

    def _read(self, atoms: list[_Atom], output: str) -> None:
        self.lines: list[Line] = []
        starts, ends, offset = dict[int, int](), dict[int, int](), 0
        pieces = []
        for line in lines_of(output):
            first, *rest = _MARK.split(line.text.encode())
            bare, is_kept = bytearray(first), bool(b"".join([first, *rest[2::3]]).strip())
            for kind, number, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
                bare += b" " * (kind == b"at" and is_kept)
                (starts if kind == b"at" else ends)[int(number)] = offset + len(bare) * is_kept
                bare += after.lstrip()
            if is_kept:
                self.lines.append(line._replace(text=bare.decode()))
                pieces.append(bytes(bare))
                offset += len(bare) + 1
        self._expanded = b"\n".join(pieces)
        self._atoms, self._ranges = [], []
        for number, start in starts.items():
            atom = atoms[number]
            end = ends.get(number, start + len(self._text[atom.start : atom.end].encode()))
            inner = self._expanded[start:end]
            if inner.strip():
                self._atoms.append(atom)
                self._ranges.append((end - len(inner.lstrip()), start + len(inner.rstrip())))
        self._numbers = {atom.start: number for number, atom in enumerate(self._atoms)}

    def point(self, offset: int) -> Point | None:
        """For the start or the end of a token of `lines`, in bytes. None in a system header."""
        number = bisect_right(self._ranges, offset, key=lambda each: each[0]) - 1
        if number < 0 or offset > (found := self._ranges[number])[1]:
            return None
        if offset == found[1]:
            return Point(self._atoms[number].end)
        return Point(self._atoms[number].start, len(self._expanded[found[0] : offset].decode()))

    def expanded(self, offset: int) -> tuple[int, str]:
        """The end of the macro's use that starts at this offset of the document, and what it stands for."""
        if (number := self._numbers.get(offset)) is None:
            return offset, ""
        return self._atoms[number].end, self._expanded[slice(*self._ranges[number])].decode()
