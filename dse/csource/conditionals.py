"""Settles `#if` and its kin once, so that every compiler of a kernel reads the same text.

The gate, the built-in compiler, Vitis and an export's bench each predefine other macros. So the conditions
are judged as in synthesis by no compiler in particular, and the branches that they leave out are deleted.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from dse.csource.lexer import logical_lines, masked, without_comments
from dse.errors import InputError, MachineFault
from dse.system.compilers import c_compiler, cxx_compiler
from dse.system.process import run_tool

_TIMEOUT_S = 60
_HASH = r"(?:#|%:|\?\?=)"
_MAY_BE_CONDITIONAL = re.compile(rf"{_HASH}\s*(?:if|el|endif|\w*\\\n|/\*)")
_CONDITIONAL = re.compile(r"#(?:if|ifdef|ifndef|elif|elifdef|elifndef|else|endif)\b")
_SETS_MACROS = re.compile(r"#(?:define|undef|pragma\s+(?:push|pop)_macro)\b")
_HEADER = r"""[<"]([^>"]+)[>"]"""
_RESERVED = re.compile(r"\b(?!__VA_)_[_A-Z]\w*")

_BYTE_ORDER = {"__ORDER_LITTLE_ENDIAN__": "1234", "__ORDER_BIG_ENDIAN__": "4321", "__BYTE_ORDER__": "1234"}
_FEATURES = "include include_next attribute c_attribute cpp_attribute builtin feature extension warning"
_DEFINED = {
    "__SYNTHESIS__": "1",
    "__STDC__": "1",
    "__STDC_HOSTED__": "1",
    **_BYTE_ORDER,
    **{f"__has_{feature}(x)": "0" for feature in _FEATURES.split()},
}
_DEFINED_IN_C = {"__STDC_VERSION__": "201112L"}
_DEFINED_IN_CXX = {"__cplusplus": "201402L", "__VITIS_HLS__": "1"}
_C_HEADER = re.compile(r"(assert|inttypes|limits|math|std(bool|def|int|io|lib)|string)\.h")
_CXX_HEADER = re.compile(r"c(assert|inttypes|limits|math|std(def|int|io|lib)|string)")
_VENDOR_HEADER = re.compile(r"(ap|hls)_\w+\.h")

_KEYWORDS = "alignof asm attribute const extension func inline restrict signed typeof volatile"
_SAME_EVERYWHERE = {
    *(f"__{word}__" for word in _KEYWORDS.split()),
    *("__VA_ARGS__", "__VA_OPT__", "__FUNCTION__", "__LINE__", "__COUNTER__", *_BYTE_ORDER),
}
_COMPILERS_MACRO = re.compile(r"\b(?:__\w+__|__cplusplus|__has_\w+)\b")
_ATTRIBUTE = re.compile(r"__attribute__\s*\(\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)\)")
_OWN_FILE = re.compile(rf"""{_HASH}\s*include\s*[<"](?:/|[^>"]*\.\./)""")


def _directive(line: str) -> str:
    """The line as `#name rest`, without comments and splices. Empty if it is no directive."""
    found = re.fullmatch(rf"{_HASH}\s*(.*)", without_comments(line.replace("\\\n", "")))
    return f"#{found[1]}" if found else ""


def _hidden(code: str) -> str:
    """A compiler and its headers keep their own macros under reserved names, which this renames."""
    return _RESERVED.sub(r"pqc_dse\g<0>", code)


def _probe(directives: tuple[str, ...], is_cxx: bool) -> Iterator[str]:
    """A program that prints the number of each conditional after which the text counts."""

    def is_standard(header: str) -> bool:
        return bool(_C_HEADER.fullmatch(header) or (is_cxx and _CXX_HEADER.fullmatch(header)))

    def is_there(test: re.Match[str]) -> str:
        return f" {is_standard(test[1]) or bool(is_cxx and _VENDOR_HEADER.fullmatch(test[1])):d} "

    for name, value in (_DEFINED | (_DEFINED_IN_CXX if is_cxx else _DEFINED_IN_C)).items():
        yield f"#define {_hidden(name)} {value}"
    for number, directive in enumerate(directives):
        if included := re.match(rf"#include\s*{_HEADER}", directive):
            yield f"#include <{included[1]}>" if is_standard(included[1]) else ""
            continue
        code = re.sub(rf"\b__has_include\s*\(\s*{_HEADER}\s*\)", is_there, directive)
        code = code.replace("#elifdef", "#elif defined").replace("#elifndef", "#elif !defined")
        yield _hidden(code)
        if _CONDITIONAL.match(directive):
            yield f"pqc_dse_live {number}"


@lru_cache(maxsize=256)  # Most variants of a design have the same directives.
def _live(directives: tuple[str, ...], is_cxx: bool) -> frozenset[int]:
    compiler, language, standard = (cxx_compiler(), "c++", "c++14") if is_cxx else (c_compiler(), "c", "c11")
    probe = list(_probe(directives, is_cxx))
    with tempfile.TemporaryDirectory(prefix="pqc-dse-") as scratch:
        Path(scratch, "probe").write_text("\n".join([*probe, ""]), encoding="utf-8")
        command = [compiler, "-E", "-P", "-w", "-fsigned-char", f"-std={standard}", "-x", language, "probe"]
        finished = run_tool(command, Path(scratch), timeout_s=_TIMEOUT_S, environment={"LC_ALL": "C"})
    if finished.status == 0:
        return frozenset(map(int, re.findall(r"pqc_dse_live (\d+)", finished.output)))
    if error := re.search(r"(?m)^probe:(\d+):.*?error: (.*)", finished.output):
        raise InputError(
            f"{error[2]}, in: {probe[int(error[1]) - 1]}. Correct it; a condition sees the design's own "
            "macros, the standard headers' and __SYNTHESIS__, but none of a compiler's.".replace(
                "pqc_dse", ""
            )
        )
    last_words = finished.output.strip().rpartition("\n")[2] or "it was stopped"
    raise MachineFault(f"the C preprocessor could not finish: {last_words}", retryable=True)


def synthesized_text(text: str, is_cxx: bool) -> str:
    """`text` without its conditional directives, and without the lines that they leave out."""
    if not _MAY_BE_CONDITIONAL.search(text):
        return text
    directives: list[str] = []
    group: list[str] = []
    groups: dict[int | None, list[str]] = {None: group}
    for line in logical_lines(text):
        directive = _directive(line)
        if _CONDITIONAL.match(directive):
            groups[len(directives)] = group = []
            directives.append(directive)
            continue
        group.append(line)
        if _SETS_MACROS.match(directive) or re.match(rf"#include\s*{_HEADER}", directive):
            directives.append(directive)
    if len(groups) == 1:
        return text
    live = {None, *_live(tuple(directives), is_cxx)}
    return "".join(line for after, lines in groups.items() if after in live for line in lines)


def left_to_the_compiler(text: str) -> tuple[str, str] | None:
    """Why a line of settled text could still differ between compilers, and that line."""
    lines, code = text.split("\n"), masked(text)
    for line, bare in zip(lines, code.split("\n"), strict=True):
        if "include" in bare and _OWN_FILE.match(line.strip()):
            return "this header was not found from the design's folder. Correct its path", line.strip()
    code = _ATTRIBUTE.sub(lambda attribute: "\n" * attribute[0].count("\n"), code)
    settled = _SAME_EVERYWHERE.union(re.findall(r"#\s*(?:define|undef)\s+(\w+)", code))
    for macro in _COMPILERS_MACRO.finditer(code):
        if macro[0] not in settled:
            return (
                f"{macro[0]} is a compiler's own, so it may differ between simulation and synthesis. "
                "Use it in #if only",
                lines[code.count("\n", 0, macro.start())].strip(),
            )
    return None
