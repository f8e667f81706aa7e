"""The steps in which a scheme writes an operation. Each becomes jobs of the units, under its name."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from dse.errors import unknown_choice
from dse.programs.codings import Coding
from dse.programs.hashing import Ending, Hashing
from dse.programs.jobs import Buffer, Job, Loop, Value
from dse.programs.shape import Machine
from dse.programs.units.arithmetic import Stored, Table
from dse.programs.units.ports import Bytes, lanes_of
from dse.programs.units.sponge import Hash

_Item = TypeVar("_Item")
Write = Callable[["Program", Any], None]
"""Adds an operation's steps, given the design's constants and switches."""


@dataclass(eq=False)
class Poly:
    """A polynomial. It is made, and put in a buffer, only when a step needs it there."""

    name: str
    arrive: Callable[[], Value] | None = None
    """If a sampler or the ports make it, adds their jobs."""
    finish: Callable[[], Job] | None = None
    """If its last pointwise job waits until it is needed, adds that."""
    job: Job | None = None
    """If a pointwise job makes it, that job, which can write to any of the butterflies' buffers."""
    homes: dict[Buffer, Value] = field(default_factory=dict)
    products: int = 0
    """How many factors of the reduction it has gained."""


@dataclass(frozen=True)
class Sum:
    """Of products, with a part for each coefficient of the factors' elements."""

    parts: tuple[Poly, ...]


def one_behind(items: Iterable[_Item]) -> Iterator[_Item]:
    """Gives each item once the next has been made, so that the steps on the two can overlap."""
    waiting: list[_Item] = []
    for item in items:
        yield from waiting
        waiting = [item]
    yield from waiting


def by_name(*writers: Write) -> dict[str, Write]:
    """For `scheduled`: each under its function's name, less any leading underscore."""
    return {each.__name__.lstrip("_"): each for each in writers}


class _Arguments(dict[str, Bytes]):
    def __missing__(self, name: str) -> Bytes:
        raise unknown_choice("argument", name, self)


class Program:
    def __init__(
        self, machine: Machine, arguments: Mapping[str, Bytes], has_loaded_keys: bool = False
    ) -> None:
        """Several programs may share a machine, if each is written before the next begins."""
        self.ring, self.machine, self.arguments = machine.ring, machine, _Arguments(arguments)
        self.has_loaded_keys = has_loaded_keys
        """It is a command of a core that has checked and hashed its keys already."""
        for unit in machine.units:
            unit.begin_program()
        self.jobs: list[Job] = []
        self.loop: Loop | None = None
        self._ports, self._arithmetic = self.machine.ports, self.machine.arithmetic
        self._sampled = 0
        self.published: list[str] = []
        self.has_secrets = True
        """Then the core wipes itself before it is done."""
        self.wipes_all = False
        """Also what the core's other programs leave, if a reset cuts them short."""

    # Bytes

    def skip_header(self, argument: str, header: bytes) -> Bytes:
        """Refuses an input that begins otherwise. From now on the argument is what follows."""
        self._ports.refusals += [f"{argument}[{at}] != 0x{byte:02X}" for at, byte in enumerate(header)]
        self._ports.headers[argument] = len(header)
        self.arguments[argument] = self.arguments[argument][: -len(header)]
        return self.arguments[argument]

    def keep(self, name: str, source: Bytes, *also: Bytes, public: str = "") -> Bytes:
        """A copy for any later step. `public` says why it may decide the timing, though secrets made it."""
        kept = self.scratch(source.length)
        self.jobs.append(self._ports.move(name, source, [kept, *also], publishes=bool(public)))
        self.published += [public] * bool(public)
        return kept

    def scratch(self, length: int) -> Bytes:
        return Bytes(Value(self._ports.kept, lanes_of(length)), length)

    def for_hash(self, length: int) -> Bytes:
        """A place from which the sponge takes what a step writes there, once."""
        return Bytes(Value(self.machine.cores[0].absorbed, lanes_of(length)), length)

    def copy(self, name: str, source: Bytes, *sinks: Bytes) -> None:
        self.jobs.append(self._ports.move(name, source, sinks))

    def clear(self, name: str, sink: Bytes) -> None:
        if sink.length:
            self.jobs.append(self._ports.move(name, None, [sink]))

    def copy_if_differs(self, name: str, source: Bytes, kept: Bytes) -> None:
        """Takes the same cycles whether or not an encoding has differed from its `like`."""
        self.jobs.append(self._ports.move(name, source, [kept], if_differs=True))

    def require_equal(self, name: str, source: Bytes, argument: Bytes) -> None:
        self.jobs.append(self._ports.compare(name, source, argument))

    # Hashes

    def begin(self, name: str, function: Hash) -> Hashing:
        """No other hash may come before its last output."""
        return Hashing(self.jobs, self.machine, self.machine.cores[0], function, name)

    def hash(self, name: str, function: Hash, *pieces: Bytes, tail: bytes = b"", length: int = 32) -> Bytes:
        """The digest must be kept, copied or compared."""
        return self.begin(name, function).absorb(*pieces[:-1]).digest(length, Ending(pieces[-1], tail))

    def sample(self, name: str, coding: Coding, function: Hash, ending: Ending) -> Poly:
        """From a hash of its own. The sponges take turns."""

        def arrive() -> Value:
            core = self.machine.cores[self._sampled % len(self.machine.cores)]
            self._sampled += 1
            return Hashing(self.jobs, self.machine, core, function, name).sample(name, coding, ending)

        return Poly(name, arrive)

    def sample_next(self, name: str, coding: Coding, hashing: Hashing, ending: Ending | None) -> Poly:
        """From the output of a hash that makes several. The first has the `ending`."""
        return Poly(name, lambda: hashing.sample(name, coding, ending))

    def sample_ball(self, name: str, weight: int, function: Hash, seed: Bytes) -> Poly:
        return Poly(name, lambda: self.begin(name, function).sample_ball(name, weight, Ending(seed)))

    # Packing

    def decode(self, name: str, coding: Coding, source: Bytes, hashing: Hashing | None = None) -> Poly:
        """A `hashing` absorbs the bytes as they pass."""

        def arrive() -> Value:
            self._unpack(name, coding, source, poly := Value(self.machine.decoded), hashing)
            return poly

        return Poly(name, arrive)

    def decode_compressed(self, name: str, source: Bytes, length: str, padded: int) -> Poly:
        """See `Compressed`. Any other spelling is refused, as is a magnitude over 2,047."""

        def arrive() -> Value:
            poly = Value(self.machine.decoded)
            self.jobs.append(self._ports.decode_compressed(name, source, length, padded, poly))
            return poly

        return Poly(name, arrive)

    def check(self, name: str, coding: Coding, source: Bytes, hashing: Hashing | None = None) -> None:
        """As `decode`, for the coding's `fails` alone."""
        self._unpack(name, coding, source, None, hashing)

    def encode(
        self,
        name: str,
        coding: Coding,
        poly: Poly,
        *sinks: Bytes,
        bits: Bytes | None = None,
        like: Bytes | None = None,
    ) -> None:
        """`bits` gives each coefficient its `bit`. `like` is an argument to compare the result with."""
        result = self._in(poly, self.machine.results)
        self.jobs.append(self._ports.encode(name, coding, result, sinks, bits, like))

    def unpack_hints(self, name: str, packed: Bytes, rows: int) -> list[Bytes]:
        """From the places of the ones, and a running count for each row. Any other spelling is refused."""
        bits = self.scratch(rows * self.ring.n // 8)
        assert isinstance(bits.home, Value)
        self.jobs.append(self._ports.unpack_hints(name, packed, bits.home, rows))
        return bits.split(rows)

    def pack_hints(self, name: str, bits: Bytes, packed: Bytes) -> None:
        """Rejects if the ones are too many."""
        assert isinstance(bits.home, Value)
        self.jobs.append(self._ports.pack_hints(name, packed, bits.home, 8 * bits.length // self.ring.n))

    # Arithmetic

    def ntt(self, poly: Poly) -> Poly:
        name, arithmetic = f"NTT({poly.name})", self._arithmetic
        if arithmetic.store in poly.homes or not poly.arrive:
            low: Value = self._stored(poly)
            high = self._stored(poly)
        else:  # The first layer takes the low half straight from its channel.
            low, high = self._operand(poly), Stored(arithmetic.store)
            self.jobs.append(arithmetic.pointwise(f"{name}: load", low, halves=[1]).write(high))
        return self._transform(name, "FORWARD", low, high, self.ring.forward)

    def multiply_add(self, name: str, total: Sum | None, factor: Poly, other: Poly) -> Sum:
        """`factor` is read as it arrives, or where `hold` has put it."""
        held = factor.homes.get(self._arithmetic.factors)
        w, y = (
            held
            or (
                self._operand(factor) if factor.arrive else self.hold(factor).homes[self._arithmetic.factors]
            ),
            self._stored(other),
        )
        parts = []
        for part in range(self.ring.degree):
            x = self._stored(total.parts[part]) if total else None
            parts.append(self._pointwise(name, x, y, w, {"w_part": part}, products=1))
        return Sum(tuple(parts))

    def dot(self, name: str, factors: Iterable[Poly], others: Iterable[Poly]) -> Sum:
        total = None
        for factor, other in zip(factors, others, strict=True):
            total = self.multiply_add(f"{name}: {factor.name} * {other.name}", total, factor, other)
        assert total is not None
        return total

    def inverse_ntt(self, name: str, total: Sum, plus: Poly | None = None) -> Poly:
        product = self._joined(name, total)
        stored = self._stored(product)
        turned = self._transform(f"{name}: inverse NTT", "INVERSE", stored, stored, self.ring.inverse)
        return self._scaled(name, turned, self.ring.untwist(product.products), plus)

    def add(self, name: str, total: Sum, plus: Poly) -> Poly:
        product = self._joined(name, total)
        return self._scaled(name, product, [self.ring.factor(1, product.products)] * self.ring.elements, plus)

    def finish(self, poly: Poly) -> Poly:
        """Runs its last pass now, and so the hash of what is added to it."""
        if poly.finish and not poly.job:
            poly.job = poly.finish()
        return poly

    def hold(self, poly: Poly, is_public: bool = False) -> Poly:
        """Brings it among the factors now, for several later products."""
        if self.ring.degree > 1:
            raise ValueError(
                f"in this ring a factor is sampled or decoded as it is needed, and {poly.name} is not"
            )
        self._in(poly, self._arithmetic.factors).needs_wipe = not is_public
        return poly

    @contextmanager
    def attempts(self, rounds: float, counter_step: int) -> Iterator[None]:
        """Its steps begin again whenever a check rejects. It runs about `rounds` times."""
        start, checked = len(self.jobs), len(self._ports.checks)
        yield
        self.loop = Loop(self.jobs[start], self._ports.checks[checked:], rounds, counter_step)

    def _unpack(
        self, name: str, coding: Coding, source: Bytes, poly: Value | None, hashing: Hashing | None
    ) -> None:
        pieces = [self.for_hash(self.ring.n * coding.bits // 8)] * bool(hashing)
        self.jobs.append(self._ports.decode(name, coding, source, poly, pieces))
        if hashing:
            hashing.absorb(*pieces)

    def _transform(
        self, name: str, shape: str, low: Value, high: Stored, twiddles: Callable[[int], list[int]]
    ) -> Poly:
        # The last layer's twiddles hold those of the others.
        tables = [self._arithmetic.table(twiddles(layer)) for layer in reversed(range(self.ring.layers))]
        for layer, table in enumerate(reversed(tables)):
            job, high = self._arithmetic.layer(f"{name}, layer {layer + 1}", shape, low, high, table)
            self.jobs.append(job)
            low = high
        return Poly(name, homes={self._arithmetic.store: high})

    def _joined(self, name: str, total: Sum) -> Poly:
        """even + x odd, modulo each element's x^2 - gamma."""
        if not isinstance(total, Sum):
            raise TypeError(f"'{name}' needs a sum of products, as dot and multiply_add give")
        if len(total.parts) == 1:
            return total.parts[0]
        even, odd = map(self._stored, total.parts)
        return self._pointwise(
            f"{name}: join", even, odd, self._tables(self.ring.moduli()), {"turns": 1}, products=1
        )

    def _scaled(self, name: str, poly: Poly, constants: list[int], plus: Poly | None) -> Poly:
        y = self._stored(poly)

        def finish() -> Job:
            x = self._operand(plus) if plus else None
            self.jobs.append(job := self._arithmetic.pointwise(name, x, y, self._tables(constants)))
            return job

        return Poly(name, finish=finish)

    def _tables(self, constants: list[int]) -> tuple[Table, Table]:
        half = len(constants) // 2
        return self._arithmetic.table(constants[:half]), self._arithmetic.table(constants[half:])

    def _pointwise(
        self,
        name: str,
        x: Value | None,
        y: Stored | None = None,
        w: Value | tuple[Table, Table] | None = None,
        extra: dict[str, int | str] | None = None,
        products: int = 0,
    ) -> Poly:
        self.jobs.append(job := self._arithmetic.pointwise(name, x, y, w, extra))
        return Poly(name, job=job, products=products)

    def _operand(self, poly: Poly) -> Value:
        """In the store if it is there, and otherwise in the channel by which it arrives."""
        if self._arithmetic.store in poly.homes or not poly.arrive:
            return self._stored(poly)
        if not poly.homes:
            value = poly.arrive()
            poly.homes[value.buffer] = value
        return next(iter(poly.homes.values()))

    def _stored(self, poly: Poly) -> Stored:
        value = self._in(poly, self._arithmetic.store)
        assert isinstance(value, Stored)
        return value

    def _in(self, poly: Poly, buffer: Buffer) -> Value:
        """A result from long ago is copied again, since its place in the channel cannot wait."""
        is_store, known = buffer is self._arithmetic.store, poly.homes.get(buffer)
        if not known or (buffer.is_channel and not self._is_recent(known.writer)):
            job = self.finish(poly).job
            if not job and poly.arrive:
                job = poly.job = self._pointwise(f"{poly.name}: load", self._operand(poly)).job
            elif not job or not (is_store or self._is_recent(job)):
                ones = [self.ring.factor(1)] * self.ring.elements
                job = self.finish(self._scaled(f"{poly.name}: reduce", poly, ones, None)).job
            assert job is not None
            poly.homes[buffer] = Stored(buffer) if is_store else Value(buffer)
            job.write(poly.homes[buffer])
        return poly.homes[buffer]

    def _is_recent(self, job: Job | None) -> bool:
        return job is next(each for each in reversed(self.jobs) if each.unit is self._arithmetic)
