"""The jobs of the butterflies, which do every transform and product (arithmetic.j2).

A row takes half a polynomial through x + y w and x - y w. The store has two banks, and a polynomial's words
alternate between them, so two words can be read at once if they are neighbours, or of opposite colours.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from dse.programs.jobs import Buffer, Job, Row, Unit, Value, Where
from dse.programs.ring import Ring

_DEPTH = 11
_MOST_SPARE = 4
"""Polynomials beyond the program's need, so that one transform can begin before another ends."""


@dataclass(eq=False)
class Stored(Value):
    opposites: list[Stored] = field(default_factory=list)
    colour: int | None = None
    """The bank of its first word."""

    def painted(self, colour: int = 0) -> int:
        if self.colour is None:
            self.colour = colour
            for other in self.opposites:
                if other.painted(1 - colour) == colour:
                    raise ValueError(
                        "three polynomials are added to each other's products. Copy one of them."
                    )
        return self.colour


@dataclass(frozen=True)
class Table:
    """Word t of a row meets line `at` + (t & `mask`). Every `stride`-th twiddle serves as many lanes."""

    at: int
    mask: int
    stride: int


class Arithmetic(Unit):
    def __init__(self, ring: Ring, butterflies: int, latency: int) -> None:
        self.ring, self.butterflies = ring, butterflies
        self.lanes = max(butterflies, ring.degree)
        """Coefficients in a word."""
        self.words = ring.n // 2 // self.lanes
        """In half a polynomial."""
        self.latency = max(latency, self.words // 2)
        """The trips within which no word is read after it is written. Long rows give that many at no cost."""
        self.pause = max(self.words // 4, 2)
        """Between jobs it waits for a multiple of these trips."""
        super().__init__("arithmetic", _DEPTH)
        self.twiddles: list[tuple[int, ...]] = []
        self.strides = [1, *(stride for stride in (8, 16, 32) if stride <= self.lanes and ring.degree == 1)]
        """A wide ROM costs more than these further inputs of the multiplexer behind it."""
        self._tables: dict[tuple[int, ...], Table] = {}
        self.store = Buffer("store", self, self, self.blank, self._store_size)
        self.factors = Buffer("factors", self, self, self.blank, lambda least: least)

    def _store_size(self, least: int) -> int:
        """As many as the memory's depth holds anyway."""
        per_cell = max((64 if (least + 1) * self.words <= 128 else 512) // self.words, 1)
        return min(-(-(least + 1) // per_cell) * per_cell, least + _MOST_SPARE)

    def table(self, constants: Sequence[int]) -> Table:
        """A constant for each element of half a polynomial. Lines that the ROM has are used again."""
        if (key := tuple(constants)) not in self._tables:
            width = self.lanes // self.ring.degree
            rows = [key[at : at + width] for at in range(0, len(key), width)]
            bits = [1 << bit for bit in range(self.words.bit_length() - 1)]
            mask = sum(bit for bit in bits if any(row != rows[t ^ bit] for t, row in enumerate(rows)))
            known = (
                Table(at, mask, stride)
                for stride in self.strides
                for at in range(len(self.twiddles) - mask)
                if all(
                    self.twiddles[at + (t & mask)][lane & -stride] == constant
                    for t, row in enumerate(rows)
                    for lane, constant in enumerate(row)
                )
            )
            self._tables[key] = next(known, Table(len(self.twiddles), mask, 1))
            if self._tables[key].at == len(self.twiddles):
                self.twiddles += rows[: mask + 1]
        return self._tables[key]

    def layer(self, name: str, shape: str, x: Value, y: Stored, twiddles: Table) -> tuple[Job, Stored]:
        """Of a transform. `x` has the low half, and is `y` itself unless it comes from another unit."""
        out = Stored(self.store)

        def rows(where: Where) -> list[Row]:
            sources = self._y(y, 1, where) | self._x(x, 0, where) | self._w(twiddles, 0, where)
            return [{"shape": shape} | sources | self._sink(out, 0, where)]

        return Job(self, name, self.words, rows).read(x).read(y, self.latency + self.words // 2).write(
            out
        ), out

    def pointwise(
        self,
        name: str,
        x: Value | None,
        y: Stored | None = None,
        w: Value | tuple[Table, Table] | None = None,
        extra: Row | None = None,
        halves: Sequence[int] = (0, 1),
    ) -> Job:
        """x + y w. Its caller adds the values that it writes."""
        if isinstance(x, Stored) and y:
            x.opposites.append(y)
            y.opposites.append(x)

        def row(half: int, where: Where) -> Row:
            fields = dict(extra or {})
            if y and w:
                fields |= self._y(y, half, where) | self._w(
                    w[half] if isinstance(w, tuple) else w, half, where
                )
            fields |= self._x(x, half, where) if x else {}
            for value in job.writes:
                fields |= self._sink(value, half, where)
            return fields

        job = Job(self, name, len(halves) * self.words, lambda where: [row(half, where) for half in halves])
        for value in (x, y, w):
            if isinstance(value, Value):
                is_whole = value.writer is not None and value.writer.cycles == job.cycles == 2 * self.words
                # Each half was written a whole row before the next, which brings it that much earlier.
                job.read(value, self.latency + (not isinstance(x, Stored)) - self.words * is_whole)
        return job

    def blank(self, value: Value) -> Job:
        name = f"Wipe {value.buffer.name}"
        if value.buffer is not self.store:
            return self.pointwise(name, None).write(value)
        return Job(
            self,
            name,
            self.words,
            lambda where: [{"shape": "FORWARD", "to_store": 1, "store_at": 2 * where(value)}],
        ).write(value)

    def rinse(self, blanks: Sequence[Value], work: Sequence[Job]) -> Job:
        """Every row reads the channels."""

        def rows(where: Where) -> list[Row]:
            row: Row = {}
            for value in blanks:
                if value.buffer is self.store:
                    row |= {"has_y": 1, "x_at": 2 * where(value), "y_at": 2 * where(value)}
                elif value.buffer is self.factors:
                    row |= self._w(value, 0, where)
            return [row]

        return Job(self, "Rinse", self.words, rows).read_all(blanks, self.latency + self.words // 2)

    @staticmethod
    def _x(value: Value, half: int, where: Where) -> Row:
        at = "x_at" if isinstance(value, Stored) else "given_at"
        return {"x_from": f"X_{value.buffer.name.upper()}", at: 2 * where(value) + half}

    @staticmethod
    def _y(value: Stored, half: int, where: Where) -> Row:
        """Both banks are read, so x's place is y's unless x has one."""
        at = 2 * where(value) + half
        return {"has_y": 1, "x_at": at, "y_at": at, "x_bank": value.painted() ^ half ^ 1}

    def _w(self, source: Value | Table, half: int, where: Where) -> Row:
        if isinstance(source, Table):
            return {"w_from": f"W_TWIDDLES_{source.stride}", "w_at": source.at, "w_mask": source.mask}
        at, name = 2 * where(source) + half, f"W_{source.buffer.name.upper()}"
        if source.buffer is self.factors:
            return {"w_from": name, "w_at": at * self.words, "w_mask": self.words - 1}
        return {"w_from": name, "given_at": at}

    @staticmethod
    def _sink(value: Value, half: int, where: Where) -> Row:
        name = value.buffer.name
        row: Row = {f"to_{name}": 1, f"{name}_at": 2 * where(value) + half}
        return row | ({"sum_bank": value.painted() ^ half} if isinstance(value, Stored) else {})
