"""Removes from a C or C++ file whatever its top function does not reach.

It works on the text, so that comments and pragmas survive. What it cannot name, it keeps.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from dse.csource import outline
from dse.csource.outline import Item
from dse.csource.pragmas import find_pragmas

_NAME = re.compile(r"\b[A-Za-z_]\w*")
_BEYOND_ITS_ITEM = re.compile(r"(?im)^[ \t]*#(?![ \t]*pragma[ \t]+(?:HLS|DSE|unroll|GCC[ \t]+unroll)\b)")


def _indispensable(items: list[Item]) -> Iterator[Item]:
    """The items that act on more than the names which they define."""
    headers: set[str] = set()
    macros: list[Item] = []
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
        elif declaring and declaring.intersection(_NAME.findall(outline.outside_brackets(item.code))):
            yield item  # The macro may declare anything.


def _reached(items: list[Item], top: str) -> set[str]:
    by_name: dict[str, list[Item]] = {}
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


def _without_repeats(items: list[Item]) -> list[Item]:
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
    return any(name in item.defines for item in outline.items(text))


def rewrite_function(text: str, name: str, rewritten: Callable[[str | None], str]) -> str:
    """`rewritten` gets what is inside the function's braces, or None for a prototype, and replaces it all."""
    for item in outline.items(text):
        if name in item.defines:
            own = item.text[-len(item.code) :]
            start = len(item.code) - len(item.code.lstrip())
            opening, closing = item.code.find("{"), item.code.rfind("}")
            body = own[opening + 1 : closing] if opening >= 0 else None
            text = text.replace(item.text, item.text[: -len(item.code)] + own[:start] + rewritten(body), 1)
    return text


def prune(text: str, top: str) -> str | None:
    """The part of `text` that `top` needs, or None if it does not define `top`."""
    items = list(outline.items(text))
    if not any(top in item.defines for item in items):
        is_wrapped = any(not item.defines and top in item.uses for item in items)
        return text if is_wrapped else None
    reached = _reached(items, top)
    removed = {name for item in items for name in item.defines} - reached
    kept, gap = [], False
    for item in items:
        gap = gap or item.after_gap
        if not item.defines or item.defines & reached:
            kept.append(Item(item.text, item.code, item.defines, gap))
            gap = False
    kept = _without_repeats(kept)
    parts = []
    for item, following in zip(kept, [*kept[1:], None], strict=False):
        if item.is_heading and (following is None or following.is_heading):
            continue
        is_function = item.code.rstrip().endswith("}")
        parts.append("\n" * (item.after_gap or is_function) + item.text + "\n" * (1 + is_function))
    return _without_allocations("".join(parts), removed)


def _without_allocations(text: str, removed: set[str]) -> str:
    for pragma in reversed(list(find_pragmas(text, "ALLOCATION"))):
        if "operation" not in pragma.words and pragma.values.get("instances") in removed:
            text = text[: text.rfind("\n", 0, pragma.start) + 1] + text[text.index("\n", pragma.end) + 1 :]
    return text
