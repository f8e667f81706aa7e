"""Removes from a C or C++ file whatever its top function does not reach.

It works on the text, so that comments and pragmas survive. What it cannot name, it keeps.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from dse.csource.lexer import DIRECTIVE, masked

_NAME = re.compile(r"\b[A-Za-z_]\w*")
_ALLOCATED = re.compile(r"(?i)\binstances\s*=\s*(\w+)")
_ALLOCATION = re.compile(r"(?im)^[ \t]*#\s*pragma\s+HLS\s+ALLOCATION\b(?!.*[\s=]operation\b).*\n")
_BEYOND_ITS_ITEM = re.compile(r"(?im)^[ \t]*#(?![ \t]*pragma[ \t]+(?:HLS|DSE|unroll|GCC[ \t]+unroll)\b)")
_ALWAYS_KEPT = re.compile(
    r"\s*(namespace|using|extern\s*\"|static_assert|_Static_assert)|[^{]*(\boperator\b|::\s*~?\w+\s*\()"
)


@dataclass(frozen=True)
class _Item:
    """A top-level declaration, directive or heading, with the comments that touch it."""

    text: str
    code: str
    defines: frozenset[str]
    after_gap: bool

    @property
    def is_heading(self) -> bool:
        return not self.code.strip()

    @property
    def uses(self) -> set[str]:
        return set(_NAME.findall(_ALLOCATED.sub("", self.code)))


def _outermost(code: str) -> str:
    """`code` with all that is inside brackets removed."""
    depth, kept = 0, []
    for piece in re.split(r"([(){}\[\]])", code):
        depth -= piece in (")", "}", "]")
        if depth == 0:
            kept.append(piece)
        depth += piece in ("(", "{", "[")
    return "".join(kept)


@lru_cache(maxsize=1024)  # Variants share most of their functions.
def _defined_names(code: str) -> frozenset[str]:
    if code.lstrip().startswith("#"):
        return frozenset(re.findall(r"^\s*#\s*define\s+(\w+)", code))
    code = DIRECTIVE.sub("", code)
    if _ALWAYS_KEPT.match(code):
        return frozenset()
    outline = re.sub(r"__attribute__\s*\(\)|\btemplate\s*<[^>]*>", " ", _outermost(code)).strip()
    if re.match(r"\w+\s*\(\)", outline) or re.match(r"[^({]*\(\s*\*", code):
        return frozenset()  # A macro's call, or a pointer to a function or an array.
    outline = re.sub(r"=[^,;]*", "", outline)
    names = set(re.findall(r"\b(\w+)\s*(?:\(\)|(?:\[\]\s*)*[,;])", outline))
    names.update(re.findall(r"\b(?:struct|union|enum|class)\s+(\w+)\s*(?::[^{]*)?\{", outline))
    if re.search(r"\benum\b", outline):
        for members in re.findall(r"\benum\b[^{;]*\{([^}]*)\}", code):
            names.update(re.findall(r"(?:^|,)\s*(\w+)", members))
    return frozenset(names)


def _spans(code: str) -> Iterator[tuple[str, int]]:
    """Runs of whole lines that each end an item, as (their code, their number)."""
    depth, continued, lines, last = 0, False, [], ""
    for line in code.split("\n"):
        lines.append(line)
        stripped = line.strip()
        if continued or stripped.startswith("#"):
            continued = stripped.endswith("\\")
            ends = not continued and not last
        else:
            depth += sum(map(stripped.count, "({")) - sum(map(stripped.count, ")}"))
            last = stripped[-1:] or last
            ends = depth <= 0 and (last in ("", ";") or (last == "}" and _is_body("\n".join(lines))))
        if ends:
            yield "\n".join(lines), len(lines)
            depth, lines, last = 0, [], ""
    if lines:
        yield "\n".join(lines), len(lines)


def _is_body(code: str) -> bool:
    """Whether the braces that end `code` need no semicolon."""
    head = DIRECTIVE.sub("", code).partition("{")[0]
    return bool(re.search(r"\)[\s\w]*$|\bnamespace\b|\bextern\s*\"", head))


def _items(text: str) -> Iterator[_Item]:
    lines = text.split("\n")
    position, after_gap = 0, False
    comment: list[str] = []
    for code, count in _spans(masked(text)):
        own = lines[position : position + count]
        position += count
        if code.strip():
            yield _Item("\n".join(comment + own), code, _defined_names(code), after_gap)
            comment, after_gap = [], False
        elif own[0].strip() or "\n".join(comment).rfind("/*") > "\n".join(comment).rfind("*/"):
            comment += own
        else:
            if comment:
                yield _Item("\n".join(comment), "", frozenset(), True)
            comment, after_gap = [], True


def _indispensable(items: list[_Item]) -> Iterator[_Item]:
    """The items that act on more than the names which they define."""
    headers: set[str] = set()
    macros: list[_Item] = []
    declaring: set[str] = set()
    for item in items:
        if re.match(r"\s*#\s*include", item.code):
            if (header := item.text[-len(item.code) :].strip()) not in headers or "assert" in header:
                yield from macros  # NDEBUG and its kin are read by a header.
                macros.clear()
            headers.add(header)
        elif item.code.lstrip().startswith("#"):
            macros.append(item)
            if re.search(r"[;{}]", item.code) or item.uses & declaring:
                declaring |= item.defines
        elif "#" in item.code and _BEYOND_ITS_ITEM.search(item.code):
            yield item
        elif declaring and declaring.intersection(_NAME.findall(_outermost(item.code))):
            yield item  # The macro may declare anything.


def _reached(items: list[_Item], top: str) -> set[str]:
    by_name: dict[str, list[_Item]] = {}
    for item in items:
        for name in item.defines:
            by_name.setdefault(name, []).append(item)
    pending = [item for item in items if not item.defines] + by_name[top]
    reached = {top}
    for item in _indispensable(items):
        reached |= item.defines
        pending += [each for name in item.defines for each in by_name[name]]
    while pending:
        item = pending.pop()
        used = item.uses
        if "##" in item.code:  # Pasting can spell any name that holds one of the macro's words.
            used |= {name for name in by_name if any(word in name for word in item.uses)}
        for name in used - reached:
            reached.add(name)
            pending += by_name.get(name, [])
    return reached


def _without_repeats(items: list[_Item]) -> list[_Item]:
    if any(re.search(r"#\s*(if|undef|pragma\s+(pack|pop_macro))", item.code) for item in items):
        return items  # The same words may then mean two things.
    seen: set[str] = set()
    kept = []
    for item in items:
        words = " ".join(item.text.split())
        # <assert.h> is the one header that acts each time.
        is_needless = item.defines or re.match(r"\s*#\s*include(?!.*assert)", item.code)
        if words not in seen or not is_needless:
            kept.append(item)
        seen.add(words)
    return kept


def defines(text: str, name: str) -> bool:
    return any(name in item.defines for item in _items(text))


def rewrite_function(text: str, name: str, rewritten: Callable[[str | None], str]) -> str:
    """`rewritten` gets what is inside the function's braces, or None for a prototype, and replaces it all."""
    for item in _items(text):
        if name in item.defines:
            own = item.text[-len(item.code) :]
            start = len(item.code) - len(item.code.lstrip())
            opening, closing = item.code.find("{"), item.code.rfind("}")
            body = own[opening + 1 : closing] if opening >= 0 else None
            text = text.replace(item.text, item.text[: -len(item.code)] + own[:start] + rewritten(body), 1)
    return text


def prune(text: str, top: str) -> str | None:
    """The part of `text` that `top` needs, or None if it does not define `top`."""
    items = list(_items(text))
    if not any(top in item.defines for item in items):
        is_wrapped = any(not item.defines and top in item.uses for item in items)
        return text if is_wrapped else None
    reached = _reached(items, top)
    removed = {name for item in items for name in item.defines} - reached
    kept, gap = [], False
    for item in items:
        gap = gap or item.after_gap
        if not item.defines or item.defines & reached:
            kept.append(_Item(item.text, item.code, item.defines, gap))
            gap = False
    kept = _without_repeats(kept)
    parts = []
    for item, following in zip(kept, [*kept[1:], None], strict=False):
        if item.is_heading and (following is None or following.is_heading):
            continue
        is_function = item.code.rstrip().endswith("}")
        parts.append("\n" * (item.after_gap or is_function) + item.text + "\n" * (1 + is_function))

    def unless_removed(pragma: re.Match[str]) -> str:
        return "" if removed.intersection(_ALLOCATED.findall(pragma[0])) else pragma[0]

    return _ALLOCATION.sub(unless_removed, "".join(parts))
