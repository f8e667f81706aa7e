"""The jobs of a sampler, which turns a sponge's lanes into a polynomial (sampler.j2)."""

from __future__ import annotations

import math
from collections.abc import Sequence

from dse.programs.codings import Coding, register
from dse.programs.jobs import Buffer, Job, Row, Unit, Value, Where
from dse.programs.units.sponge import Hash

_JOB_OVERHEAD = 7
_SPREADS = 2
"""The standard deviations by which a batch of candidates is expected to be enough."""


class Sampler(Unit):
    def __init__(self, name: str, n: int, lanes: int, names: set[str]) -> None:
        super().__init__(name, overhead=2)
        self.n, self.lanes, self._names = n, lanes, names
        self.codings: dict[str, Coding] = {}
        self.weights: set[int] = set()
        """Of its balls."""
        self.may_refill = False
        self._shuffles: set[Job] = set()
        self.ball = Buffer("ball", self, self, self._clear_ball, sizes=lambda least: least)
        self.begin_program()

    def begin_program(self) -> None:
        self.refilled: list[Job] = []

    def lanes_for(self, coding: Coding) -> int:
        """A trip takes at most 64 bits."""
        return min(self.lanes, 1 << (64 // coding.bits).bit_length() - 1)

    def batch_lanes(self, coding: Coding, function: Hash) -> int:
        """Whole blocks, if fields may be dropped, and whole trips."""
        if not coding.keeps:
            return self.n * coding.bits // 64
        share = coding.share_kept
        for lanes in range(function.rate, 100 * function.rate, function.rate):
            fields, spare = divmod(64 * lanes, coding.bits)
            if fields * share - _SPREADS * math.sqrt(fields * share * (1 - share)) >= self.n and not spare:
                return lanes
        raise ValueError(f"the coding {coding.name} keeps too few fields")

    def batches(self, coding: Coding, function: Hash, room: int) -> tuple[int, int]:
        """`batch_lanes` in two or more equal parts, of whole blocks and trips: how many, and how long."""
        least = math.lcm(64 * function.rate, coding.bits * self.lanes_for(coding)) // 64
        total = -(-self.batch_lanes(coding, function) // least)
        count = max(-(-total // max(room // least, 1)), 2)
        return count, least * -(-total // count)

    def sample(self, name: str, coding: Coding, stream: Value, poly: Value) -> Job:
        """It adds to a polynomial that an earlier job has begun."""
        coding = register(self.codings, coding, self._names)
        stride = coding.bits * self.lanes_for(coding)
        row: Row = {"coding": coding.name, "stride": stride, "trips": 64 * stream.size // stride}
        job = self._job(name, row | {"goes_on": bool(poly.writer)}, stream, poly)
        job.goes_on = poly.writer is not job
        return job

    def blank(self, poly: Value) -> Job:
        return self._job(f"Wipe {poly.buffer.name}", {"trips": self.n // self.lanes}, None, poly)

    def rinse(self, blanks: Sequence[Value], work: Sequence[Job]) -> Job:
        """The shuffle's own registers are left alike by one draw of zeros."""
        stream = next((value for value in blanks if value.buffer is not self.ball), None)
        row: Row = {"trips": 1, "stride": 64}
        row |= {"ball": "RINSE", "coding": "BALL"} if self._shuffles.intersection(work) else {}
        return self._job("Rinse", row, stream, None).read_all(blanks)

    def sample_ball(self, name: str, weight: int, stream: Value, poly: Value) -> tuple[Job, Job, Job]:
        clear = self._clear_ball(ball := Value(self.ball))
        shuffle = self._job(name, {"ball": "SHUFFLE", "weight": weight}, stream, None).read(ball)
        self.weights.add(weight)
        self._shuffles.add(shuffle)
        shuffle.cycles += 3 * weight
        emit = self._job(name, {"coding": "BALL", "trips": self.n // self.lanes}, None, poly).read(ball)
        emit.steps_after.append(shuffle)
        return clear, shuffle, emit

    def _clear_ball(self, ball: Value) -> Job:
        return self._job(
            "Clear the ball", {"ball": "CLEAR", "trips": self.n // self.lanes}, None, None
        ).write(ball)

    def _job(self, name: str, row: Row, stream: Value | None, poly: Value | None) -> Job:
        def rows(where: Where) -> list[Row]:
            reads: Row = {"reads": 1, "in_at": where(stream)} if stream else {}
            return [row | reads | ({"writes": 1, "out_at": where(poly)} if poly else {})]

        job = Job(self, name, int(row.get("trips", 0)) + _JOB_OVERHEAD, rows)
        if stream:
            job.read(stream)
        return job.write(poly) if poly else job
