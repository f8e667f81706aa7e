"""The operator delays that the scheduler chains by, in ns.

They are those that Vitis HLS prints in its schedule reports for a part of each class, so that both
tools break a chain in about the same place. docs/compiler.md names the parts.
"""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Delays:
    logic: float
    """One LUT level: bitwise operators and selects."""
    add_8: float
    add_64: float
    multiply_16: float
    """A whole product in one cycle, on one DSP and on several."""
    multiply_32: float
    dsp_stage: float
    block_ram: float
    lut_ram: float

    def add(self, width: int) -> float:
        """An adder or a comparator."""
        return self.add_8 + (self.add_64 - self.add_8) * max(width - 8, 0) / 56


# A figure that a class's reports lack is the nearest class's, scaled by one that both have:
# docs/compiler.md marks those.
DELAY_TABLES = {
    "artix7_2": Delays(0.80, 1.66, 2.99, 5.99, 6.88, 1.38, 2.77, 1.75),
    "series7_1": Delays(1.02, 1.93, 3.47, 6.95, 7.99, 1.05, 3.22, 2.32),
    "virtex7_3": Delays(0.53, 1.21, 1.72, 3.34, 3.83, 0.88, 1.99, 1.09),
    "ultrascale_plus_1": Delays(0.42, 0.87, 1.36, 3.38, 3.90, 0.99, 1.29, 0.73),
    "ultrascale_plus_2": Delays(0.37, 0.76, 1.38, 2.98, 3.42, 0.99, 1.23, 0.67),
}
