"""Preprocesses C files, but keeps their comments and the names of their constants.

The files are read twice. The first reading tells which macros are constants with one meaning throughout.
The second is of copies in which the uses of those are disguised, so that the preprocessor leaves them.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dse.csource.errors import Location
from dse.csource.lexer import DIRECTIVE, as_utf8, masked
from dse.errors import InputError
from dse.importing.reading.sources import MAX_SOURCE_BYTES, Sources
from dse.reading.text import read_text
from dse.system.compilers import c_compiler
from dse.system.files import scratch
from dse.system.process import run_tool

WORD = re.compile(r"\b[A-Za-z_]\w*")
_TIMEOUT_S = 60
# As in synthesis, and portable code then takes its plain path.
_OPTIONS = ["-E", "-dD", "-dI", "-std=c11", "-fsigned-char", "-w", "-D__SYNTHESIS__", "-DNDEBUG"]
_OPTIONS += [
    f"-U{name}" for name in ("_FORTIFY_SOURCE", "__SIZEOF_INT128__", "__MMX__", "__SSE__", "__SSE2__")
]
_OPTIONS += ["-U__ARM_NEON"]
_MARKER = re.compile(r'# (\d+) "(.*)"(.*)')
_DEFINE = re.compile(r"#define (\w+)(\([^)]*\))? ?(.*)")
_INCLUDE = re.compile(r'#include [<"]([^>"]+)[>"]')
_ERROR = re.compile(r"^(.+?:\d+):(?:\d+:)? (?:fatal )?error: (.*)", re.MULTILINE)
_STANDARD_CONSTANT = re.compile(r"NULL|bool|true|false|CHAR_BIT|(SIZE|U?INT\d*|U?L?LONG)_(MAX|MIN)")
_CONSTANT_WORD = re.compile(r"sizeof|(un)?signed|char|short|int|long|size_t|u?int\d+_t")
_DISGUISE = re.compile(r"pqc_kept_(\w+?)_kept_pqc")


class Line(NamedTuple):
    text: str
    where: Location


class Macro(NamedTuple):
    parameters: str
    body: str


@dataclass
class Unit:
    path: Path
    lines: list[Line] = field(default_factory=list)
    """Of the user's files alone, with their `#define` lines."""
    macros: dict[str, set[Macro]] = field(default_factory=lambda: defaultdict(set))
    headers: list[str] = field(default_factory=list)
    """Those of the system that the user's files include."""
    files: list[Path] = field(default_factory=list)
    """The user's."""

    @property
    def code(self) -> str:
        return DIRECTIVE.sub("", masked("\n".join(line.text for line in self.lines)))


def first_error(output: str) -> str:
    found = _ERROR.search(output)
    if not found:
        return output.strip().rpartition("\n")[2] or "the C compiler was stopped"
    is_missing = "No such file" in found[2] or "not found" in found[2]
    return f"{found[1]}: {found[2]}" + ". Name its folder with -I" * is_missing


def read_unit(path: Path, flags: Sequence[str], root: str = "") -> Unit:
    """`root` is the folder of the copies, whose comments are then kept."""
    with scratch({}) as folder:
        command = [c_compiler(), *_OPTIONS, *(["-C"] if root else []), *flags, "-x", "c", f"{root}{path}"]
        done = run_tool([*command, "-o", "out"], folder, timeout_s=_TIMEOUT_S, environment={"LC_ALL": "C"})
        if done.status:
            raise InputError(f"{first_error(done.output.replace(root, ''))}.")
        text = as_utf8((folder / "out").read_bytes()).decode(errors="replace")
    return _unit(path, text.replace(root, ""))


def _unit(path: Path, output: str) -> Unit:
    unit, file, number, included = Unit(path), "", 0, ""
    in_system: dict[str, bool] = {"<built-in>": True}
    for text, code in zip(output.split("\n"), masked(output).split("\n"), strict=True):
        number += 1
        is_directive = code.startswith("#")
        if is_directive and (marker := _MARKER.match(text)):
            file, number = marker[2], int(marker[1]) - 1
            if "1" in marker[3] and "3" in marker[3] and included:
                unit.headers.append(included)
            included = "" if "1" in marker[3] else included
            # gcc also marks a system header's macro where the user's file expands it.
            in_system.setdefault(file, "3" in marker[3])
        elif in_system.get(file, True):
            continue
        elif is_directive and (include := _INCLUDE.match(text)):
            included = include[1]
        elif not (is_directive and text.startswith("#undef")):
            if is_directive and (defined := _DEFINE.match(text)):
                unit.macros[defined[1]].add(Macro(defined[2] or "", defined[3].strip()))
            where = Location(file, number)
            if unit.lines and unit.lines[-1].where == where and not unit.lines[-1].text.startswith("#"):
                before = unit.lines.pop().text
                text = f"{before} {text.strip()}" if before.strip() else text
            unit.lines.append(Line(text.rstrip(), where))
    unit.files = [Path(name) for name, is_system in in_system.items() if not is_system]
    return unit


def _is_one_operand(body: str) -> bool:
    inner, depth = re.sub(r"^\w+(?=\()", "", body), 0
    for at, character in enumerate(inner):
        depth += (character == "(") - (character == ")")
        if not depth:
            return at == len(inner) - 1 or body.isidentifier() or body.isalnum()
    return False


def _constants(units: Sequence[Unit], barred: Set[str]) -> set[str]:
    """The macros that can be defined once for all the files, and whose every use is a whole operand."""
    meanings: dict[str, set[Macro]] = defaultdict(set)
    for unit in units:
        for name, macros in unit.macros.items():
            meanings[name] |= macros
    plain = {word for unit in units for word in WORD.findall(unit.code)}
    kept = {
        name: macro
        for name, (macro, *others) in meanings.items()
        if not others and name not in plain and name not in barred and not name.startswith("_")
        if _is_one_operand(macro.body)
        and not re.search(r"""["'#;{}.]|\+\+|--|(?<![=!<>])=(?!=)""", macro.body)
    }
    while lost := [
        name
        for name, macro in kept.items()
        if any(
            word not in kept
            and word not in WORD.findall(macro.parameters)
            and not _CONSTANT_WORD.fullmatch(word)
            for word in WORD.findall(macro.body)
        )
    ]:
        kept = {name: macro for name, macro in kept.items() if name not in lost}
    return set(kept)


def _disguised(text: str, names: Set[str]) -> str:
    code = DIRECTIVE.sub(lambda directive: " " * len(directive[0]), masked(text))

    def replaced(word: re.Match[str]) -> str:
        return f"pqc_kept_{word[0]}_kept_pqc" if word[0] in names and code[word.start()] != " " else word[0]

    return WORD.sub(replaced, text)


def _pasted(units: Sequence[Unit]) -> set[str]:
    """Disguised names that a macro has pasted or quoted, and whose values it therefore needed."""
    found = set()
    for line in (line.text for unit in units for line in unit.lines if "pqc_kept_" in line.text):
        whole = {word.span() for word in WORD.finditer(masked(line))}
        found |= {use[1] for use in _DISGUISE.finditer(line) if use.span() not in whole}
    return found


def _undisguised(unit: Unit, kept: Set[str]) -> Iterator[Line]:
    for text, where in unit.lines:
        defined = _DEFINE.match(text)
        if not defined or defined[1] not in unit.macros or defined[1] in kept:
            yield Line(_DISGUISE.sub(r"\1", text), where)


def preprocessed(sources: Sources, paths: Sequence[Path], added: Mapping[Path, str]) -> list[Unit]:
    """`added` has the text of those `paths` that are not the user's."""
    with scratch({str(path).lstrip("/"): text for path, text in added.items()}) as folder:
        plain = [
            read_unit(Path(f"{folder}{path}") if path in added else path, sources.flags) for path in paths
        ]
        texts = {
            each: read_text(each, MAX_SOURCE_BYTES, as_utf8)
            for unit in plain
            for each in unit.files
            if each.is_absolute() and each.is_file() and not each.is_relative_to(folder)
        }
    barred: set[str] = set()
    while True:
        kept = _constants(plain, barred)
        is_called = {
            name for unit in plain for name, each in unit.macros.items() if any(m.parameters for m in each)
        }
        own = {name for unit in plain for name in unit.macros}
        words = {word for text in texts.values() for word in WORD.findall(text)}
        names = kept - is_called | set(filter(_STANDARD_CONSTANT.fullmatch, words - own - barred))
        units = _read_copies(sources, paths, {**texts, **added}, names)
        if not (pasted := _pasted(units) - barred):
            break
        barred |= pasted
    for unit in units:
        unit.lines = list(_undisguised(unit, kept))
    return units


def _read_copies(
    sources: Sources, paths: Sequence[Path], texts: Mapping[Path, str], names: Set[str]
) -> list[Unit]:
    with scratch({}) as folder:
        root = str(folder)
        for each in (*sources.include_folders, *sources.folders):
            Path(f"{root}{each}").mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            copy = Path(f"{root}{path}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(
                _disguised(text, names).replace('#include "/', f'#include "{root}/'), encoding="utf-8"
            )
        flags = [f"-I{root}{flag[2:]}" if flag.startswith("-I") else flag for flag in sources.flags]
        return [read_unit(path, flags, root) for path in paths]
