"""A model built by CXXRTL, which comes with pyosys: slower than Verilator, but always at hand."""

from __future__ import annotations

import json
import re
from pathlib import Path

from dse.backends.builtin.mapping.yosys import YosysError, run_yosys, yosys_share, yosys_version
from dse.backends.builtin.simulation.building import SUPPORT, ModelError, precompiled_header, run_cxx
from dse.backends.builtin.simulation.harness import WRAPPER, Harness

_OPTIMIZE_FROM_CYCLES = 120_000
_READING = (
    "read_verilog model.v",
    f"hierarchy -check -top {WRAPPER}",
    "proc",
)
# Tidying keeps one name for each signal, which for a register must be its own.
_NAMING_REGISTERS = ("flatten", "rename -hide w:* t:$dff %co1:+[Q] %d")
# No more than tidying: stronger passes would pick values for the registers that start unknown.
_WRITING = (
    "opt_expr -mux_undef",
    "opt_clean -purge",
    "flatten",
    "opt_clean -purge",
    "write_cxxrtl -g0 generated.cpp",
)
_LINES_PER_PIECE = 100
_STATE = re.compile(r"^\t(?:/\*\w+\*/ )?(?:wire|memory)<\d+> (\w+)", re.MULTILINE)
# One evaluation does for a cycle: it computes the outputs and the next state from the present state.
# Only if the Verilog has a loop between words does the logic have to settle first.
_MODEL = """
#include "driver.h"
using namespace cxxrtl;
static cxxrtl_design::{name} *model;
static bool settles_at_once;

template <size_t Bits> __attribute__((noinline)) static void scramble(value<Bits> &bits) {{
    for (auto &chunk : bits.data) chunk = chunk_t(rtl_random());
    bits.data[bits.chunks - 1] &= bits.msb_mask;
}}
template <size_t Bits> __attribute__((noinline)) static void scramble(wire<Bits> &state) {{
    scramble(state.curr);
    state.next = state.curr;
}}
template <size_t Bits> __attribute__((noinline)) static void scramble(memory<Bits> &words) {{
    for (size_t at = 0; at < words.depth; at++) scramble(words[at]);
}}

template <size_t Bits> static void report(const char *name, const wire<Bits> &state) {{
    rtl_report_state("{wrapper}", name, &state.curr, sizeof state.curr, 1);
}}
template <size_t Bits> static void report(const char *name, const memory<Bits> &words) {{
    rtl_report_state("{wrapper}", name, &words[0], sizeof words[0], words.depth);
}}

void rtl_model_state(void) {{
    {report}
}}
void rtl_model_create(void) {{
    model = new cxxrtl_design::{name};
    {scramble}
    model->reset();  // Restores what `initial` blocks set, and nothing else.
    settles_at_once = model->eval();
}}
void rtl_model_cycle(const uint64_t *inputs, uint64_t *outputs) {{
    {drive}
    model->p_clock.set(false);
    if (!settles_at_once) model->step();
    model->prev_p_clock.set(false);
    model->p_clock.set(true);
    model->eval();
    {sample}
    model->commit();
}}
"""


def version() -> str:
    return f"CXXRTL {yosys_version()}"


def _in_pieces(statements: str, opening: str) -> str:
    """The statements in small functions, each starting at a line that matches `opening`."""
    pieces: list[list[str]] = [[]]
    for line in statements.splitlines(keepends=True):
        if len(pieces[-1]) >= _LINES_PER_PIECE and re.match(opening, line):
            pieces.append([])
        pieces[-1].append(line)
    return "".join(f"[&]() __attribute__((noinline)) {{\n{''.join(piece)}}}();\n" for piece in pieces)


def _quick_to_compile(generated: str) -> str:
    """CXXRTL writes a design as two huge functions, and a compiler's time grows faster than their size."""
    generated = re.sub(r"^\s*//.*\n", "", generated, flags=re.MULTILINE)

    def evaluation(found: re.Match[str]) -> str:
        wires = found[1].replace("\tvalue<", "\tstatic value<")
        return wires + _in_pieces(found[2], r"\t([pi]_|auto |if \(posedge)")

    generated = re.sub(
        r"(?<=posedge_p_clock\(\);\n)((?:\tvalue<.*\n)*)([\s\S]*)(?=\treturn converged;)",
        evaluation,
        generated,
    )
    return re.sub(
        r"(?:\t\tif \(.*\.commit\(observer\).*\n)+", lambda found: _in_pieces(found[0], ""), generated
    )


def _verilog_name(member: str) -> str:
    """CXXRTL doubles an underscore, and writes any other sign as its code between two."""
    mangled = re.sub(r"^(?:memory_)?[pi]_", "", member)
    return re.sub(r"__|_([0-9a-f]{2})_", lambda found: chr(int(found[1] or "5f", 16)), mangled)


def build_model(harness: Harness, folder: Path, expected_cycles: int) -> list[str | Path]:
    """What to link for `rtl_model_create` and `rtl_model_cycle`."""
    (folder / "model.v").write_text(harness.verilog(register_inputs=False), encoding="utf-8")
    try:
        run_yosys((*_READING, *_NAMING_REGISTERS * harness.shows_state, *_WRITING), folder)
    except YosysError as error:
        raise ModelError(str(error)) from error
    generated = (folder / "generated.cpp").read_text(encoding="utf-8")
    members = _STATE.findall(generated)
    shown = members if harness.shows_state else []
    model = _MODEL.format(
        wrapper=WRAPPER,
        report="\n".join(f"report({json.dumps(_verilog_name(each))}, model->{each});" for each in shown),
        name="p_" + WRAPPER.replace("_", "__"),
        scramble="\n".join(f"scramble(model->{member});" for member in members),
        drive="\n".join(f"model->p_{pin.name}.set<uint64_t>({pin.driven_value});" for pin in harness.inputs),
        sample="\n".join(
            f"outputs[{pin.index}] = model->p_{pin.name}.get<uint64_t>();" for pin in harness.outputs
        ),
    )
    (folder / "model.cpp").write_text(_quick_to_compile(generated) + model, encoding="utf-8")
    runtime = yosys_share() / "include" / "backends" / "cxxrtl" / "runtime"
    level = "-O1" if expected_cycles >= _OPTIMIZE_FROM_CYCLES else "-Og"
    flags = [level, f"-I{runtime}", f"-I{SUPPORT}", "-DNDEBUG", "-DCXXRTL_NDEBUG", "-fno-exceptions"]
    run_cxx([*precompiled_header("cxxrtl/cxxrtl.h", flags, version()), "-c", "model.cpp"], folder)
    return ["model.o"]
