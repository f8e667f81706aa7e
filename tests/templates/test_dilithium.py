"""The Dilithium and ML-DSA designs: their answers, their workloads, and what their switches do."""

import hashlib
import random
import re
from dataclasses import replace
from functools import cache
from statistics import mean

import pytest
import yaml

from dse.config import load_config
from dse.csource.lexer import without_comments
from dse.designs import Instance, Space, render
from dse.verify import build_kernel, read_vectors, run_gate, verify_variant
from dse.verify.kernels import oracle_of
from dse.verify.oracles.signature import context_questions
from tests.slow.dilithium_cases import ORACLE, Peer
from tests.templates.harness import edited, published_digests, source_of

ROUND_3 = ["dilithium2", "dilithium3", "dilithium5"]
FIPS = ["ml-dsa-44", "ml-dsa-65", "ml-dsa-87"]
OPERATIONS = ["keygen", "sign", "verify"]
CHOSEN = yaml.safe_load(ORACLE.CASES.read_text())["param_sets"]
FUSED = {"linear_passes": "fused"}
REWRITTEN = FUSED | {
    "pipeline": True,
    "ntt_loops": "flat",
    "ntt_memory": "second",
    "keccak_rounds": 1,
    "keccak_state": "registers",
    "keccak_core": "shared",
    "buffers": "reused",
    "copies": "removed",
    "matrix": "streamed",
    "sampling": "direct",
}


@cache
def instance(param_set):
    return load_config("ml-dsa" if param_set in FIPS else "dilithium", param_set=param_set).instance


def variant(param_set, operation, switches):
    return Space(instance(param_set), operation).variant(switches)


def failure(param_set, operation, switches, cases):
    kernel = render(instance(param_set), variant(param_set, operation, switches))
    return run_gate(replace(kernel, gate=tuple(cases))).reason


def source(param_set, operation, switches):
    return source_of(render(instance(param_set), variant(param_set, operation, switches)))


@pytest.mark.parametrize("param_set", ROUND_3 + FIPS)
def test_official_vectors(shared, param_set):
    path = shared / "kat" / (param_set + (".json" if param_set in FIPS else ".rsp"))
    vectors = read_vectors(path, instance(param_set))
    assert vectors.skipped == 0
    assert [len(vectors.cases[operation]) for operation in OPERATIONS] == [
        3,
        3,
        5 if param_set in FIPS else 3,
    ]
    for operation in OPERATIONS:
        assert failure(param_set, operation, REWRITTEN, vectors.cases[operation]) is None


@pytest.mark.parametrize("param_set", ROUND_3)
def test_all_100_records_have_the_published_digest(shared, param_set):
    published = published_digests(shared, param_set)
    text = published["header"] + "\n\n"
    for count, record in enumerate(oracle_of(instance(param_set)).records()):
        seed, m, pk, sk, sig = (record[name].hex().upper() for name in ("seed", "m", "pk", "sk", "sig"))
        text += f"count = {count}\nseed = {seed}\nmlen = {len(m) // 2}\nmsg = {m}\npk = {pk}\nsk = {sk}\n"
        text += f"smlen = {len(sig + m) // 2}\nsm = {sig}{m}\n\n"
    assert hashlib.sha256(text.encode()).hexdigest() == published["whole_file"]["sha256"]


@pytest.mark.parametrize("param_set", FIPS)
def test_ml_dsa_agrees_with_dilithium_py(param_set):
    oracle, peer, generator = (
        oracle_of(instance(param_set)),
        Peer(instance(param_set)),
        random.Random(param_set),
    )
    coins, rnd, m, ctx = (generator.randbytes(size) for size in (32, 32, 8192, generator.randrange(256)))
    pk, sk = peer.keygen(coins)
    message = {"m": m, "mlen": len(m), "ctx": ctx, "ctxlen": len(ctx)}
    hedged, deterministic = peer.sign(sk, m, ctx, rnd), peer.sign(sk, m, ctx)
    case = oracle.context.case
    cases = {
        "keygen": [case("keygen", "random", {"coins": coins}, {"pk": pk, "sk": sk}, 0)],
        "sign": [
            case("sign", "hedged", {**message, "sk": sk, "rnd": rnd}, {"sig": hedged}, 0),
            case("sign", "deterministic", {**message, "sk": sk, "rnd": bytes(32)}, {"sig": deterministic}, 0),
        ],
        "verify": [case("verify", "hedged", {**message, "pk": pk, "sig": hedged}, returns=0)],
    }
    for operation in OPERATIONS:
        assert failure(param_set, operation, FUSED, cases[operation]) is None

    questions = context_questions(oracle.records())
    signatures = [
        peer.sign(each["sk"], each["m"], each.get("ctx", b""), each["sign_coins"]) for each in questions
    ]
    assert hashlib.sha256(b"".join(signatures)).hexdigest() == oracle.digests.hashes["context_signatures"]


@pytest.mark.parametrize(("param_set", "names"), [("dilithium2", 2), ("dilithium3", 1), ("ml-dsa-44", 2)])
def test_the_rare_rejections_in_the_gate_agree_with_dilithium_py(param_set, names):
    peer = Peer(instance(param_set))
    rare = [
        case for case in oracle_of(instance(param_set)).gate("sign") if case.name in CHOSEN[param_set]["rare"]
    ]
    assert len(rare) == names
    for case in rare:
        assert peer.sign(case.inputs["sk"], case.inputs["m"]) == case.expected["sig"]
        assert peer.attempts > 1


def test_dilithium_py_judges_the_crafted_signatures_alike():
    peer = Peer(instance("ml-dsa-44"))
    context = oracle_of(instance("ml-dsa-44")).context
    for case in ORACLE._malformed_hints(context) + ORACLE._z_at_its_limit(context):
        assert peer.verify(*(case.inputs[name] for name in ("pk", "m", "sig"))) == (case.returns == 0), (
            case.name
        )


@pytest.mark.parametrize(
    ("param_set", "switches"), [("dilithium2", {}), ("dilithium3", REWRITTEN), ("ml-dsa-44", FUSED)], ids=str
)
@pytest.mark.parametrize("operation", ["sign", "verify"])
def test_rare_and_malformed_cases_under_the_sanitizers(param_set, switches, operation):
    check = verify_variant(instance(param_set), variant(param_set, operation, switches))
    assert check.verdict.reason is None
    assert {"omega hints", "the largest z", "mlen = 8193"} <= {case.name for case in check.cases}


@pytest.mark.parametrize(
    ("operation", "switches", "check", "broken"),
    [
        ("sign", {}, "vector_k_reaches(h, GAMMA2)", "0"),
        ("sign", FUSED, "reaches(term, GAMMA2)", "0"),
        ("sign", FUSED, "hint_count > OMEGA", "hint_count > OMEGA + 1"),
        ("verify", {}, "place <= before", "place < before"),
        ("verify", FUSED, "stray != 0", "0"),
        ("verify", FUSED, "(a >= bound)", "(a > bound)"),
    ],
)
def test_the_gate_misses_no_weakened_check(operation, switches, check, broken):
    kernel = build_kernel(instance("dilithium2"), variant("dilithium2", operation, switches))
    assert run_gate(edited(kernel, {check: broken})).outcome == "wrong"


@pytest.mark.parametrize("param_set", ROUND_3 + FIPS)
def test_the_signing_workload_has_the_true_mean_of_attempts(param_set):
    chosen = CHOSEN[param_set]
    assert mean(chosen["attempts"]) == pytest.approx(chosen["true_mean_attempts"], rel=0.005)
    for most in (1, 3, 6, 12):
        share = 1 - (1 - 1 / chosen["true_mean_attempts"]) ** most
        assert sum(each <= most for each in chosen["attempts"]) == pytest.approx(32 * share, abs=1.5)
    workload = oracle_of(instance(param_set)).workload("sign")
    assert [case.inputs["m"] for case in workload] == [ORACLE.message(each) for each in chosen["workload"]]


def test_dilithium_py_takes_5_13_attempts_on_the_workload_of_dilithium3():
    peer, attempts = Peer(instance("dilithium3")), []
    for case in oracle_of(instance("dilithium3")).workload("sign"):
        assert peer.sign(case.inputs["sk"], case.inputs["m"]) == case.expected["sig"]
        attempts.append(peer.attempts)
    assert attempts == CHOSEN["dilithium3"]["attempts"]
    assert mean(attempts) == pytest.approx(5.13, rel=0.02)


@pytest.mark.parametrize("largest", [33, 100_000])
def test_the_largest_message_is_a_setting(largest):
    sized = Instance(instance("ml-dsa-44").design, "ml-dsa-44", {"max_message_bytes": largest})
    oracle, m = oracle_of(sized), random.Random(0).randbytes(largest)
    sk = oracle.records()[0]["sk"]
    cases = (
        oracle.context.case(
            "sign", "full", {"m": m, "mlen": largest, "sk": sk}, {"sig": Peer(sized).sign(sk, m)}, 0
        ),
        oracle.context.case("sign", "too long", {"m": m, "mlen": largest + 1, "sk": sk}, returns=-1),
    )
    kernel = build_kernel(sized, Space(sized, "sign").variant())
    assert len(kernel.workload) == 32
    assert run_gate(replace(kernel, gate=kernel.gate + cases)).reason is None


@pytest.mark.parametrize("param_set", ["dilithium2", "ml-dsa-65"])
@pytest.mark.parametrize("operation", OPERATIONS)
def test_the_baseline_has_only_trip_counts_and_nothing_divides_a_variable(param_set, operation):
    assert set(re.findall(r"#pragma HLS (\w+)", source(param_set, operation, {}))) == {"LOOP_TRIPCOUNT"}
    for switches in ({}, REWRITTEN):
        code = re.sub(r"#define.*", "", without_comments(source(param_set, operation, switches)))
        assert set(re.findall(r"(\w+|\)) [/%] ", code)) <= {"Q", "rate", "SHAKE128_RATE", "SHAKE256_RATE"}
