"""The Saber design: its answers, and what its switches do to the hardware."""

import re
import shutil
from dataclasses import replace
from functools import cache

import pytest

from dse.config import load_config
from dse.csource.lexer import without_comments
from dse.designs import render
from dse.system.bundled import data_folder
from dse.verify import run_gate, verify_variant
from tests.support.variants import covering, lint
from tests.templates.harness import edited, evaluate, flawless, instances, official_kem_cases, source_of

SETS = ["lightsaber", "saber", "firesaber"]
OPERATIONS = ["keygen", "enc", "dec"]
SCHOOLBOOK = {"product": "schoolbook", "schoolbook_lanes": 16}
UNITS = {"architecture": "units", "overlap": False}


@cache
def config(param_set="saber"):
    return load_config("saber", param_set=param_set)


def paper(**changes):
    return {**config().design.preset("paper").values("saber", "dec"), **changes}


def variant(operation, switches, param_set="saber"):
    return config(param_set).space(operation).variant(switches)


def build(operation, switches):
    return flawless(evaluate(config().kernel(variant(operation, switches))))


def loops(result):
    return {loop.name: loop for module in result.modules for loop in module.loops}


@pytest.mark.parametrize("param_set", SETS)
@pytest.mark.parametrize("switches", [{}, SCHOOLBOOK, UNITS], ids=["baseline", "schoolbook", "units"])
def test_official_records_and_tampered_ciphertexts(shared, param_set, switches):
    instance = config(param_set).instance
    cases = official_kem_cases(shared, instance)
    for operation in OPERATIONS:
        kernel = render(instance, variant(operation, switches, param_set))
        assert run_gate(replace(kernel, gate=cases[operation])).reason is None


@pytest.mark.parametrize(
    ("param_set", "operation", "changes"),
    [("lightsaber", "dec", SCHOOLBOOK), ("firesaber", "keygen", {})],
)
def test_all_100_records_under_the_sanitizers(param_set, operation, changes):
    check = verify_variant(config(param_set).instance, variant(operation, paper(**changes), param_set))
    assert check.verdict.reason is None
    assert "published digest" in check.source
    assert len(check.cases) >= 100


def test_every_switch_value_passes_the_gate():
    places = [("lightsaber", "dec"), ("saber", "keygen"), ("firesaber", "enc")]
    by_operation = {operation: config(param_set) for param_set, operation in places}
    for each in covering([by_operation[operation].space(operation) for operation in by_operation]):
        assert run_gate(by_operation[each.operation].kernel(each)).reason is None, each.applied


def test_no_switch_is_idle_or_of_the_wrong_kind():
    assert lint(config().instance, ["dec"]) == []


@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_baseline_has_no_pragma_and_nothing_divides_a_variable(operation):
    def source(switches):
        return without_comments(source_of(render(config().instance, variant(operation, switches))))

    assert "#pragma" not in source({})
    for switches in ({}, paper(), SCHOOLBOOK):
        dividends = set(re.findall(r"(\w+|\)|\]) [/%] ", source(switches)))
        assert {name for name in dividends if not name.isupper()} <= {"rate"}


@pytest.mark.parametrize("bound", ["i = 1; i < CT_BYTES;", "i = 0; i < CT_BYTES - 1;"])
def test_the_gate_sees_a_comparison_that_skips_an_end(bound):
    kernel = config().kernel(variant("dec", {}))
    assert run_gate(edited(kernel, {"i = 0; i < CT_BYTES;": bound})).outcome == "wrong"


def test_a_comparison_that_exits_early_is_refused_as_leaking(tmp_path):
    copy = shutil.copytree(data_folder("templates") / "saber", tmp_path / "my saber")
    (tmp_path / "config.yaml").write_text("design: ./my saber\n")
    kem = copy / "kem.c.j2"
    step = "difference |= a[i] ^ b[i];"
    assert step in kem.read_text()
    kem.write_text(kem.read_text().replace(step, "if (a[i] != b[i]) { return 1; }"))
    leaky = load_config(tmp_path / "config.yaml")

    kernel = leaky.kernel(leaky.space("dec").variant(paper()))
    assert run_gate(kernel).ok
    result = evaluate(kernel)
    assert result.status == "wrong"
    assert "timing leak" in result.reason
    assert "compare:" in result.reason
    assert build("dec", paper()).status == "ok"


def test_the_baseline_has_the_intervals_that_the_paper_reports():
    found = loops(build("keygen", {}))
    assert [found[name].ii for name in ("evaluate_a", "over_a", "interpolation")] == [2, 64, 7]


def test_paper_has_one_multiplier_whose_loops_all_take_a_trip_per_cycle():
    result = build("dec", paper())
    assert [instances(result, name) for name in ("inner_product", "karatsuba", "keccak_sponge")] == [1, 7, 2]
    assert result.resources.dsp == 7 * 9 + 3
    product = [module for module in result.modules if module.function in ("toom_cook", "karatsuba")]
    assert {loop.ii for module in product for loop in module.loops if loop.name != "over_a"} == {1}


def test_parallel_generation_hides_the_secret_at_the_price_of_a_core():
    parallel, in_sequence = build("dec", paper()), build("dec", paper(generation="in_sequence"))
    (secret,) = (module for module in parallel.modules if module.function == "generate_secret")
    assert in_sequence.cycles - parallel.cycles > 0.8 * secret.total_cycles
    assert instances(in_sequence, "keccak_sponge") == 1


def test_sharing_and_reuse_save_what_they_say():
    shared, apart = build("dec", paper()), build("dec", paper(multiplier="per_caller", buffers="separate"))
    assert apart.resources.dsp == 3 * shared.resources.dsp
    assert apart.resources.bram_18k > build("dec", paper(multiplier="per_caller")).resources.bram_18k


def test_interchanged_karatsuba_is_one_pipeline_and_can_be_one_unit():
    result = build("keygen", paper(karatsuba_loops="interchanged", karatsuba_units=1))
    nest = loops(result)["over_r_over_a"]
    assert (nest.ii, nest.trips_max, instances(result, "karatsuba")) == (1, 256, 1)


def test_loop_merge_joins_the_loops_that_it_names_and_no_others():
    found = loops(build("keygen", paper(evaluation="separate", loop_merge=True)))
    assert {"evaluate_a_evaluate_b", "interpolation_1", "isolate_middle"} <= found.keys()
    assert "clear_r" not in found


def test_schoolbook_takes_a_term_per_lane_and_cycle_with_no_dsp():
    result = build("keygen", paper(**SCHOOLBOOK))
    terms = 9 * 256 * 256
    assert result.resources.dsp == 0
    assert loops(result)["stream"].total_cycles == pytest.approx(terms / 16, rel=0.05)
