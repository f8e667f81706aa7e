"""A model built by CXXRTL, which comes with pyosys: slower than Verilator, but always at hand."""

from __future__ import annotations

import re
from pathlib import Path

from dse.backends.builtin.mapping.yosys import YosysError, run_yosys, yosys_share, yosys_version
from dse.backends.builtin.simulation.building import SUPPORT, ModelError, precompiled_header, run_cxx
from dse.backends.builtin.simulation.harness import WRAPPER, Harness

_OPTIMIZE_FROM_CYCLES = 3_000
_STATE = re.compile(r"^\t(?:/\*\w+\*/ )?(?:wire|memory)<\d+> (\w+)", re.MULTILINE)
# One evaluation does for a cycle: it computes the outputs and the next state from the present state.
# Only if the Verilog has a loop between words does the logic have to settle first.
_MODEL = """
#include "driver.h"
using namespace cxxrtl;
static cxxrtl_design::{name} *model;
static bool settles_at_once;

template <size_t Bits> static void scramble(value<Bits> &bits) {{
    for (auto &chunk : bits.data) chunk = chunk_t(rtl_random());
    bits.data[bits.chunks - 1] &= bits.msb_mask;
}}
template <size_t Bits> static void scramble(wire<Bits> &state) {{
    scramble(state.curr);
    state.next = state.curr;
}}
template <size_t Bits> static void scramble(memory<Bits> &words) {{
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


def build_model(harness: Harness, folder: Path, expected_cycles: int) -> list[str | Path]:
    """What to link for `rtl_model_create` and `rtl_model_cycle`."""
    (folder / "model.v").write_text(harness.verilog(register_inputs=False), encoding="utf-8")
    script = ["read_verilog model.v", f"hierarchy -check -top {WRAPPER}", "write_cxxrtl -g0 generated.cpp"]
    try:
        run_yosys(script, folder)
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
    (folder / "model.cpp").write_text(generated + model, encoding="utf-8")
    runtime = yosys_share() / "include" / "backends" / "cxxrtl" / "runtime"
    level = "-O1" if expected_cycles >= _OPTIMIZE_FROM_CYCLES else "-O0"
    flags = [level, f"-I{runtime}", f"-I{SUPPORT}", "-DNDEBUG", "-DCXXRTL_NDEBUG"]
    run_cxx([*precompiled_header("cxxrtl/cxxrtl.h", flags, version()), "-c", "model.cpp"], folder)
    return ["model.o"]
