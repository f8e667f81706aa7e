"""What an FPGA family is made of. The scheduler, the memories and the estimate all follow this."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from dse.hls.delays import ECP5_DELAYS, SERIES_7_DELAYS, ULTRASCALE_PLUS_DELAYS, Delays


class LutRam(NamedTuple):
    """A cell with a write port and a read port."""

    depth: int
    width: int
    luts: int


@dataclass(frozen=True)
class Technology:
    delays: Mapping[str, Delays]
    """By a part's `timing`."""
    lut_inputs: int
    lut_prices: Mapping[str, float]
    """LUTs per item that `netlist.area.Packing` finds."""
    carry_shares_lut: bool
    """The logic before an addend can join the LUT that feeds the carry chain."""
    shift_register_depth: int
    """The flip-flops in a row that one LUT replaces; 0 if it cannot."""
    multiplexer_inputs: int
    """Those of the widest multiplexer in one LUT."""
    dsp_width: int
    """Of a multiplier's wider operand, its sign included."""
    dsp_holds_registers: bool
    """Yosys moves a multiplier's stages into it."""
    lut_rams: tuple[LutRam, ...]
    """The shallowest first."""
    deepest_lut_ram: int | None
    """A deeper bank goes to block RAM, whatever it is bound to. Where Vitis HLS obeys the pragma, None."""
    has_ultra_ram: bool
    """Without it, an array that is bound to UltraRAM goes to block RAM."""
    small_arguments: bool
    """The scheduler times a small array of the top's as LUT RAM, like Vitis HLS, and not as block RAM."""
    reads_old_word: bool
    """A block RAM gives the old word to a read in the cycle of its other port's write, and not just any."""

    def memory_style(self, wanted: str) -> str:
        return "block" if wanted == "ultra" and not self.has_ultra_ram else wanted


ULTRASCALE_PLUS = Technology(
    delays=ULTRASCALE_PLUS_DELAYS,
    lut_inputs=6,
    # tests/slow/fit_area.py fits these.
    lut_prices={
        "lut": 1.0,
        "inverter": 1.0,
        "sum_bit": 0.89,
        "increment_bit": 0.01,
        "negate_bit": 0.62,
        "compare_bit": 0.66,
        "compare_constant_bit": 0.2,
        "equal_bit": 0.25,
        "adder": 1.35,
        "comparator": 1.12,
        "equality": 0.0,
        "shift_register": 1.0,
    },
    carry_shares_lut=True,
    shift_register_depth=32,
    multiplexer_inputs=4,
    dsp_width=27,
    dsp_holds_registers=False,
    lut_rams=(LutRam(32, 14, 8), LutRam(64, 7, 8)),
    deepest_lut_ram=None,
    has_ultra_ram=True,
    small_arguments=True,
    reads_old_word=True,
)
# No such part has UltraRAM, so an array that is bound to it is counted there, and does not fit.
SERIES_7 = replace(
    ULTRASCALE_PLUS,
    delays=SERIES_7_DELAYS,
    dsp_width=25,
    dsp_holds_registers=True,
    lut_rams=(LutRam(32, 6, 4), LutRam(64, 3, 4)),
)
ECP5 = Technology(
    delays=ECP5_DELAYS,
    lut_inputs=4,
    # Every bit of a carry chain takes a LUT, and a chain takes them in pairs.
    lut_prices={
        "lut": 1.0,
        "inverter": 1.0,
        "sum_bit": 1.0,
        "increment_bit": 1.0,
        "compare_bit": 1.0,
        "compare_constant_bit": 1.0,
        "equal_bit": 1 / 3,
        "adder": 1.0,
        "comparator": 1.0,
    },
    carry_shares_lut=False,
    shift_register_depth=0,
    multiplexer_inputs=2,
    dsp_width=18,
    dsp_holds_registers=False,
    lut_rams=(LutRam(16, 4, 6),),
    deepest_lut_ram=32,
    has_ultra_ram=False,
    small_arguments=False,
    reads_old_word=False,
)
TECHNOLOGIES = {"xcup": ULTRASCALE_PLUS, "xc7": SERIES_7, "ecp5": ECP5}
"""By a part's `family`."""
