"""The delays of both pre-route clock estimates, in ns. docs/netlist.md gives the source of each.

AMD's were settled before any design was tuned, and the ECP5's are those of dse/hls/delays.py.
Changing one changes `mapper_version`, and maps nothing anew.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, fields, replace

from dse.hls.delays import ECP5_FABRICS, FabricDelays


@dataclass(frozen=True)
class CellDelays:
    net: float
    """Of a routed net with one load."""
    net_per_doubling: float
    """Added each time its loads double."""
    lut: float
    wide_multiplexer: float
    carry_entry: float
    """From an operand bit into the chain."""
    carry_through: float
    """Along four bits of the chain."""
    carry_exit: float
    """From the chain to a sum bit."""
    flip_flop_out: float
    flip_flop_enable_setup: float
    flip_flop_reset_setup: float
    lut_memory_out: float
    """From the write clock. From the read address, a LUTRAM is a LUT."""
    lut_memory_setup: float
    shift_register_out: float
    block_memory_out: float
    block_memory_address_setup: float
    block_memory_data_setup: float
    dsp_input: float
    dsp_multiply: float
    dsp_add: float
    dsp_output: float
    dsp_register_out: float
    """From any of a DSP's registers to its next section, or its output."""
    uncertainty: float = 0.035

    def routing(self, loads: int) -> float:
        return self.net + self.net_per_doubling * math.log2(max(loads, 1))

    @property
    def level(self) -> float:
        return self.net + self.lut

    def carry(self, width: int) -> float:
        """From an operand's lowest bit to the sum's highest."""
        return self.carry_entry + max(width / 4 - 1, 0) * self.carry_through + self.carry_exit

    def scaled(self, factor: float) -> CellDelays:
        names = [field.name for field in fields(self) if field.name != "uncertainty"]
        return replace(self, **{name: getattr(self, name) * factor for name in names})


_SERIES_7 = CellDelays(
    net=0.618,
    net_per_doubling=0.048,
    lut=0.127,
    wide_multiplexer=0.223,
    carry_entry=0.528,
    carry_through=0.114,
    carry_exit=0.313,
    flip_flop_out=0.456,
    flip_flop_enable_setup=0.109,
    flip_flop_reset_setup=0.404,
    lut_memory_out=1.153,
    lut_memory_setup=0.654,
    shift_register_out=1.472,
    block_memory_out=2.454,
    block_memory_address_setup=0.566,
    block_memory_data_setup=0.737,
    dsp_input=0.254,
    dsp_multiply=1.416 - 0.254,
    dsp_add=2.739 - 1.416,
    dsp_output=2.823 - 2.739,
    dsp_register_out=0.329,
)
# No report was found for the other memory figures: they shrink as the block RAM's output does.
_MEMORY_SPEEDUP = 0.914 / _SERIES_7.block_memory_out
_ULTRASCALE_PLUS = CellDelays(
    net=0.241,
    net_per_doubling=0.042,
    lut=0.100,
    wide_multiplexer=0.080,
    carry_entry=0.196,
    carry_through=(0.023 + 0.028) / 2,
    carry_exit=0.097,
    flip_flop_out=0.096,
    flip_flop_enable_setup=0.043,
    flip_flop_reset_setup=0.072,
    lut_memory_out=_SERIES_7.lut_memory_out * _MEMORY_SPEEDUP,
    lut_memory_setup=_SERIES_7.lut_memory_setup * _MEMORY_SPEEDUP,
    shift_register_out=_SERIES_7.shift_register_out * _MEMORY_SPEEDUP,
    block_memory_out=0.914,
    block_memory_address_setup=_SERIES_7.block_memory_address_setup * _MEMORY_SPEEDUP,
    block_memory_data_setup=_SERIES_7.block_memory_data_setup * _MEMORY_SPEEDUP,
    dsp_input=0.195,
    dsp_multiply=0.092 + 0.737 + 0.059,
    dsp_add=0.699,
    dsp_output=0.141,
    dsp_register_out=0.316,
)


def ecp5_delays(cells: FabricDelays) -> CellDelays:
    return CellDelays(
        net=cells.short_net,
        net_per_doubling=cells.net_per_doubling,
        lut=cells.lut,
        carry_entry=cells.carry_entry,
        carry_through=2 * cells.carry_two_bits,
        carry_exit=cells.carry_exit,
        flip_flop_out=cells.flip_flop_out,
        flip_flop_reset_setup=cells.reset_setup,
        lut_memory_out=cells.lut_ram_out,
        lut_memory_setup=cells.lut_ram_setup,
        block_memory_out=cells.block_ram_out + cells.to_block,
        block_memory_address_setup=cells.block_ram_setup + cells.to_block,
        block_memory_data_setup=cells.block_ram_setup + cells.to_block,
        dsp_multiply=cells.multiply + 2 * cells.to_block,
        **dict.fromkeys(("flip_flop_enable_setup", "uncertainty"), 0.0),
        # The mapping uses none of these.
        **dict.fromkeys(("wide_multiplexer", "shift_register_out"), 0.0),
        **dict.fromkeys(("dsp_input", "dsp_add", "dsp_output", "dsp_register_out"), 0.0),
    )


# By family, then by a part's `timing`. A family's first is its default.
DELAY_TABLES = {
    "xcup": {"ultrascale_plus_2": _ULTRASCALE_PLUS.scaled(0.80), "ultrascale_plus_1": _ULTRASCALE_PLUS},
    "xc7": {
        "series7_1": _SERIES_7,
        "artix7_2": _SERIES_7.scaled(1.49 / 1.73),
        "virtex7_3": _SERIES_7.scaled(1.09 / 1.73),
    },
    "ecp5": {timing: ecp5_delays(cells) for timing, cells in ECP5_FABRICS.items()},
}
