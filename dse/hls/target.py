"""What a program is compiled for."""

from __future__ import annotations

from dataclasses import dataclass

from dse.hls.cell_delays import DELAY_TABLES, CellDelays
from dse.hls.delays import Delays
from dse.hls.technology import TECHNOLOGIES, Technology


@dataclass(frozen=True)
class Target:
    clock_ns: float
    family: str = "xcup"
    """A key of `TECHNOLOGIES`."""
    timing: str = "ultrascale_plus_2"
    auto_pipeline: bool = False
    uncertainty: float = 0.27
    """The share of the clock that is kept for routing. The default is Vitis HLS's."""

    @property
    def budget_ns(self) -> float:
        return self.clock_ns * (1 - self.uncertainty)

    @property
    def technology(self) -> Technology:
        return TECHNOLOGIES[self.family]

    @property
    def delays(self) -> Delays:
        return self.technology.delays[self.timing]

    @property
    def cells(self) -> CellDelays:
        return DELAY_TABLES[self.family][self.timing]
