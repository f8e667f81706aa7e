"""Preprocesses and parses C, with the system's preprocessor and stub headers."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from pycparser import c_ast, c_parser

from dse.hls.errors import CompileError, Location
from dse.hls.frontend.pieces import MARKER, Line, SourceMap, source_lines, split

Ast = Any
"""A node of pycparser's, which has no types."""

_TIMEOUT_S = 60
_INTEGERS = {8: "char", 16: "short", 32: "int", 64: "long long"}
_SUFFIXES = {8: ("", ""), 16: ("", ""), 32: ("", "U"), 64: ("LL", "ULL")}
_STDDEF = "typedef unsigned long size_t;\ntypedef long ptrdiff_t;\n#define NULL 0\n"
_STDINT = "".join(
    f"typedef signed {name} int{bits}_t;\ntypedef unsigned {name} uint{bits}_t;\n"
    f"#define INT{bits}_C(x) x{'##' * bool(signed)}{signed}\n"
    f"#define UINT{bits}_C(x) x{'##' * bool(unsigned)}{unsigned}\n"
    f"#define INT{bits}_MAX {2 ** (bits - 1) - 1}{signed}\n#define INT{bits}_MIN (-INT{bits}_MAX - 1)\n"
    f"#define UINT{bits}_MAX {2**bits - 1}{unsigned}\n"
    for bits, name in _INTEGERS.items()
    for signed, unsigned in [_SUFFIXES[bits]]
) + "".join(
    f"typedef {u}int64_t {u}int{kind}_t;\n#define {u.upper()}INT{kind.upper()}_MAX {u.upper()}INT64_MAX\n"
    for u in ("", "u")
    for kind in ("ptr", "max")
)
_LONG_LIMITS = "".join(
    f"#define {name}_MAX {2**63 - 1}L\n#define {name}_MIN (-{name}_MAX - 1)\n"
    f"#define U{name}_MAX {2**64 - 1}UL\n"
    for name in ("LONG", "LLONG")
)
_HEADERS = {
    "assert.h": "#define assert(condition) ((void)0)\n#define static_assert _Static_assert\n",
    "inttypes.h": "#include <stdint.h>\n",
    "limits.h": "#define CHAR_BIT 8\n#define UCHAR_MAX 255\n#define SHRT_MAX 32767\n"
    "#define SHRT_MIN (-32768)\n#define USHRT_MAX 65535\n#define INT_MAX 2147483647\n"
    "#define INT_MIN (-INT_MAX - 1)\n#define UINT_MAX 4294967295U\n"
    "#define SCHAR_MAX 127\n#define SCHAR_MIN (-128)\n#define CHAR_MAX 127\n#define CHAR_MIN (-128)\n"
    + _LONG_LIMITS,
    "math.h": "",
    "stdbool.h": "#define bool _Bool\n#define true 1\n#define false 0\n",
    "stddef.h": _STDDEF,
    "stdint.h": _STDINT + "#define SIZE_MAX UINT64_MAX\n",
    "stdio.h": "#include <stddef.h>\n",
    "stdlib.h": "#include <stddef.h>\n",
    "string.h": "#include <stddef.h>\n",
}
_DEFINES = [
    "__SYNTHESIS__",
    "__attribute__(x)=__attribute_begin x __attribute_end",
    *("__restrict=", "__restrict__=", "__inline=", "__inline__="),
    # `#if` takes an unknown name for 0, so without these a test for big-endian would hold.
    *("__ORDER_LITTLE_ENDIAN__=1234", "__ORDER_BIG_ENDIAN__=4321", "__BYTE_ORDER__=1234"),
]
_ATTRIBUTE = re.compile(r"__attribute_begin(.*?)__attribute_end", re.DOTALL)
_CHANGES_TYPE = re.compile(r"\b(?:__)?(mode|vector_size)(?:__)?\s*\(")
_CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".C")
_CPP_WORDS = re.compile(r"\b(?:template\s*<|namespace\s|class\s+\w+\s*[{:]|using\s|extern\s+\"C\")|\w::\w")
_DEFINE = re.compile(r"#(define|undef) (\w+)(\(?)(.*)")
_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_KEPT_PIECES = 1000
KEPT_NODES = 20_000
"""For a cache of what is read off syntax."""


def _preprocessor() -> list[str]:
    for command in (os.environ.get("CC", ""), "cc", "gcc", "clang"):
        words = shlex.split(command)
        if words and shutil.which(words[0]):
            return words
    raise CompileError(None, "no C compiler was found to preprocess with. Install gcc or clang, or set CC.")


def _preprocess(sources: Mapping[str, str], include_folders: Sequence[Path]) -> str:
    with tempfile.TemporaryDirectory(prefix="pqc-dse-") as scratch:
        folder, stubs = Path(scratch, "source"), Path(scratch, "stubs")
        files = {folder / name: text for name, text in sources.items()}
        files |= {stubs / name: f"#pragma once\n{text}" for name, text in _HEADERS.items()}
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.removeprefix("\ufeff"), encoding="utf-8")
        command = [*_preprocessor(), "-E", "-dD", "-std=c11", "-undef", "-nostdinc", "-w", "-I", str(stubs)]
        command += [f"-I{path.absolute()}" for path in include_folders]
        command += [f"-D{define}" for define in _DEFINES]
        unit = "".join(f'#include "{name}"\n' for name in sources if name.endswith(".c"))
        try:
            done = subprocess.run(
                [*command, "-x", "c", "-"],
                cwd=folder,
                input=unit,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_S,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise CompileError(None, f"the preprocessor took over {_TIMEOUT_S} s") from None
    if done.returncode:
        found = re.search(r"^(?:\./)?(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)", done.stderr, re.MULTILINE)
        if not found:
            raise CompileError(None, f"the preprocessor failed: {done.stderr.strip()}")
        reason = found[3]
        if "No such file" in reason or "not found" in reason:
            reason += f". The system headers known are {', '.join(_HEADERS)}; C++ needs the vitis backend."
        raise CompileError(Location(found[1], int(found[2])), reason)
    return done.stdout


def _expand(text: str, macros: Mapping[str, str]) -> str:
    for _ in range(16):
        expanded = re.sub(r"\b[A-Za-z_]\w*\b(?!\s*=)", lambda word: macros.get(word[0], word[0]), text)
        if expanded == text or len(expanded) > 4096:
            break
        text = expanded
    return text


def _expand_pragmas(text: str) -> str:
    """The preprocessor leaves macros in a pragma's values alone, so expand those and drop the definitions."""
    macros: dict[str, str] = {}
    lines = []
    for line in text.split("\n"):
        if definition := _DEFINE.match(line):
            macros.pop(definition[2], None)
            if definition[1] == "define" and not definition[3]:
                macros[definition[2]] = definition[4].strip()
            line = ""
        elif line.lstrip().startswith("#pragma") and "=" in line:
            line = re.sub(r"=\s*(\(.*\)|\S+)", lambda value: "=" + _expand(value[1], macros), line)
        elif marker := MARKER.match(line):
            line = f'# {marker[1]} "{marker[2].removeprefix("./")}"'
        lines.append(line)
    return "\n".join(lines)


def _drop_attributes(text: str) -> str:
    def drop(attribute: re.Match[str]) -> str:
        if found := _CHANGES_TYPE.search(attribute[1]):
            *_, marker = MARKER.finditer(text, 0, attribute.start())
            line = int(marker[1]) + text.count("\n", marker.end(), attribute.start()) - 1
            raise CompileError(
                Location(marker[2], line), f"attribute {found[1]} is not supported. Use stdint.h's types."
            )
        return "\n" * attribute[0].count("\n")

    return _ATTRIBUTE.sub(drop, text)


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
            raise CompileError(Location(name, 1), "this is C++, which only the vitis backend takes")
    lines = list(source_lines(_drop_attributes(_expand_pragmas(_preprocess(sources, include_folders)))))
    with contextlib.suppress(_BadSyntax):
        return _parse_pieces(split(lines), Unit())
    # The cuts may be at fault, so the verdict is on the whole.
    unit = Unit()
    try:
        return _parse_pieces([lines], unit)
    except _BadSyntax as error:
        where, reason = unit.source_map.location(error.where), error.reason
    if _CPP_WORDS.search(sources.get(where.file, "")):
        raise CompileError(where, "this is C++, which only the vitis backend takes")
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
