"""Cuts preprocessed C into its definitions, each named by its text and not by where it stands.

A location inside the compiler is a line of a piece, so what was made of a piece serves every program that
holds it. `SourceMap` turns such locations back into files and lines for the user.
"""

from __future__ import annotations

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple

from dse.csource.errors import Location

_WORD = re.compile(r"[^\W\d][\w$]*")
_PIECE_LOCATION = re.compile(r"(@[0-9a-f]{24}):(\d+)")


class Line(NamedTuple):
    text: str
    where: Location
    is_system: bool = False


@lru_cache(4000)
def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text))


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
