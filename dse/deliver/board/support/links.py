"""How a driver reaches its board. An export puts this text into each driver."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

# PYNQ's figure for a clock differs a little from Vivado's, whose crystal is 33.333 MHz.
_CLOCK_TOLERANCE = 1.001
_BREAK_S = 0.05
"""Long enough for the USB bridge to hand over what it still holds."""
_FRAME_BITS = 10
READY = b"\x5a"


class CoreError(RuntimeError):
    """The board cannot be used, or the core did not give a proper answer."""


def read_json(path: Path) -> Any:
    content = json.loads(path.read_text(encoding="utf-8"))
    if content.get("format") != 1:
        raise CoreError(f"{path} is not of format 1. Use the driver that was exported with it.")
    return content


def serial_port(folder: Path, port: str | None) -> str | None:
    """None where the folder has an overlay."""
    if (folder / "serial.json").is_file():
        if not port:
            raise CoreError("name the board's serial port, such as /dev/ttyUSB0.")
        return port
    for name in ("core.bit", "core.hwh", "clock.json"):
        if not (folder / name).is_file():
            raise CoreError(f"{folder / name} is missing. Run build.tcl in Vivado, and copy overlay/.")
    return None


def load_overlay(folder: Path) -> tuple[Any, float]:
    """With its clock in MHz. Programming the fabric also resets the DMA and the core."""
    import pynq

    overlay = pynq.Overlay(str(folder / "core.bit"))
    built_mhz = read_json(folder / "clock.json")["clock_mhz"]
    if abs(pynq.Clocks.fclk0_mhz / built_mhz - 1) > _CLOCK_TOLERANCE - 1:
        pynq.Clocks.fclk0_mhz = built_mhz
    clock_mhz: float = pynq.Clocks.fclk0_mhz
    if clock_mhz > built_mhz * _CLOCK_TOLERANCE:
        raise CoreError(
            f"the design meets {built_mhz:g} MHz, and the nearest clock here is {clock_mhz:g} MHz. "
            "Run build.tcl again for a clock that it has."
        )
    return overlay, clock_mhz


def wait_until(has_happened: Callable[[], object], timeout_s: float) -> None:
    deadline = time.monotonic() + timeout_s
    while not has_happened():
        if time.monotonic() > deadline and not has_happened():
            raise CoreError(f"no answer within {timeout_s:g} s.")


def wait_for_dma(channel: Any, timeout_s: float) -> None:
    """PYNQ's own wait has no time limit."""
    wait_until(lambda: channel.idle or channel.error, timeout_s)
    if channel.error:
        # The DMA halts, and PYNQ would only say that it was never started.
        raise CoreError(
            "the DMA stopped with an error. Perhaps core.bit was built from another export, "
            "whose answers are longer."
        )
    channel.wait()


class SerialLine:
    """The board says READY after a reset."""

    remedy = "Load the core.bit that is beside it."

    def __init__(self, folder: Path, port: str) -> None:
        try:
            import serial
        except ImportError:
            raise CoreError("pyserial is missing. Install it with: pip install pyserial") from None
        link = read_json(folder / "serial.json")
        self.clock_mhz: float = link["clock_mhz"]
        self._port = serial.Serial(port, link["baud"], exclusive=True)

    def reset(self, timeout_s: float) -> None:
        self._port.reset_output_buffer()
        self._port.break_condition = True
        time.sleep(_BREAK_S)
        self._port.reset_input_buffer()
        self._port.break_condition = False
        self._port.timeout = timeout_s
        if self._port.read(1) != READY:
            raise CoreError(f"no board answers on {self._port.port}. Check the port, and load core.bit.")

    def ask(self, question: bytes | bytearray, size: int, timeout_s: float) -> bytes:
        """Fewer bytes than `size` if the time runs out."""
        self._port.timeout = timeout_s + (len(question) + size) * _FRAME_BITS / self._port.baudrate
        self._port.write(question)
        return bytes(self._port.read(size))

    def close(self) -> None:
        self._port.close()


def report(self_test: Callable[[], tuple[Iterable[tuple[str, int]], float]]) -> int:
    """`self_test` gives each case's name and cycles, and the clock in MHz. The result is the exit status."""
    try:
        cases, clock_mhz = self_test()
    except (RuntimeError, OSError) as error:
        print(f"FAIL: {error}")
        return 1
    for name, cycles in cases:
        print(f"{name}: {cycles} cycles, {cycles / clock_mhz:.2f} us at {clock_mhz:.1f} MHz")
    print("PASS")
    return 0
