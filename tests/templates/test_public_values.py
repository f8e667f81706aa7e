"""What the bundled designs declare public is needed, and hides no secret."""

import re
from dataclasses import replace

import pytest

from dse.build.choice import Choice
from dse.config import load_config
from tests.templates.harness import edited, schedule, source_of

DECLARING = [
    ("ml-kem", "keygen", "paper"),
    ("ml-kem", "keygen", "best"),
    ("ml-dsa", "keygen", "paper"),
    ("ml-dsa", "keygen", "best"),
    ("dilithium", "sign", "paper"),
]


def kernel_of(design, operation, preset):
    config = load_config(design)
    kernel = config.kernel(Choice(preset).resolve(config, operation, print).variant)
    return replace(kernel, workload=kernel.gate[:1])


@pytest.mark.parametrize("choice", DECLARING, ids="-".join)
def test_an_operation_passes_only_with_its_declarations(choice):
    kernel = kernel_of(*choice)
    assert "declared public" in schedule(kernel).assurances[-1]
    undeclared = schedule(edited(kernel, {"#pragma DSE PUBLIC": "//"}))
    assert undeclared.status == "wrong" and "timing leak" in undeclared.reason


@pytest.mark.parametrize("choice", DECLARING[:4], ids="-".join)
def test_the_secret_key_stays_secret_beside_the_public_seed(choice):
    kernel = kernel_of(*choice)
    end = re.search(r"[^\n]*\n    return [^\n]*;\n}\s*$", source_of(kernel))[0]
    leak = "for (int i = 0; i < (sk[200] & 3); i++) sk[0] = 0;\n    return "
    result = schedule(edited(kernel, {end: end.replace("return ", leak)}))
    assert result.status == "wrong" and "sk[200]" in result.reason


@pytest.mark.parametrize("operation", ["enc", "dec"])
def test_a_matrix_from_the_public_key_needs_no_declaration(operation):
    kernel = kernel_of("ml-kem", operation, "best")
    assert not kernel.public and schedule(kernel).assurances[-1].startswith("no secret reaches")


def test_cycles_that_vary_with_a_public_value_are_averaged_over_more_records():
    config = load_config("ml-kem")
    sizes = [len(config.kernel(config.space(each).variant()).workload) for each in ("keygen", "enc")]
    assert sizes == [8, 3]


def test_a_sampler_that_rejects_nothing_of_the_matrix_in_the_cases_is_no_leak():
    assert schedule(kernel_of("ml-dsa", "keygen", "fast")).status == "ok"
