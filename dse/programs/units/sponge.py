"""The jobs of a sponge: SHA-3 and SHAKE over lanes of 8 bytes (sponge.j2)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from dse.programs.jobs import Job, Row, Unit, Value, Where

_ROUNDS = 24
_RAM_ROUND_CYCLES = 100
_JOB_OVERHEAD = 5


@dataclass(frozen=True)
class Hash:
    rate: int
    """In lanes."""
    suffix: int


SHA3_256, SHA3_512, SHAKE128, SHAKE256 = Hash(17, 0x06), Hash(9, 0x06), Hash(21, 0x1F), Hash(17, 0x1F)


@dataclass(eq=False)
class Progress:
    """How far a hash has come."""

    function: Hash
    absorbed: int = 0
    """In lanes, as is the next."""
    squeezed: int = 0


@dataclass(frozen=True)
class Pass:
    """One job's share of a hash."""

    absorbs: Value | None = None
    in_lanes: int = 0
    tail: bytes | None = None
    """If the message ends here, its last bytes after the whole lanes."""
    counts: bool = False
    """The loop's counter is added to the tail."""
    repeats: bool = False
    squeezes: Value | None = None


class Sponge(Unit):
    def __init__(self, name: str, in_ram: bool, rounds: int) -> None:
        super().__init__(name, overhead=2)
        self.in_ram, self.rounds = in_ram, rounds
        self.period = max(_ROUNDS // rounds, SHAKE128.rate + 1)
        """The trips in which a block is gathered, the last permuted, and the one before that emitted."""
        self.begin_program()

    def begin_program(self) -> None:
        self._last: Job | None = None
        self._progress: Progress | None = None

    def advance(self, name: str, progress: Progress, work: Pass, feed: Job | None = None) -> Job:
        """There is one state, so these jobs keep their order."""
        if (progress.absorbed or progress.squeezed) and self._progress not in (None, progress):
            raise ValueError(f"another hash has begun in the middle of {name}. Move one of them.")
        job, self._progress = self._job(name, self._row(progress, work), work, feed), progress
        job.clears = not (self.in_ram or progress.absorbed or progress.squeezed)
        if self._last and (self._last.refill or job.clears):
            job.steps_after.append(self._last)
        elif self._last:
            job.after[self._last] = 0
        self._last = job
        progress.absorbed += work.in_lanes
        progress.squeezed += work.squeezes.size if work.squeezes else 0
        return job

    def blank(self, value: Value) -> Job:
        """It leaves the state alone."""
        work = Pass(squeezes=value)
        row = self._row(Progress(SHAKE128, squeezed=SHAKE128.rate), work)
        row |= {"position": 0, "permutations": 0, "is_blank": 1, "trips": int(row["trips"]) - self.period}
        return self._job(f"Wipe {value.buffer.name}", row, work)

    def rinse(self, blanks: Sequence[Value], work: Sequence[Job]) -> Job:
        """A hash of zeros takes the state's place."""
        zeros = Pass(
            absorbs=next(iter(blanks), None), in_lanes=len(blanks), tail=b"" if self.in_ram else None
        )
        job = self._job("Rinse", self._row(Progress(SHAKE256), zeros), zeros)
        job.clears = not self.in_ram
        return job

    def _job(self, name: str, row: Row, work: Pass, feed: Job | None = None) -> Job:
        def rows(where: Where) -> list[Row]:
            ends = (("in_at", work.absorbs), ("out_at", work.squeezes))
            return [row | {field: where(value) for field, value in ends if value}]

        cycles = int(row["trips"]) + int(row["permutations"]) * _ROUNDS * _RAM_ROUND_CYCLES * self.in_ram
        job = Job(self, name, cycles + _JOB_OVERHEAD, rows, feed=feed)
        if work.absorbs:
            job.read(work.absorbs)
        return job.write(work.squeezes) if work.squeezes else job

    def _row(self, progress: Progress, work: Pass) -> Row:
        rate, pads = progress.function.rate, work.tail is not None
        in_lanes, out_lanes = work.in_lanes + pads, work.squeezes.size if work.squeezes else 0
        goes_on, restarts = progress.squeezed > 0, not (progress.absorbed or progress.squeezed)
        position = (progress.squeezed - 1) % rate + 1 if goes_on else progress.absorbed % rate
        filled, out_end = position + in_lanes, out_lanes + position * goes_on
        in_blocks = 0 if goes_on else -(-filled // rate) if pads else filled // rate
        out_blocks = -(-out_end // rate)
        row: Row = {
            "restarts": restarts,
            "rate": rate,
            "position": position,
            "in_lanes": in_lanes,
            "pads": pads,
            "tail": int.from_bytes((work.tail or b"") + bytes([progress.function.suffix]), "little") * pads,
            "counts": work.counts,
            "in_blocks": in_blocks,
            "out_lanes": out_lanes,
            "is_digest": work.squeezes is not None and work.squeezes.buffer.name == "digests",
        }
        if self.in_ram:
            return row | {
                "permutations": in_blocks + max(out_blocks - 1, 0),
                "trips": 2 * self.period + out_lanes,
            }
        # A block joins the state in the last round on the one before, so a job's last stays unpermuted.
        opens = in_blocks > 0 and progress.absorbed < rate
        lead = min(in_lanes, rate - position) + 1 if opens and not work.repeats else self.period
        if lead > self.period:
            raise ValueError("with two rounds a cycle, SHAKE128 takes less than a block")
        quiet = 0 if goes_on else in_blocks + 1
        if out_lanes:
            last_block = out_end - (out_blocks - 1) * rate if out_blocks > 1 else out_lanes
            trips = lead + (quiet + out_blocks - 2) * self.period + 1 + last_block
        elif in_blocks:
            trips = lead + (in_blocks - 1) * self.period + max(filled - in_blocks * rate, 0)
        else:
            trips = in_lanes
        permutations = in_blocks + out_blocks - goes_on
        return row | {
            "opens": opens,
            "lead": lead,
            "quiet": quiet,
            "permutations": permutations,
            "trips": trips,
        }
