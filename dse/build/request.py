"""The one way to a build: the gate, the full check where it is asked for, and then the backend's stages."""

from __future__ import annotations

import time
import traceback
from dataclasses import dataclass, replace
from pathlib import Path

from dse.backends import select
from dse.backends.contract import Backend, Job
from dse.backends.kinds import traits
from dse.errors import DseError, MachineFault
from dse.measurements import CLAIMS_UNCHECKED, StageResult
from dse.results.builds import Build
from dse.results.hashes import cases_hash
from dse.stages import STAGES, stages_through
from dse.system import cache
from dse.verify import run_gate
from dse.verify.native import available_sanitizers


class BuiltButNotCached(MachineFault):
    """The build is good, and must be recorded, but the machine cannot go on."""

    def __init__(self, message: str, build: Build) -> None:
        super().__init__(message)
        self.build = build

    def __reduce__(self) -> tuple[type[BuiltButNotCached], tuple[str, Build]]:  # type: ignore[override]
        return type(self), (str(self), self.build)


@dataclass(frozen=True)
class Request:
    """A plain value, which any worker on any machine can call. It gives `build` with its new results."""

    backend: Backend
    job: Job
    build: Build
    """As it stands before: new, or with the results of earlier requests."""
    delay_s: float = 0

    def __call__(self) -> Build:
        time.sleep(self.delay_s)
        # A full cache must not cost the result of hours.
        with cache.deferred_faults() as faults:
            build = self._guarded()
        if faults:
            raise BuiltButNotCached(str(faults[0]), build)
        return build

    def abandoned(self, reason: str) -> Build:
        """With a failure that the next sweep tries again."""
        return self._refused(status="failed", reason=reason, transient=True)

    def _guarded(self) -> Build:
        try:
            return self._gated()
        except DseError:
            raise
        except MemoryError as error:
            raise MachineFault("out of memory. Lower --jobs.", retryable=True) from error
        except OSError as error:
            raise MachineFault(
                f"a build could not run: {error}. Check the free space in the cache and the temporary folder."
            ) from error
        except Exception as error:
            # One variant's trouble with our own code must not end a night's sweep.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(frame.filename).name}:{frame.lineno}"
            return self.abandoned(f"a bug in pqc-dse, at {where}: {type(error).__name__}: {error}")

    def _gated(self) -> Build:
        kernel, full_cases = self.job.kernel, self.job.full_cases
        verdict = run_gate(kernel)
        if verdict.ok and full_cases:
            verdict = run_gate(replace(kernel, gate=full_cases), sanitizers=available_sanitizers(kernel))
        if not verdict.ok:
            return self._refused(status=verdict.status, reason=verdict.reason, transient=verdict.transient)
        if full_cases and kernel.makes_claims and not traits(self.backend.name).checks_claims:
            return self._built_after_checking_claims()
        return self._with(self.backend.build(self.job))

    def _built_after_checking_claims(self) -> Build:
        (checked,) = select.licence_free_backend().build(replace(self.job, stage="hls"))
        if checked.status == "wrong" or checked.transient:
            return self._refused(status=checked.status, reason=checked.reason, transient=checked.transient)
        warnings = () if checked.status == "ok" else (f"{CLAIMS_UNCHECKED}: {checked.reason}",)
        results = [
            each.model_copy(
                update={"assurances": checked.assurances, "warnings": (*each.warnings, *warnings)}
            )
            for each in self.backend.build(self.job)
        ]
        return self._with(results, claims_hold=checked.status == "ok")

    def _refused(self, **outcome: object) -> Build:
        fields = {"stage": "hls", "tool_version": self.backend.version()} | outcome
        return self._with([StageResult.model_validate(fields)])

    def _with(self, new: list[StageResult], *, claims_hold: bool = True) -> Build:
        """The build with those results, and with the verdict of the full check if that gave one."""
        new = [self._located(each) for each in new]
        cases, first = self.job.full_cases, new[0]
        changes: dict[str, object] = {"results": self._merged(new), "check_failure": None}
        if cases and first.status != "failed":
            changes |= {"fully_verified": claims_hold, "full_hash": cases_hash(cases)}
        elif cases and self.build.results and self.job.stage == "hls":
            changes["check_failure"] = first.reason
        build = self.build.model_copy(update=changes)
        return build.model_copy(update={"fully_verified": False}) if build.wrong else build

    def _located(self, result: StageResult) -> StageResult:
        located = self.job.kernel.located
        reason, warnings = result.reason and located(result.reason), tuple(map(located, result.warnings))
        return result.model_copy(update={"reason": reason, "warnings": warnings})

    def _merged(self, new: list[StageResult]) -> tuple[StageResult, ...]:
        """New results, over the build's earlier ones that they do not repeat."""
        old, stage = self.build.results, self.job.stage
        if not old or old[0].status == "failed":
            return tuple(new)
        if new[0].status == "failed":
            # The search's figures stand. What failed is the attempt at the later stage.
            new = [] if stage == "hls" else [new[0].model_copy(update={"stage": stage})]
        kept = [each for each in old if each.status != "failed" or each.stage not in stages_through(stage)]
        by_stage = {result.stage: result for result in (*kept, *new)}
        return tuple(by_stage[each] for each in STAGES if each in by_stage)
