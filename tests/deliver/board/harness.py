"""Runs an exported wrapper under Icarus Verilog, and its block design under a double of Vivado."""

import os
import pickle
import shutil
import subprocess

import pytest
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from tests.support.paths import ROOT


def need(tool):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")


def verilog_of(export):
    return sorted(path for path in export.glob("*/*.v") if not path.stem.endswith("_tb"))


def run_cocotb(export, top, module, tests=None, **environment):
    need("iverilog")
    runner, work = get_runner("icarus"), export / "cocotb"
    runner.build(sources=verilog_of(export), hdl_toplevel=top, build_dir=work, build_args=["-g2005"])
    results = runner.test(
        module if "." in module else f"tests.deliver.board.{module}",
        top,
        test_filter=tests,
        extra_env={"PYTHONPATH": str(ROOT), "COCOTB_REWRITE_ASSERTION_FILES": "*_bench.py", **environment},
    )
    ran, failed = get_results(results)
    assert ran and not failed


def packed(values):
    """As docs/board.md lays a packet out."""
    return b"".join(value + bytes(-len(value) % 4) for value in values[:-1]) + values[-1]


def run_streams(export, top, kernel, cases, cycles, tests=None):
    """`cases` give all of every output."""
    calls = []
    for case, count in zip(cases, cycles, strict=True):
        inputs = [case.inputs[each.name] for each in kernel.arguments if each.direction != "out"]
        outputs = [case.expected[each.name] for each in kernel.arguments if each.direction != "in"]
        if kernel.return_type != "void":
            size = int(kernel.return_type.strip("uint_") or 32) // 8
            outputs.insert(0, case.returns.to_bytes(size, "little", signed=True))
        calls.append((packed(inputs or [b"\xff" * 4]), packed(outputs), count))
    (export / "calls.pickle").write_bytes(pickle.dumps(calls))
    run_cocotb(export, top, "stream_bench", tests, CALLS=str(export / "calls.pickle"))


def run_own_bench(export, top):
    """The exported test bench, by the command in docs/board.md. Gives its lines."""
    need("iverilog")
    sources = [f"{top}_tb.v", *map(str, verilog_of(export))]
    subprocess.run(
        ["iverilog", "-g2005", "-s", f"{top}_tb", "-o", "tb", *sources], cwd=export / "axis", check=True
    )
    command = ["vvp", "-n", "tb", "+cycle_limit=5000"]
    return subprocess.run(command, cwd=export / "axis", capture_output=True, text=True).stdout.splitlines()


def run_vivado(export, *arguments, period_ns=3.0):
    need("tclsh")
    command = [
        "tclsh",
        ROOT / "tests/support/doubles/block_design.tcl",
        export / "board/build.tcl",
        *arguments,
    ]
    environment = os.environ | {"DOUBLE_PERIOD": str(period_ns)}
    return subprocess.run(command, env=environment, capture_output=True, text=True)
