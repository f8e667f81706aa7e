"""One C file with its user's headers inside, and the place that each line came from."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from dse.csource.errors import Location
from dse.csource.lexer import as_utf8, directives, logical_lines
from dse.csource.reader.preprocess import MARKER, Search, preprocessor

_LINE = re.compile(r'#\s*(?:line\s+)?(\d+)(?:\s+"(.*)")?')
_INCLUDE = re.compile(r"""#\s*include\s*[<"]([^>"]+)""")
_ONCE = re.compile(r"#\s*pragma\s+once\b")
_ENDS_BRANCH = re.compile(r"\s*#\s*(?:el|endif)")


@dataclass(frozen=True)
class Document:
    text: str
    origins: tuple[Location, ...]
    """One for each line."""

    def marked(self) -> str:
        """With `#line` wherever a compiler would otherwise name another place than the origin."""
        lines = self.text.split("\n")
        free = {0, *itertools.accumulate(map(len, logical_lines(self.text)))}
        marked, offset, expected = [], 0, None
        for line, origin in zip(lines, self.origins, strict=True):
            if origin != expected and offset in free and line.strip():
                quoted = origin.file.replace("\\", "\\\\")
                marked.append(f'#line {origin.line} "{quoted}"')
                expected = origin
            marked.append(line)
            offset += len(line) + 1
            # A mark in a branch that is left out has no effect.
            is_known = expected is not None and not _ENDS_BRANCH.match(line)
            expected = Location(expected.file, expected.line + 1) if expected and is_known else None
        return "\n".join(marked)


@dataclass
class _Visit:
    """The preprocessor's way through one file."""

    name: str
    is_own: bool
    included: dict[int, _Visit] = field(default_factory=dict)
    """By the last line of the directive."""


def _visits(name: str, output: str) -> _Visit:
    open_files = [_Visit(name, True)]
    for number, file, flags in MARKER.findall(output):
        if "1" in flags:
            open_files.append(_Visit(file.removeprefix("./"), "3" not in flags and not file.startswith("<")))
        elif "2" in flags and len(open_files) > 1:
            left = open_files.pop()
            open_files[-1].included[int(number) - 1] = left
    return open_files[0]


def _own_headers(visit: _Visit) -> Iterator[str]:
    for each in visit.included.values():
        if each.is_own:
            yield from (PurePosixPath(each.name).name, *_own_headers(each))


def _lines(visit: _Visit, text: str, home: Path, headers: set[str]) -> Iterator[tuple[str, Location]]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n")
    starting = {text.count("\n", 0, each.start()): each[0] for each in directives(text)}
    lines, at, where = text.split("\n"), 0, Location(visit.name, 1)
    while at < len(lines):
        directive = starting.get(at, "")
        count = directive.count("\n") + 1
        entered = visit.included.get(where.line + count - 1) if directive else None
        named = _INCLUDE.match(directive)
        is_repeat = not entered and named and PurePosixPath(named[1]).name in headers
        if entered and entered.is_own:
            own = (home / entered.name).read_bytes()
            yield from _lines(entered, as_utf8(own).decode(errors="replace"), home, headers)
        elif moved := _LINE.match(directive):
            where = Location(moved[2] or where.file, int(moved[1]) - count)
        elif not is_repeat and not _ONCE.match(directive):
            yield from ((lines[at + each], where._replace(line=where.line + each)) for each in range(count))
        at, where = at + count, where._replace(line=where.line + count)


def documents(sources: Mapping[str, str], search: Search) -> dict[str, Document]:
    """One for each `.c` file. The other sources are headers."""
    found = {}
    with preprocessor(sources, search) as running:
        for name, text in sources.items():
            if name.endswith(".c"):
                visit = _visits(name, running.output(name, text))
                lines = list(_lines(visit, text, running.home(name), set(_own_headers(visit))))
                found[name] = Document("\n".join(line for line, _ in lines), tuple(each for _, each in lines))
    return found
