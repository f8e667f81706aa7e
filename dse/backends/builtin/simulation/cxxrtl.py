"""A model built by CXXRTL, which comes with pyosys: slower than Verilator, but always at hand."""

from __future__ import annotations

import re
from pathlib import Path

from dse.backends.builtin.mapping.yosys import YosysError, run_yosys, yosys_share, yosys_version
from dse.backends.builtin.simulation.building import SUPPORT, ModelError, precompiled_header, run_cxx
from dse.backends.builtin.simulation.harness import WRAPPER, Harness

_OPTIMIZE_FROM_CYCLES = 120_000
_SCRIPT = (
    "read_verilog model.v",
    f"hierarchy -check -top {WRAPPER}",
    # No more than tidying: stronger passes would pick values for the registers that start unknown.
    "proc",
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


def build_model(harness: Harness, folder: Path, expected_cycles: int) -> list[str | Path]:
    """What to link for `rtl_model_create` and `rtl_model_cycle`."""
    (folder / "model.v").write_text(harness.verilog(register_inputs=False), encoding="utf-8")
    try:
        run_yosys(_SCRIPT, folder)
    except YosysError as error:
        raise ModelError(str(error)) from error
    generated = (folder / "generated.cpp").read_text(encoding="utf-8")
    model = _MODEL.format(
        name="p_" + WRAPPER.replace("_", "__"),
        scramble="\n".join(f"scramble(model->{member});" for member in _STATE.findall(generated)),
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
