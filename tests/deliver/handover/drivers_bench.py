"""cocotb tests of both exported drivers. EXPORT names the folder, which has record.pickle."""

import os
import pickle
import sys
from pathlib import Path

import cocotb
from cocotb.task import bridge, resume
from cocotb.triggers import ClockCycles

from tests.deliver.board.streams import Streams
from tests.deliver.handover import scenarios
from tests.deliver.handover.drivers import CDriver, python_driver
from tests.support.doubles import pynq

EXPORT = Path(os.environ["EXPORT"])
RECORD = pickle.loads((EXPORT / "record.pickle").read_bytes())
SCENARIOS = [getattr(scenarios, name) for name in os.environ["SCENARIOS"].split()]


class Bus:
    def __init__(self, streams):
        self._streams = streams
        self.read, self.write, self.send = map(resume, (streams.read, streams.write, streams.source.send))

    @resume
    async def receive(self):
        return bytes((await self._streams.sink.recv()).tdata)

    @resume
    async def pause(self):
        await ClockCycles(self._streams.dut.aclk, 50)


@cocotb.test(timeout_time=50, timeout_unit="ms")
async def in_c(dut):
    streams = Streams(dut)
    await streams.reset()

    def work():
        bus = Bus(streams)
        core, write, raised = CDriver(EXPORT / "driver", bus), bus.write, []
        core.library.pqc_enable_interrupt(core.handle, 1)
        bus.write = lambda offset, value: (raised.append(int(dut.interrupt.value)), write(offset, value))
        for scenario in SCENARIOS:
            scenario(core, RECORD)
        # It writes twice for each request: COMMAND, and then the clearing of the interrupt.
        assert raised and raised == [0, 1] * (len(raised) // 2)

    await bridge(work)()


@cocotb.test(timeout_time=50, timeout_unit="ms")
async def in_python(dut):
    sys.modules["pynq"], pynq.streams, pynq.Clocks.pll_mhz = pynq, Streams(dut), 1000
    driver = python_driver(EXPORT / "board/overlay")
    driver.time = pynq.SimulatedTime

    def work():
        with driver.Core() as core:
            assert core.clock_mhz == 125
            for scenario in SCENARIOS:
                scenario(core, RECORD)
            assert not any(buffer.any() or any(buffer.memory) for buffer in pynq.buffers)
        assert pynq.downloads == 1 and all(buffer.is_freed for buffer in pynq.buffers)

    await bridge(work)()
