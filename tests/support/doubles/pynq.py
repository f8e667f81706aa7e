"""A double of PYNQ, for a thread of a cocotb test: its DMA is cocotbext-axi, on the simulated wrapper.

As on a board, the DMA sees a buffer only once it is flushed, and the host sees the DMA's writes only once
the buffer is invalidated. The channels refuse what PYNQ's simple DMA channels refuse.
"""

from pathlib import Path

import numpy as np
from cocotb.simtime import get_sim_time
from cocotb.task import resume
from cocotb.triggers import ClockCycles

streams = None
"""Set by the test: a `tests.deliver.board.streams.Streams`."""
length_bits = 14
buffers = []
downloads = 0


class _Clocks:
    pll_mhz, divisor = 1499.985, 5

    @property
    def fclk0_mhz(self):
        return self.pll_mhz / self.divisor

    @fclk0_mhz.setter
    def fclk0_mhz(self, wanted):
        self.divisor = min(range(1, 64), key=lambda divisor: abs(self.pll_mhz / divisor - wanted))


Clocks = _Clocks()


class SimulatedTime:
    @staticmethod
    def monotonic():
        return get_sim_time("ns") / 1e9


class _Buffer(np.ndarray):
    def flush(self):
        self.memory[:] = self.tobytes()

    def invalidate(self):
        self[:] = np.frombuffer(bytes(self.memory), self.dtype)

    def freebuffer(self):
        self.is_freed = True


def allocate(shape, dtype):
    buffer = np.zeros(shape, dtype).view(_Buffer)
    buffer.memory, buffer.is_freed = bytearray(buffer.nbytes), False
    buffers.append(buffer)
    return buffer


@resume
async def _pass_time():
    await ClockCycles(streams.dut.aclk, 50)


class _Channel:
    error = False

    def __init__(self):
        self._buffer, self._is_done, self.transferred = None, False, 0

    @property
    def idle(self):
        """False before the first transfer too."""
        if self._buffer is not None and not self._is_done:
            _pass_time()
            self._is_done = self._has_finished()
        return self._is_done

    def transfer(self, array, start=0, nbytes=0):
        assert start == 0 and nbytes <= array.nbytes
        self._nbytes = nbytes or array.nbytes
        if self._buffer is not None and not self.idle:
            raise RuntimeError("the channel is not idle")
        if self._nbytes >= 1 << length_bits:
            raise ValueError("the transfer does not fit the length register")
        self._buffer, self._is_done, self.transferred = array, False, 0
        self._begin()

    def wait(self):
        if self.error:
            raise RuntimeError("DMA channel not started")
        while not self.idle:
            pass
        self._end()


class _Send(_Channel):
    @resume
    async def _begin(self):
        self._buffer.flush()
        await streams.source.send(bytes(self._buffer.memory[: self._nbytes]))

    def _has_finished(self):
        return streams.source.idle()

    def _end(self):
        self.transferred = self._nbytes


class _Receive(_Channel):
    def _begin(self):
        pass

    @resume
    async def _has_finished(self):
        if streams.sink.empty():
            return False
        packet = bytes(streams.sink.recv_nowait().tdata)
        if len(packet) > self._nbytes:
            self.error = True
            return False
        self._buffer.memory[: len(packet)], self._length = packet, len(packet)
        return True

    def _end(self):
        self._buffer.invalidate()
        self.transferred = self._length


class _Dma:
    def __init__(self):
        self.sendchannel, self.recvchannel = _Send(), _Receive()
        self.buffer_max_size = (1 << length_bits) - 1


class _Registers:
    @resume
    async def read(self, offset):
        await ClockCycles(streams.dut.aclk, 20)
        return await streams.read(offset)

    @resume
    async def write(self, offset, value):
        await streams.write(offset, value)


class Overlay:
    def __init__(self, bitfile_name):
        global downloads
        assert isinstance(bitfile_name, str) and Path(bitfile_name).with_suffix(".hwh").is_file()
        resume(streams.reset)()
        downloads += 1
        self.dma, self.core = _Dma(), _Registers()
