"""What a program is compiled for."""

from __future__ import annotations

from dataclasses import dataclass

from dse.hls.delays import DELAY_TABLES, Delays

LUT_INPUTS = 6


@dataclass(frozen=True)
class Target:
    clock_ns: float
    family: str = "xcup"
    """`xcup` or `xc7`."""
    timing: str = "ultrascale_plus_2"
    auto_pipeline: bool = False
    uncertainty: float = 0.27
    """The share of the clock that is kept for routing. The default is Vitis HLS's."""

    @property
    def budget_ns(self) -> float:
        return self.clock_ns * (1 - self.uncertainty)

    @property
    def delays(self) -> Delays:
        return DELAY_TABLES[self.timing]

    @property
    def dsp_width(self) -> int:
        """Of a DSP's wider operand, its sign included."""
        return 27 if self.family == "xcup" else 25
