"""Keeps every slot busy with the operations' tasks, and records each result as it arrives."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace

from dse.backends.evaluate import Evaluated, Evaluation
from dse.errors import DseError, MachineFault
from dse.search.executor import Executor, WorkerLost
from dse.search.reporter import Reporter
from dse.search.task import Task, TaskSource
from dse.store.builds import Build

TRIES = 3
_RETRY_WAIT_S = 1.0


@dataclass(frozen=True)
class _Attempt:
    source: TaskSource
    task: Task
    number: int = 1


@dataclass(frozen=True)
class _Delayed:
    evaluation: Evaluation
    delay_s: float

    def __call__(self) -> Evaluated:
        time.sleep(self.delay_s)
        return self.evaluation()


class Dispatcher:
    def __init__(
        self,
        sources: Sequence[TaskSource],
        executor: Executor,
        save: Callable[[Build], None],
        reporter: Reporter,
    ) -> None:
        self._sources, self._executor = sources, executor
        self._save, self._reporter = save, reporter
        self._running: dict[Future[Evaluated], _Attempt] = {}
        self._error: DseError | None = None

    def run(self) -> None:
        """After an error nothing new starts, but the builds under way finish and are recorded."""
        while True:
            self._fill_slots()
            self._report()
            if not self._running:
                break
            done, _ = wait(self._running, return_when=FIRST_COMPLETED)
            for future in [future for future in self._running if future in done]:
                self._collect(future, self._running.pop(future))
        if self._error:
            raise self._error

    def _fill_slots(self) -> None:
        open_ones = list(self._sources)
        while open_ones and not self._error and len(self._running) < self._executor.slots:
            # Spreading the slots over the operations lets each sampler see more before it chooses.
            source = min(open_ones, key=lambda each: (each.running, each.built - each.planned))
            try:
                task = source.next_task()
            except DseError as error:
                self._stop(error)
                return
            if task:
                self._submit(_Attempt(source, task))
            else:
                open_ones.remove(source)

    def _submit(self, attempt: _Attempt) -> None:
        work = _Delayed(attempt.task.evaluation, _RETRY_WAIT_S * (attempt.number - 1) ** 2)
        self._running[self._executor.submit(work)] = attempt

    def _collect(self, future: Future[Evaluated], attempt: _Attempt) -> None:
        task = attempt.task
        try:
            evaluated = future.result()
        except DseError as error:
            retryable = isinstance(error, MachineFault) and error.retryable
            if retryable and attempt.number < TRIES and not self._error:
                self._reporter.notice(f"{task.build.operation} {task.build.variant} is tried again: {error}")
                self._submit(replace(attempt, number=attempt.number + 1))
                return
            if not isinstance(error, WorkerLost) or attempt.number < TRIES:
                self._stop(error)
                return
            # Stopping here would stop every later run at the same variant.
            evaluated = task.evaluation.abandoned(
                f"its worker died {TRIES} times, perhaps for want of memory"
            )
        self._save(attempt.source.finish(task, evaluated))

    def _stop(self, error: DseError) -> None:
        if not self._error and self._running:
            self._reporter.notice(f"stopping once the builds under way have ended: {error}")
        self._error = self._error or error

    def _report(self) -> None:
        built = sum(each.built for each in self._sources)
        planned = sum(each.planned for each in self._sources)
        self._reporter.searching(built, planned)
        if built == planned:
            self._reporter.confirming(sum(each.confirmations_left or 0 for each in self._sources))
