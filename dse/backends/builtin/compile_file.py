"""Takes a user's C files through the built-in compiler."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dse.backends.builtin.version import COMPILER_VERSION
from dse.csource.lexer import as_utf8
from dse.errors import InputError
from dse.hls import CompileError, Search, Target, compile_c
from dse.hls.ir.dump import dump as dump_module
from dse.hls.ir.regions import Module
from dse.hls.ir.verify import verify
from dse.parts import Part
from dse.reading.text import read_text
from dse.system.generated_folder import check_folder, write_folder

_FORMAT = 1
_MAX_BYTES = 16 << 20


def _read_sources(paths: Sequence[Path]) -> tuple[dict[str, str], dict[str, Path]]:
    """Each file's text and folder. It goes by its name, or by its path if another has that name."""
    sources, homes = {}, {}
    unique = list({path.resolve(): path for path in paths}.values())
    for path in unique:
        name = path.name if sum(each.name == path.name for each in unique) == 1 else str(path)
        if path.suffix not in (".c", ".C", ".cpp", ".cc", ".cxx") or '"' in name:
            raise InputError(f"{path} is not a C file. Its name must end in .c, and hold no quotation mark.")
        sources[name], homes[name] = read_text(path, _MAX_BYTES, as_utf8), path.parent
    return sources, homes


def read_sizes(sizes: Sequence[str]) -> dict[str, int]:
    read: dict[str, int] = {}
    for text in sizes:
        if not (found := re.fullmatch(r"\s*(\w+)\s*=\s*0*([1-9][0-9]{0,17})\s*", text)):
            raise InputError(
                f"--size {text}: write ARGUMENT=N, where N is its number of elements, from 1 up."
            )
        if read.setdefault(found[1], int(found[2])) != int(found[2]):
            raise InputError(f"--size gives '{found[1]}' two sizes. Keep one.")
    return read


def compile_file(
    paths: Sequence[Path],
    top: str,
    part: Part,
    clock_ns: float,
    out: Path,
    *,
    include_folders: Sequence[Path] = (),
    defines: Sequence[str] = (),
    sizes: Sequence[str] = (),
    auto_pipeline: bool,
    dump: bool,
    force: bool,
) -> dict[str, Any]:
    """Writes `out/rtl` and `out/report.json`, and returns the report."""
    check_folder(out, "report.json", force)
    files: dict[str, str] = {}

    def observe(module: Module, name: str) -> None:
        files[f"passes/{len(files):03}-{module.function}-{name}.txt"] = dump_module(module)
        verify(module, name)

    target = Target(clock_ns, part.family, part.timing, auto_pipeline)
    for folder in include_folders:
        if not folder.is_dir():
            raise InputError(f"-I {folder}: there is no such folder.")
    for define in defines:
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w\s,.]*\))?(=.*)?", define):
            raise InputError(f"-D {define}: write NAME or NAME=VALUE.")
    sources, homes = _read_sources(paths)
    try:
        design = compile_c(
            sources,
            top,
            target,
            search=Search(include_folders, defines, homes),
            sizes=read_sizes(sizes),
            observer=observe if dump else None,
        )
    except CompileError as error:
        raise InputError(str(error)) from None
    files |= design.rtl().files("rtl/")
    modules = design.module_reports()
    least, most = modules[0]["latency_min"], modules[0]["latency_max"]
    report = {
        "format": _FORMAT,
        "top": top,
        "backend": "builtin",
        "tool_version": COMPILER_VERSION,
        "stage": "hls",
        "part": part.name,
        "target_clock_ns": clock_ns,
        "achieved_clock_ns": modules[0]["achieved_clock_ns"],
        "cycles": least if least == most else None,
        "cycles_min": least,
        "cycles_max": most,
        "cycles_source": "schedule"
        if all(loop.counters for module in design.modules for loop in module.loops())
        else "tripcount",
        **modules[0]["resources"],
        "warnings": (
            *design.warnings,
            *(
                f"{each} is unproved. If it is false, the Verilog is wrong."
                for each in design.cycle_model.promises
            ),
        ),
        "modules": modules,
    }
    write_folder(out, {name: text.encode() for name, text in files.items()}, "report.json", report, force)
    return report
