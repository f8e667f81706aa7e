"""A quick bus, whose registers are Python and whose core is native C, and PYNQ's DMA on any bus."""

import ctypes
import subprocess
from types import SimpleNamespace

import numpy as np

from dse import registers
from dse.service import Part, Status
from dse.system.compilers import c_compiler
from dse.wrapper import signature

_POLLS = 3


def build_core(kernel, folder):
    for name, text in kernel.sources.items():
        (folder / name).write_text(text)
    command = [c_compiler(), "-w", "-shared", "-fPIC", *kernel.sources, "-o", "core.so"]
    subprocess.run(command, cwd=folder, check=True)
    return getattr(ctypes.CDLL(str(folder / "core.so")), kernel.top)


class NativeBus:
    """It answers, and becomes idle, only after a few polls. While `is_stuck` it does neither."""

    def __init__(self, kernel, top):
        self.id, self._service, self._top = signature(kernel), kernel.service, top
        self.is_stuck, self.codes = False, []
        self.reset()

    def reset(self):
        self._key = ctypes.create_string_buffer(self._service.key_bytes)
        self._state, self._polls, self._held, self._result, self._response = "idle", 0, 0, 0, b""
        self._is_answered = False

    def _serve(self, packet):
        service, (code, level) = self._service, self._order
        streams = any(each.streams and each.code == code for each in service.commands.values())
        self._result = Status.OK
        for part, piece in service.parts(packet) if streams else [(Part.WHOLE, packet)]:
            data = ctypes.create_string_buffer(piece[: service.data_bytes], service.data_bytes)
            reply = self._top(code, level, self._held, part, min(len(piece), 0xFFFF), data, self._key)
            self._result, self._held = self._result or reply & 0xFF, reply >> 8 & 0xFF
        self._response = b"" if self._result else data.raw[: reply >> 16]
        self._state, self._polls = "running", _POLLS

    def read(self, offset):
        if offset != registers.STATUS.offset:
            values = {
                registers.ID: self.id,
                registers.RESPONSE_BYTES: len(self._response),
                registers.CYCLES: 1,
            }
            return next(value for register, value in values.items() if register.offset == offset)
        self._polls -= not self.is_stuck
        if self._polls <= 0 and self._state == "running":
            self._state, self._polls = "sending" if self._response else "clearing", _POLLS
            self._is_answered = True
        if self._polls <= 0 and self._state == "clearing":
            self._state = "idle"
        fields = {
            registers.BUSY: self._state != "idle",
            registers.ANSWERED: self._is_answered,
            registers.RECEIVING: self._state == "receiving",
            registers.SENDING: self._state == "sending",
            registers.RESULT: self._result * self._is_answered,
            registers.HELD: self._held,
        }
        return sum(value << field.lowest for field, value in fields.items())

    def write(self, offset, value):
        if offset == registers.COMMAND.offset:
            assert self._state == "idle"
            self._order = registers.CODE.of(value), registers.LEVEL.of(value)
            self.codes.append(self._order[0])
            self._state, self._is_answered = "receiving", False
            if not registers.HAS_PACKET.of(value):
                self._serve(b"")

    def send(self, packet):
        assert self._state == "receiving" and packet
        self._serve(packet)

    def receive(self):
        assert self._state == "sending"
        self._state, self._polls = "clearing", _POLLS
        return self._response

    def pause(self):
        pass


def dma_on(bus, buffer_max_size=1 << 14):
    """For the buffers of tests.support.doubles.pynq."""

    def send(buffer, start, size):
        bus.send(buffer[start:size].tobytes())

    def receive(buffer, start, size):
        packet = bus.receive()
        assert len(packet) <= size
        buffer[: len(packet)], dma.recvchannel.transferred = np.frombuffer(packet, np.uint8), len(packet)

    channels = [
        SimpleNamespace(idle=True, error=False, wait=lambda: None, transfer=each) for each in (send, receive)
    ]
    dma = SimpleNamespace(sendchannel=channels[0], recvchannel=channels[1], buffer_max_size=buffer_max_size)
    return dma
