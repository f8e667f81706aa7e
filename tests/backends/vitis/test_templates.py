"""Every bundled design must suit Vitis HLS 2020.2, the oldest release, in every value of every switch."""

import re
import subprocess
from functools import cache

import pytest

from dse.backends.vitis.backend import VitisBackend
from dse.backends.vitis.pragmas import unportable_pragmas
from dse.backends.vitis.trip_counts import with_trip_counts
from dse.config import load_config
from dse.csource.lexer import masked
from dse.designs import bundled_designs, render
from dse.programs.scheduler import drafting
from dse.system.bundled import data_folder
from tests.support.doubles.kernels import job
from tests.support.variants import covering

# What Vitis makes errors of, and arrays whose size is not constant.
STRICT = [
    "-Werror=implicit-function-declaration",
    "-Werror=return-type",
    "-Werror=vla",
    "-Werror=incompatible-pointer-types",
]
UNSYNTHESIZABLE = {
    "a pointer cast": r"\(\s*(const\s+)?(u?int\d+_t|char|int|void|unsigned)\s*(const\s*)?\*+\s*\)",
    "a function pointer": r"\(\s*\*\s*\w+\s*\)\s*\(",
    "a library call": r"\b((m|c|re)alloc|free|alloca|printf|exit|abort|rand|memmove|memcmp|qsort)\s*\(",
}


@cache
def kernels(design):
    config = load_config(design)
    variants = covering([config.space(operation) for operation in config.design.operations], 0)
    variants = [
        *variants,
        *(config.variant(op, preset) for op in config.operations for preset in config.design.presets),
    ]
    with drafting():
        return [render(config.instance, variant) for variant in dict.fromkeys(variants)]


@pytest.mark.parametrize("design", bundled_designs())
def test_rendered_pragmas_are_spelt_as_2020_2_spells_them(design):
    assert any("#pragma HLS" in text for kernel in kernels(design) for text in kernel.sources.values())
    assert {
        line for kernel in kernels(design) for line in unportable_pragmas(kernel.sources, strict=True)
    } == set()


def test_so_are_those_in_branches_that_no_sample_reached():
    """Of the templates' own text, where a pragma has no Jinja but for a value."""
    texts = {path.name: path.read_text() for path in data_folder("templates").rglob("*.j2")}
    plain = {name: re.sub(r"(?<=[=\w])\{\{.*?\}\}", "1", text) for name, text in texts.items()}
    lines = {
        name: "\n".join(re.findall(r"#pragma HLS [^{}\"\n]*(?=[\"\n])", text)) for name, text in plain.items()
    }
    assert any(lines.values()) and list(unportable_pragmas(lines, strict=True)) == []


@pytest.mark.parametrize("design", bundled_designs())
def test_rendered_c_stays_within_what_vitis_synthesizes(design, tmp_path):
    texts = {
        text for kernel in kernels(design) for name, text in kernel.sources.items() if name.endswith(".c")
    }
    for number, text in enumerate(texts):
        assert [what for what, pattern in UNSYNTHESIZABLE.items() if re.search(pattern, masked(text))] == []
        (tmp_path / f"{number}.c").write_text(text)
    compiled = subprocess.run(
        ["cc", "-std=gnu99", "-fsyntax-only", *STRICT, *tmp_path.iterdir()], capture_output=True, text=True
    )
    assert compiled.returncode == 0, compiled.stderr


def test_trip_counts_give_a_whole_scheme_a_latency(double):
    config = load_config("ntru")
    kernel = config.kernel(config.variant("enc"))
    assert with_trip_counts(kernel) != kernel.sources
    (result,) = VitisBackend().build(job(kernel, cosim_budget=0))
    assert (result.status, result.warnings, result.cycles_source) == ("ok", (), "tripcount")


@pytest.mark.parametrize(
    ("pragma", "objection"),
    [
        ("ARRAY_PARTITION variable=v type=cyclic factor=2", "does not know 'type='"),
        ("ARRAY_PARTITION variable=v cyclic", "needs 'factor='"),
        ("INTERFACE mode=ap_memory port=p", "does not know 'mode='"),
        ("DEPENDENCE variable=v inter dependent=false", "does not know 'dependent='"),
        ("ALLOCATION instances=f limit=1 function", "must come first"),
        ("LOOP_TRIPCOUNT min=1", "needs 'max='"),
        ("BIND_OP variable=v op=mult", "op=mul"),
        ("PIPELINE enable_flush", "does not know 'enable_flush'"),
        ("PERFORMANCE target_ti=1", "not known"),
        ("array_partition variable = v block factor = (N + 1) / 2 // type=x", None),
        ("PIPELINE \\\n II=2 rewind", None),
    ],
)
def test_the_check_of_spellings(pragma, objection):
    found = list(unportable_pragmas({"a.c": f"\n  #pragma HLS {pragma}\n"}, strict=True))
    assert found == [] if objection is None else objection in found[0] and "a.c:2" in found[0]
