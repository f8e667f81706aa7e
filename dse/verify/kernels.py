"""Joins a rendered variant with its design's test cases."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import Any

from dse.designs import Instance, Variant, render
from dse.kernel import Case, Kernel
from dse.verify.gate import UncheckableKernel
from dse.verify.oracles import make_oracle
from dse.verify.oracles.base import Oracle
from dse.verify.oracles.context import WrongBaseline
from dse.verify.oracles.served import ServedOracle


@lru_cache(maxsize=8)
def oracle_of(instance: Instance) -> Oracle:
    return make_oracle(instance)


@lru_cache(maxsize=8)
def oracle_for(instance: Instance, operation: str) -> Oracle | ServedOracle:
    if service := instance.service(operation):
        return ServedOracle(instance, service, [oracle_of(member) for member in instance.members])
    return oracle_of(instance)


@lru_cache(maxsize=64)
def _cases(instance: Instance, operation: str) -> dict[str, Any] | WrongBaseline:
    oracle = oracle_for(instance, operation)
    try:
        oracle.gate(operation)  # So that a wrong baseline is found once, and not for each variant.
        return {
            "workload": oracle.workload(operation),
            "constant_time": oracle.constant_time(operation),
            "secrets": oracle.secrets(operation),
        }
    except WrongBaseline as error:
        return error


@lru_cache(maxsize=64)
def _wipe_groups(instance: Instance, operation: str) -> tuple[tuple[Case, ...], ...]:
    return oracle_for(instance, operation).wipe_groups(operation)


def build_kernel(instance: Instance, variant: Variant) -> Kernel:
    """If the baseline is wrong there are no cases, and `run_gate` calls the kernel wrong and says why."""
    kernel = render(instance, variant)
    cases = _cases(instance, variant.operation)
    if not isinstance(cases, WrongBaseline):
        try:
            if instance.wipes(variant.operation, variant.values):
                kernel = replace(kernel, wipes=_wipe_groups(instance, variant.operation))
            return replace(
                kernel, gate=oracle_for(instance, variant.operation).gate(variant.operation, kernel), **cases
            )
        except WrongBaseline as error:
            cases = error
    return UncheckableKernel(**vars(kernel), verdict=cases.verdict)
