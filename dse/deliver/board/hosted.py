"""What a board must know of a wrapper, be it one operation's or that of a core of commands."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

SUPPORT = Path(__file__).with_name("support")
_LINKS = "from dse.deliver.board.support.links import ("


@dataclass(frozen=True)
class Hosted:
    module: str
    sources: Mapping[str, bytes]
    """The wrapper's and the core's, by their paths in the export."""
    stream_bytes: int
    longest_packet: int
    has_registers: bool
    """And an interrupt."""
    driver: Mapping[str, str]
    """The Python driver's files, which are the same for every board."""
    bridge: str
    """The Verilog of a top level that joins it to the module `<module>_uart`, with BIT_CYCLES = 0."""


def verilog_text(path: Path, prefix: str) -> str:
    return path.read_text(encoding="utf-8").replace("PREFIX", prefix)


def driver_text(path: Path) -> str:
    """With links.py in place of its import, so that a driver is one file."""
    before, _, rest = path.read_text(encoding="utf-8").partition(_LINKS)
    links = (SUPPORT / "links.py").read_text(encoding="utf-8").partition("import annotations\n\n")[2]
    return before + links + rest.partition(")\n")[2]
