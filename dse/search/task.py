"""One build on its way to a worker, and what hands such builds out."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from dse.backends.contract import STAGES, StageResult, stages_through
from dse.backends.evaluate import Evaluated, Evaluation
from dse.search.candidate import Candidate
from dse.search.setup import cases_hash
from dse.store.builds import Build


@dataclass(frozen=True)
class Task:
    candidate: Candidate
    evaluation: Evaluation
    build: Build
    """As it stands before the evaluation."""
    confirms: bool = False

    def finished(self, evaluated: Evaluated) -> Build:
        """The build with its new results, and with the verdict of the full check if that gave one."""
        cases, first = self.evaluation.job.full_cases, evaluated.results[0]
        build = self.build.model_copy(update={"results": self._merged(evaluated.results)})
        if cases and first.status != "failed":
            verdict = {"fully_verified": evaluated.fully_verified, "full_hash": cases_hash(cases)}
            build = build.model_copy(update=verdict)
        return build.model_copy(update={"fully_verified": False}) if build.wrong else build

    def _merged(self, new: tuple[StageResult, ...]) -> tuple[StageResult, ...]:
        """New results, over the build's earlier ones that they do not repeat."""
        old, stage = self.build.results, self.evaluation.job.stage
        if not old or old[0].status == "failed":
            return new
        if new[0].status == "failed":
            # The search's figures stand. What failed is the attempt at the later stage.
            new = () if stage == "hls" else (new[0].model_copy(update={"stage": stage}),)
        kept = [each for each in old if each.status != "failed" or each.stage not in stages_through(stage)]
        by_stage = {result.stage: result for result in (*kept, *new)}
        return tuple(by_stage[each] for each in STAGES if each in by_stage)


class TaskSource(Protocol):
    @property
    def running(self) -> int: ...

    @property
    def built(self) -> int: ...

    @property
    def planned(self) -> int: ...

    @property
    def confirmations_left(self) -> int | None: ...

    def next_task(self) -> Task | None:
        """None where there is nothing to start before a running task ends."""

    def finish(self, task: Task, evaluated: Evaluated) -> Build:
        """The build to record."""
