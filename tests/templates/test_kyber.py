"""The Kyber and ML-KEM designs: their answers, and what their switches do to the hardware."""

import ctypes
import random
import re
from copy import copy
from dataclasses import replace
from functools import cache

import pytest
from kyber_py import kyber, ml_kem

from dse.config import load_config
from dse.csource.lexer import without_comments
from dse.designs import render
from dse.verify import read_vectors, run_gate, verify_variant
from tests.templates.harness import (
    edited,
    flawless,
    instances,
    kem_records_digest,
    library,
    official_kem_cases,
    published_digests,
    schedule,
    source_of,
    without_static,
)

Q = 3329
LEVELS = [512, 768, 1024]
OPERATIONS = ["keygen", "enc", "dec"]
REWRITTEN = {
    "ntt_memory": "partitioned",
    "ntt_butterflies": 4,
    "keccak_state": "registers",
    "matrix": "streamed",
    "sampling": "direct",
    "multipliers": "constants_in_fabric",
}
FORMS = {"baseline": ("baseline", {}), "paper": ("paper", {}), "rewritten": ("paper", REWRITTEN)}


@cache
def config(param_set="kyber768"):
    return load_config("ml-kem" if param_set.startswith("ml") else "kyber", param_set=param_set)


def rendered(operation, form, param_set="kyber768"):
    chosen = config(param_set)
    return render(chosen.instance, chosen.variant(operation, *FORMS[form]))


def source(*which):
    return source_of(rendered(*which))


class Kem:
    """The three tops, each giving its status and then its outputs, which start as 0xEE."""

    def __init__(self, form, param_set, folder):
        self._sizes = config(param_set).instance.constants
        self._keygen, self._enc, self._dec = (
            library(source(operation, form, param_set), folder / f"{operation}.so")
            for operation in OPERATIONS
        )

    def keygen(self, coins):
        return self._call(self._keygen.crypto_kem_keypair, ["pk_bytes", "sk_bytes"], coins)

    def enc(self, pk, coins):
        return self._call(self._enc.crypto_kem_enc, ["ct_bytes", "ss_bytes"], pk, coins)

    def dec(self, ct, sk):
        return self._call(self._dec.crypto_kem_dec, ["ss_bytes"], ct, sk)

    def _call(self, top, sizes, *inputs):
        lengths = [self._sizes.get(name, 32) for name in sizes]
        outputs = [ctypes.create_string_buffer(b"\xee" * length, length) for length in lengths]
        return top(*outputs, *inputs), *(output.raw for output in outputs)


def assert_passes(cases, form, param_set):
    for operation in OPERATIONS:
        assert run_gate(replace(rendered(operation, form, param_set), gate=cases[operation])).reason is None


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("form", ["baseline", "rewritten"])
def test_official_records_and_tampered_ciphertexts(shared, level, form):
    param_set = f"kyber{level}"
    assert_passes(official_kem_cases(shared, config(param_set).instance), form, param_set)


@pytest.mark.parametrize("level", LEVELS)
def test_all_100_records_have_the_published_digest(shared, level):
    published = published_digests(shared, f"kyber{level}")["all_records"]["sha256"]
    assert kem_records_digest(config(f"kyber{level}").instance) == published


@pytest.mark.parametrize("level", LEVELS)
def test_every_acvp_case_of_ml_kem(shared, level):
    param_set = f"ml-kem-{level}"
    vectors = read_vectors(shared / "kat" / f"{param_set}.json", config(param_set).instance)
    assert [len(vectors.cases[operation]) for operation in OPERATIONS] == [3, 5, 5]
    assert_passes(vectors.cases, "baseline", param_set)


@pytest.mark.parametrize("level, form", list(zip(LEVELS, ["rewritten", "paper", "baseline"], strict=True)))
def test_ml_kem_agrees_with_kyber_py_and_refuses_bad_keys(level, form, tmp_path):
    ours, peer = Kem(form, f"ml-kem-{level}", tmp_path), getattr(ml_kem, f"ML_KEM_{level}")
    draw = random.Random(level)
    for _ in range(8):
        seed, m = draw.randbytes(64), draw.randbytes(32)
        pk, sk = peer.key_derive(seed)
        ss, ct = peer._encaps_internal(pk, m)
        forged = draw.randbytes(len(ct))
        assert ours.keygen(seed) == (0, pk, sk)
        assert ours.enc(pk, m) == (0, ct, ss)
        assert ours.dec(ct, sk) == (0, ss)
        assert ours.dec(forged, sk) == (0, peer.decaps(sk, forged))
    assert ours.enc(b"\xff\xff" + pk[2:], m) == (-1, b"\xee" * len(ct), b"\xee" * 32)
    assert ours.dec(ct, sk[:-64] + bytes(32) + sk[-32:]) == (-1, b"\xee" * 32)


@pytest.mark.parametrize("form", ["baseline", "paper"])
def test_round_3_takes_a_key_of_the_largest_12_bit_values(form, tmp_path):
    """Round 3 has no key check, so the stated ranges must hold up to 4095."""
    encapsulate = library(source("enc", form, "kyber1024"), tmp_path / "enc.so").crypto_kem_enc
    peer = copy(kyber.Kyber1024)
    pk, coins = b"\xff" * 1568, bytes(range(32))
    peer.random_bytes = lambda _: coins
    ct, ss = ctypes.create_string_buffer(1568), ctypes.create_string_buffer(32)
    encapsulate(ct, ss, pk, coins)
    assert (ss.raw, ct.raw) == peer.encaps(pk)


@pytest.mark.parametrize("param_set, widths", [("kyber768", [1, 4, 10]), ("kyber1024", [5, 11])])
def test_reductions_and_compression_over_their_whole_ranges(param_set, widths, tmp_path):
    field = library(without_static(source("dec", "paper", param_set)), tmp_path / "field.so")
    field.barrett.restype = field.scale.restype = ctypes.c_int16
    for a in range(-(2**16), 2**16 + 1):
        assert abs(reduced := field.barrett(a)) <= (Q + 1) // 2 and (reduced - a) % Q == 0
    for a in range(-(2**15), 2**15):
        assert abs(scaled := field.scale(a)) < Q and (scaled - 512 * a) % Q == 0
    for width in widths:
        compress = getattr(field, f"compress_{width}")
        compress.restype = ctypes.c_uint16
        for a in range(1 - 2 * Q, 2 * Q):
            assert compress(a) == ((a % Q << width) + Q // 2) // Q % 2**width


@pytest.mark.parametrize("operation", ["enc", "dec"])
def test_malformed_keys_under_the_sanitizers(operation):
    chosen = config("ml-kem-512")
    check = verify_variant(chosen.instance, chosen.variant(operation, *FORMS["rewritten"]))
    assert check.verdict.reason is None
    assert sum(case.returns == -1 for case in check.cases) >= 4


@pytest.mark.parametrize(
    "operation, right, wrong",
    [
        ("keygen", "more_blocks: while (count < N)", "while (0)"),
        ("enc", "found |= field >= Q;", "found |= field > Q;"),
        ("dec", "sk + SK_HASH, SEED_BYTES))", "sk + SK_HASH, SEED_BYTES - 1))"),
        ("dec", "difference |= encode_v(", "encode_v("),
    ],
)
def test_the_gate_misses_no_rare_path(operation, right, wrong):
    chosen = config("ml-kem-512")
    kernel = chosen.kernel(chosen.variant(operation, "paper"))
    assert run_gate(edited(kernel, {right: wrong})).outcome == "wrong"


@pytest.mark.parametrize("operation", OPERATIONS)
def test_nothing_divides_a_variable(operation):
    for form in FORMS:
        code = without_comments(source(operation, form))
        dividends = set(re.findall(r"(\([^()]*\)|\w+) [/%] ", code))
        assert all(re.fullmatch(r"[A-Z0-9_(+) ]+|rate", dividend) for dividend in dividends), dividends


@cache
def hardware(operation, preset, **switches):
    return flawless(schedule(config().kernel(config().variant(operation, preset, switches))))


def butterfly_loops(result):
    return [loop for module in result.modules for loop in module.loops if loop.name.endswith("butterflies")]


def test_paper_has_one_of_each_unit_and_beats_the_baseline():
    baseline, paper = hardware("dec", "baseline"), hardware("dec", "paper")
    for function in ("keccak_sponge", "ntt", "inverse_ntt", "multiply_add"):
        assert instances(paper, function) == 1, function
    assert instances(baseline, "keccak_permute") > 4 and instances(baseline, "inverse_ntt") > 1
    assert min(loop.ii for loop in butterfly_loops(baseline)) > 8
    assert paper.cycles < baseline.cycles / 2
    for resource in ("lut", "ff", "dsp", "bram_18k"):
        assert getattr(paper.resources, resource) < getattr(baseline.resources, resource) / 2


@pytest.mark.parametrize(
    "switches, ii, trips",
    [
        ({}, 2, 128),
        ({"ntt_memory": "second"}, 1, 128),
        ({"ntt_memory": "partitioned"}, 1, 7 * 128),
        ({"ntt_memory": "partitioned", "ntt_butterflies": 8}, 1, 128 // 8),
    ],
)
def test_the_flat_transforms_reach_their_ii(switches, ii, trips):
    loops = butterfly_loops(hardware("dec", "paper", **switches))
    assert [(loop.ii, loop.trips_max) for loop in loops] == [(ii, trips)] * 2


def test_streaming_saves_memory_and_fabric_saves_every_dsp():
    paper, lean = hardware("dec", "paper"), hardware("dec", "paper", matrix="streamed", multipliers="fabric")
    assert lean.resources.bram_18k < paper.resources.bram_18k
    assert lean.resources.dsp == 0 < paper.resources.dsp


def test_a_comparison_that_exits_early_is_refused():
    chosen = config().variant("dec", "paper", {"linear_passes": "separate"})
    kernel = config().kernel(chosen)
    loop = "compare: for (int i = 0; i < length"
    leaky = edited(kernel, {loop: loop + " && !difference"})
    assert run_gate(leaky).ok
    assert schedule(kernel).status == "ok"
    refusal = schedule(leaky)
    assert refusal.status == "wrong" and "timing leak" in refusal.reason and "compare:" in refusal.reason


def test_one_2x2_unit_serves_both_directions_and_k_red_saves_multipliers():
    paper, unit = hardware("dec", "paper"), hardware("dec", "paper", ntt_2x2=True, reduction="k_red")
    assert instances(unit, "transform") == 1
    assert unit.cycles < 0.8 * paper.cycles and unit.resources.dsp < 0.6 * paper.resources.dsp


@pytest.mark.parametrize("reduction, radix", [("k_red", 2**16), ("barrett", 1)])
def test_each_reduction_keeps_a_product_in_its_stated_range(reduction, radix, tmp_path):
    chosen = config()
    text = source_of(render(chosen.instance, chosen.variant("enc", "paper", {"reduction": reduction})))
    reduce = library(without_static(text), tmp_path / "field.so").reduce_product
    reduce.restype = ctypes.c_int16
    for a in range(-(2**16) * Q, 2**16 * Q, 9973):
        bound = 3 * Q / 4 if radix == 1 else abs(a) / radix + Q / 2 + 14
        assert abs(reduced := reduce(a)) <= bound and (reduced * radix - a) % Q == 0
