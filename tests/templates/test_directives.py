"""The directives on the baselines' C must do to the hardware what they say, or `thesis` proves nothing."""

from dataclasses import replace

import pytest

from dse.config import bundled_configs, load_config
from dse.config.restriction import directives_only
from dse.designs import value_text
from tests.support.paths import ROOT
from tests.templates.harness import evaluate, flawless, instances


def build(design, operation, **switches):
    config = load_config(design)
    variant = config.variant(operation, values={"pipeline": True, **switches})
    return flawless(evaluate(config.kernel(variant)))


def loops(result, name):
    return [loop for module in result.modules for loop in module.loops if loop.name == name]


def test_pragmas_alone_give_kyber_one_permutation_and_flat_layers():
    result = build(
        "kyber",
        "keygen",
        keccak_allocation="shared",
        stream_partition=True,
        keccak_storage="lutram",
        ntt_independent=True,
        ntt_unroll=True,
    )
    assert instances(result, "keccak_permute") == 1
    assert {loop.ii for loop in loops(result, "squeeze_lanes")} == {1}
    # The first of the seven layers has one block, and so nothing to flatten.
    assert [(loop.ii, loop.trips_max) for loop in loops(result, "blocks_butterflies")] == [(2, 128)] * 6


def test_ntru_merges_and_unrolls_the_division_step():
    merged = loops(
        build("ntru", "keygen", loop_merge=True, inversion_unroll=4), "swap_pairs_update_g_update_w"
    )
    assert [(loop.ii, loop.trips_max) for loop in merged] == [(1, 176)] * 2


@pytest.mark.parametrize(
    "name", [name for name in bundled_configs() if "directives" in load_config(name).design.presets]
)
def test_the_preset_directives_sets_no_code_switch(name):
    config = directives_only(replace(load_config(name), switches={}))
    for operation in config.operations:
        variant = config.variant(operation, "directives")
        assert variant.changed
        assert variant in config.space(operation)


@pytest.mark.parametrize("name", ["ntru", "saber", "kyber", "dilithium"])
def test_each_value_of_each_switch_has_a_measured_effect(name):
    table = (ROOT / "results" / "reference" / "effects" / f"{name}.md").read_text(encoding="utf-8")
    switches = load_config(name).design.switches.values()
    rows = [f"\n| `{switch.name}={value_text(value)}` |" for switch in switches for value in switch.values]
    assert [row for row in rows if row not in table] == []
