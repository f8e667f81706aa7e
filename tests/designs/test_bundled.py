"""Every bundled design, quickly. `make random-variants` goes further."""

import pytest

from dse.config import bundled_configs, load_config
from dse.designs import Instance, Space, bundled_designs, load_design
from dse.programs.scheduler import drafting
from dse.verify import build_kernel, run_gate
from tests.support.variants import covering, lint


@pytest.fixture(params=bundled_designs())
def instance(request):
    design = load_design(request.param)
    return Instance(design, design.default_param_set)


def test_lint_finds_nothing(instance):
    unseen, operations = list(instance.design.switches.values()), []
    while unseen:  # As few operations as reach every switch.
        operations.append(
            max(instance.design.operations, key=lambda name: sum(name in s.operations for s in unseen))
        )
        unseen = [switch for switch in unseen if operations[-1] not in switch.operations]
    assert lint(instance, operations) == []


def test_every_value_of_every_switch_passes_the_gate(instance):
    for variant in covering([Space(instance, operation) for operation in instance.design.operations]):
        with drafting():
            verdict = run_gate(build_kernel(instance, variant))
        assert verdict.ok, f"{variant.operation} {variant.changed}: {verdict.reason}"


@pytest.mark.parametrize("name", bundled_configs())
def test_presets_are_variants_in_every_parameter_set(name):
    design = load_config(name).design
    for param_set in design.param_sets:
        instance = Instance(design, param_set)
        for operation in design.operations:
            space = Space(instance, operation)
            for preset in design.presets.values():
                assert space.variant(preset.values(param_set, operation), preset.where) in space
