"""The full check of one variant: every known answer, or a user's vectors, under the sanitizers."""

from __future__ import annotations

from dataclasses import dataclass, replace

from dse.designs import Instance, Variant, render
from dse.designs.origins import template_line
from dse.errors import InputError
from dse.kernel import Case, Kernel
from dse.verify.gate import UncheckableKernel, run_gate
from dse.verify.kernels import oracle_for
from dse.verify.native import available_sanitizers
from dse.verify.oracles.context import WrongBaseline
from dse.verify.values import fits
from dse.verify.vector_files import VectorFile
from dse.verify.verdict import Verdict


@dataclass(frozen=True)
class FullCheck:
    verdict: Verdict
    kernel: Kernel
    """Its `gate` holds the cases that were run, ready for a backend to run on the RTL."""
    source: str
    """Where the answers came from, in words."""
    sanitizers: tuple[str, ...] = ()
    """Those of `address` and `undefined` that the compiler has."""
    too_large: int = 0
    """Cases left out because they exceed a size that the config's settings give."""

    @property
    def cases(self) -> tuple[Case, ...]:
        return self.kernel.gate


def verify_variant(instance: Instance, variant: Variant, vectors: VectorFile | None = None) -> FullCheck:
    """`vectors`, from `read_vectors`, replaces the design's oracle. It must have cases of the operation."""
    kernel = render(instance, variant)
    if vectors:
        source, every = str(vectors.path), list(vectors.cases.get(variant.operation, ()))
    else:
        oracle = oracle_for(instance, variant.operation)
        source = oracle.description()
        try:
            every = oracle.full(variant.operation, kernel)
        except WrongBaseline as error:
            return FullCheck(error.verdict, kernel, source)
    kernel = replace(kernel, gate=tuple(case for case in every if fits(kernel.arguments, case)))
    if not kernel.gate:
        remedy = " that fits the config's settings. Raise them" if every else ""
        raise InputError(f"{source} has no case of {variant.operation}{remedy}.")
    sanitizers = available_sanitizers(kernel)
    verdict = run_gate(kernel, sanitizers=sanitizers)
    if where := template_line(instance, variant, verdict.source_line):
        verdict = replace(verdict, reason=f"{where}: {verdict.reason}")
    return FullCheck(verdict, kernel, source, sanitizers, len(every) - len(kernel.gate))


def full_cases(instance: Instance, kernel: Kernel, operation: str) -> tuple[Case, ...]:
    """What `pqc-dse verify` runs, as plain values for a worker."""
    if isinstance(kernel, UncheckableKernel):
        return ()
    return tuple(
        case
        for case in oracle_for(instance, operation).full(operation, kernel)
        if fits(kernel.arguments, case)
    )
