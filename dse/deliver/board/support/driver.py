"""Driver for a core that pqc-dse exported. Run it for the known-answer self-test.

PYNQ needs root's login shell, which `sudo -i` gives and a plain `sudo` does not. A board with a serial port
needs pyserial and the port's name: `python3 driver.py /dev/ttyUSB0`, or `Core(port="/dev/ttyUSB0")`.

    from driver import Core

    with Core() as core:
        result = core(pk=public_key, coins=os.urandom(32))
        result.outputs["ct"], result.returned, result.cycles

It needs the files beside it: interface.json, which names the arguments, and serial.json or what
build.tcl wrote.
"""

from __future__ import annotations

import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dse.deliver.board.support.links import (
    READY,
    CoreError,
    SerialLine,
    load_overlay,
    read_json,
    report,
    serial_port,
    wait_for_dma,
)

_BEAT_BYTES = 4
_HEADER_BYTES = 8
_RESULT = "return"
_REFUSALS = {1: "is too short", 2: "is too long", 3: "has a gap in its TKEEP"}


class Result(NamedTuple):
    outputs: dict[str, Any]
    """By name: `bytes` for an array of uint8_t, and a NumPy array for any other."""
    returned: int | None
    cycles: int
    """The core's own, from ap_start to ap_done, without the transfers."""


def _dtype(field: Mapping[str, Any]) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(field["type"][: -len("_t")]).newbyteorder("<")
    return dtype


def _encode(field: Mapping[str, Any], value: Any) -> bytes:
    name, dtype, length = field["name"], _dtype(field), field["length"] or 1
    if isinstance(value, (bytes, bytearray, memoryview)):
        content = bytes(value)
        if len(content) != length * dtype.itemsize:
            raise ValueError(f"{name} takes {length * dtype.itemsize} bytes, not {len(content)}.")
        value = np.frombuffer(content, dtype)
    # As objects, so that no 64-bit value passes through a float.
    elements = np.array(value, dtype=object).ravel().tolist()
    if not all(isinstance(element, (int, np.integer)) for element in elements):
        raise TypeError(f"{name} takes bytes or integers.")
    if len(elements) != length:
        raise ValueError(f"{name} takes {length} values, not {len(elements)}.")
    lowest, highest = field["range"] or (np.iinfo(dtype).min, np.iinfo(dtype).max)
    if not lowest <= min(elements) <= max(elements) <= highest:
        raise ValueError(f"{name} takes values from {lowest} to {highest}.")
    return np.array(elements, dtype).tobytes()


def _decode(field: Mapping[str, Any], response: bytes) -> Any:
    elements = np.frombuffer(response, _dtype(field), field["length"] or 1, field["offset"])
    if field["length"] is None:
        return int(elements[0])
    return elements.tobytes() if field["type"] == "uint8_t" else elements.copy()


class _Dma:
    """The link to a core in a PYNQ overlay."""

    remedy = "Run build.tcl again."

    def __init__(self, folder: Path, interface: Mapping[str, Any]) -> None:
        import pynq

        self._folder = folder
        self._load()
        request, response = (interface[packet]["bytes"] for packet in ("request", "response"))
        self._buffers = [
            pynq.allocate(shape=(size,), dtype=np.uint8)
            for size in (request, response + -response % _BEAT_BYTES)
        ]

    def _load(self) -> None:
        self._overlay, self.clock_mhz = load_overlay(self._folder)
        self._dma = self._overlay.dma

    def exchange(self, packet: bytearray, timeout_s: float) -> bytes:
        request, response = self._buffers
        try:
            request[:] = np.frombuffer(packet, np.uint8)
            self._dma.recvchannel.transfer(response)
            self._dma.sendchannel.transfer(request)
            wait_for_dma(self._dma.sendchannel, timeout_s)
            wait_for_dma(self._dma.recvchannel, timeout_s)
            return bytes(response.tobytes()[: self._dma.recvchannel.transferred])
        except BaseException:
            # A call that was abandoned would hand its answer to the next caller.
            self._load()
            raise
        finally:
            for buffer in self._buffers:
                buffer[:] = 0
                buffer.flush()

    def close(self) -> None:
        while self._buffers:
            self._buffers.pop().freebuffer()


class _Serial(SerialLine):
    """The link to a core behind a serial port. The board says READY after each response too."""

    def __init__(self, folder: Path, interface: Mapping[str, Any], port: str) -> None:
        super().__init__(folder, port)
        self._response_bytes: int = interface["response"]["bytes"]
        self._is_ready = False

    def exchange(self, packet: bytearray, timeout_s: float) -> bytes:
        # A call that was abandoned would hand its answer to the next caller.
        was_ready, self._is_ready = self._is_ready, False
        if not was_ready:
            self.reset(timeout_s)
        size = self._response_bytes
        response = self.ask(packet, size + 1, timeout_s)
        if len(response) < _BEAT_BYTES:
            raise CoreError(
                f"no answer within {timeout_s:g} s. Perhaps the board holds another export's core."
            )
        self._is_ready = response[size:] == READY
        # Without READY in its place a byte was lost or added, so only the status and signature are of use.
        return response[: size if self._is_ready else _BEAT_BYTES]


class Core:
    """Loads the overlay, or opens `port`. A call takes each input by name, and threads take turns."""

    def __init__(
        self, folder: str | Path = Path(__file__).parent, timeout_s: float = 10.0, port: str | None = None
    ) -> None:
        self._folder, self.timeout_s = Path(folder).resolve(), timeout_s
        port = serial_port(self._folder, port)
        self.interface = read_json(self._folder / "interface.json")
        self._lock, self._is_closed = threading.Lock(), False
        self._link = (
            _Serial(self._folder, self.interface, port) if port else _Dma(self._folder, self.interface)
        )

    @property
    def clock_mhz(self) -> float:
        return self._link.clock_mhz

    def _exchange(self, values: Mapping[str, bytes]) -> bytes:
        packet = bytearray(self.interface["request"]["bytes"])
        for field in self.interface["request"]["fields"]:
            value = values.get(field["name"], b"")
            packet[field["offset"] : field["offset"] + len(value)] = value
        with self._lock:
            if self._is_closed:
                raise CoreError("this Core is closed.")
            return self._link.exchange(packet, self.timeout_s)

    def _call(self, values: Mapping[str, bytes]) -> bytes:
        response = self._exchange(values)
        if int.from_bytes(response[1:_BEAT_BYTES], "little") != self.interface["signature"]:
            raise CoreError(
                f"core.bit was built from another export than interface.json. {self._link.remedy}"
            )
        if response[0]:
            raise CoreError(f"the core says that the request {_REFUSALS.get(response[0], 'is wrong')}.")
        if len(response) != self.interface["response"]["bytes"]:
            raise CoreError(
                f"the response has {len(response)} bytes, not {self.interface['response']['bytes']}."
            )
        return response

    def __call__(self, /, **inputs: Any) -> Result:
        fields = {field["name"]: field for field in self.interface["request"]["fields"]}
        if inputs.keys() != fields.keys():
            raise TypeError(f"the inputs are ({', '.join(fields)}), not ({', '.join(inputs)}).")
        response = self._call({name: _encode(fields[name], value) for name, value in inputs.items()})
        outputs = {field["name"]: _decode(field, response) for field in self.interface["response"]["fields"]}
        returned = outputs.pop(_RESULT, None)
        return Result(outputs, returned, int.from_bytes(response[_BEAT_BYTES:_HEADER_BYTES], "little"))

    def self_test(self) -> list[tuple[str, int]]:
        """Each known answer's name and cycles. A wrong answer raises `CoreError`."""
        offsets = {field["name"]: field["offset"] for field in self.interface["response"]["fields"]}
        passed = []
        for case in read_json(self._folder / "known_answers.json")["cases"]:
            response = self._call({name: bytes.fromhex(value) for name, value in case["inputs"].items()})
            for name, value in case["expected"].items():
                if not response.startswith(bytes.fromhex(value), offsets[name]):
                    raise CoreError(f"{case['name']}: '{name}' is not the known answer.")
            passed.append((case["name"], int.from_bytes(response[_BEAT_BYTES:_HEADER_BYTES], "little")))
        if not passed:
            raise CoreError("known_answers.json has no cases.")
        return passed

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._link.close()

    def __enter__(self) -> Core:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def main(port: str | None = None) -> int:
    def self_test() -> tuple[list[tuple[str, int]], float]:
        with Core(port=port) as core:
            return core.self_test(), core.clock_mhz

    return report(self_test)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:2]))
