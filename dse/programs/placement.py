"""One schedule: step after step, each unit takes the jobs that are ready and fit."""

from __future__ import annotations

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dse.programs.graph import Graph
from dse.programs.jobs import Buffer, Job, Unit, Value
from dse.programs.places import Places
from dse.programs.wipes import Wipes

_STEP_OVERHEAD = 3


@dataclass
class Step:
    budget: int
    """The cycles up to which a unit takes further jobs."""
    jobs: defaultdict[Unit, list[Job]] = field(default_factory=lambda: defaultdict(list))
    loads: dict[Unit, int] = field(default_factory=dict)

    @property
    def length(self) -> int:
        return max(self.loads.values(), default=0)


class FullError(Exception):
    def __init__(self, buffer: Buffer) -> None:
        self.buffer = buffer


class Placement:
    def __init__(self, graph: Graph, sizes: Mapping[Buffer, int], sides: int, budgets: Sequence[int]) -> None:
        self.graph, self.sizes, self.sides = graph, sizes, sides
        self.steps: list[Step] = []
        self.step_of: dict[Job, int] = {}
        self.trip_of: dict[Job, int] = {}
        """Of the butterflies' jobs, within their steps."""
        self.places = Places(sizes, sides)
        self.loop_step = 0
        self._reserve, self._waits = graph.reserve.copy(), Counter(graph.waits)
        self._users = {value: len(users) for value, users in graph.users.items()}
        self._ready: dict[Unit, list[Job]] = {unit: [] for unit in graph.units}
        self._wipes = Wipes(graph, self.places, sizes, sides) if graph.wipes else None
        self._left = len(graph.jobs)
        for job in graph.jobs:
            self._waits[job] += 1
            self._wake(job)
        while self._left or (self._wipes and not self._wipes.is_done()):
            self._add_step(budgets[min(len(self.steps), len(budgets) - 1)])

    def address(self, value: Value) -> int:
        return self.places.of[value][1]

    def cycles(self) -> float:
        """An estimate, by which to compare schedules. Each check is taken to reject as often as any other."""
        loop, total = self.graph.loop, 0.0
        checks = sorted(self.step_of[job] for job in loop.checks) if loop else []
        for number, step in enumerate(self.steps):
            ahead = sum(check >= number for check in checks) if number >= self.loop_step else 0
            runs = loop.rounds ** max(2 * ahead / len(checks) - 1, 0) if loop else 1
            total += runs * (_STEP_OVERHEAD + (step.length if self.sides > 1 else sum(step.loads.values())))
        return total

    def _add_step(self, budget: int) -> None:
        graph, number = self.graph, len(self.steps)
        self.steps.append(step := Step(budget))
        if (
            graph.loop
            and not self.loop_step
            and self._left == len(graph.jobs) - graph.order[graph.loop.first]
        ):
            self.loop_step = number
            for job in graph.jobs[graph.order[graph.loop.first] :]:
                self._wake(job)
        # The second time, the longest job has settled the step's length.
        for unit in 2 * [unit for unit in graph.units if unit is not graph.arithmetic]:
            while taken := next(filter(self._can_take, self._ready[unit]), None):
                self._run(taken)
        self._fill_butterflies(step)
        checks = graph.loop.checks if graph.loop and self.loop_step else ()
        if self._wipes and all(self.step_of.get(check, number) < number for check in checks):
            self._wipes.add(number, self.step_of, self._run_wipe)
        if number > 2 and not any(each.loads for each in self.steps[-3:]):
            blocked = min((job for jobs in self._ready.values() for job in jobs), key=graph.order.__getitem__)
            values = [value for each in (blocked.feed, blocked) if each for value in each.writes]
            full = (
                value
                for value in values
                for at in (number, number + 1)
                if self.places.find(value, at) is None
            )
            raise FullError(next(full).buffer)

    def _can_take(self, job: Job) -> bool:
        """A unit's first long job always fits. The top can repeat only one job of a unit in a step."""
        step = self.steps[-1]
        load, limit = step.loads.get(job.unit, 0), max(step.budget, step.length)
        if job.refill and any(other.refill for other in step.jobs[job.unit]):
            return False
        return (load + job.cycles <= limit or load <= limit // 4) and self._is_due(job)

    def _follows(self, job: Job, number: int) -> bool:
        """Whether its inputs are there in that step."""
        step_of, places = self.step_of, self.places.of
        if any(step_of[each] + (each.unit is not job.unit) > number for each in job.after):
            return False
        for value in (*job.reads, *job.changes):
            if (
                value.buffer.is_channel
                and value in places
                and (
                    (places[value][0] + (value.buffer.reader is job.unit)) % self.sides != number % self.sides
                )
            ):
                return False
        return all(step_of[each] < number for each in job.steps_after)

    def _is_due(self, job: Job) -> bool:
        number = len(self.steps) - 1
        if not self._follows(job, number) or any(
            self.places.find(value, number) is None for value in job.writes
        ):
            return False
        return not job.feed or self._feed_step(job.feed) is not None

    def _feed_step(self, feed: Job) -> int | None:
        """One of the last steps that had its side of the channel."""
        before = len(self.steps) - 2
        numbers = [
            number
            for number in range(before, max(before - 4, self.loop_step - 1), -self.sides)
            if self._follows(feed, number) and self.places.find(feed.writes[0], number) is not None
        ]

        def delay(number: int) -> int:
            step = self.steps[number]
            return max(step.loads.get(feed.unit, 0) + feed.cycles - step.length, 0)

        return min(numbers, key=delay, default=None)

    def _fill_butterflies(self, step: Step) -> None:
        unit, now = self.graph.arithmetic, 0
        limit = max(step.budget, step.length) - unit.overhead
        while found := self._soonest(now, limit):
            start, job = found
            self._reserve.run(job, self.step_of)
            self._run(job, start)
            now = start + job.cycles

    def _soonest(self, now: int, limit: int) -> tuple[int, Job] | None:
        unit, best = self.graph.arithmetic, None
        for job in self._ready.get(unit, ()):
            start = self._start(job, now)
            if (start and start + job.cycles > limit) or (best and start >= best[0]):
                continue
            if self._is_due(job) and self._reserve.allows(job, self.sizes[unit.store], self.step_of):
                best = start, job
                if start == now:
                    break
        return best

    def _start(self, job: Job, now: int) -> int:
        """The first trip at which all that it reads has been written."""
        number, unit = len(self.steps) - 1, self.graph.arithmetic
        for other, trips in job.after.items():
            if other.unit is unit and self.step_of[other] == number:
                now = max(now, self.trip_of[other] + other.cycles - unit.words + trips)
        return -(-now // unit.pause) * unit.pause

    def _run(self, job: Job, trip: int = 0) -> None:
        if job.feed:
            self._put(job.feed, self._feed_step(job.feed) or 0, 0)
        self._put(job, len(self.steps) - 1, trip)
        self._ready[job.unit].remove(job)
        self._left -= 1
        for follower in (*self.graph.followers[job], *(self.graph.followers[job.feed] if job.feed else ())):
            self._wake(follower)

    def _wake(self, job: Job) -> None:
        self._waits[job] -= 1
        if not self._waits[job]:
            insort(self._ready[job.unit], job, key=self.graph.ranks.__getitem__)

    def _put(self, job: Job, number: int, trip: int) -> None:
        unit, step = job.unit, self.steps[number]
        self.step_of[job], self.trip_of[job] = number, trip
        step.jobs[unit].append(job)
        step.loads[unit] = max(step.loads.get(unit, 0), unit.overhead + trip) + job.cycles
        for value in job.writes:
            if value not in self.places.of:
                self.places.take(value, number, self.places.find(value, number) or 0)
        for value in self.graph.holds.get(job, ()):
            self._users[value] -= 1
            if not self._users[value]:
                self.places.release(value, max(self.step_of[user] for user in self.graph.users[value]))

    def _run_wipe(self, job: Job) -> bool:
        """It takes time that its unit has to spare, until the program has only wipes left."""
        number, unit, step = len(self.steps) - 1, job.unit, self.steps[-1]
        load = step.loads.get(unit, unit.overhead)
        start = self._start(job, load - unit.overhead) if unit is self.graph.arithmetic else 0
        end = max(load, unit.overhead + start) + job.cycles
        is_late = not self._left and (unit not in step.loads or 4 * job.cycles < step.length)
        if not (end <= max(step.length, step.budget) or is_late) or not self._follows(job, number):
            return False
        self._put(job, number, start)
        return True
