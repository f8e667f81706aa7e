"""A model built by Verilator, directly: no make, and its runtime compiled once."""

from __future__ import annotations

import re
import shutil
from functools import cache
from pathlib import Path

from dse.backends.builtin.simulation.building import (
    SUPPORT,
    ModelError,
    prebuilt_object,
    precompiled_header,
    run_cxx,
    run_step,
)
from dse.backends.builtin.simulation.harness import WRAPPER, Harness

_OLDEST_MAJOR_VERSION = 5
_OPTIMIZE_FROM_CYCLES = 300_000
_RUNTIME = """
#include <verilated.cpp>
#include <verilated_threads.cpp>
"""
# The wrapper registers the inputs, so that the logic runs once per cycle and not at each of their changes.
_MODEL = """
#include "Vmodel.h"
#include "driver.h"
#include "verilated_syms.h"
{includes}
static Vmodel *model;
void rtl_model_create(void) {{
    VerilatedContext *context = new VerilatedContext;
    context->threads(1);
    context->randReset(2);
    context->randSeed(1);
    model = new Vmodel(context);
}}
void rtl_model_cycle(const uint64_t *inputs, uint64_t *outputs) {{
    {drive}
    model->clock = 0;
    model->eval_step();
    model->clock = 1;
    model->eval_step();
    {sample}
}}
void rtl_model_state(void) {{
    for (const auto &[scope, inside] : *model->contextp()->scopeNameMap())
        if (inside->varsp())
            for (const auto &[name, var] : *inside->varsp())
                rtl_report_state(scope, name, var.datap(), var.entSize(), var.totalSize() / var.entSize());
}}
"""


@cache
def _installation(program: str) -> tuple[str, Path] | None:
    try:
        words = run_step([program, "--version"], SUPPORT).split()
        root = run_step([program, "--getenv", "VERILATOR_ROOT"], SUPPORT).strip().splitlines()[-1]
        number = words[words.index("Verilator") + 1]
        usable = int(number.split(".")[0]) >= _OLDEST_MAJOR_VERSION
    except (ModelError, OSError, ValueError, IndexError):
        return None
    include = Path(root, "include")
    return (f"Verilator {number}", include) if usable and (include / "verilated.cpp").is_file() else None


def version() -> str | None:
    """None unless PATH has a working Verilator 5 or later."""
    installation = (program := shutil.which("verilator")) and _installation(program)
    return installation[0] if installation else None


def _keeping_state(harness: Harness) -> str:
    """A configuration under which every register and memory keeps its name and its value."""
    kept = []
    for module in harness.design.modules.values():
        if module.kind == "blackbox":
            # Its style is unknown, so its wires are taken too. They differ only if its state does.
            kept += [(name, "*") for name in re.findall(r"\bmodule\s+(\w+)", module.text)]
        else:
            lists = re.findall(r"\breg (?:\[\d+:0\] )?(\w+(?:, \w+(?=[,;]))*)", module.text)
            kept += [(module.name, name) for names in lists for name in names.split(", ")]
    lines = (f'public_flat_rd -module "{module}" -var "{name}"\n' for module, name in kept)
    return "`verilator_config\n" + "".join(lines)


def build_model(harness: Harness, folder: Path, expected_cycles: int) -> list[str | Path]:
    """What to link for `rtl_model_create` and `rtl_model_cycle`."""
    program = shutil.which("verilator")
    installation = program and _installation(program)
    assert program and installation
    name, include = installation
    (folder / "model.v").write_text(harness.verilog(register_inputs=True), encoding="utf-8")
    options = ["--cc", "-O3", "--no-timing", "--x-assign", "fast", "--x-initial", "unique"]
    options += ["--default-language", "1364-2005", "-Wno-fatal", "-Wno-lint", "-Wno-style"]
    options += ["--output-split-cfuncs", "2000"]
    if harness.shows_state:
        (folder / "state.vlt").write_text(_keeping_state(harness), encoding="utf-8")
        options.append("state.vlt")
    run_step(
        [program, *options, "--top-module", WRAPPER, "--prefix", "Vmodel", "--Mdir", ".", "model.v"], folder
    )

    generated = sorted(path.name for path in folder.glob("Vmodel*.cpp"))
    optimize = expected_cycles >= _OPTIMIZE_FROM_CYCLES
    run_once = [file for file in generated if optimize and file.endswith("Slow.cpp")]
    units = {
        "model": _MODEL.format(
            includes=_includes([file for file in generated if file not in run_once]),
            drive="\n".join(f"model->{pin.name} = {pin.driven_value};" for pin in harness.inputs),
            sample="\n".join(f"outputs[{pin.index}] = model->{pin.name};" for pin in harness.outputs),
        )
    }
    if run_once:
        units["setup"] = _includes(run_once)
    flags = [f"-I{include}", f"-I{include / 'vltstd'}", f"-I{SUPPORT}", "-DVL_TIME_CONTEXT", "-pthread"]
    for unit, text in units.items():
        (folder / f"{unit}.cpp").write_text(text, encoding="utf-8")
        level = "-O1" if optimize and unit == "model" else "-O0"
        run_cxx([*precompiled_header("verilated.h", [level, *flags], name), "-c", f"{unit}.cpp"], folder)
    return [*(f"{unit}.o" for unit in units), prebuilt_object(_RUNTIME, ["-O1", *flags], name), "-pthread"]


def _includes(files: list[str]) -> str:
    return "".join(f'#include "{file}"\n' for file in files)
