"""Runs the system's preprocessor on each C file, so that the program is the one that the gate compiles."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from dse.csource.errors import CompileError, Location
from dse.csource.lexer import as_utf8
from dse.csource.reader.pieces import Line

_TIMEOUT_S = 60
_OPTIONS = ["-E", "-std=c11", "-fsigned-char", "-w", "-D__SYNTHESIS__", "-U_FORTIFY_SOURCE"]
# Portable code then takes its plain path.
_OPTIONS += [f"-U__{name}__" for name in ("SIZEOF_INT128", "MMX", "SSE", "SSE2")] + ["-U__ARM_NEON"]
_ASSERT_H = """#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((void)(condition))
#endif
#define static_assert _Static_assert
"""
"""The one header that is replaced, since hardware cannot abort."""
MARKER = re.compile(r'(?m)^# (\d+) "(.*)"(.*)')
_ERROR = re.compile(r"^(?:\./)?(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)", re.MULTILINE)
_DEFINE = re.compile(r"#(define|undef) (\w+)(\(?)(.*)")


@dataclass(frozen=True)
class Search:
    """Where headers are looked for, and the macros of the command line."""

    include_folders: Sequence[Path] = ()
    defines: Sequence[str] = ()
    homes: Mapping[str, Path] = field(default_factory=dict)
    """The folder of each source that is a user's file."""


@dataclass(frozen=True)
class Preprocessor:
    _command: list[str]
    _homes: Mapping[str, Path]
    _folder: Path

    def home(self, name: str) -> Path:
        """The folder from which the source's headers are named."""
        return self._homes.get(name, (self._folder / name).parent)

    def output(self, name: str, text: str) -> str:
        """With line markers, and with the definitions of macros."""
        self.home(name).mkdir(parents=True, exist_ok=True)
        quoted, text = name.replace("\\", "\\\\"), text.removeprefix("\ufeff")
        done = _run(self._command, f'#line 1 "{quoted}"\n{text}\n', self.home(name))
        if done.returncode:
            where, reason = next(
                _errors(done.stderr), (None, f"the preprocessor failed: {done.stderr.strip()}")
            )
            if where and ("No such file" in reason or "not found" in reason):
                reason += ". Name its folder with -I. A C++ header needs the vitis backend."
            raise CompileError(where, reason)
        return done.stdout


@contextmanager
def preprocessor(sources: Mapping[str, str], search: Search) -> Iterator[Preprocessor]:
    """It finds those of `sources` that are headers."""
    with tempfile.TemporaryDirectory(prefix="pqc-dse-") as scratch:
        folder, system = Path(scratch, "source"), Path(scratch, "system")
        files = {folder / name: text for name, text in sources.items() if not name.endswith(".c")}
        for path, text in (files | {system / "assert.h": _ASSERT_H}).items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.removeprefix("\ufeff"), encoding="utf-8")
        command = [
            *_compiler(),
            *_OPTIONS,
            "-isystem",
            str(system),
            *(f"-D{each}" for each in search.defines),
        ]
        command += [f"-I{path.absolute()}" for path in search.include_folders]
        yield Preprocessor([*command, "-dD", "-x", "c", "-"], search.homes, folder)


def preprocess(sources: Mapping[str, str], search: Search) -> list[list[Line]]:
    """The lines of each `.c` file. The other sources are headers."""
    with preprocessor(sources, search) as running:
        return [
            list(lines_of(running.output(name, text)))
            for name, text in sources.items()
            if name.endswith(".c")
        ]


def _compiler() -> list[str]:
    """By an absolute path, since it runs in the source's folder."""
    for command in (os.environ.get("CC", ""), "cc", "gcc", "clang"):
        words = shlex.split(command)
        if words and (found := shutil.which(words[0])):
            return [str(Path(found).absolute()), *words[1:]]
    raise CompileError(None, "no C compiler was found to preprocess with. Install gcc or clang, or set CC.")


def _run(command: list[str], text: str, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env=os.environ | {"LC_ALL": "C"},
            input=text.encode(),
            capture_output=True,
            timeout=_TIMEOUT_S,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise CompileError(None, f"the C compiler took over {_TIMEOUT_S} s to read the program") from None
    output, errors = (each.decode(errors="replace") for each in (as_utf8(done.stdout), done.stderr))
    return subprocess.CompletedProcess(command, done.returncode, output, errors)


def _errors(output: str) -> Iterator[tuple[Location, str]]:
    for file, line, reason in _ERROR.findall(output):
        yield Location(file, int(line)), reason


def _expand(text: str, macros: Mapping[str, str]) -> str:
    for _ in range(16):
        expanded = re.sub(r"\b[A-Za-z_]\w*\b(?!\s*=)", lambda word: macros.get(word[0], word[0]), text)
        if expanded == text or len(expanded) > 4096:
            break
        text = expanded
    return text


def lines_of(output: str) -> Iterator[Line]:
    """Those that hold anything. The preprocessor leaves macros in a pragma's values, so they are expanded."""
    macros: dict[str, str] = {}
    file, number, is_system = "", 0, False
    in_system: dict[str, bool] = {}
    for text in output.split("\n"):
        number += 1
        if "#" not in text:
            pass
        elif definition := _DEFINE.match(text):
            macros.pop(definition[2], None)
            if definition[1] == "define" and not definition[3]:
                macros[definition[2]] = definition[4].strip()
            continue
        elif marker := MARKER.match(text):
            file, number = marker[2].removeprefix("./"), int(marker[1]) - 1
            # gcc also marks a system header's macro where the user's file expands it.
            is_system = in_system.setdefault(file, "3" in marker[3])
            continue
        elif text.lstrip().startswith("#pragma"):
            text = re.sub(r"=\s*(\(.*\)|\S+)", lambda value: "=" + _expand(value[1], macros), text)
        if text.strip():
            yield Line(text, Location(file, number), is_system)
