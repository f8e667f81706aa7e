"""The Falcon design: its answers, and that the gate has a case for each refusal."""

from dataclasses import replace
from functools import cache

import pytest

from dse.config import load_config
from dse.errors import InputError
from dse.verify import read_vectors, run_gate
from dse.verify.kernels import oracle_of
from tests.templates.harness import edited

SETS = ["falcon-512", "falcon-1024"]
SMALL = {"architecture": "units", "overlap": False, "sponge_state": "ram", "butterflies": 1}
WIDE = {
    "architecture": "units",
    "butterflies": 16,
    "packer_width": 4,
    "sampler_width": 4,
    "argument_bytes": 8,
}


@cache
def config(param_set="falcon-512"):
    return load_config("falcon", param_set=param_set)


def kernel(switches, param_set="falcon-512"):
    return config(param_set).kernel(config(param_set).space("verify").variant(switches))


@pytest.mark.parametrize("param_set", SETS)
def test_the_model_agrees_with_the_outside_signatures_and_with_each_made_case(param_set):
    oracle = oracle_of(config(param_set).instance)
    cases = [*oracle.workload("verify"), *oracle.call("gate_cases", "verify")]
    answers = oracle.answered("verify", {case.name: case.inputs for case in cases})
    assert {case.name: case.returns for case in answers} == {case.name: case.returns for case in cases}


@pytest.mark.parametrize("param_set", SETS)
@pytest.mark.parametrize("switches", [{}, SMALL, WIDE], ids=["baseline", "small", "wide"])
def test_the_gate_and_the_official_records(shared, param_set, switches):
    path = shared / "kat" / "falcon" / f"{param_set.replace('-', '')}.rsp"
    records = read_vectors(path, config(param_set).instance).cases["verify"]
    built = kernel(switches, param_set)
    assert len(records) == 10 and run_gate(replace(built, gate=built.gate + records)).reason is None


@pytest.mark.parametrize(
    ("check", "without", "case"),
    [
        ("pk[0] != 0x09", "0", "the key's header"),
        ("sig[0] != 0x39", "0", "the header of an attached signature"),
        ("key_field >= PRIME", "key_field > PRIME", "a coefficient q in the key"),
        ("is_negative && magnitude == 0", "0", "minus zero"),
        ("zeros > 15", "0", "a magnitude that wraps"),
        ("rest != 0", "0", "a first leftover bit"),
        ("length != 666", "0", "one byte of padding"),
        ("byte != 0", "0", "a one in the first byte of padding"),
        ("*sum > 34034726", "*sum > 34034727", "a norm one over the bound"),
    ],
)
def test_a_core_without_one_check_accepts_its_case(check, without, case):
    broken = edited(kernel(SMALL), {check: without})
    cases = tuple(each for each in broken.gate if each.name.startswith(case))
    assert case in run_gate(replace(broken, gate=cases)).reason


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("pk = 0A\nsm = 00", "--param-set"),
        (f"pk = {'09' * 897}\nsm = 0005{'11' * 40}AB29", "an sm that is not"),
    ],
)
def test_a_record_that_is_not_this_sets_is_refused(tmp_path, lines, cause):
    (path := tmp_path / "v.rsp").write_text(f"count = 0\nmsg = AB\n{lines}\n")
    with pytest.raises(InputError, match=f"v.rsp:1: record 0 has .*{cause}"):
        read_vectors(path, config().instance)
