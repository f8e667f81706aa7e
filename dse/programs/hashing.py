"""A hash under way: its pieces go in, and then a digest or polynomials come out."""

from __future__ import annotations

from dataclasses import dataclass, replace

from dse.programs.codings import Coding
from dse.programs.jobs import Job, Value
from dse.programs.shape import HashCore, Machine
from dse.programs.units.ports import Bytes, Message, lanes_of
from dse.programs.units.sponge import Hash, Pass, Progress

_LONGEST_TAIL = 3
_LONGEST_PIECE = 56
"""In lanes, which leaves a side of 64 room for a seed."""


@dataclass(frozen=True)
class Ending:
    """The message's last piece, and then up to three bytes."""

    piece: Bytes | None = None
    tail: bytes = b""
    counts: bool = False
    """The loop's counter is added to `tail`."""

    def __post_init__(self) -> None:
        if len(self.tail) > _LONGEST_TAIL:
            raise ValueError(f"a tail has at most {_LONGEST_TAIL} bytes, not {len(self.tail)}")


class Hashing:
    def __init__(self, jobs: list[Job], machine: Machine, core: HashCore, function: Hash, name: str) -> None:
        self._jobs, self._machine, self._core, self.name = jobs, machine, core, name
        self._progress, self._rate = Progress(function), function.rate

    def absorb(self, *pieces: Bytes) -> Hashing:
        for piece in pieces:
            self._run(self.name, self._all_but_the_end(piece), Pass())
        return self

    def absorb_message(self, prefix: Bytes, message: Message) -> Hashing:
        """They are the whole input. The ports pad it, and bring a block at a time."""
        ports, block = self._machine.ports, Value(self._core.absorbed, self._rate)
        self._jobs.append(ports.move(f"Input of {self.name}", prefix, [Bytes(block, prefix.length)]))
        self._jobs.append(gather := ports.gather_message(self.name, message, prefix.length, block))
        self._run(self.name, Bytes(block, 8 * block.size), Pass(repeats=True)).refill = gather
        return self

    def resume(self) -> Hashing:
        """An earlier call of the core has absorbed whole blocks."""
        self._progress.absorbed = self._rate
        return self

    def absorb_rest(self, prefix: Bytes | None, argument: Bytes) -> Hashing:
        """The input ends with as many bytes of the argument as the call's `length` says."""
        ports, block = self._machine.ports, Value(self._core.absorbed, self._rate)
        if prefix:
            self._jobs.append(ports.move(f"Input of {self.name}", prefix, [Bytes(block, prefix.length)]))
        self._jobs.append(gather := ports.pad_block(self.name, argument, block))
        self._run(self.name, Bytes(block, 8 * block.size), Pass(repeats=True)).refill = gather
        return self

    def digest(self, length: int, ending: Ending | None = None) -> Bytes:
        digest = Value(self._machine.digests, lanes_of(length))
        self._squeeze(self.name, digest, ending)
        return Bytes(digest, length)

    def sample(self, name: str, coding: Coding, ending: Ending | None = None) -> Value:
        """The next polynomial of the output. One that may drop fields must be its hash's last."""
        core = self._core
        if coding.keeps and not self._is_one_job(ending):
            return self._sample_in_batches(name, coding, ending)
        stream = Value(core.squeezed, core.sampler.batch_lanes(coding, self._progress.function))
        squeeze, poly = self._squeeze(name, stream, ending), Value(core.sampled)
        job = core.sampler.sample(name, coding, stream, poly)
        self._jobs.append(self._refilled(job, squeeze) if coding.keeps else job)
        return poly

    def sample_ball(self, name: str, weight: int, ending: Ending) -> Value:
        stream, poly = Value(self._core.squeezed, self._rate), Value(self._core.sampled)
        squeeze = self._squeeze(name, stream, ending)
        clear, shuffle, emit = self._core.sampler.sample_ball(name, weight, stream, poly)
        self._jobs += [clear, self._refilled(shuffle, squeeze), emit]
        return poly

    def _is_one_job(self, ending: Ending | None) -> bool:
        """Then a refill can compute the hash again, and the sponge is free meanwhile."""
        is_short = not (ending and ending.piece and ending.piece.length > 8 * _LONGEST_PIECE)
        return is_short and not (self._progress.absorbed or self._progress.squeezed)

    def _sample_in_batches(self, name: str, coding: Coding, ending: Ending | None) -> Value:
        """The sponge keeps its state until the polynomial is full, and a refill repeats the last batch."""
        core, poly = self._core, Value(self._core.sampled)
        if self._progress.squeezed % self._rate:
            raise ValueError(f"{name} may drop fields, so it must begin with a block of {self.name}")
        count, lanes = core.sampler.batches(coding, self._progress.function, core.squeezed.sizes(1))
        stream = Value(core.squeezed, lanes)  # One place, so that every batch is on the polynomial's side.
        for number in range(count):
            squeeze = self._squeeze(name, stream, None if number else ending)
            self._jobs.append(job := core.sampler.sample(name, coding, stream, poly))
        self._refilled(job, squeeze)
        return poly

    def _refilled(self, job: Job, squeeze: Job) -> Job:
        job.refill = squeeze
        self._core.sampler.refilled.append(job)
        self._core.sampler.may_refill = True
        return job.hold(squeeze.reads[0]) if squeeze.reads else job

    def _squeeze(self, name: str, out: Value, ending: Ending | None) -> Job:
        if not ending:
            return self._run(name, None, Pass(squeezes=out))
        work = Pass(tail=ending.tail, counts=ending.counts, squeezes=out)
        return self._run(name, ending.piece and self._all_but_the_end(ending.piece), work)

    def _all_but_the_end(self, piece: Bytes) -> Bytes:
        """Absorbs whole blocks until the rest fits a buffer."""
        while piece.length > 8 * _LONGEST_PIECE:
            lanes = _LONGEST_PIECE // self._rate * self._rate - self._progress.absorbed % self._rate
            first, piece = piece.cut(8 * lanes)
            self._run(self.name, first, Pass())
        return piece

    def _run(self, name: str, piece: Bytes | None, work: Pass) -> Job:
        core, feed, lanes = self._core, None, piece.lanes if piece else 0
        if piece and isinstance(piece.home, Value) and piece.home.buffer is core.absorbed:
            work = replace(work, absorbs=piece.home, in_lanes=lanes)
        elif piece:
            work = replace(work, absorbs=(place := Value(core.absorbed, lanes)), in_lanes=lanes)
            feed = self._machine.ports.move(f"Input of {name}", piece, [Bytes(place, piece.length)])
        is_first = not (self._progress.absorbed or self._progress.squeezed)
        self._jobs.append(job := core.sponge.advance(name, self._progress, work, feed))
        if is_first:  # No refill may come in the middle of another hash, or need a state that is gone.
            is_whole = bool(work.squeezes)
            job.steps_after += [each for each in core.sampler.refilled if each.goes_on or not is_whole]
        return job
