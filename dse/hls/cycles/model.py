"""A design's cycle model: its program and input as a file, and the meaning of what it prints."""

from __future__ import annotations

from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dse.hls.cycles.writer import ModelWriter, words_in
from dse.hls.frontend.pieces import SourceMap
from dse.hls.ir.regions import Loop, Module
from dse.hls.ir.storage import Bank, Memory, Registers
from dse.hls.ir.values import Variable

_HAZARDS = {
    "RAW": "an element is read before an earlier write of it is done",
    "WAR": "an element is overwritten before an earlier read of it is done",
    "WAW": "two writes of an element come in the wrong order",
}


class Tally(NamedTuple):
    runs: int
    cycles: int
    least_cycles: int
    most_cycles: int
    least_trips: int
    most_trips: int


@dataclass(frozen=True)
class Trace:
    cycles: tuple[int, ...]
    """The latency of each case that finished."""
    tallies: Mapping[Module | Loop, Tally] = field(default_factory=dict)
    """Over all the cases."""
    false_claim: str | None = None
    over_limit: bool = False


class CycleModel:
    def __init__(self, modules: list[Module], source_map: SourceMap) -> None:
        self._writer, self._source_map = ModelWriter(modules), source_map
        self._parameters = modules[-1].parameters

    @property
    def reads_inputs(self) -> bool:
        """If not, every case takes the same cycles, and one run speaks for all."""
        return bool(self._writer.inputs)

    def image(self, cases: Sequence[Sequence[Sequence[int]]], cycle_limit: int) -> bytes:
        """What the machine takes. A case is the elements of each argument of the top, unsigned, in order."""
        writer, inputs = self._writer, [self._input_words(case) for case in cases]
        return writer.assembly.image(
            writer.entry, len(writer.tallies), writer.input_cells, inputs, cycle_limit
        )

    def _input_words(self, case: Sequence[Sequence[int]]) -> array[int]:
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
        if lines and lines[-1][0] == "claim":
            claim = self._writer.claims[int(lines[-1][1])]
            where = self._source_map.location(claim.where)
            reason = f"{where}: the DEPENDENCE pragma on '{claim.memory.name}' is false"
            return Trace(cycles, false_claim=f"{reason}: {_HAZARDS[lines[-1][2]]}")
        if lines and lines[-1][0] == "limit":
            return Trace(cycles, over_limit=True)
        tallies = [Tally(*map(int, line[1:])) for line in lines if line[0] == "tally"]
        return Trace(cycles, dict(zip(self._writer.tallies, tallies, strict=True)))
