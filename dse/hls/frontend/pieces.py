"""Cuts preprocessed C into its definitions, each named by its text and not by where it stands.

A location inside the compiler is a line of a piece, so what was made of a piece serves every program that
holds it. `SourceMap` turns such locations back into files and lines for the user.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dse.hls.errors import Location

MARKER = re.compile(r'# (\d+) "(.*)"')
QUOTED = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_PUNCTUATION = re.compile(QUOTED + "|[{}();=]")
_PIECE_LOCATION = re.compile(r"(@[0-9a-f]{24}):(\d+)")


class Line(NamedTuple):
    text: str
    where: Location


def source_lines(preprocessed: str) -> Iterator[Line]:
    """Those that hold anything."""
    file, number = "", 1
    for text in preprocessed.split("\n"):
        if marker := MARKER.match(text):
            file, number = marker[2], int(marker[1])
            continue
        if text.strip():
            yield Line(text, Location(file, number))
        number += 1


def location_in(preprocessed: str, position: int) -> Location:
    *_, line = source_lines(preprocessed[:position] + ";")
    return line.where


def split(lines: Iterable[Line]) -> Iterator[list[Line]]:
    """At the ends of the lines that end a declaration or a function."""
    piece: list[Line] = []
    depth, last, in_function = 0, "", False
    for line in lines:
        piece.append(line)
        is_pragma = line.text.lstrip().startswith("#")
        for mark in () if is_pragma else _PUNCTUATION.findall(line.text):
            if mark == "{" and not depth:
                in_function = last == ")"
            depth += (mark in ("{", "(")) - (mark in ("}", ")"))
            last = mark
        end = line.text.rstrip()[-1]
        if not depth and (len(piece) == 1 if is_pragma else end == ";" or (end == "}" and in_function)):
            yield piece
            piece = []
    if piece:
        yield piece


class SourceMap:
    def __init__(self) -> None:
        self._lines: dict[str, list[Location]] = {}

    def add(self, content: str, piece: list[Line]) -> str:
        """A name for the piece, which only the same `content` can have."""
        name = ""
        while not name or name in self._lines:
            name = "@" + hashlib.sha256((name + content).encode()).hexdigest()[:24]
        self._lines[name] = [line.where for line in piece]
        return name

    def location(self, where: Location) -> Location:
        lines = self._lines.get(where.file)
        return lines[min(where.line, len(lines)) - 1] if lines else where

    def message(self, text: str) -> str:
        return _PIECE_LOCATION.sub(lambda found: str(self.location(Location(found[1], int(found[2])))), text)
