import json
import shutil
from pathlib import Path

import pytest

from dse.cli import main
from dse.deliver.board import axis
from dse.deliver.board.boards import BOARDS
from dse.deliver.board.overlay import _length_bits
from dse.errors import InputError
from tests.deliver.board.harness import need, run_cocotb, run_own_bench, run_vivado
from tests.support.doubles.install import hide_real_tools, install_on_path
from tests.support.paths import DESIGNS

DESIGN = Path(__file__).with_name("design")

# The ports and the handshake of Vitis's Verilog, for tests/support/designs/scale.
SCALE = """\
module scale (ap_clk, ap_rst, ap_start, ap_done, ap_idle, ap_ready,
    r_address0, r_ce0, r_we0, r_d0, a_address1, a_ce1, a_q1, ap_return);
input   ap_clk;
input   ap_rst;
input   ap_start;
output   ap_done;
output   ap_idle;
output   ap_ready;
output  [3:0] r_address0;
output   r_ce0;
output  [1:0] r_we0;
output  [15:0] r_d0;
output  [3:0] a_address1;
output   a_ce1;
input  [15:0] a_q1;
output  [31:0] ap_return;
reg [4:0] step;
always @(posedge ap_clk) step <= ap_rst || ap_done ? 0 : step + (ap_start || step != 0);
assign {a_address1, a_ce1} = {step[3:0], 1'b1};
assign {r_address0, r_ce0, r_we0, r_d0} = {step[3:0] - 4'd1, step != 0, 2'b11, a_q1 * 16'd3};
assign {ap_ready, ap_done, ap_idle, ap_return} = {step == 3, step == 16, step == 0, 32'd0};
endmodule //scale
"""


@pytest.fixture
def export(monkeypatch, tmp_path, capsys):
    hide_real_tools(monkeypatch)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*words, design=DESIGN, operation="mask", status=0):
        with pytest.raises(SystemExit) as ended:
            main(["export", str(design), "--operation", operation, "--out", str(tmp_path / "out"), *words])
        errors = capsys.readouterr().err
        assert ended.value.code == status, errors
        return errors if status else tmp_path / "out"

    return run


def test_the_driver_runs_the_overlay(export, tmp_path):
    moved = Path(shutil.move(export("--board", "ZCU104"), tmp_path / "a [moved] $folder"))
    built = run_vivado(moved)
    assert built.returncode == 0, built.stderr
    assert "part xczu7ev-ffvc1156-2-e\n" in built.stdout and "xilinx.com:zcu104:" in built.stdout
    assert json.loads((moved / "variant.json").read_text())["board_clock_mhz"] == 300
    assert "sudo -i" in (moved / "REBUILD.md").read_text()
    assert "board/build.tcl" in (moved / "REBUILD.md").read_text()
    run_cocotb(moved, "mask_axis", "driver_bench", OVERLAY=str(moved / "board/overlay"))


def test_a_missed_clock_leaves_no_bitstream_and_names_a_slower_one(export, monkeypatch):
    folder = export("--board", "zcu102", "--clock", "4")
    overlay = folder / "board/overlay"
    assert "part xczu9eg-ffvb1156-2-e\n" in run_vivado(folder).stdout and (overlay / "core.bit").exists()
    assert "Run again with: -tclargs 214.286" in run_vivado(folder, period_ns=4.2).stderr
    assert not (overlay / "core.bit").exists()
    assert run_vivado(folder, "214.286", period_ns=4.2).returncode == 0
    assert json.loads((overlay / "clock.json").read_text())["clock_mhz"] == pytest.approx(214.28, abs=0.01)
    assert "not '[exit]'" in run_vivado(folder, "[exit]").stderr
    monkeypatch.setenv("DOUBLE_PULSE_WIDTH", "missed")
    assert "such as a pulse width" in run_vivado(folder).stderr and not (overlay / "core.bit").exists()


@pytest.mark.parametrize(
    ("board", "part", "files", "mhz", "slower"),
    [
        ("PYNQ-Z2", "xc7z020-clg400-1", "pynq-z2", 125, "111.111"),
        ("kv260", "xck26-sfvc784-2LV-c", "kv260_som", 200, "111.111"),
    ],
)
def test_each_board_has_its_own_processor_and_clocks(export, board, part, files, mhz, slower):
    folder = export("--board", board, "--clock", "4.5")
    built = run_vivado(folder)
    assert f"part {part}\n" in built.stdout and f":{files}:" in built.stdout, built.stderr
    assert json.loads((folder / "board/overlay/clock.json").read_text())["clock_mhz"] == pytest.approx(
        mhz, 1e-4
    )
    assert f"-tclargs {slower}" in run_vivado(folder, period_ns=8.5).stderr


def test_the_verilog_of_vitis_is_wrapped(export, monkeypatch, tmp_path):
    double = install_on_path(monkeypatch, tmp_path)
    (double.root / "top.v").write_text(SCALE)
    folder = export("--board", "zcu104", design=DESIGNS / "scale", operation="scale")
    assert json.loads((folder / "variant.json").read_text())["wrapped_backend"] == "vitis"
    assert "../vitis_rtl/scale_rom.dat" in (folder / "board/build.tcl").read_text()
    shutil.rmtree(folder / "rtl")
    assert run_vivado(folder).returncode == 0
    assert run_own_bench(folder, "scale_axis")[-1] == "PASS"

    simulated = json.loads((folder / "variant.json").read_text())["verilog"]
    assert {name: each["simulated"] for name, each in simulated.items()} == dict.fromkeys(
        ("rtl", "vitis_rtl", "axis"), True
    )

    double.fail("csynth", "unsynthesizable")
    assert "there is no Verilog to wrap" in export("--interface", "axis", status=1)


def test_verilog_of_vitis_that_is_wrong_is_refused(export, monkeypatch, tmp_path):
    need("iverilog")
    double = install_on_path(monkeypatch, tmp_path)
    (double.root / "top.v").write_text(SCALE.replace("16'd3", "16'd5"))
    scale = {"design": DESIGNS / "scale", "operation": "scale", "status": 1}
    assert "wrapper it fails in simulation" in export("--interface", "axis", **scale)
    assert not (tmp_path / "out").exists()


def test_a_wrapper_that_is_wrong_is_refused(export, monkeypatch, tmp_path):
    text = axis.wrapper_text
    monkeypatch.setattr(
        axis, "wrapper_text", lambda core, kernel, signature: text(core, kernel, signature ^ 1)
    )
    assert "wrapper it fails in simulation" in export("--interface", "axis", status=1)
    assert not (tmp_path / "out").exists()


def test_a_plain_export_removes_an_earlier_wrapper(export):
    folder = export("--interface", "axis")
    assert (folder / "axis/mask_axis.v").exists() and not (folder / "board").exists()
    assert not list(export().glob("axis/*"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--board zcu106", "unknown board 'zcu106'"),
        ("--interface axi", "The nearest is 'axis'"),
        ("--board zcu104 --part xc7a200t", "the zcu104 has an xczu7ev"),
        ("--board ulx3s --part LFE5U-85F-8BG756C", "the ulx3s has an LFE5U-85F-6BG381C or"),
        ("--board ulx3s --backend vitis", "builds only for AMD's parts"),
        ("--board zcu104 --interface ap_memory", "--board needs the interface axis"),
        ("--backend builtin", "Add --interface axis"),
        ("--interface axis --backend vitis", "found neither vitis_hls"),
    ],
)
def test_bad_options_write_nothing(export, tmp_path, words, message):
    assert message in export(*words.split(), status=2)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("period_ns", "mhz"), [(2, 300), (3.3, 300), (3.333, 300), (3.34, 250), (5, 187.5), (10, 100)]
)
def test_the_board_is_never_faster_than_the_design(period_ns, mhz):
    assert BOARDS["zcu104"].host.clock_mhz(period_ns) == mhz


def test_the_length_register_holds_the_longer_packet():
    assert list(map(_length_bits, (12, 16380, 16384))) == [14, 14, 15]
    with pytest.raises(InputError, match="more than the DMA moves"):
        _length_bits(1 << 26)
