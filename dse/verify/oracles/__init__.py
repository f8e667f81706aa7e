"""Oracles say what the right answers are. A manifest chooses one."""

from dse.designs import Instance
from dse.verify.oracles.base import Oracle
from dse.verify.oracles.kem import KemOracle
from dse.verify.oracles.random_inputs import BaselineOracle, ModelOracle
from dse.verify.oracles.recorded import RecordedOracle
from dse.verify.oracles.signature import SignatureOracle

_KINDS: dict[str, type[Oracle]] = {
    "baseline": BaselineOracle,
    "model": ModelOracle,
    "nist_kem": KemOracle,
    "nist_sign": SignatureOracle,
    "recorded": RecordedOracle,
}


def make_oracle(instance: Instance) -> Oracle:
    return _KINDS[instance.design.oracle.kind](instance)
