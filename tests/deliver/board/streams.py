"""Inside the simulator: a wrapper's clock, reset, streams and any registers, with random stalls."""

import logging
import random

from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp, AxiStreamBus, AxiStreamSink, AxiStreamSource


def _stalls(seed):
    """Runs of going and of stalling, short and long."""
    chance = random.Random(seed)
    while True:
        yield from [chance.random() < 0.4] * chance.choice((1, 1, 1, 2, 3, 9))


class Streams:
    def __init__(self, dut, stalling=True):
        self.dut = dut
        dut.aresetn.value = 0
        Clock(dut.aclk, 10, "ns").start(start_high=False)
        self.source, self.sink = (
            kind(AxiStreamBus.from_prefix(dut, prefix), dut.aclk, dut.aresetn, reset_active_level=False)
            for kind, prefix in ((AxiStreamSource, "s_axis"), (AxiStreamSink, "m_axis"))
        )
        ends = [self.source, self.sink]
        if hasattr(dut, "s_axil_awaddr"):
            bus = AxiLiteBus.from_prefix(dut, "s_axil")
            self._master = AxiLiteMaster(bus, dut.aclk, dut.aresetn, reset_active_level=False)
            writing, reading = self._master.write_if, self._master.read_if
            ends += [
                writing.aw_channel,
                writing.w_channel,
                writing.b_channel,
                reading.ar_channel,
                reading.r_channel,
            ]
        for seed, end in enumerate(ends):
            end.log.setLevel(logging.ERROR)
            if stalling:
                end.set_pause_generator(_stalls(seed))

    async def reset(self):
        self.dut.aresetn.value = 0
        await ClockCycles(self.dut.aclk, 2)
        self.source.clear()
        self.sink.clear()
        self.dut.aresetn.value = 1
        await RisingEdge(self.dut.aclk)

    async def read(self, offset):
        answer = await self._master.read(offset, 4)
        assert answer.resp == AxiResp.OKAY
        return int.from_bytes(answer.data, "little")

    async def write(self, offset, value):
        assert (await self._master.write(offset, value.to_bytes(4, "little"))).resp == AxiResp.OKAY
