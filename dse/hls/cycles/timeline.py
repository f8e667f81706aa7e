"""Makes a cycle model record when each of the top's units works, and reads that record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from dse.hls.cycles.job_tables import JobTables, job_reads, only_kept
from dse.hls.cycles.machine import Assembly, Op
from dse.hls.ir.access import predicates_of
from dse.hls.ir.regions import Block, Loop
from dse.hls.ir.values import Node


class Recorder:
    def __init__(self, code: Assembly, tables: JobTables) -> None:
        self._code, self._tables = code, tables
        self._units: dict[Hashable, str] = {}
        self._labels: dict[str, int] = {}
        self._label_tables: dict[str, int] = {}
        self._fetched: dict[Block, int] = {}
        """For a pipelined loop, two cells: the row that the last trip read, and whether it read one."""

    def _label(self, text: str) -> int:
        return self._labels.setdefault(text, len(self._labels))

    @contextmanager
    def working(self, unit: Hashable, name: str, label: str) -> Iterator[None]:
        """Around the code of one stretch of a unit's work."""
        self._units.setdefault(unit, name)
        row = list(self._units).index(unit)
        self._code.emit(Op.BEGIN_WORK, 0, self._code.constant(self._label(label)), number=row)
        yield
        self._code.emit(Op.END_WORK)

    def enter(self, loop: Loop) -> None:
        loads = job_reads(loop.header, self._tables)
        if loads and not loop.rest and only_kept(loop.header, loads):
            cells = self._fetched[loop.header] = self._code.cells(2)
            self._code.emit(Op.COPY, cells + 1, self._code.constant(0))

    def name_work(self, block: Block, operand: Callable[[Node], int]) -> None:
        """A row that a trip only fetches names the next trip."""
        code = self._code
        reads = job_reads(block, self._tables).items()
        for table, row, happens in dict.fromkeys(
            (table, operand(load.args[0]), operand(predicates_of(load)[0])) for load, table in reads
        ):
            names = self._tables[table]
            if table not in self._label_tables:
                self._label_tables[table] = code.cells(len(names), map(self._label, names))
            fetched = self._fetched.get(block)
            named = (row, happens) if fetched is None else (fetched, fetched + 1)
            code.emit(Op.NAME_WORK, 0, *named, code.constant(len(names)), self._label_tables[table])
            if fetched is not None:
                code.emit(Op.COPY, fetched, row)
                code.emit(Op.COPY, fetched + 1, happens)

    @property
    def unit_count(self) -> int:
        return len(self._units)

    def read(self, lines: Sequence[Sequence[str]], cycles: int) -> dict[str, Any] | None:
        """The fields of a timeline of a case that took `cycles`, from what the machine printed."""
        if not self._units:
            return None
        shown = min([cycles, *(int(line[1]) for line in lines if line[0] == "cut")])
        # A latency leaves out the cycle of ap_done.
        busy = [int(line[1]) - (int(line[2]) > cycles) for line in lines if line[0] == "busy"]
        texts, used = list(self._labels), dict[str, int]()
        stretches: list[list[int]] = [[] for _ in self._units]
        ends = [0] * len(self._units)
        for row, start, end, label in (map(int, line[1:]) for line in lines if line[0] == "work"):
            if start < shown:
                number = used.setdefault(texts[label], len(used))
                stretches[row] += (start - ends[row], min(end, shown) - start, number)
                ends[row] = end
        copies, seen, units = Counter(self._units.values()), Counter[str](), []
        for name, busy_cycles, own in zip(self._units.values(), busy, stretches, strict=True):
            seen[name] += 1
            numbered = f"{name} ({seen[name]})" if copies[name] > 1 else name
            units.append({"name": numbered, "busy_cycles": busy_cycles, "stretches": own})
        return {"cycles": cycles, "shown_cycles": shown, "labels": list(used), "units": units}
