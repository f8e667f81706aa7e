"""What came of running a kernel's C on test cases."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from dse.verify.bench import BenchRun


@dataclass(frozen=True)
class Verdict:
    outcome: Literal["ok", "wrong", "crash", "hang", "uncompilable"]
    reason: str | None = None
    """One line, unless the outcome is `ok`."""
    source_line: str | None = None
    """The text of the line that does not compile."""

    @classmethod
    def of(cls, run: BenchRun) -> Verdict:
        if run.timed_out:
            return cls("hang", f"hangs: {run.failure}")
        return cls("crash" if run.crashed else "wrong" if run.failure else "ok", run.failure)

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
