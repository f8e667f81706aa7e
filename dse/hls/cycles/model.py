"""A design's cycle model: its program and input as a file, and the meaning of what it prints."""

from __future__ import annotations

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from dse.csource.errors import Location
from dse.csource.reader.pieces import SourceMap
from dse.hls.cycles.job_tables import JobTables
from dse.hls.cycles.writer import ModelWriter, words_in
from dse.hls.ir.regions import Claim, Loop, Module, SkippedExit
from dse.hls.ir.storage import Bank, Memory, Registers
from dse.hls.ir.values import Variable

_HAZARDS = {
    "RAW": "an element is read before an earlier write of it is done",
    "WAR": "an element is overwritten before an earlier read of it is done",
    "WAW": "two writes of an element come in the wrong order",
    "exit": "the loop's count is no multiple of the factor",
}


class Tally(NamedTuple):
    runs: int
    cycles: int
    least_cycles: int
    most_cycles: int
    least_trips: int
    most_trips: int

    def times(self, copies: int) -> Tally:
        return self._replace(runs=self.runs * copies, cycles=self.cycles * copies)


@dataclass(frozen=True)
class Trace:
    cycles: tuple[int, ...]
    """The latency of each case that finished."""
    tallies: Mapping[Module | Loop, Tally] = field(default_factory=dict)
    """Over all the cases."""
    broken_promise: str | None = None
    """By the first case that did not finish."""
    over_limit: bool = False
    timeline: Mapping[str, Any] | None = None
    """Of the first case."""


class Leak(NamedTuple):
    """A secret decides a jump."""

    where: Location
    is_loop: bool
    cause: Location | None
    """Where the secret became a decision."""
    case: int
    is_supposed: bool
    """It takes other public inputs than the case's."""


Flow = Leak | Literal["steady", "apart"] | int
"""`steady`: no input decides timing, or what a promise is checked on. `apart`: some may, but no secret has a
path there. A number: none took one in so many cases."""

Elements = Sequence[Sequence[int]]
"""Those of each argument of the top, unsigned, in order."""


class CycleModel:
    def __init__(self, modules: list[Module], source_map: SourceMap, tables: JobTables) -> None:
        self._writer, self._source_map = ModelWriter(modules, tables), source_map
        self._parameters = modules[-1].parameters

    @property
    def reads_inputs(self) -> bool:
        """If not, every case takes the same cycles, and one run speaks for all."""
        return bool(self._writer.inputs)

    @property
    def reads_state(self) -> bool:
        """What one call leaves in a global can change the cycles of the next."""
        return bool(self._writer.lasting_cells)

    @property
    def promises(self) -> list[str]:
        """The pragmas that the schedule relies on, and that the compiler could not prove."""
        return list(dict.fromkeys(map(self._describe, self._writer.promises)))

    def _describe(self, promise: Claim | SkippedExit) -> str:
        where = self._source_map.location(promise.where)
        if isinstance(promise, SkippedExit):
            return f"{where}: the skip_exit_check of the UNROLL pragma"
        return f"{where}: the DEPENDENCE pragma on '{promise.memory.name}'"

    def image(self, cases: Sequence[Elements], cycle_limit: int) -> bytes:
        """What the counting machine takes."""
        writer, inputs = self._writer, [self._input_words(case) for case in cases]
        return writer.assembly.image(
            writer.entry,
            len(writer.tallies),
            writer.recorder.unit_count,
            writer.input_cells,
            inputs,
            cycle_limit,
        )

    def reads_any(self, bits: Elements) -> bool:
        return any(self._input_words(bits))

    def flow_image(
        self,
        cases: Sequence[Elements],
        secret_bits: Sequence[Elements],
        settled_bits: Elements,
        least_cases: int,
    ) -> bytes:
        """What the flow machine takes. It leaves out cases past `least_cases` once it has run for long."""
        public, lasting = self._writer.public_cells, self._writer.lasting_cells
        lists = array("Q", [least_cases, len(public), *public, len(lasting), *lasting])
        masks = b"".join(self._input_words(each).tobytes() for each in secret_bits)
        return self.image(cases, 0) + masks + (self._input_words(settled_bits) + lists).tobytes()

    def read_flow(self, output: str) -> Flow:
        if not output.startswith("leak"):
            return "steady" if output.startswith("steady") else int(output.split()[1])
        jump, case, is_supposed, cause = map(int, output.split()[1:])
        (where, loop), (decided, _) = (
            self._writer.decisions[jump],
            self._writer.decisions.get(cause, (None, None)),
        )
        assert where is not None
        located = self._source_map.location
        return Leak(located(where), loop is not None, decided and located(decided), case, bool(is_supposed))

    def _input_words(self, case: Elements) -> array[int]:
        values: dict[Variable | Memory, Sequence[int]] = {}
        for parameter, elements in zip(self._parameters, case, strict=True):
            if isinstance(parameter.target, Registers):
                values |= {each: elements[at : at + 1] for at, each in enumerate(parameter.target.variables)}
            else:
                values[parameter.target] = elements
        words = array("Q")
        for each in self._writer.inputs:
            if isinstance(each, Bank):
                elements, places = values[each.memory], each.memory.elements[each.number]
                words.extend([0 if at is None else elements[at] for at in places])
                words.extend([0] * (words_in(each) - len(places)))
            else:
                words.append(values[each][0])
        return words

    def read_output(self, output: str) -> Trace:
        lines = [line.split() for line in output.splitlines() if line.strip()]
        cycles = tuple(int(line[1]) for line in lines if line[0] == "case")
        if lines and lines[-1][0] == "broken":
            promise = self._describe(self._writer.promises[int(lines[-1][1])])
            return Trace(cycles, broken_promise=f"{promise} is false: {_HAZARDS[lines[-1][2]]}")
        if lines and lines[-1][0] == "limit":
            return Trace(cycles, over_limit=True)
        counted = (Tally(*map(int, line[1:])) for line in lines if line[0] == "tally")
        tallies = dict(zip(self._writer.tallies, counted, strict=True))
        for loop, module in self._writer.run_once.items():
            tallies[loop] = tallies[loop].times(tallies[module].runs)
        timeline = self._writer.recorder.read(lines, cycles[0]) if cycles and cycles[0] else None
        return Trace(cycles, tallies, timeline=timeline)
