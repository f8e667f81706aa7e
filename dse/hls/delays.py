"""The operator delays that the scheduler chains by, and those of the ECP5's cells and nets, in ns.

AMD's are those that Vitis HLS prints in its schedule reports for a part of each class, so that both
tools break a chain in about the same place. docs/compiler.md names the parts. The ECP5's are those of
its cells, with a net before each.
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
    block_ram_setup: float | None = None
    """Before its clock edge. None is as long as `block_ram` after it, which is Vitis HLS's rule."""
    net_per_doubling: float = 0.0
    """On a select's condition, each time the bits that it steers double. Vitis HLS has no such term."""
    lut_ram_per_doubling: float = 0.0
    """On the address of a read, each time the depth doubles past a LUT's. Nor has it this one."""

    def add(self, width: int) -> float:
        """An adder or a comparator."""
        return self.add_8 + (self.add_64 - self.add_8) * max(width - 8, 0) / 56


# A figure that a class's reports lack is the nearest class's, scaled by one that both have:
# docs/compiler.md marks those.
SERIES_7_DELAYS = {
    "artix7_2": Delays(0.80, 1.66, 2.99, 5.99, 6.88, 1.38, 2.77, 1.75),
    "series7_1": Delays(1.02, 1.93, 3.47, 6.95, 7.99, 1.05, 3.22, 2.32),
    "virtex7_3": Delays(0.53, 1.21, 1.72, 3.34, 3.83, 0.88, 1.99, 1.09),
}
ULTRASCALE_PLUS_DELAYS = {
    "ultrascale_plus_1": Delays(0.42, 0.87, 1.36, 3.38, 3.90, 0.99, 1.29, 0.73),
    "ultrascale_plus_2": Delays(0.37, 0.76, 1.38, 2.98, 3.42, 0.99, 1.23, 0.67),
}


@dataclass(frozen=True)
class FabricDelays:
    """An ECP5's cells and nets, from which both the scheduler's delays and the estimates' follow."""

    lut: float
    carry_entry: float
    carry_two_bits: float
    carry_exit: float
    flip_flop_out: float
    reset_setup: float
    lut_ram_out: float
    lut_ram_setup: float
    block_ram_out: float
    block_ram_setup: float
    multiply: float
    short_net: float
    """A routed net with one load."""
    net_per_doubling: float
    to_block: float
    """More for a net of a block RAM or a multiplier, which stand in rows of their own."""

    def carry(self, width: int) -> float:
        """From an operand's lowest bit to the sum's highest."""
        return self.carry_entry + max(width / 2 - 2, 0) * self.carry_two_bits + self.carry_exit

    def operators(self, net: float, net_per_doubling: float) -> Delays:
        """With that net before each. The clock's uncertainty is left for multiplexers and longer nets."""
        multiply = self.multiply + 2 * net
        return Delays(
            logic=net + self.lut,
            add_8=net + self.carry(8),
            add_64=net + self.carry(64),
            multiply_16=multiply,
            multiply_32=multiply + 2 * (net + self.lut) + net + self.carry(64),
            dsp_stage=net,
            block_ram=self.block_ram_out + net,
            lut_ram=net + self.lut,
            block_ram_setup=self.block_ram_setup + net,
            net_per_doubling=net_per_doubling,
            lut_ram_per_doubling=net + self.lut,
        )


ECP5_NETS = (0.4, 0.15, 0.6)
"""The last three of `FabricDelays` at speed grade 8. `python -m benchmarks.routed --calibrate` fits them."""
# The slowest corner of Project Trellis's timing database, which nextpnr uses too, and its wires' ratio.
_ECP5_CELLS = {
    "ecp5_8": ((0.180, 0.355, 0.056, 0.349, 0.395, 0.287, 0.717, 0.266, 4.263, 0.202, 3.066), 1.00),
    "ecp5_7": ((0.208, 0.401, 0.063, 0.412, 0.460, 0.356, 0.823, 0.329, 5.046, 0.226, 3.497), 1.16),
    "ecp5_6": ((0.236, 0.447, 0.071, 0.474, 0.525, 0.424, 0.929, 0.392, 5.830, 0.251, 3.927), 1.32),
}
ECP5_FABRICS = {
    timing: FabricDelays(*cells, *(wires * each for each in ECP5_NETS))
    for timing, (cells, wires) in _ECP5_CELLS.items()
}
# The scheduler's nets are written out, so that a new fit changes no Verilog.
ECP5_DELAYS = {
    timing: ECP5_FABRICS[timing].operators(0.7 * wires, 0.2 * wires)
    for timing, (_, wires) in _ECP5_CELLS.items()
}
