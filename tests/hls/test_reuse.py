"""A module that is reused from an earlier program must be the one that a first compile would make."""

import pytest

from dse.config import load_config
from dse.hls import Target, compile_c

PROGRAM = """#include <stdint.h>
typedef uint16_t value;
enum { STEP = 1 };
static const uint8_t table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
static value scale(value x) { return x * 3; }
static void leaf(value a[8])
{
    sum: for (int i = 0; i < 8; i++) {
#pragma HLS PIPELINE II=1
#pragma HLS UNROLL factor=4
#pragma HLS DATAFLOW
        a[i] = scale(a[i]) + table[i] + STEP;
    }
}
static void unlabelled(value a[8], const uint8_t t[8])
{
    /* other */
    for (int i = 0; i < 8; i++) a[i] ^= t[i];
}
void top(value a[8])
{
    /* top */
    leaf(a);
    unlabelled(a, table);
}
"""
EDITS = {
    "moved": ("<stdint.h>\n", "<stdint.h>\n" + "\n" * 20),
    "comment": ("    sum:", "    /* why */\n    sum:"),
    "type": ("uint16_t value", "uint32_t value"),
    "constant": ("STEP = 1", "STEP = 2"),
    "table": ("{3, 1,", "{7, 1,"),
    "inlined callee": ("x * 3", "x * 5"),
    "kept by another's pragma": ("/* top */", "#pragma HLS ALLOCATION function instances=scale limit=1"),
    "global split by another": ("/* top */", "#pragma HLS ARRAY_PARTITION variable=table type=complete"),
    "global split where passed": ("/* other */", "#pragma HLS ARRAY_PARTITION variable=t type=complete"),
}


def outcome(design):
    return design.warnings, design.module_reports(), design.rtl().modules


def afresh(sources, top, target):
    return compile_c(sources, top, target, observer=lambda *_: None)


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_reaches_every_module_that_it_bears_on(edit):
    before = compile_c({"k.c": PROGRAM}, "top", Target(3.3))
    edited = {"k.c": PROGRAM.replace(*EDITS[edit])}, "top", Target(3.3)
    assert outcome(before) != outcome(compile_c(*edited)) == outcome(afresh(*edited))


def test_a_function_that_only_moved_is_not_compiled_again():
    first = compile_c({"k.c": PROGRAM}, "top", Target(3.3))
    second = compile_c({"other.c": "\n" + PROGRAM}, "top", Target(3.3))
    assert [module.function for module in second.modules if module in first.modules] == ["leaf"]
    (loop,) = next(each for each in second.module_reports() if each["function"] == "leaf")["loops"]
    assert loop["location"] == "other.c:9"
    assert "other.c:13" in loop["ii_reason"]


def test_variants_of_a_scheme_share_modules_and_lose_nothing_by_it():
    config = load_config("ntru")
    kernels = [
        config.kernel(config.space("enc").variant({"pipeline": True, "keccak_rounds": rounds, **more}))
        for rounds, more in ((2, {}), (1, {"keccak_core": "shared"}), (1, {}))
    ]
    programs = [(each.sources, each.top, Target(3.3)) for each in kernels]
    designs = [compile_c(*each) for each in programs]
    assert set(designs[-1].modules) & {*designs[0].modules, *designs[1].modules}
    assert outcome(designs[-1]) == outcome(afresh(*programs[-1]))
