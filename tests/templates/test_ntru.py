"""The NTRU design: its answers, and what its switches do to the hardware."""

import re
from dataclasses import replace
from functools import cache

import pytest

from dse.config import load_config
from dse.csource.lexer import without_comments
from dse.designs import Space, render
from dse.verify import build_kernel, run_gate, verify_variant
from tests.support.variants import covering, lint
from tests.templates.harness import (
    edited,
    flawless,
    instances,
    kem_records_digest,
    modules,
    official_kem_cases,
    published_digests,
    schedule,
    source_of,
)

SETS = ["ntruhrss701", "ntruhps2048509", "ntruhps2048677", "ntruhps4096821"]
TERMS = 701**2
OPERATIONS = ["keygen", "enc", "dec"]
REWRITTEN = {
    "pipeline": True,
    "product": "systolic",
    "systolic_lanes": 64,
    "product_terms": "select",
    "linear_passes": "fused",
    "buffers": "reused",
    "inversion": "fused",
    "inversion_lanes": 64,
    "keccak_rounds": 1,
    "keccak_state": "registers",
    "keccak_core": "shared",
}

ROTATING = REWRITTEN | {"product": "rotation", "rotation_folds": 6, "sponge": "lanes"}


@cache
def instance(param_set="ntruhrss701"):
    return load_config("ntru", param_set=param_set).instance


def variant(operation, switches, param_set="ntruhrss701"):
    return Space(instance(param_set), operation).variant(switches)


def paper(operation):
    return instance().design.preset("paper").values("ntruhrss701", operation)


def source(operation, switches, param_set="ntruhrss701"):
    return source_of(render(instance(param_set), variant(operation, switches, param_set)))


@pytest.mark.parametrize("param_set", SETS)
@pytest.mark.parametrize("switches", [{}, REWRITTEN, ROTATING], ids=["baseline", "rewritten", "rotating"])
def test_official_records_and_tampered_ciphertexts(shared, param_set, switches):
    cases = official_kem_cases(shared, instance(param_set))
    for operation in OPERATIONS:
        kernel = render(instance(param_set), variant(operation, switches, param_set))
        assert run_gate(replace(kernel, gate=cases[operation])).reason is None


@pytest.mark.parametrize("param_set", SETS[:2])
def test_all_100_records_have_the_published_digest(shared, param_set):
    published = published_digests(shared, param_set)["all_records"]["sha256"]
    assert kem_records_digest(instance(param_set)) == published


@pytest.mark.parametrize("param_set", SETS[:2])
def test_every_switch_value_passes_the_gate(param_set):
    for each in covering([Space(instance(param_set), operation) for operation in OPERATIONS]):
        assert run_gate(build_kernel(instance(param_set), each)).reason is None, each.applied


@pytest.mark.parametrize("param_set", SETS[:2])
@pytest.mark.parametrize("switches", [{}, REWRITTEN], ids=["baseline", "rewritten"])
def test_crafted_ciphertexts_under_the_sanitizers(param_set, switches):
    check = verify_variant(instance(param_set), variant("dec", switches, param_set))
    assert check.verdict.reason is None
    assert sum(case.name.startswith("a ciphertext with r") for case in check.cases) >= 6


@pytest.mark.parametrize(
    "check", ["invalid |= has_wrong_weight(m);", "invalid |= is_not_ternary(r);", "& SPARE_BITS"]
)
def test_the_gate_misses_no_dropped_check_of_the_ciphertext(check):
    kernel = build_kernel(instance(SETS[1]), variant("dec", {}, SETS[1]))
    assert run_gate(edited(kernel, {check: "" if check.endswith(";") else "& 0"})).outcome == "wrong"


def test_no_switch_is_idle_or_of_the_wrong_kind():
    assert lint(instance()) == []


@pytest.mark.parametrize("param_set", SETS[:2])
@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_baseline_has_no_pragma_and_nothing_divides_a_variable(param_set, operation):
    assert "#pragma" not in source(operation, {}, param_set)
    for switches in ({}, paper(operation), REWRITTEN, ROTATING):
        code = without_comments(source(operation, switches, param_set))
        dividends = set(re.findall(r"(\([^()]*\)|\S+) [/%] ", code))
        named = {"(N - 1)", "(N + 1)", "WEIGHT", "Q", "rate", "sponge[rate"}
        assert {each for each in dividends if not each.endswith("_BYTES")} <= named


def built(operation, switches):
    return flawless(schedule(build_kernel(instance(), variant(operation, switches))))


def product(switches):
    (module,) = modules(built("enc", switches), "poly_rq_mul")
    return module


def area(resources):
    return max(resources.lut, resources.ff / 2) + 100 * resources.dsp + 150 * resources.bram_18k


def test_the_baseline_takes_at_most_7_cycles_per_term():
    assert TERMS < built("enc", {}).cycles <= 7 * TERMS


@pytest.mark.parametrize("loops", ["reference", "fused"])
def test_unrolling_before_the_interchange_adds_area_and_little_speed(loops):
    one, eight = (product(paper("enc") | {"product": loops, "product_lanes": lanes}) for lanes in (1, 8))
    assert eight.resources.dsp == 8 * one.resources.dsp
    assert eight.total_cycles > one.total_cycles / 2
    reasons = [loop.ii_reason for loop in eight.loops if loop.ii and loop.ii > 1]
    assert reasons and all("dependence" in reason for reason in reasons)


def test_unrolling_after_the_interchange_divides_the_cycles():
    one, eight = (product(paper("enc") | {"product_lanes": lanes}) for lanes in (1, 8))
    assert eight.resources.dsp == 8 * one.resources.dsp
    assert one.total_cycles < 1.01 * TERMS
    assert eight.total_cycles < one.total_cycles / 7.5


def test_the_rewritten_encapsulation_needs_no_dsp_and_beats_the_baseline_50_times():
    baseline, rewritten = built("enc", {}), built("enc", REWRITTEN)
    assert rewritten.resources.dsp == 0
    assert {loop.ii for module in rewritten.modules for loop in module.loops if loop.pipelined} == {1}
    assert 50 * rewritten.cycles * area(rewritten.resources) < baseline.cycles * area(baseline.resources)


def test_rotation_by_digits_takes_one_turn_for_a_ternary_operand_and_no_dsp():
    result = built("dec", ROTATING)
    turns = 6 * (1 + 1 + 7)
    assert result.resources.dsp == 0
    assert modules(result, "poly_rq_mul")[0].total_cycles == pytest.approx(turns * 701, rel=0.04)


def test_the_lane_sponge_is_one_smaller_core_that_hashes_the_ciphertext_beside_a_product():
    lanes, by_bytes = built("dec", ROTATING), built("dec", ROTATING | {"sponge": "bytes"})
    assert [module.instances for module in modules(lanes, "keccak_lanes")] == [1]
    assert lanes.resources.lut < by_bytes.resources.lut
    assert lanes.cycles < by_bytes.cycles


def test_a_multiplier_per_call_has_more_dsps_than_one_per_caller():
    per_caller, per_call = (built("keygen", {"multiplier": each}) for each in ("per_caller", "per_call"))
    assert per_call.resources.dsp == 3 * per_caller.resources.dsp


@pytest.mark.parametrize(("multiplier", "count"), [("per_caller", 3), ("shared", 1)])
@pytest.mark.parametrize("operation", ["keygen", "dec"])
def test_the_number_of_multipliers(operation, multiplier, count):
    result = built(operation, paper(operation) | {"product_lanes": 1, "multiplier": multiplier})
    assert instances(result, "poly_rq_mul") == count


@pytest.mark.parametrize(
    ("passes", "core", "count"),
    [("separate", "per_hash", 2), ("separate", "shared", 1), ("fused", "per_hash", 1)],
)
def test_the_number_of_keccak_cores(passes, core, count):
    result = built("dec", REWRITTEN | {"systolic_lanes": 4, "linear_passes": passes, "keccak_core": core})
    assert instances(result, "keccak_sponge") == count


def test_lanes_divide_the_cycles_of_the_fused_inversions():
    cycles = {}
    for lanes in (1, 16):
        result = built("keygen", REWRITTEN | {"systolic_lanes": 4, "inversion_lanes": lanes})
        cycles[lanes] = modules(result, "poly_s3_inv")[0].total_cycles
    assert cycles[1] < 1.01 * 1399 * 701
    assert cycles[16] < cycles[1] / 14
