"""Reads `#pragma HLS` and `#pragma DSE` lines. What a tool makes of one is for that tool's code to say."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from dse.csource.lexer import directives, masked

_DIRECTIVE = re.compile(r"#\s*pragma\s")
_HEAD = re.compile(r"\s*(HLS|DSE)(?:\s+(\w*)(.*))?", re.IGNORECASE | re.DOTALL)
# A value can be an expression, with spaces around its operators.
_OPTION = re.compile(r"\s*(\w+)(?:\s*=\s*(.+?)(?=\s+[A-Za-z_]\w*(?:\s|=|$)(?<![-+*/<>(]\s)|\s*$))?")


class Option(NamedTuple):
    key: str
    """In lower case. It is empty for the rest of a line that cannot be read."""
    value: str | None
    """None for a bare word."""
    text: str


class WrittenPragma(NamedTuple):
    tool: str
    name: str
    """Both are in upper case."""
    rest: str
    start: int = 0
    end: int = 0
    """In the text in which it was found, without any comment after it."""

    @property
    def options(self) -> Iterator[Option]:
        position = 0
        while position < len(self.rest):
            if not (found := _OPTION.match(self.rest, position)):
                yield Option("", None, self.rest[position:].strip())
                return
            yield Option(found[1].lower(), found[2], found[0].strip())
            position = found.end()

    @property
    def values(self) -> dict[str, str]:
        return {key: value for key, value, _ in self.options if value is not None}

    @property
    def words(self) -> set[str]:
        """The bare words and the values in lower case, since `cyclic` may also be written `type=cyclic`."""
        return {
            key if value is None else value.lower()
            for key, value, _ in self.options
            if key not in ("variable", "port", "instances")
        }


def parse_pragma(text: str) -> WrittenPragma | None:
    """`text` follows the word `pragma`, and has no comment. None if it is another tool's."""
    found = _HEAD.fullmatch(text.replace("\\\n", " ").rstrip())
    return WrittenPragma(found[1].upper(), (found[2] or "").upper(), found[3] or "") if found else None


def find_pragmas(text: str, *names: str, tool: str = "HLS") -> Iterator[WrittenPragma]:
    """Those with one of the names, if any are given."""
    for directive in directives(text):
        if names and not any(name in directive[0].upper() for name in names):
            continue
        code = masked(directive[0]).rstrip()
        pragma = (start := _DIRECTIVE.match(code)) and parse_pragma(code[start.end() :])
        if pragma and pragma.tool == tool and (not names or pragma.name in names):
            yield pragma._replace(start=directive.start(), end=directive.start() + len(code))


def without_pragmas(text: str, *names: str) -> str:
    """Those HLS pragmas are blanked, and every other character stays in its place."""
    for each in list(find_pragmas(text, *names)):
        text = text[: each.start] + re.sub(".", " ", text[each.start : each.end]) + text[each.end :]
    return text
