"""Kyber's and ML-KEM's `architecture: engines`, whose program is scheduled anew for each parameter set."""

import hashlib
from dataclasses import replace

import pytest

from dse.config import load_config
from dse.kernel import Case
from dse.verify import run_gate
from dse.verify.kernels import oracle_of


def with_last_byte_altered(config):
    record = oracle_of(config.instance).records()[0]
    ct, z = record["ct"][:-1] + bytes([record["ct"][-1] ^ 0x80]), record["sk"][-32:]
    tail = ct if config.design.name == "ml-kem" else hashlib.sha3_256(ct).digest()
    return Case(
        "last byte altered", {"ct": ct, "sk": record["sk"]}, {"ss": hashlib.shake_256(z + tail).digest(32)}, 0
    )


@pytest.mark.parametrize(
    "design, param_set, butterflies",
    [
        ("kyber", "kyber512", 2),
        ("kyber", "kyber768", 4),
        ("kyber", "kyber1024", 8),
        ("ml-kem", "ml-kem-512", 8),
        ("ml-kem", "ml-kem-768", 4),
        ("ml-kem", "ml-kem-1024", 2),
    ],
)
def test_every_parameter_set_passes_the_gate(design, param_set, butterflies):
    """The gate's own cases have a matrix that needs a second batch of blocks, and ML-KEM's malformed keys."""
    config = load_config(design, param_set=param_set)
    for operation in config.operations:
        variant = config.variant(operation, "best", {"engine_butterflies": butterflies})
        assert variant.values["architecture"] == "engines"
        kernel = config.kernel(variant)
        if operation == "dec":
            kernel = replace(kernel, gate=(*kernel.gate, with_last_byte_altered(config)))
        assert run_gate(kernel).reason is None, operation
