"""Small designs for the ECP5: simulated, and through the real nextpnr, which the extra `route` brings."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.contract import Job
from dse.kernel import Kernel
from tests.backends.builtin.test_ecp5 import ARGUMENTS, CASE, KERNEL, PART, TARGET
from tests.hls.fuzz.differential import check
from tests.hls.fuzz.generator import generate
from tests.hls.harness import HEADERS, pragmas
from tests.support.paths import DESIGNS


@pytest.mark.parametrize("seed", range(30))
def test_a_random_program_agrees_with_the_c_compiler(seed):
    program = generate(seed)
    assert check(replace(program, part=PART.name, clock_ns=2 * program.clock_ns)) is None


def test_a_design_is_routed_with_its_arguments_memories():
    *_, netlist, routed = BuiltinBackend().build(Job(KERNEL, PART, 8, "route"))
    assert (routed.stage, routed.status, routed.rtl_verified) == ("route", "ok", True), routed.reason
    assert "nextpnr" in routed.tool_version and "(seed 1)" in routed.tool_version
    assert TARGET.cells.block_memory_out < routed.achieved_clock_ns < 8
    assert (routed.resources.dsp, routed.resources.bram_18k) == (1, 1)
    assert 0.7 < routed.resources.ff / netlist.resources.ff <= 1


def test_a_design_with_too_many_multipliers_does_not_fit():
    body = f"for (int i = 0; i < 128; i++) {{ {pragmas('UNROLL factor=32')} r[i] = a[i] * (a[i] ^ i % 32); }}"
    source = f"{HEADERS}void top(uint16_t r[128], const uint16_t a[128]) {{ {body} }}"
    kernel = Kernel("top", {"k.c": source}, ARGUMENTS, "void", gate=(CASE,))
    routed = BuiltinBackend().build(Job(kernel, PART, 8, "route", cosim_budget=0))[-1]
    assert (routed.stage, routed.status) == ("route", "failed")
    assert routed.reason.endswith("it needs 32 multipliers of 28")


def test_a_sweep_routes_its_front_and_searches_the_clock(tmp_path):
    def run(*words):
        options = [str(DESIGNS / "scale"), "--part", PART.name, "--clock", "8", "--stage", "route"]
        command = [sys.executable, "-m", "dse", words[0], *options, *words[1:]]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    printed = run("sweep", "--trials", "1", "--jobs", "1", "--out", str(tmp_path))
    assert "At route" in printed and "LUT4" in printed
    fastest = json.loads(run("run", "--fmax", "--fmax-tries", "2", "--json"))
    assert (fastest["clock_source"], len(fastest["fmax_tries"])) == ("routed", 2) and fastest["clock_ns"] < 8
