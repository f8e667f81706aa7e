"""The DPU of Dilithium and ML-DSA: its answers, its rare paths, and that its units do run side by side."""

import ctypes

import pytest

from dse.config import load_config
from dse.designs import render
from dse.verify import build_kernel, run_gate, verify_variant
from dse.verify.kernels import oracle_of
from tests.templates.harness import edited, evaluate, flawless, library, source_of
from tests.templates.test_dilithium import instance, variant


def dpu(elements=4):
    return {"architecture": "dpu", "dpu_elements": elements, "keccak_rounds": 1}


def gate(param_set, operation, elements, changes):
    kernel = build_kernel(instance(param_set), variant(param_set, operation, dpu(elements)))
    return run_gate(edited(kernel, changes))


@pytest.mark.parametrize("operation", ["sign", "verify"])
def test_rare_and_malformed_cases_under_the_sanitizers(operation):
    check = verify_variant(instance("ml-dsa-44"), variant("ml-dsa-44", operation, dpu()))
    assert check.verdict.reason is None
    assert {"omega hints", "the largest z", "mlen = 8193"} <= {case.name for case in check.cases}


@pytest.mark.parametrize(
    ("param_set", "operation", "elements"),
    [("dilithium5", "keygen", 256), ("dilithium3", "sign", 16), ("ml-dsa-87", "verify", 128)],
)
def test_wide_arrays_whose_samplers_always_fall_short(param_set, operation, elements):
    """Real batches fall short once in 140,000 secrets or less often, so these are cut to make them."""
    changes = {"(5 * SHAKE128_LANES)": "(4 * SHAKE128_LANES)"}
    if operation == "keygen":
        changes["(2 * SHAKE256_LANES)"] = "SHAKE256_LANES"
    assert gate(param_set, operation, elements, changes).reason is None


def test_a_challenge_that_needs_a_second_block(tmp_path):
    """No known input needs one, so both architectures are made to skip most of the first."""
    sk = oracle_of(instance("dilithium2")).records()[0]["sk"]
    skips = [({}, {"next = 8;": "next = 120;"}), (dpu(), {"is_first ? 8 : 0": "is_first ? 120 : 0"})]
    signatures = []
    for number, (switches, changes) in enumerate(skips):
        kernel = render(instance("dilithium2"), variant("dilithium2", "sign", switches))
        compiled = library(source_of(edited(kernel, changes)), tmp_path / f"{number}.so", flags=())
        sig = ctypes.create_string_buffer(2420)
        assert compiled.crypto_sign_signature(sig, b"message", 7, sk) == 0
        signatures.append(sig.raw)
    assert signatures[0] == signatures[1]


@pytest.mark.parametrize(
    ("operation", "check", "broken"),
    [
        ("sign", "reaches(value, GAMMA2)", "0"),
        ("verify", "place <= before", "place < before"),
        ("verify", "place != 0", "0"),
    ],
)
def test_the_gate_misses_no_weakened_check(operation, check, broken):
    assert gate("dilithium2", operation, 4, {check: broken}).outcome == "wrong"


def test_key_generation_takes_little_longer_than_its_sponge():
    """The matrix, the secrets and the public key need about 10,000 cycles of it."""
    config = load_config("dilithium")
    assert flawless(evaluate(config.kernel(config.variant("keygen", values=dpu())))).cycles < 13_000
