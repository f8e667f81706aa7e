"""cocotb tests of an exported driver, unchanged, on the double of PYNQ. OVERLAY names its folder."""

import contextlib
import io
import json
import os
import shutil
import sys
from pathlib import Path

import cocotb
import numpy as np
import pytest
from cocotb.task import bridge

from tests.deliver.board.streams import Streams
from tests.deliver.handover.drivers import python_driver
from tests.support.doubles import pynq

OVERLAY = Path(os.environ["OVERLAY"])
sys.modules["pynq"] = pynq
driver = python_driver(OVERLAY)
driver.time = pynq.SimulatedTime

GOOD = {"total": [-5, 7, 30000], "text": b"hello", "count": 5, "key": 2**64 - 1}


def on_the_host(work):
    async def test(dut):
        pynq.streams = Streams(dut)
        await bridge(work)()

    test.__name__ = test.__qualname__ = work.__name__
    return cocotb.test(timeout_time=50, timeout_unit="ms")(test)


def edited(name, edit):
    copy = Path(shutil.copytree(OVERLAY, Path("edited"), dirs_exist_ok=True))
    content = json.loads((copy / name).read_text())
    edit(content)
    (copy / name).write_text(json.dumps(content))
    return copy


def assert_right(result):
    assert result.outputs["echo"] == bytes(byte ^ 0xFF for byte in b"hello")
    assert result.outputs["total"].tolist() == [0, 12, 30005] and result.outputs["total"].dtype == np.int16
    assert result.returned == -5 and result.cycles > 5


@on_the_host
def the_self_test_passes():
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = driver.main()
    *cases, verdict = printed.getvalue().splitlines()
    assert (status, verdict) == (0, "PASS"), printed.getvalue()
    assert len(cases) == len(json.loads((OVERLAY / "known_answers.json").read_text())["cases"]) > 0


@on_the_host
def a_call_gives_values_and_leaves_nothing():
    with driver.Core() as core:
        assert_right(core(**GOOD))
        assert not any(buffer.any() or any(buffer.memory) for buffer in pynq.buffers)
        assert core(**GOOD | {"count": np.uint8(2)}).outputs["echo"] == b"\x97\x9a\0\0\0"
    assert all(buffer.is_freed for buffer in pynq.buffers)
    with pytest.raises(driver.CoreError, match="closed"):
        core(**GOOD)


@on_the_host
def bad_arguments_are_refused():
    with driver.Core() as core:
        for change, message in [
            ({"text": b"hell"}, "text takes 5 bytes, not 4"),
            ({"text": "hello"}, "text takes bytes or integers"),
            ({"total": [1.5, 2, 3]}, "total takes bytes or integers"),
            ({"total": [1, 2]}, "total takes 3 values, not 2"),
            ({"count": 6}, "count takes values from 0 to 5"),
            ({"key": -1}, "key takes values from 0 to"),
            ({"other": 1}, r"the inputs are \(total, text, count, key\)"),
        ]:
            with pytest.raises((ValueError, TypeError), match=message):
                core(**GOOD | change)


@on_the_host
def an_abandoned_call_does_not_answer_the_next():
    with driver.Core(timeout_s=1e-6) as core:
        downloads = pynq.downloads
        pynq.streams.sink.clear_pause_generator()
        pynq.streams.sink.pause = True
        with pytest.raises(driver.CoreError, match="no answer within"):
            core(**GOOD | {"text": b"other"})
        core.timeout_s, pynq.streams.sink.pause = 1, False
        assert pynq.downloads == downloads + 1
        assert_right(core(**GOOD))


@on_the_host
def files_that_do_not_fit_the_core_are_noticed():
    def spoil_answer(answers):
        answers["cases"][-1]["expected"]["total"] = "00" * 6

    for name, edit, message in [
        ("known_answers.json", spoil_answer, "'total' is not the known answer"),
        ("interface.json", lambda interface: interface.update(signature=1), "another export"),
        ("interface.json", lambda interface: interface["request"].update(bytes=100), "request is too long"),
        ("interface.json", lambda interface: interface["response"].update(bytes=8), "the DMA stopped"),
        ("interface.json", lambda interface: interface.update(format=2), "not of format 1"),
    ]:
        with pytest.raises(driver.CoreError, match=message):
            driver.Core(edited(name, edit)).self_test()
    with pytest.raises(driver.CoreError, match=r"core\.bit is missing"):
        driver.Core("nowhere")


@on_the_host
def the_core_is_never_overclocked():
    assert driver.Core(edited("clock.json", lambda clock: clock.update(clock_mhz=250))).clock_mhz < 250
    with pytest.raises(driver.CoreError, match="meets 290 MHz"):
        driver.Core(edited("clock.json", lambda clock: clock.update(clock_mhz=290)))
