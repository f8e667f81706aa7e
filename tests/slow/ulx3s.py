"""An export for the ULX3S: its bitstream, and its driver, unchanged, against the simulated top level."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.deliver.board.harness import need, verilog_of
from tests.deliver.handover.drivers import python_driver
from tests.support.doubles.serial import Board
from tests.support.paths import ROOT

DESIGN = ROOT / "tests/deliver/board/design"
GOOD = {"total": [-5, 7, 30000 - 5], "text": b"hello", "count": 5, "key": 0x20 << 56}


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    need("iverilog")
    folder = tmp_path_factory.mktemp("ulx3s")
    options = ["--board", "ulx3s", "--part", "LFE5U-25F-6BG381C", "--clock", "20", "--out", folder]
    subprocess.run([sys.executable, "-m", "dse", "export", DESIGN, *options], check=True)
    return folder


@pytest.fixture
def board(exported, tmp_path, monkeypatch):
    running = Board(tmp_path, verilog_of(exported), "mask_axis_serial", 1_000_000)
    monkeypatch.setitem(sys.modules, "serial", running)
    yield running
    running.switch_off()


@pytest.fixture
def driver(exported):
    return python_driver(exported / "board")


def test_it_has_a_bitstream_that_meets_the_boards_clock(exported):
    assert b"Part: LFE5U-25F-6CABGA381" in (exported / "board/core.bit").read_bytes()[:64]
    assert 2 < json.loads((exported / "variant.json").read_text())["bitstream"]["routed_clock_ns"] < 40


def test_the_known_answers_pass(exported, board, driver, capsys):
    assert driver.main("port") == 0
    assert capsys.readouterr().out.endswith("at 25.0 MHz\nPASS\n")
    assert driver.main() == 1 and "name the board's serial port" in capsys.readouterr().out
    assert not list(exported.glob("*.tcl")) and "AMD" not in (exported / "REBUILD.md").read_text()


@pytest.mark.parametrize("fault", ["lost on the way there", "lost on the way back"])
def test_a_call_with_a_lost_byte_fails_and_the_next_is_right(board, driver, monkeypatch, fault):
    with driver.Core(port="port") as core:
        core(**GOOD)
        with monkeypatch.context() as patch, pytest.raises(driver.CoreError, match=r"no answer|response has"):
            write, read = board.write, board.read
            if "there" in fault:
                patch.setattr(board, "write", lambda content: write(content[1:]))
            else:
                patch.setattr(board, "read", lambda size: (got := read(size))[:9] + got[10:])
            core(**GOOD)
        result = core(**GOOD)
    assert (result.outputs["echo"], list(result.outputs["total"]), result.returned) == (
        b"HELLO",
        [0, 12, 30000],
        -5,
    )


def test_another_exports_bitstream_is_noticed(exported, board, driver, tmp_path):
    folder = shutil.copytree(exported / "board", tmp_path / "other")
    interface = json.loads((folder / "interface.json").read_text())
    (folder / "interface.json").write_text(json.dumps(interface | {"signature": 1}))
    with pytest.raises(driver.CoreError, match="another export"):
        driver.Core(folder, port="port")(**GOOD)
