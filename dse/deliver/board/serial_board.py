"""The `board/` folder for an ECP5 board: the core behind a serial port, as a bitstream with its driver."""

from __future__ import annotations

import json
from typing import NamedTuple

from dse.backends.builtin.routing import nextpnr
from dse.backends.builtin.routing.tools import ECPPACK, require_tool
from dse.backends.vitis.settings import VitisSettings
from dse.deliver.board.boards import SerialPort
from dse.deliver.board.hosted import SUPPORT, Hosted, verilog_text
from dse.deliver.board.overlay import FOLDER
from dse.errors import DseError
from dse.parts import Part
from dse.system.files import scratch
from dse.system.process import run_tool

_FORMAT = 1
_PINS, _CONFIGURATION, BITSTREAM = "pins.lpf", "core.config", "core.bit"
_PACKING_LIMIT_S = 1800


class Bitstream(NamedTuple):
    content: bytes
    period_ns: float
    """Of the whole design, routed."""


def top_name(hosted: Hosted) -> str:
    return f"{hosted.module}_serial"


def serial_files(port: SerialPort, hosted: Hosted) -> dict[str, str]:
    """All but the bitstream."""
    rate = "BIT_CYCLES = {}".format
    pins = [
        f'LOCATE COMP "{name}" SITE "{site}";\n'
        f'IOBUF PORT "{name}" IO_TYPE=LVCMOS33 PULLMODE={"NONE" if name == "clock" else "UP"};\n'
        for name, site in port.pins.items()
    ]
    link = {"format": _FORMAT, "baud": port.baud, "clock_mhz": port.clock_mhz}
    files = {
        **hosted.driver,
        f"{top_name(hosted)}.v": hosted.bridge.replace(
            rate(0), rate(round(port.clock_mhz * 1e6 / port.baud))
        ),
        f"{hosted.module}_uart.v": verilog_text(SUPPORT / "uart.v", hosted.module),
        _PINS: "".join(pins) + f'FREQUENCY PORT "clock" {port.clock_mhz:g} MHZ;\n',
        "serial.json": json.dumps(link, indent=2) + "\n",
    }
    return {f"{FOLDER}/{name}": text for name, text in files.items()}


def build_bitstream(port: SerialPort, hosted: Hosted, part: Part, limits: VitisSettings) -> Bitstream:
    """One that misses the board's clock is refused."""
    packer, board_ns = require_tool(ECPPACK), 1000 / port.clock_mhz
    files: dict[str, str | bytes] = {**hosted.sources, **serial_files(port, hosted)}
    with scratch(files) as folder:
        nextpnr.synthesize(folder, [path for path in files if path.endswith(".v")], top_name(hosted))
        options = ["--lpf", f"{FOLDER}/{_PINS}", "--textcfg", _CONFIGURATION]
        try:
            routed = nextpnr.place_and_route(folder, part, board_ns, limits, more=options)
        except nextpnr.NotRouted as error:
            raise DseError(f"there is no bitstream: {error}.") from None
        if routed.period_ns > board_ns:
            raise DseError(
                f"the routed design needs {routed.period_ns:g} ns, and the board's clock has "
                f"{board_ns:g} ns. Schedule it for a shorter --clock."
            )
        command = [*packer.command, "--compress", _CONFIGURATION, BITSTREAM]
        packed = run_tool(command, folder, timeout_s=_PACKING_LIMIT_S, environment={"TMPDIR": str(folder)})
        if packed.status:
            raise DseError(f"ecppack made no bitstream: {packed.output.strip()[-300:]}")
        return Bitstream((folder / BITSTREAM).read_bytes(), routed.period_ns)
