"""Joins translation units into one text, which holds only what the tops reach."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from dse.csource.errors import Location
from dse.csource.lexer import closing, masked
from dse.csource.outline import defined_names, items, parts
from dse.importing.reading.preprocessing import WORD, Line, Unit

PART = "/* pqc-dse part: {} */"
"""Starts the text that becomes one template."""
HEADERS = "headers.h"
_STANDARD = re.compile(r"(assert|inttypes|limits|std(bool|def|int|io|lib|align)|string|alloca|sys/types)\.h")
_OWN_TO_A_UNIT = re.compile(r"[^({=]*\b(?:static|typedef)\b|\s*(?:struct|union|enum)\b[^(=;]*\{")
_STRUCT_HEAD = re.compile(r"\b(?:struct|union)\b[\w\s]*\{")
_DECLARED = re.compile(r"(?<![:\w])(?<!: )[A-Za-z_]\w*(?=\s*(?:[;,\[:]|\)\s*\())")
_ADDED = Location("", 0)


@dataclass(frozen=True)
class _Item:
    lines: tuple[Line, ...]
    code: str
    defines: frozenset[str]

    @property
    def spelling(self) -> str:
        """Equal for two items that differ in comments and layout alone."""
        text = "\n".join(line.text for line in self.lines)[-len(self.code) :] if self.code else ""
        return " ".join([*self.code.split(), *re.findall(r"""(?<!/)["'].*["']""", text)])

    @property
    def own_names(self) -> frozenset[str]:
        """Those that other units do not see. A line may hold several declarations."""
        declarations = (self.code[each.start : each.end] for each in parts(self.code))
        own = filter(_OWN_TO_A_UNIT.match, declarations)
        return self.defines & {name for each in own for name in defined_names(each) or [_declared(each)]}

    @property
    def is_state(self) -> bool:
        """Whether each unit that has it has a variable of its own."""
        head = re.split(r"[=;{]", self.code)[0]
        return "(" not in head and "static" in head and "const" not in head

    @property
    def is_in_header(self) -> bool:
        return not self.lines[-1].where.file.endswith(".c")


def _hoisted(lines: Sequence[Line]) -> list[Line]:
    """With the macros that are defined inside a function put before it."""
    result: list[Line] = []
    depth = outside = 0
    for line, code in zip(lines, masked("\n".join(each.text for each in lines)).split("\n"), strict=True):
        if depth and code.startswith("#define"):
            result.insert(outside, line)
            outside += 1
            continue
        result.append(line)
        depth += code.count("{") - code.count("}")
        if not depth and (code.startswith("#") or code.rstrip().endswith((";", "}"))):
            outside = len(result)
    return result


def _split(unit: Unit) -> Iterator[_Item]:
    lines = _hoisted(unit.lines)
    text, position = "\n".join(line.text for line in lines) + "\n\n", 0
    first = 0
    for item in items(text):
        start = text.index(item.text, position)
        first += text.count("\n", position, start)
        position = start
        yield _Item(tuple(lines[first : first + item.text.count("\n") + 1]), item.code, item.defines)
        first += item.text.count("\n")
        position += len(item.text)


def _declared_members(code: str) -> Iterator[int]:
    """Where the name of each member of a struct or a union starts."""
    for head in _STRUCT_HEAD.finditer(code):
        for word in _DECLARED.finditer(code, head.end(), closing(code, head.end() - 1) or len(code)):
            if code.count("[", head.end(), word.start()) == code.count("]", head.end(), word.start()):
                yield word.start()


def renamed(text: str, names: dict[str, str]) -> str:
    code = masked(text)
    members = set(_declared_members(code))

    def new(word: re.Match[str]) -> str:
        is_member = code[: word.start()].rstrip().endswith((".", "->")) if word[0] in names else True
        return (
            word[0] if is_member or word.start() in members or code[word.start()] == " " else names[word[0]]
        )

    return WORD.sub(new, text)


def _with_names(item: _Item, names: dict[str, str]) -> _Item:
    if names.keys().isdisjoint(WORD.findall(item.code)):
        return item
    texts = renamed("\n".join(line.text for line in item.lines), names).split("\n")
    return _Item(
        tuple(Line(text, line.where) for text, line in zip(texts, item.lines, strict=True)),
        renamed(item.code, names),
        frozenset(names.get(name, name) for name in item.defines),
    )


def free_name(wanted: str, taken: Set[str]) -> str:
    names = itertools.chain([wanted], (f"{wanted}_{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in taken)


def _kept_apart(units: dict[Path, list[_Item]]) -> None:
    """Renames what is one unit's own, where another unit means something else by that name."""
    taken = {word for found in units.values() for item in found for word in WORD.findall(item.code)}
    own = {path: {name for item in found for name in item.own_names} for path, found in units.items()}
    shared = {name for path, found in units.items() for item in found for name in item.defines - own[path]}
    meanings: dict[str, set[object]] = {}
    for path in units:
        while True:
            mine: dict[str, set[object]] = defaultdict(set)
            for item in units[path]:
                for name in item.defines & own[path]:
                    mine[name].add((item.spelling, path) if item.is_state else item.spelling)
            clashes = [
                name
                for name in sorted(mine)
                if name in shared or meanings.get(name, mine[name]) != mine[name]
            ]
            if not clashes:
                break
            suffix = re.sub(r"\W", "_", path.stem)
            names = {name: free_name(f"{name}_{suffix}", taken) for name in clashes}
            taken |= set(names.values())
            own[path] |= set(names.values())
            units[path] = [_with_names(item, names) for item in units[path]]
        meanings |= mine


def _reached(every: Sequence[_Item], tops: Sequence[str]) -> set[str]:
    uses: dict[str, set[str]] = defaultdict(set)
    for item in every:
        for name in item.defines:
            uses[name] |= {*WORD.findall(item.code), *item.defines}
    reached, pending = set(tops), list(tops)
    while pending:
        new = uses[pending.pop()] - reached
        reached |= new
        pending += new
    return reached


def _is_wanted(item: _Item, reached: Set[str]) -> bool:
    if item.defines:
        return not item.defines.isdisjoint(reached)
    return not item.code.strip() or re.match(r"\s*#\s*pragma\s+pack", item.code) is not None


def _declared(code: str) -> str:
    """The name in a declaration of a pointer to a function or to an array."""
    found = re.search(r"\(\s*\*[\s*]*(?:const\s+)?(\w+)", code)
    return found[1] if found else ""


def joined(units: Sequence[Unit], tops: Sequence[str]) -> list[Line]:
    found = {
        unit.path: [
            item
            if item.defines or not _declared(item.code)
            else replace(item, defines=frozenset([_declared(item.code)]))
            for item in _split(unit)
        ]
        for unit in units
    }
    _kept_apart(found)
    reached = _reached([item for each in found.values() for item in each], tops)
    templates: dict[str, list[_Item]] = {HEADERS: []}
    seen: set[object] = set()
    for path, each in found.items():
        own: list[_Item] = []
        for item in each:
            key = item.spelling if item.defines else item.lines
            if key not in seen and _is_wanted(item, reached):
                seen.add(key)
                comes_first = item.is_in_header and not any(earlier.code.strip() for earlier in own)
                (templates[HEADERS] if comes_first else own).append(item)
        if any(item.code.strip() for item in own):
            stem = free_name(
                re.sub(r"[^\w-]", "_", path.stem).lower(), {"main", *(Path(name).stem for name in templates)}
            )
            templates[f"{stem}.c"] = own
    headers = ["stddef.h", "stdint.h", *(each for unit in units for each in unit.headers)]
    lines = [
        Line(f"#include <{each}>", _ADDED) for each in dict.fromkeys(filter(_STANDARD.fullmatch, headers))
    ]
    for name, part in templates.items():
        lines += [Line("", _ADDED), Line(PART.format(name), _ADDED)]
        for before, item in zip([None, *part], part, strict=False):
            follows = before and before.lines[-1].where == item.lines[0].where._replace(
                line=item.lines[0].where.line - 1
            )
            lines += [*([] if follows else [Line("", _ADDED)]), *item.lines]
    return lines
