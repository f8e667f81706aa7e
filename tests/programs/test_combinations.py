"""Seeded combinations of the units' switches. `make random-variants` tries more, in every operation."""

import pytest

from dse.config import load_config
from dse.verify import run_gate
from tests.support.variants import on_the_library

SETS = [
    (design, param_set)
    for design in ("kyber", "ml-kem", "saber", "dilithium", "ml-dsa")
    for param_set in load_config(design).design.param_sets
    if not param_set.endswith("-any")
]


@pytest.mark.parametrize("number", range(len(SETS)), ids=[param_set for _, param_set in SETS])
def test_a_drawn_variant_passes_the_gate(number):
    design, param_set = SETS[number]
    config = load_config(design, param_set=param_set)
    operation = config.operations[(number + number // 3 + 1) % 3]
    (variant,) = on_the_library(config.space(operation)).sample(1, number)
    assert run_gate(config.kernel(variant)).reason is None, (operation, variant.changed)
