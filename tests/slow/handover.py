"""An exported core of commands, and both its drivers on its Verilog, under cocotbext-axi's stalls."""

import json
import pickle
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dse.backends import select
from dse.backends.contract import Job
from dse.config import load_config
from dse.deliver.board.boards import BOARDS
from dse.deliver.board.overlay import board_files
from dse.deliver.handover.files import hand_over
from dse.parts import find_part
from dse.registers import REGISTERS
from dse.verify.kernels import oracle_of
from tests.deliver.board.harness import need, run_cocotb, run_vivado
from tests.deliver.handover.drivers import build_c_driver
from tests.deliver.handover.products import product_of, write_files
from tests.support.paths import ROOT


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handover") / "ml-kem"
    words = "export ml-kem --param-set ml-kem-512 --operation all --variant best --board pynq-z2 --clock 8"
    subprocess.run(
        [sys.executable, "-m", "dse", *words.split(), "--backend", "builtin", "--out", folder], check=True
    )
    return folder


def drive(folder, top, record, scenarios):
    built = run_vivado(folder)
    assert built.returncode == 0, built.stderr
    build_c_driver(folder / "driver")
    (folder / "record.pickle").write_bytes(pickle.dumps(record))
    run_cocotb(folder, top, "tests.deliver.handover.drivers_bench", EXPORT=str(folder), SCENARIOS=scenarios)
    return built.stdout


def test_both_drivers_run_a_kem(exported):
    record = oracle_of(load_config("ml-kem", param_set="ml-kem-512").instance).records()[0]
    settings = drive(exported, "crypto_kem_core_axi", record, "nist_kem sealed_kem")
    assert "CONFIG.c_m_axis_mm2s_tdata_width 64\n" in settings


def test_both_drivers_stream_a_message(tmp_path):
    product, board = product_of("ml-dsa", "ml-dsa-44", serves_keygen=0, serves_sign=0), BOARDS["pynq-z2"]
    job = Job(product.kernel, find_part(board.part), 8)
    rtl = select.licence_free_backend().rtl(job)
    core = {path: text.encode() for path, text in rtl.files("rtl/").items()}
    made = hand_over(product, rtl, core, job, "v0")
    write_files(tmp_path, core | made.files | board_files(board, board.host, made.hosted, 125))
    record = product.oracle.levels[0].oracle.records()[0]
    assert "c_sg_length_width 26\n" in drive(tmp_path, made.hosted.module, record, "message_in_pieces")


def test_fusesoc_takes_the_core_file(exported, tmp_path):
    def fusesoc(*words):
        command = [Path(sys.executable).with_name("fusesoc"), "--cores-root", exported, "run", *words]
        subprocess.run([*command, "pqc-dse:cores:ml_kem_512"], cwd=tmp_path, check=True)

    need("verilator")
    fusesoc("--target", "lint")
    fusesoc("--target", "synth", "--setup")
    script = next(tmp_path.glob("build/*/synth*/*0.tcl")).read_text()
    assert "crypto_kem_core_axi.v" in script and "clock.xdc" in script and "_tb.v" not in script
    fusesoc("--tool", "verilator", "--flag", "ml_kem_512_driver", "--setup")
    assert list(tmp_path.glob("build/*/default*/src/*/driver/pqc_core.c"))


def test_the_ip_has_each_register(exported, tmp_path):
    need("tclsh")
    moved = shutil.copytree(exported, tmp_path / "a [moved] $folder")
    command = ["tclsh", ROOT / "tests/support/doubles/packager.tcl", moved / "package.tcl"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert (moved / "ip/ml_kem_512/component.xml").exists() and "clock m_axis aclk" in lines
    for each in REGISTERS:
        assert f"register {each.name} address_offset 0x{each.offset:02x}" in lines
        assert f"register {each.name} description {each.description}" in lines
    assert "field STATUS.HELD bit_offset 16" in lines

    top = moved / "axi/crypto_kem_core_axi.v"
    top.write_text(top.read_text().replace("s_axil", "control"))
    assert (
        "did not infer the interface s_axil" in subprocess.run(command, capture_output=True, text=True).stderr
    )


def test_the_datasheet_is_one_page_whose_commands_add_up_to_the_row(exported, tmp_path):
    page = (exported / "datasheet.html").read_text()

    def numbers(row):
        cells = re.findall(r'"number">([\d,]+)', re.search(rf"(?s){row}.*?(?=<tr|</table)", page)[0])
        return [int(cell.replace(",", "")) for cell in cells]

    measured = [numbers(f"<code>{name}</code><td>") for name in ("keygen", "load_public_key", "enc", "dec")]
    assert sum(core for core, _ in measured) == pytest.approx(numbers("hls, estimated")[0], abs=2)
    assert all(core < with_transfers for core, with_transfers in measured)
    assert "nothing was placed or routed" in page and "No board has run it" in page
    assert json.loads((exported / "variant.json").read_text())["verilog"]["axi"]["simulated"]

    need("chromium")
    options = [
        "--headless",
        "--no-sandbox",
        f"--user-data-dir={tmp_path}",
        f"--print-to-pdf={tmp_path}/page.pdf",
    ]
    subprocess.run(["chromium", *options, exported / "datasheet.html"], check=True, capture_output=True)
    assert len(re.findall(rb"/Type /Page\b", (tmp_path / "page.pdf").read_bytes())) == 1
