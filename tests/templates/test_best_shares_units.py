"""Under Vitis's rule for clones each unit of `best` is built once, and no output is read."""

from collections import Counter

import pytest

from dse.config import load_config
from dse.designs import render
from dse.hls import Target, compile_c
from dse.hls.ir.storage import Memory

LIBRARY = {"sponge", "sampler", "arithmetic", "ports"}
DPU = {"keccak_lanes", "hash", "keep", "load_seeds", "sample", "unpack", "run_array", "pack"}
UNITS = {
    **dict.fromkeys(("kyber", "ml-kem", "saber", "dilithium", "ml-dsa"), LIBRARY),
    "ntru": {"poly_rq_mul"},
    "ntru_mul": {"multiply"},
}
OTHERS = [
    ("kyber", "kyber512", "dec", {"sponge_cores": 2}),
    ("saber", "lightsaber", "enc", {"overlap": False, "sponge_state": "ram"}),
    ("dilithium", "dilithium2", "verify", {"architecture": "dpu"}),
    ("ml-dsa", "ml-dsa-87", "sign", {"architecture": "dpu"}),
    ("ntru", "ntruhps2048509", "dec", {"rotation_folds": 32, "buffers": "separate"}),
    ("ntru", None, "dec", {"rotation_folds": 32, "sponge": "bytes", "keccak_core": "shared"}),
    ("ntru_mul", "ntru-pke-443", "mul", {"product_terms": "multiply", "rotation_folds": 32}),
]
# Kyber and Dilithium have the programs of the two standards, with few steps changed.
PRESETS = [
    (design, None, operation, {})
    for design in UNITS
    if design not in ("kyber", "dilithium")
    for operation in load_config(design).operations
]


def compiled(design, param_set, operation, switches, preset="best"):
    config = load_config(design, param_set=param_set)
    kernel = render(config.instance, config.variant(operation, preset, switches))
    return kernel, compile_c(kernel.sources, kernel.top, Target(3.3, auto_pipeline=kernel.auto_pipeline))


def built_once(design):
    """The functions that the top calls, directly or not, after checking that none has a second instance."""
    counts = Counter(each.module.function for module in design.modules for each in module.instances)
    assert [function for function, count in counts.items() if count > 1] == []
    return set(counts)


def outputs_read(kernel, design):
    return [
        argument.name
        for argument, (_, _, target) in zip(kernel.arguments, design.top.parameters, strict=True)
        if argument.direction == "out"
        and isinstance(target, Memory)
        and any(bank.reading for bank in target.banks)
    ]


@pytest.mark.parametrize(("name", "param_set", "operation", "switches"), PRESETS + OTHERS)
def test_every_unit_is_built_once_and_no_output_is_read(name, param_set, operation, switches):
    kernel, design = compiled(name, param_set, operation, switches)
    assert design.warnings == ()
    assert built_once(design) >= (DPU if switches.get("architecture") == "dpu" else UNITS[name])
    assert outputs_read(kernel, design) == []


@pytest.mark.parametrize("preset", ["baseline", "directives", "paper"])
@pytest.mark.parametrize("name", ["ntt", "ntru_mul"])
def test_no_other_preset_of_the_products_has_a_clone_or_reads_its_output(name, preset):
    for operation in load_config(name).operations:
        folded = {"rotation_folds": 16} if (name, preset) == ("ntru_mul", "paper") else {}
        kernel, design = compiled(name, None, operation, folded, preset)
        assert design.warnings == ()
        built_once(design)
        assert outputs_read(kernel, design) == []
