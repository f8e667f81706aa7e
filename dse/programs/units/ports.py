"""The jobs of the unit that owns the arguments: it moves, compares, unpacks and packs (ports.j2)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dse.programs.codings import DIFFERS, Coding, register
from dse.programs.jobs import Buffer, Job, Row, Unit, Value, Where, power_of_two

_JOB_OVERHEAD = 8


def lanes_of(length: int) -> int:
    if length % 8 or length <= 0:
        raise ValueError(
            f"the units move whole lanes of 8 bytes, and {length} bytes are none. Pad them, or use a tail."
        )
    return length // 8


def _constant(argument: str) -> str:
    return f"IN_{argument.upper()}"


@dataclass(frozen=True)
class Bytes:
    """Part of an argument, or of a value in a buffer. It is sliced by bytes, at multiples of 8."""

    home: str | Value
    length: int
    start: int = 0

    def __getitem__(self, span: slice) -> Bytes:
        start, stop, _ = span.indices(self.length)
        if start % 8:
            raise ValueError(f"a part must begin at a multiple of 8 bytes, not at {start}")
        return replace(self, start=self.start + start, length=stop - start)

    @property
    def lanes(self) -> int:
        return lanes_of(self.length)

    def cut(self, *lengths: int) -> list[Bytes]:
        """Parts of these lengths, and the rest if there is any."""
        starts = [sum(lengths[:number]) for number in range(len(lengths) + 1)]
        ends = [*starts[1:], self.length]
        return [self[start:end] for start, end in zip(starts, ends, strict=True) if start < self.length]

    def overlaps(self, other: Bytes) -> bool:
        return self.home == other.home and -other.length < other.start - self.start < self.length

    def split(self, count: int) -> list[Bytes]:
        return self.cut(*[self.length // count] * count)


def _check_room(step: str, length: int, *pieces: Bytes | None) -> None:
    for piece in filter(None, pieces):
        if piece.length < length:
            place = (
                f"its part of '{piece.home}'" if isinstance(piece.home, str) else "a place that it is given"
            )
            raise ValueError(f"'{step}' takes {length:,} bytes, and {place} has {piece.length:,}")


@dataclass(frozen=True)
class Message:
    """Arguments of any length: `m` and `mlen`, after a zero, `ctxlen` and `ctx` if it has a context."""

    longest: int
    has_context: bool


@dataclass(frozen=True)
class Compressed:
    """Coefficients as a sign, 7 low bits and the rest in unary, from byte `first` of an argument on."""

    argument: str
    first: int
    length: str
    """The argument that says how many bytes there are in all."""
    padded: int
    """The one such length that zeros may fill."""


class Ports(Unit):
    def __init__(self, n: int, lanes: int, word_bytes: int, names: set[str]) -> None:
        super().__init__("ports", overhead=2)
        self.n, self.lanes, self.word_bytes, self._names = n, lanes, word_bytes, names
        self.kept = Buffer("kept", self, self, self.blank, power_of_two, grain=4, reuses=False)
        self.decodings: dict[str, Coding] = {}
        self.encodings: dict[str, Coding] = {}
        self.message: Message | None = None
        self.message_start = 0
        """The bytes of its hash that come before it."""
        self.hints: set[tuple[int, int]] = set()
        """Their polynomials, and the most ones."""
        self.hints_in = ""
        """The argument that holds them."""
        self.compressed: Compressed | None = None
        self.headers: dict[str, int] = {}
        """The bytes of an argument that come before its first word."""
        self.refusals: list[str] = []
        """C conditions on the arguments, under which the call returns -1 at once."""
        self.inputs: dict[str, None] = {}
        self.outputs: dict[str, None] = {}
        self._packings: set[Job] = set()
        self.begin_program()

    def begin_program(self) -> None:
        self.checks: list[Job] = []
        self._readers: list[tuple[Bytes, Job]] = []
        """Of the arguments, which a job may overwrite."""

    def move(self, name: str, source: Bytes | None, sinks: Sequence[Bytes], **flags: bool) -> Job:
        """With no source it writes zeros. The flags are `if_differs` and `publishes`."""
        _check_room(name, (source or sinks[0]).length, *sinks)
        job = self._job(name, self._whole_words(source or sinks[0]) | flags, source, sinks)
        if flags.get("if_differs"):
            job.after |= dict.fromkeys(self.checks, 0)
        return job

    def compare(self, name: str, source: Bytes, argument: Bytes) -> Job:
        _check_room(name, source.length, argument)
        row = self._whole_words(source) | self._compared(argument) | {"raises": "REFUSED"}
        return self._check(self._job(name, row, source, ()))

    def decode(
        self, name: str, coding: Coding, source: Bytes, poly: Value | None, sinks: Sequence[Bytes]
    ) -> Job:
        """With no `poly` it only checks the fields."""
        _check_room(name, self.n * coding.bits // 8, source)
        coding = register(self.decodings, coding, self._names)
        row = self._paced(coding) | {"decoding": coding.name}
        if poly:
            job = self._job(name, row, source, sinks, lambda where: {"to_decoded": 1, "poly_at": where(poly)})
            job.write(poly)
        else:
            job = self._job(name, row | {"only_checks": 1}, source, sinks)
        return self._check(job) if coding.checks else job

    def decode_compressed(self, name: str, source: Bytes, length: str, padded: int, poly: Value) -> Job:
        if not isinstance(source.home, str) or self.compressed:
            raise ValueError(
                f"a core takes one compressed polynomial, from an argument, and {name} is not it"
            )
        first = self.headers.get(source.home, 0) + source.start
        self.compressed, self.inputs[source.home] = Compressed(source.home, first, length, padded), None
        self.refusals.append(f"{length} < {first} || {length} > {first + source.length}")
        cycles = padded - first + _JOB_OVERHEAD
        job = Job(self, name, cycles, lambda where: [{"task": "DECOMPRESS", "poly_at": where(poly)}])
        return self._check(job.write(poly))

    def encode(
        self,
        name: str,
        coding: Coding,
        poly: Value,
        sinks: Sequence[Bytes],
        bits: Bytes | None,
        like: Bytes | None,
    ) -> Job:
        _check_room(name, self.n * coding.bits // 8, *sinks, like)
        _check_room(name, self.n // 8, bits)
        coding = register(self.encodings, coding, self._names)
        row = self._paced(coding) | {"encoding": coding.name}
        row |= self._compared(like) | {"raises": DIFFERS} if like else {}

        def fields(where: Where) -> Row:
            return {"source": "PACKED", "poly_at": where(poly)}

        job = self._job(name, row, bits, sinks, fields).read(poly)
        return self._check(job) if coding.checks or like else job

    def gather_message(self, name: str, message: Message, start: int, block: Value) -> Job:
        self.message, self.message_start = message, start
        self.refusals.append(f"mlen > {message.longest}" + " || ctxlen > 255" * message.has_context)
        job = Job(
            self,
            name,
            8 * block.size - start,
            lambda where: [self._at(block, where) | {"task": "GATHER_MESSAGE"}],
        )
        return job.change(block)

    def pad_block(self, name: str, argument: Bytes, block: Value) -> Job:
        """Brings the next block of a message that ends in this call. A prefix may be in the first already."""
        whole = Bytes(block, 8 * block.size)
        return self._job(name, self._whole_words(whole) | {"pads": 1}, argument, [whole])

    def unpack_hints(self, name: str, packed: Bytes, bits: Value, rows: int) -> Job:
        return self._hints(name, "UNPACK_HINTS", packed, bits, rows).write(bits)

    def pack_hints(self, name: str, packed: Bytes, bits: Value, rows: int) -> Job:
        job = self._hints(name, "PACK_HINTS", packed, bits, rows).read(bits)
        job.steps_after += self.checks[:-1]  # Its time tells of the hints, which no rejected attempt may.
        self._packings.add(job)
        self.outputs[self.hints_in] = None
        return job

    def blank(self, value: Value) -> Job:
        name = f"Wipe {value.buffer.name}"
        if value.buffer.grain > 1:
            return self.move(name, None, [Bytes(value, 8 * value.size)])
        trips: Row = {"trips": self.n // self.lanes, "to_decoded": 1}
        return self._job(name, trips, None, (), lambda where: {"poly_at": where(value)}).write(value)

    def rinse(self, blanks: Sequence[Value], work: Sequence[Job]) -> Job:
        """Every trip reads the digests and the results. The scan of hints is run on zeros too."""
        rows: list[Row] = [{"trips": 1, "reads_kept": 1}]
        if self._packings.intersection(work):
            rows.append({"task": "RINSE_HINTS", "hint_rows": 1, "most_hints": 1})
        return Job(self, "Rinse", _JOB_OVERHEAD * len(rows), lambda _: rows).read_all(blanks)

    def _hints(self, name: str, task: str, packed: Bytes, bits: Value, rows: int) -> Job:
        assert isinstance(packed.home, str)
        self.hints.add((rows, packed.length - rows))
        self.hints_in = packed.home
        row: Row = {
            "task": task,
            "hint_rows": rows,
            "most_hints": packed.length - rows,
            "argument": _constant(packed.home),
            "argument_at": packed.start // self.word_bytes,
        }
        return self._check(Job(self, name, 4 * packed.length, lambda where: [row | self._at(bits, where)]))

    def _check(self, job: Job) -> Job:
        self.checks.append(job)
        return job

    def _whole_words(self, piece: Bytes) -> Row:
        return {"stride": 8 * self.word_bytes, "trips": 8 * piece.lanes // self.word_bytes}

    def _compared(self, argument: Bytes) -> Row:
        assert isinstance(argument.home, str)
        self.inputs[argument.home] = None
        return {
            "compares": 1,
            "argument": _constant(argument.home),
            "argument_at": argument.start // self.word_bytes,
        }

    def _paced(self, coding: Coding) -> Row:
        """Fields that are wider than a word take several trips."""
        bits = coding.bits * self.lanes
        pace = power_of_two(-(-bits // (8 * self.word_bytes)))
        if bits > 64 or bits % pace:
            remedy = "Lower packer_width" if bits > 64 else "Raise argument_bytes or packer_width"
            raise ValueError(
                f"{self.lanes} fields of {coding.name} do not fit the words of the arguments. {remedy}."
            )
        row: Row = {"stride": bits // pace, "pause": pace - 1, "trips": self.n // self.lanes * pace}
        return row | ({"raises": coding.raises} if coding.checks else {})

    def _at(self, value: Value, where: Where, start: int = 0) -> Row:
        name = value.buffer.name.partition("_")[0]
        return {f"{name}_at": (8 * where(value) + start) // self.word_bytes}

    def _job(
        self,
        name: str,
        row: Row,
        source: Bytes | None,
        sinks: Sequence[Bytes],
        more: Callable[[Where], Row] = lambda _: {},
    ) -> Job:
        def rows(where: Where) -> list[Row]:
            fields = dict(row)
            if source and isinstance(source.home, str):
                fields |= {"source": "ARGUMENT", "argument": _constant(source.home)}
                fields |= {"argument_at": source.start // self.word_bytes}
            elif source and isinstance(source.home, Value):
                fields |= {
                    "source": source.home.buffer.name.upper(),
                    "reads_kept": source.home.buffer is self.kept,
                }
                fields |= {"source_at": (8 * where(source.home) + source.start) // self.word_bytes}
            for sink in sinks:
                if isinstance(sink.home, str):
                    fields |= {f"to_{sink.home}": 1, f"{sink.home}_at": sink.start // self.word_bytes}
                else:
                    fields |= {f"to_{sink.home.buffer.name}": 1} | self._at(sink.home, where, sink.start)
            return [fields | more(where)]

        job = Job(self, name, int(row["trips"]) + _JOB_OVERHEAD, rows)
        if source and isinstance(source.home, Value):
            job.read(source.home)
        elif source and isinstance(source.home, str):
            self.inputs[source.home] = None
            self._readers.append((source, job))
        for sink in sinks:
            if isinstance(sink.home, str):  # Nothing is written by a call that is refused.
                job.after |= dict.fromkeys(self.checks, 0)
                job.after |= {reader: 0 for piece, reader in self._readers if piece.overlaps(sink)}
                self.outputs[sink.home] = None
            else:
                job.write(sink.home)
        return job
