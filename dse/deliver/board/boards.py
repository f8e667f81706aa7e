"""The boards, and the clocks that they can make."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from dse.errors import InputError
from dse.reading.spelling import match_name

_DIVISORS = sorted({first * second for first in range(1, 64) for second in range(1, 64)})
"""Two 6-bit dividers in a row."""


@dataclass(frozen=True)
class Processor:
    """Of a board that runs PYNQ."""

    is_zynq_7000: bool
    board_files: str
    """Vivado's name for the board."""
    pll_mhz: int
    """The I/O PLL, the one source from which PYNQ derives the fabric's clocks."""
    fastest_mhz: int
    """The DMA and the processor's ports share the core's clock."""

    def clock_mhz(self, period_ns: float) -> float:
        """The fastest clock that is no faster than that period, which is known to a picosecond."""
        for divisor in _DIVISORS:
            if 1000 * divisor / self.pll_mhz > max(period_ns, 1000 / self.fastest_mhz) - 0.001:
                return self.pll_mhz / divisor
        raise InputError(f"the board has no clock as slow as {period_ns:g} ns. Choose a faster --clock.")


@dataclass(frozen=True)
class SerialPort:
    """How a board without a processor is reached. The core runs on its crystal."""

    clock_mhz: float
    baud: int
    pins: Mapping[str, str]
    """Of `clock`, `rx` and `tx`."""


@dataclass(frozen=True)
class Board:
    name: str
    part: str
    host: Processor | SerialPort
    other_parts: tuple[str, ...] = ()
    """It is sold with these too."""


BOARDS = {
    board.name: board
    for board in (
        Board("zcu104", "xczu7ev-ffvc1156-2-e", Processor(False, "zcu104", 1500, 300)),
        Board("zcu102", "xczu9eg-ffvb1156-2-e", Processor(False, "zcu102", 1500, 300)),
        Board("kv260", "xck26-sfvc784-2LV-c", Processor(False, "kv260_som", 1000, 250)),
        Board("pynq-z2", "xc7z020-clg400-1", Processor(True, "pynq-z2", 1000, 125)),
        Board(
            "ulx3s",
            "LFE5U-85F-6BG381C",
            SerialPort(25, 1_000_000, {"clock": "G2", "rx": "M1", "tx": "L4"}),
            ("LFE5U-45F-6BG381C", "LFE5U-25F-6BG381C"),
        ),
    )
}


def find_board(name: str) -> Board:
    return BOARDS[match_name("board", name, BOARDS, "--board")]
