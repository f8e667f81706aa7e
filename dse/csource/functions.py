"""The functions that a C or C++ text defines, found without a parser."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from dse.csource.lexer import DIRECTIVE, masked

_HEAD = re.compile(r"(\w+)\s*\(([^()]*(?:\([^()]*\)[^()]*)*)\)\s*$")
_TRANSPARENT = re.compile(r'(\bnamespace\b[\w\s:]*|\bextern\s*"\s*"\s*)$')


@dataclass(frozen=True)
class Function:
    name: str
    file: str
    before_name: str
    """Its return type, with any `static` or `template`."""
    parameters: tuple[str, ...]
    """Their declarations."""
    body_start: int
    """Just past the opening brace."""
    body_end: int
    body: str
    """With its comments blanked."""

    @property
    def parameter_names(self) -> list[str]:
        bare = (re.sub(r"\[[^\]]*\]|=.*", "", each) for each in self.parameters)
        return [re.findall(r"\w+", each)[-1] for each in bare]

    @property
    def returns_value(self) -> bool:
        return not re.search(r"\bvoid\s*$", self.before_name)

    def calls(self, callee: str) -> Iterator[list[str]]:
        """The arguments of each call."""
        for call in re.finditer(rf"\b{callee}\s*\(", DIRECTIVE.sub("", self.body)):
            yield _listed(call.string[call.end() :])


def _listed(text: str, opening: str = "([{", closing: str = ")]}") -> list[str]:
    """The items of a list with commas, up to the bracket that closes it."""
    items, depth = [""], 0
    for character in text:
        depth += (character in opening) - (character in closing)
        if depth < 0:
            break
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [" ".join(item.split()) for item in items]


def _defined_in(file: str, text: str) -> Iterator[Function]:
    with_directives = masked(text)
    code = DIRECTIVE.sub(lambda directive: " " * len(directive[0]), with_directives)
    depth = opened = closed = 0
    for brace in re.finditer(r"[{}]", code):
        if depth == 0 and (brace[0] == "}" or _TRANSPARENT.search(code[closed : brace.start()])):
            closed = brace.end()
            continue
        depth += 1 if brace[0] == "{" else -1
        if brace[0] == "{" and depth == 1:
            opened = brace.end()
        elif depth == 0:
            if head := _HEAD.search(code[closed : opened - 1].rpartition(";")[2]):
                parameters = tuple(
                    each for each in _listed(head[2], "([<", ")]>") if each not in ("", "void")
                )
                before, body = head.string[: head.start()].strip(), with_directives[opened : brace.start()]
                yield Function(head[1], file, before, parameters, opened, brace.start(), body)
            closed = brace.end()


def find_functions(sources: Mapping[str, str]) -> list[Function]:
    return [function for file, text in sources.items() for function in _defined_in(file, text)]
