"""The `board/` folder of an export for PYNQ: the block design's script, and the driver."""

from __future__ import annotations

from dse.backends.vitis import tcl
from dse.backends.vitis.failures import UNREAD_MEMORY_FILE
from dse.deliver.board.boards import Board, Processor
from dse.deliver.board.hosted import SUPPORT, Hosted
from dse.errors import InputError
from dse.system.templating import template

FOLDER = "board"
_LENGTH_BITS = range(14, 27)
"""Of the DMA's length registers, from its default to its most."""
LONGEST_TRANSFER = (1 << _LENGTH_BITS[-1]) - 1


def _length_bits(longest: int) -> int:
    if longest > LONGEST_TRANSFER:
        raise InputError(
            f"a packet of {longest:,} bytes is more than the DMA moves at once, which is under 64 MiB."
        )
    return max(longest.bit_length(), _LENGTH_BITS[0])


def board_files(board: Board, processor: Processor, hosted: Hosted, clock_mhz: float) -> dict[str, str]:
    sources = sorted(hosted.sources)
    script = template(SUPPORT / "build.tcl.j2", tcl=tcl.word).render(
        board=board,
        processor=processor,
        hosted=hosted,
        sources=[f"../{path}" for path in sources if not path.endswith(".tcl")],
        ip_scripts=[f"../{path}" for path in sources if path.endswith("_ip.tcl")],
        clock_mhz=f"{clock_mhz:.3f}".rstrip("0").rstrip("."),
        length_bits=_length_bits(hosted.longest_packet),
        unread_memory_file=UNREAD_MEMORY_FILE,
    )
    files = {"build.tcl": script} | {f"overlay/{name}": text for name, text in hosted.driver.items()}
    return {f"{FOLDER}/{name}": text for name, text in files.items()}
