"""The gate: no kernel gets a score unless its C gives the known answers."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dse.kernel import Kernel
from dse.store import cache
from dse.verify import native

Outcome = Literal["ok", "wrong", "crash", "hang", "uncompilable"]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str | None = None
    """One line, unless the outcome is `ok`."""
    source_line: str | None = None
    """The text of the line that does not compile."""

    @property
    def ok(self) -> bool:
        return self.outcome == "ok"

    @property
    def status(self) -> Literal["ok", "wrong", "failed"]:
        """The outcome as a row's `status`."""
        return "ok" if self.ok else "failed" if self.outcome == "uncompilable" else "wrong"

    @property
    def transient(self) -> bool:
        """A stalled machine looks like a hang, so another try might differ."""
        return self.outcome == "hang"


@dataclass(frozen=True)
class UncheckableKernel(Kernel):
    """A kernel of a design whose baseline is wrong, so that there are no answers to hold it to."""

    reason: str = ""


def _simulate(kernel: Kernel, timeout_s: float, sanitizers: Sequence[str]) -> Verdict:
    try:
        run = native.simulate(kernel, kernel.gate, timeout_s, sanitizers)
    except native.CompileFailure as error:
        return Verdict("uncompilable", str(error), error.source_line)
    if run.timed_out:
        return Verdict("hang", f"hangs: {run.failure}")
    return Verdict("crash" if run.crashed else "wrong" if run.failure else "ok", run.failure)


def run_gate(kernel: Kernel, *, timeout_s: float | None = None, sanitizers: Sequence[str] = ()) -> Verdict:
    """Run `kernel.gate` on the compiled C. Kernels that differ only in pragmas share one cached verdict."""
    if isinstance(kernel, UncheckableKernel):
        return Verdict("wrong", kernel.reason)
    key = native.behaviour_key(kernel, kernel.gate, tuple(sanitizers))
    if stored := cache.load("gate", key):
        return Verdict(*json.loads(stored))
    verdict = _simulate(kernel, timeout_s or native.time_limit_s(kernel.gate, sanitizers), sanitizers)
    # A compiler's message has line numbers, and may be about a header that is installed later.
    if verdict.outcome not in ("hang", "uncompilable"):
        cache.save("gate", key, json.dumps([verdict.outcome, verdict.reason]).encode())
    return verdict
