"""What C or C++ holds at file scope, read as it is written: with its macros and its comments.

Rendering cannot afford a compiler's reading, and needs the text that the preprocessor would discard.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from dse.csource.lexer import DIRECTIVE, closing, masked, tokens

_MARK = re.compile(r"[{};]|#(?:.*\\\n)*.*")
_BRACE = re.compile(r"[{}]|#(?:.*\\\n)*.*")
_NAME = re.compile(r"\b[A-Za-z_]\w*")
_FUNCTION_HEAD = re.compile(r"(?!.*\b(?:struct|union|enum|class)\s+__attribute__).*\)[\s\w]*$", re.DOTALL)
_SCOPE_HEAD = re.compile(r'\bnamespace\b|\bextern\s*"\s*"\s*$')
_SIGNATURE = re.compile(r"(\w+)\s*\(([^()]*(?:\([^()]*\)[^()]*)*)\)\s*$")
_ALLOCATED = re.compile(r"(?i)\binstances\s*=\s*(\w+)")
_HAS_NO_ONE_NAME = re.compile(
    r"\s*(namespace|using|extern\s*\"|static_assert|_Static_assert)|[^{]*(\boperator\b|::\s*~?\w+\s*\()"
)


class Part(NamedTuple):
    """A declaration or a directive, with the blank space before it."""

    start: int
    end: int
    body: int | None = None
    """Just past the opening brace of a function or a namespace."""
    is_scope: bool = False


def _past_braces(code: str, position: int) -> int:
    depth = 1
    for brace in _BRACE.finditer(code, position):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if not depth:
            return brace.end()
    return len(code)


def parts(code: str, start: int = 0, end: int | None = None) -> Iterator[Part]:
    """`code` is masked."""
    position, end = start, len(code) if end is None else end
    while mark := _MARK.search(code, position, end):
        head, position = code[start : mark.start()], mark.end()
        if mark[0][0] == "#":
            found = None if head.strip() else Part(start, position)
        else:
            head = DIRECTIVE.sub("", head) if "#" in head else head
            found, is_closed = None, head.count("(") <= head.count(")")
            if mark[0] == "{":
                position, is_scope = _past_braces(code, position), bool(_SCOPE_HEAD.search(head))
                if is_closed and "{" not in head and (is_scope or _FUNCTION_HEAD.match(head)):
                    found = Part(start, position, mark.end(), is_scope)
            elif mark[0] == ";" and is_closed:
                found = Part(start, position)
        if found:
            yield found
            start = position
    if code[start:end].strip():
        yield Part(start, end)


def inner_parts(code: str, start: int = 0, end: int | None = None) -> Iterator[Part]:
    """Those of a namespace stand in its place."""
    for part in parts(code, start, end):
        yield from inner_parts(code, part.body, part.end - 1) if part.is_scope and part.body else [part]


def line_runs(code: str) -> Iterator[range]:
    """The lines of each part. Parts that share a line are one."""
    line, run = 0, None
    for part in parts(code):
        own = code[part.start : part.end]
        first = line + own.count("\n", 0, len(own) - len(own.lstrip()))
        line += own.count("\n")
        if run and first >= run.stop:
            yield run
            run = None
        run = range(run.start if run else first, line + 1)
    if run:
        yield run


def outside_brackets(code: str) -> str:
    """`code` with all that is inside brackets removed."""
    depth, kept = 0, []
    for piece in re.split(r"([(){}\[\]])", code):
        depth -= piece in (")", "}", "]")
        if depth == 0:
            kept.append(piece)
        depth += piece in ("(", "{", "[")
    return "".join(kept)


@lru_cache(maxsize=2048)  # Variants share most of their functions.
def defined_names(code: str) -> frozenset[str]:
    """Empty if they cannot be told."""
    if code.lstrip().startswith("#"):
        return frozenset(re.findall(r"^\s*#\s*define\s+(\w+)", code))
    code = DIRECTIVE.sub("", code)
    if _HAS_NO_ONE_NAME.match(code):
        return frozenset()
    outline = re.sub(r"__attribute__\s*\(\)|\btemplate\s*<[^>]*>", " ", outside_brackets(code)).strip()
    if re.match(r"\w+\s*\(\)", outline) or re.match(r"[^({]*\(\s*\*", code):
        return frozenset()  # A macro's call, or a pointer to a function or an array.
    outline = re.sub(r"=[^,;]*", "", outline)
    names = set(re.findall(r"\b(\w+)\s*(?:\(\)|(?:\[\]\s*)*[,;])", outline))
    names.update(re.findall(r"\b(?:struct|union|enum|class)\s+(\w+)\s*(?::[^{]*)?\{", outline))
    if re.search(r"\benum\b", outline):
        for members in re.findall(r"\benum\b[^{;]*\{([^}]*)\}", code):
            names.update(re.findall(r"(?:^|,)\s*(\w+)", members))
    return frozenset(names)


@dataclass(frozen=True)
class Item:
    """Whole lines that hold a declaration, a directive or a heading, with the comments that touch them."""

    text: str
    code: str
    defines: frozenset[str]
    after_gap: bool

    @property
    def is_heading(self) -> bool:
        return not self.code.strip()

    @property
    def uses(self) -> set[str]:
        """An ALLOCATION pragma uses nothing."""
        return set(_NAME.findall(_ALLOCATED.sub("", self.code)))


def items(text: str) -> Iterator[Item]:
    code = masked(text)
    lines, code_lines, done, after_gap = text.split("\n"), code.split("\n"), 0, False
    for run in (*line_runs(code), range(len(lines), len(lines))):
        comment: list[str] = []
        for line in lines[done : run.start]:
            if line.strip() or "\n".join(comment).rfind("/*") > "\n".join(comment).rfind("*/"):
                comment.append(line)
                continue
            if comment:
                yield Item("\n".join(comment), "", frozenset(), True)
            comment, after_gap = [], True
        if run:
            own = "\n".join(code_lines[run.start : run.stop])
            yield Item("\n".join(comment + lines[run.start : run.stop]), own, defined_names(own), after_gap)
        done, after_gap = run.stop, False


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


def _listed(text: str, brackets: str) -> list[str]:
    """What the commas outside any `brackets`, which come in pairs, separate."""
    found, depth = [""], 0
    for character in text:
        depth += (character in brackets[::2]) - (character in brackets[1::2])
        if character == "," and depth == 0:
            found.append("")
        else:
            found[-1] += character
    return [" ".join(each.split()) for each in found]


def find_functions(sources: Mapping[str, str]) -> list[Function]:
    found = []
    for file, text in sources.items():
        code = masked(text)
        for start, end, body, _ in inner_parts(code):
            if body and (head := _SIGNATURE.search(DIRECTIVE.sub("", code[start : body - 1]))):
                parameters = tuple(each for each in _listed(head[2], "()[]<>") if each not in ("", "void"))
                before = head.string[: head.start()].strip()
                found.append(Function(head[1], file, before, parameters, body, end - 1, code[body : end - 1]))
    return found


def find_calls(code: str) -> Iterator[tuple[str, list[str]]]:
    """Each name that round brackets follow, and what commas separate in them."""
    found = list(tokens(code))
    words = [each[0] for each in found]
    for at, word in enumerate(words[:-1]):
        if words[at + 1] == "(" and word.isidentifier() and (end := closing(words, at + 1)):
            yield word, _listed(code[found[at + 1].end() : found[end].start()], "()[]{}")
