"""Finds the loops of C or C++ by tokens alone, so that no design is too much for a parser."""

from __future__ import annotations

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass

from dse.csource.lexer import closing, masked, tokens

_COUNTED = re.compile(
    r"\( (?:[\w:]+ )*(\w+) = ([^;]+) ; \1 ([<>!][^;]+) ; (?:\1 ([-+<>][^;]+)|(?:\+\+|--) \1) \)"
)


@dataclass(frozen=True)
class Loop:
    """Places are offsets into the text."""

    start: int
    body_start: int
    body_end: int
    end: int
    braced: bool
    fixed: bool
    """Its header shows a constant trip count, and nothing in its body can change that."""


class _Unbalanced(Exception):
    """Brackets that only the preprocessor could match."""


class _Tokens:
    def __init__(self, text: str) -> None:
        self.matches = [each for each in tokens(masked(text)) if each[0][0] != "#"]
        self.words = [match[0] for match in self.matches]

    def at(self, index: int) -> str:
        return self.words[index] if index < len(self.words) else ""

    def after_group(self, index: int) -> int:
        if self.at(index) not in ("(", "[", "{") or (end := closing(self.words, index)) is None:
            raise _Unbalanced
        return end + 1

    def _after(self, wanted: str, index: int) -> int:
        while (word := self.at(index)) != wanted:
            if word in ("", ")", "]", "}"):
                raise _Unbalanced
            index = self.after_group(index) if word in ("(", "[", "{") else index + 1
        return index + 1

    def after_statement(self, index: int) -> int:
        word = self.at(index)
        if word == "{":
            return self.after_group(index)
        if word in ("for", "while", "switch"):
            return self.after_statement(self.after_group(index + 1))
        if word == "if":
            end = self.after_statement(self.after_group(index + 1 + (self.at(index + 1) == "constexpr")))
            return self.after_statement(end + 1) if self.at(end) == "else" else end
        if word == "do":
            return self._after(";", self.after_statement(index + 1))
        if self.at(index + 1) == ":":
            return self.after_statement(index + 2)
        return self._after(";", index)


def _is_fixed(header: list[str], body: list[str], constants: Set[str]) -> bool:
    counted = _COUNTED.fullmatch(" ".join(header))
    if counted is None or {"break", "return", "goto"} & set(body):
        return False
    names = re.findall(r"\b[A-Za-z_]\w*", " ".join(filter(None, counted.groups()[1:])))
    counter = rf"(?<!\w){counted[1]}(?!\w)"
    changed = rf"{counter} (([-+*/%&|^]|<<|>>)?= |\+\+|--)|(\+\+|--) {counter}"
    return constants >= set(names) and not re.search(changed, " ".join(body))


def numeric_macros(text: str) -> set[str]:
    """The macros that stand for a number, or for arithmetic on numbers."""
    return set(re.findall(r"(?m)^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+[-+*/<>() \t0-9uU]+$", masked(text)))


def find_loops(text: str, constants: Set[str] = frozenset()) -> Iterator[Loop]:
    """In order of their start. Loops inside macros, and those whose brackets do not match, are left out."""
    code = _Tokens(text)
    tails = set()
    for index, word in enumerate(code.words):
        if word not in ("for", "while", "do") or index in tails:
            continue
        try:
            body = index + 1 if word == "do" else code.after_group(index + 1)
            body_end, end = code.after_statement(body), code.after_statement(index)
        except _Unbalanced:
            continue
        if word == "do":
            tails.add(body_end)
        yield Loop(
            start=code.matches[index].start(),
            body_start=code.matches[body].start(),
            body_end=code.matches[body_end - 1].end(),
            end=code.matches[end - 1].end(),
            braced=code.at(body) == "{",
            fixed=_is_fixed(code.words[index + 1 : body], code.words[body:body_end], constants),
        )
