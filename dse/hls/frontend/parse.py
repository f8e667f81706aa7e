"""Parses C a definition at a time, so that programs share the syntax trees of what they have in common."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from pycparser import c_ast, c_parser

from dse.hls.errors import CompileError, Location
from dse.hls.frontend.attributes import without_attributes
from dse.hls.frontend.literals import joinable
from dse.hls.frontend.pieces import Line, SourceMap, source_lines, split
from dse.hls.frontend.preprocess import check_validity, preprocess

Ast = Any
"""A node of pycparser's, which has no types."""

_IS_CPP = "this is C++, which only the vitis backend takes"
_CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".C")
_CPP_WORDS = re.compile(r"\b(?:template\s*<|namespace\s|class\s+\w+\s*[{:]|using\s|extern\s+\"C\")|\w::\w")
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_KEPT_PIECES = 1000
KEPT_NODES = 20_000
"""For a cache of what is read off syntax."""


@dataclass
class Unit:
    """A translation unit. Its syntax trees are shared with other programs, and never changed."""

    items: list[Ast] = field(default_factory=list)
    source_map: SourceMap = field(default_factory=SourceMap)
    words: dict[str, frozenset[str]] = field(default_factory=dict)
    """The identifiers of each piece."""


class _BadSyntax(Exception):
    def __init__(self, where: Location, reason: str) -> None:
        self.where, self.reason = where, reason


@lru_cache(_KEPT_PIECES)
def _parse_piece(name: str, types: tuple[str, ...], text: str) -> tuple[Ast, ...]:
    parser = c_parser.CParser()
    prelude = "".join(f"typedef int {each};" for each in types)
    try:
        return tuple(parser.parse(f'{prelude}\n# 1 "{name}"\n{text}\n').ext[len(types) :])
    except c_parser.ParseError as error:
        if found := re.match(r"(.+?):(\d+)(?::\d+)?: (.*)", str(error), re.DOTALL):
            raise _BadSyntax(Location(found[1], int(found[2])), found[3]) from None
        # Some of pycparser's errors carry no line, but its lexer has stopped close by.
        where = Location(name, getattr(parser.clex, "_lineno", 1))
        raise _BadSyntax(where, str(error).split(": ", 1)[-1]) from None


def _parse_pieces(pieces: Iterable[list[Line]], unit: Unit) -> Unit:
    types: set[str] = set()
    for piece in pieces:
        text = "\n".join(line.text for line in piece)
        words = frozenset(_WORD.findall(text))
        used = tuple(sorted(types & words))
        name = unit.source_map.add(f"{used}{text}", piece)
        items = _parse_piece(name, used, text)
        types.update(item.name for item in items if isinstance(item, c_ast.Typedef))
        unit.items += items
        unit.words[name] = words
    return unit


def parse(sources: Mapping[str, str], include_folders: Sequence[Path] = ()) -> Unit:
    """All the `.c` files of `sources`, as one translation unit."""
    for name in sources:
        if name.endswith(_CPP_SUFFIXES):
            raise CompileError(Location(name, 1), _IS_CPP)
    text = preprocess(sources, include_folders)
    unit = _parse_lines(list(source_lines(joinable(without_attributes(text)))), sources)
    check_validity(text)
    return unit


def _parse_lines(lines: list[Line], sources: Mapping[str, str]) -> Unit:
    with contextlib.suppress(_BadSyntax):
        return _parse_pieces(split(lines), Unit())
    # The cuts may be at fault, so the verdict is on the whole.
    unit = Unit()
    try:
        return _parse_pieces([lines], unit)
    except _BadSyntax as error:
        where, reason = unit.source_map.location(error.where), error.reason
    if _CPP_WORDS.search(sources.get(where.file, "")):
        raise CompileError(where, _IS_CPP)
    raise CompileError(where, f"syntax error ({reason})")


@lru_cache(KEPT_NODES)
def location(node: Ast) -> Location:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.coord is not None and node.coord.line:
            return Location(node.coord.file, node.coord.line)
        pending.extend(node)
    return Location("?", 0)
