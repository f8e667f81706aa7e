"""The Saber design: its answers, and what its switches do to the hardware."""

import json
import re
from dataclasses import replace
from functools import cache

import pytest

from dse.config import load_config
from dse.designs import lint, render
from dse.designs.c_text import without_comments
from dse.designs.coverage import covering
from dse.kernel import Case
from dse.verify import read_vectors, run_gate, verify_variant

SETS = ["lightsaber", "saber", "firesaber"]
OPERATIONS = ["keygen", "enc", "dec"]
SCHOOLBOOK = {"product": "schoolbook", "schoolbook_lanes": 16}


@cache
def config(param_set="saber"):
    return load_config("saber", param_set=param_set)


def paper(**changes):
    return {**config().design.preset("paper").values("saber", "dec"), **changes}


def variant(operation, switches, param_set="saber"):
    return config(param_set).space(operation).variant(switches)


@pytest.mark.parametrize("param_set", SETS)
@pytest.mark.parametrize("switches", [{}, SCHOOLBOOK], ids=["baseline", "schoolbook"])
def test_official_records_and_tampered_ciphertexts(shared, param_set, switches):
    instance = config(param_set).instance
    cases = dict(read_vectors(shared / "kat" / f"{param_set}.rsp", instance).cases)
    for entry in json.loads((shared / "kat" / "tampered.json").read_text())["cases"]:
        if entry["set"] == param_set:
            sk, ct, ss = (bytes.fromhex(entry[name]) for name in ("sk", "ct", "ss"))
            cases["dec"] += (Case(f"tampered at {entry['offset']}", {"sk": sk, "ct": ct}, {"ss": ss}, 0),)
    assert [len(cases[operation]) for operation in OPERATIONS] == [3, 3, 5]
    for operation in OPERATIONS:
        kernel = render(instance, variant(operation, switches, param_set))
        assert run_gate(replace(kernel, gate=cases[operation])).reason is None


@pytest.mark.parametrize(
    ("param_set", "operation", "changes"),
    [("lightsaber", "dec", SCHOOLBOOK), ("saber", "keygen", {}), ("firesaber", "enc", {})],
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
        (text,) = render(config().instance, variant(operation, switches)).sources.values()
        return without_comments(text)

    assert "#pragma" not in source({})
    for switches in ({}, paper(), SCHOOLBOOK):
        assert set(re.findall(r"(\w+|\)) [/%] ", source(switches))) <= {
            *("N", "LIMB", "ETA", "LOG_Q", "LOG_P", "LOG_T", "rate")
        }


@pytest.mark.parametrize("bound", ["i = 1; i < CT_BYTES;", "i = 0; i < CT_BYTES - 1;"])
def test_the_gate_sees_a_comparison_that_skips_an_end(bound):
    kernel = config().kernel(variant("dec", {}))
    ((name, text),) = kernel.sources.items()
    broken = text.replace("i = 0; i < CT_BYTES;", bound)
    assert run_gate(replace(kernel, sources={name: broken})).outcome == "wrong"
