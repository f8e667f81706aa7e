"""Runs the system's preprocessor, on stub headers, and has the system's compiler judge the result."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from dse.hls.errors import CompileError, Location
from dse.hls.frontend.attributes import as_written
from dse.hls.frontend.headers import HEADERS
from dse.hls.frontend.pieces import MARKER

_TIMEOUT_S = 60
_DEFINES = [
    "__SYNTHESIS__",
    "__attribute__(x)=__attribute_begin x __attribute_end",
    *("__restrict=", "__restrict__=", "__inline=", "__inline__="),
    # `#if` takes an unknown name for 0, so without these a test for big-endian would hold.
    *("__ORDER_LITTLE_ENDIAN__=1234", "__ORDER_BIG_ENDIAN__=4321", "__BYTE_ORDER__=1234"),
]
_ERROR = re.compile(r"^(?:\./)?(.+?):(\d+):(?:\d+:)? (?:fatal )?error: (.*)", re.MULTILINE)
_UNDECLARED = re.compile(r"^(?!static.assert).*(?:undeclared|implicit declaration)")
_DEFINE = re.compile(r"#(define|undef) (\w+)(\(?)(.*)")


def preprocess(sources: Mapping[str, str], include_folders: Sequence[Path]) -> str:
    """All the `.c` files of `sources` as one text, with line markers."""
    return _expand_pragmas(_run_preprocessor(sources, include_folders))


def _preprocessor() -> list[str]:
    """By an absolute path, since it runs in a scratch folder."""
    for command in (os.environ.get("CC", ""), "cc", "gcc", "clang"):
        words = shlex.split(command)
        if words and (found := shutil.which(words[0])):
            return [str(Path(found).absolute()), *words[1:]]
    raise CompileError(None, "no C compiler was found to preprocess with. Install gcc or clang, or set CC.")


def _run_preprocessor(sources: Mapping[str, str], include_folders: Sequence[Path]) -> str:
    with tempfile.TemporaryDirectory(prefix="pqc-dse-") as scratch:
        folder, stubs = Path(scratch, "source"), Path(scratch, "stubs")
        files = {folder / name: text for name, text in sources.items()}
        files |= {stubs / name: f"#pragma once\n{text}" for name, text in HEADERS.items()}
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text.removeprefix("\ufeff"), encoding="utf-8")
        command = [*_preprocessor(), "-E", "-dD", "-std=c11", "-undef", "-nostdinc", "-w", "-I", str(stubs)]
        command += [f"-I{path.absolute()}" for path in include_folders]
        command += [f"-D{define}" for define in _DEFINES]
        unit = "".join(f'#include "{name}"\n' for name in sources if name.endswith(".c"))
        done = _run([*command, "-x", "c", "-"], unit, folder)
    if done.returncode:
        where, reason = next(_errors(done.stderr), (None, f"the preprocessor failed: {done.stderr.strip()}"))
        if where and ("No such file" in reason or "not found" in reason):
            reason += f". The system headers known are {', '.join(HEADERS)}; C++ needs the vitis backend."
        raise CompileError(where, reason)
    return done.stdout


def _run(command: list[str], text: str, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=os.environ | {"LC_ALL": "C"},
            input=text,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT_S,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise CompileError(None, f"the C compiler took over {_TIMEOUT_S} s to read the program") from None


def _errors(output: str) -> Iterator[tuple[Location, str]]:
    for file, line, reason in _ERROR.findall(output):
        yield Location(file, int(line)), reason


def check_validity(preprocessed: str) -> None:
    """The system's compiler judges what is C: redefinitions, conflicting types, static assertions."""
    command = [*_preprocessor(), "-fsyntax-only", "-std=c11", "-fsigned-char", "-w", "-x", "cpp-output", "-"]
    done = _run(command, as_written(preprocessed))
    errors = list(_errors(done.stderr))
    if done.returncode and not errors:
        raise CompileError(None, f"the C compiler failed: {done.stderr.strip()}")
    for where, reason in errors:
        # The stub headers lack most names. Lowering refuses those that the top reaches.
        if not _UNDECLARED.search(reason):
            raise CompileError(where, f"the C compiler refuses this: {reason}")


def _expand(text: str, macros: Mapping[str, str]) -> str:
    for _ in range(16):
        expanded = re.sub(r"\b[A-Za-z_]\w*\b(?!\s*=)", lambda word: macros.get(word[0], word[0]), text)
        if expanded == text or len(expanded) > 4096:
            break
        text = expanded
    return text


def _expand_pragmas(text: str) -> str:
    """The preprocessor leaves macros in a pragma's values alone, so expand those and drop the definitions."""
    macros: dict[str, str] = {}
    lines = []
    for line in text.split("\n"):
        if definition := _DEFINE.match(line):
            macros.pop(definition[2], None)
            if definition[1] == "define" and not definition[3]:
                macros[definition[2]] = definition[4].strip()
            line = ""
        elif line.lstrip().startswith("#pragma") and "=" in line:
            line = re.sub(r"=\s*(\(.*\)|\S+)", lambda value: "=" + _expand(value[1], macros), line)
        elif marker := MARKER.match(line):
            line = f'# {marker[1]} "{marker[2].removeprefix("./")}"'
        lines.append(line)
    return "\n".join(lines)
