"""Under Vitis's rule for clones `paper` shares what it says, and no variant reads an output."""

from collections import Counter

import pytest

from dse.backends.builtin import blackboxes
from dse.config import load_config
from dse.designs import render
from dse.hls import Target, compile_c
from tests.templates.harness import besides_intervals
from tests.templates.test_best_shares_units import outputs_read

KYBER = {"ntt", "inverse_ntt", "multiply_add", "noise_2_from_bytes"}
DILITHIUM = {"ntt", "inverse_ntt", "multiply_add"}
UNITS = {
    "kyber": KYBER,
    "ml-kem": KYBER,
    "saber": {"inner_product"},
    "dilithium": DILITHIUM,
    "ml-dsa": DILITHIUM,
    "ntru": set(),
}
OPERATIONS = [(name, operation) for name in UNITS for operation in load_config(name).operations]
# The default set in each operation, and each other set in the operation that has the most calls.
PAPERS = [(name, None, operation) for name, operation in OPERATIONS] + [
    (name, param_set, "sign" if "sign" in config.operations else "dec")
    for name in UNITS
    for config in [load_config(name)]
    for param_set in config.design.param_sets
    if param_set != config.param_set and not param_set.endswith("-any")
]


def compiled(name, param_set, operation, preset, switches=None):
    config = load_config(name, param_set=param_set)
    kernel = render(config.instance, config.variant(operation, preset, switches or {}))
    target = Target(3.3, auto_pipeline=kernel.auto_pipeline)
    return kernel, compile_c(kernel.sources, kernel.top, target, blackboxes=blackboxes.for_compiler(kernel))


def instances_below(module):
    counts = Counter()
    for instance in module.instances:
        counts += instances_below(instance.module) + Counter([instance.module.function])
    return counts


@pytest.mark.parametrize(("name", "param_set", "operation"), PAPERS)
def test_paper_has_one_permutation_and_one_of_each_unit(name, param_set, operation):
    kernel, design = compiled(name, param_set, operation, "paper")
    counts = instances_below(design.top)
    assert besides_intervals(design.warnings) == ()
    assert outputs_read(kernel, design) == []
    # Saber's secret has a core of its own, as in the paper, and NTRU's keygen hashes nothing.
    cores = 2 if name == "saber" else 0 if (name, operation) == ("ntru", "keygen") else 1
    assert (counts["keccak_sponge"], counts["keccak_permute"]) == (cores, 0)
    needed = UNITS[name] - ({"inverse_ntt"} if operation == "keygen" and UNITS[name] is KYBER else set())
    assert {unit: counts[unit] for unit in needed} == dict.fromkeys(needed, 1)


@pytest.mark.parametrize(
    ("name", "operation", "switches", "unit"),
    [
        ("kyber", "dec", {"ntt_2x2": True, "linear_passes": "separate"}, "transform"),
        ("kyber", "dec", {"matrix": "streamed", "linear_passes": "separate"}, "poly_multiply"),
        ("kyber", "keygen", {"ntt_memory": "second", "sampling": "direct"}, "ntt_layer"),
        ("ml-kem", "dec", {"keccak_core": "per_hash", "keccak_state": "registers"}, "sample_noise_2"),
        ("saber", "dec", {"generation": "in_sequence", "keccak_state": "registers"}, "keccak_sponge"),
        ("dilithium", "sign", {"matrix": "streamed", "buffers": "separate"}, "multiply_add"),
        ("dilithium", "verify", {"ntt_memory": "second", "buffers": "separate"}, "ntt_layer"),
        ("ntru", "dec", {"multiplier": "shared", "product_lanes": 2}, "poly_rq_mul"),
    ],
)
def test_sharing_survives_the_other_switches(name, operation, switches, unit):
    _, design = compiled(name, None, operation, "paper", switches)
    assert besides_intervals(design.warnings) == ()
    assert instances_below(design.top)[unit] == 1


def test_a_directive_cannot_share_among_the_reference_s_arrays_and_says_so():
    _, design = compiled("kyber", None, "enc", "paper", {"buffers": "separate"})
    counts = instances_below(design.top)
    assert (counts["keccak_sponge"], counts["inverse_ntt"]) == (1, 2)
    assert any("'inverse_ntt' is built 2 times" in warning for warning in design.warnings)


@pytest.mark.parametrize(("name", "operation"), [each for each in OPERATIONS if each[1] != "verify"])
def test_the_baseline_reads_no_output(name, operation):
    """`directives` has the same C."""
    assert outputs_read(*compiled(name, None, operation, "baseline", {"auto_pipeline": False})) == []
