"""Keeps every slot busy with the operations' tasks, and records each result as it arrives."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace

from dse.errors import DseError, MachineFault
from dse.search.executor import Executor, Preempted, WorkerLost
from dse.search.reporter import Reporter
from dse.search.setup import source_hash
from dse.search.task import Task, TaskSource
from dse.search.work import Done, Work
from dse.store.builds import Build

TRIES = 3
PREEMPTIONS = 10
_RETRY_WAIT_S = 1.0
_LOOK_FOR_SLOTS_S = 1.0


class DesignEdited(DseError):
    def __init__(self) -> None:
        super().__init__(
            "the design was edited during the sweep, so the results that the edit changes are set aside as "
            "stale. Repeat the command to rebuild them, or undo the edit first to get them back."
        )


@dataclass(frozen=True)
class _Attempt:
    source: TaskSource
    task: Task
    faults: int = 0
    preemptions: int = 0


class Dispatcher:
    def __init__(
        self,
        sources: Sequence[TaskSource],
        executor: Executor,
        save: Callable[[Build], None],
        reporter: Reporter,
        *,
        in_turn: bool = False,
    ) -> None:
        """`in_turn` has a slot finish one source before it starts on the next, rather than take from each."""
        self._in_turn = in_turn
        self._started: list[TaskSource] = []
        self._sources, self._executor = sources, executor
        self._save, self._reporter = save, reporter
        self._running: dict[Future[Done], _Attempt] = {}
        self._error: DseError | None = None

    def run(self) -> None:
        """After an error nothing new starts, but the builds under way finish and are recorded."""
        while True:
            slots = self._executor.slots
            self._fill_slots()
            self._report()
            if not self._running:
                break
            self._wait(slots)
            self._collect_ended()
        if self._error:
            raise self._error

    def _wait(self, slots: int) -> None:
        """Until a build ends, or a cluster's size changes."""
        while not wait(self._running, _LOOK_FOR_SLOTS_S, FIRST_COMPLETED).done:
            if self._executor.slots != slots:
                return

    def _collect_ended(self) -> None:
        for future in [future for future in self._running if future.done()]:
            self._collect(future, self._running.pop(future))

    def _fill_slots(self) -> None:
        open_ones = list(self._sources)
        while open_ones and not self._error and len(self._running) < self._executor.slots:
            source = min(open_ones, key=self._rank)
            try:
                task = source.next_task()
            except DseError as error:
                self._stop(error)
                return
            if task is None:
                open_ones.remove(source)
            elif task.build.results and source_hash(task.evaluation.job.kernel) != task.build.source_hash:
                # Its later stages would be recorded against other C than they were built from.
                self._stop(DesignEdited())
            else:
                if self._in_turn and source not in self._started:
                    self._started.append(source)
                self._submit(_Attempt(source, task))

    def _rank(self, source: TaskSource) -> tuple[int, bool, int]:
        """Spreading the slots over the operations lets each sampler see more before it chooses."""
        return source.running, source not in self._started, source.built - source.planned

    def _submit(self, attempt: _Attempt) -> None:
        work = Work(attempt.task.evaluation, _RETRY_WAIT_S * attempt.faults**2)
        self._running[self._executor.submit(work)] = attempt

    def _collect(self, future: Future[Done], attempt: _Attempt) -> None:
        try:
            done: Done | None = future.result()
        except DseError as error:
            done = self._recover(attempt, error)
        if done is None:
            return
        try:
            self._save(attempt.source.finish(attempt.task, done.evaluated))
        except MachineFault as error:
            # The other builds go on into the cache, from which the next run takes them.
            self._stop(error)
        if done.fault:
            self._stop(done.fault)

    def _recover(self, attempt: _Attempt, error: DseError) -> Done | None:
        """Try again or stop; or else give the failure to record."""
        if isinstance(error, Preempted):
            attempt = replace(attempt, preemptions=attempt.preemptions + 1)
            reason = f"its worker left the cluster {PREEMPTIONS} times, perhaps at a limit on time or memory"
        else:
            attempt = replace(attempt, faults=attempt.faults + 1)
            reason = f"its worker died {TRIES} times, perhaps for want of memory"
        is_spent = attempt.faults >= TRIES or attempt.preemptions >= PREEMPTIONS
        if is_spent and isinstance(error, WorkerLost):
            # Stopping here would stop every later run at the same variant.
            return Done(attempt.task.evaluation.abandoned(reason))
        if isinstance(error, MachineFault) and error.retryable and not is_spent and not self._error:
            build = attempt.task.build
            self._reporter.notice(f"{build.operation} {build.variant} is tried again: {error}")
            self._submit(attempt)
        else:
            self._stop(error)
        return None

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
