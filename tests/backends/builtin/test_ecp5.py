"""The ECP5 as a technology. nextpnr is a double here, and tests/slow/route.py runs the real one."""

import json
import sys
from dataclasses import replace

import pytest

from dse.backends import doctor, kinds
from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.builtin.routing import nextpnr, tools
from dse.backends.builtin.routing.stage import route_design
from dse.backends.builtin.simulation import simulate
from dse.backends.contract import Job
from dse.backends.vitis.settings import VitisSettings
from dse.config import configure, load_config
from dse.errors import InputError
from dse.hls import Target, compile_c
from dse.hls.passes.dependences import Dependences
from dse.kernel import Argument, Case, Kernel
from dse.measurements import Resources
from dse.options import Options
from dse.parts import bundled_parts, find_part
from dse.present.captions import describe_area
from dse.results.metrics import area, borrows_delays, resource_headers
from tests.hls.harness import HEADERS, pragmas

PART = find_part("lfe5u-25f-8bg381c")
TARGET = Target(8, PART.family, PART.timing)
ARGUMENTS = (Argument("r", "uint16_t", 128, "out"), Argument("a", "uint16_t", 128, "in"))
# The last loop reads a word and overwrites it with a value that is ready at once.
SOURCE = f"""{HEADERS}
void top(uint16_t r[128], const uint16_t a[128]) {{
    uint16_t held[128];
    {pragmas("BIND_STORAGE variable=held type=ram_2p impl=uram")}
    for (int i = 0; i < 128; i++) held[i] = a[i] * a[127 - i];
    for (int i = 0; i < 256; i++) {{
        {pragmas("PIPELINE II=1")}
        uint16_t old = held[i & 127];
        if (i < 128) r[i & 127] = old;
        held[i & 127] = i;
    }}
}}"""


def words(values):
    return b"".join(value.to_bytes(2, "little") for value in values)


CASE = Case("ramp", {"a": words(range(128))}, {"r": words(i * (127 - i) for i in range(128))})
KERNEL = Kernel("top", {"k.c": SOURCE}, ARGUMENTS, "void", gate=(CASE,), workload=(CASE,))


def compiled(body, target=TARGET):
    return compile_c({"k.c": HEADERS + body}, "top", target).module_reports()[0]


def test_a_design_is_simulated_and_mapped_to_its_cells():
    hls, cosim, netlist = BuiltinBackend().build(Job(KERNEL, PART, 8, "netlist"))
    assert (cosim.status, cosim.rtl_verified, netlist.status) == ("ok", True, "ok")
    for result in (hls, netlist):
        assert (result.resources.dsp, result.resources.bram_18k, result.resources.uram) == (1, 1, 0)
        assert TARGET.cells.block_memory_out < result.achieved_clock_ns < 8
    assert hls.resources.lut == pytest.approx(netlist.resources.lut, rel=0.3)


@pytest.mark.parametrize(
    ("target", "depth", "blocks"), [(TARGET, 32, 0), (TARGET, 64, 1), (Target(8), 64, 0)]
)
def test_only_the_ecp5_takes_a_deep_lut_ram_for_block_ram(target, depth, blocks):
    source = f"""int top(const int a[{depth}], int n) {{
        int held[{depth}]; {pragmas("BIND_STORAGE variable=held type=ram_s2p impl=lutram")}
        for (int i = 0; i < {depth}; i++) held[i] = a[i];
        return held[n & {depth - 1}]; }}"""
    assert compiled(source, target)["resources"]["bram_18k"] == blocks


def test_a_schedule_that_needs_the_old_word_of_a_block_ram_fails_in_simulation(monkeypatch):
    monkeypatch.setattr(Dependences, "_gap", lambda _, earlier: int(earlier.op == "store"))
    rtl = compile_c(KERNEL.sources, "top", replace(TARGET, clock_ns=8.001)).rtl()
    assert "byte 0 of r is 0xff" in simulate(rtl, KERNEL, [CASE], 10_000).failure


def test_a_promise_is_false_where_it_lets_a_write_meet_a_read():
    promise = pragmas("PIPELINE II=1", "DEPENDENCE variable=held intra false")
    kernel = replace(KERNEL, sources={"k.c": SOURCE.replace(pragmas("PIPELINE II=1"), promise)})
    amd, ecp5 = (BuiltinBackend().build(Job(kernel, part, 8))[0] for part in (find_part("xcku5p"), PART))
    assert (amd.status, ecp5.status) == ("ok", "wrong")
    assert "overwritten before an earlier read of it is done" in ecp5.reason


def test_multipliers_and_luts_have_their_own_sizes():
    product = "int64_t top(int32_t a, int16_t b) { return (int64_t)(a >> 8) * b; }"
    parity = "int top(uint8_t a, uint8_t b, uint8_t c, uint8_t d, uint8_t e) { return a ^ b ^ c ^ d ^ e; }"
    for body, resource, more in ((product, "dsp", 1), (parity, "lut", 8)):
        ecp5, amd = (
            compiled(body, target)["resources"][resource]
            for target in (replace(TARGET, clock_ns=50), Target(50))
        )
        assert ecp5 - amd == more


def test_the_clock_at_hls_sees_the_loads_of_a_net():
    def clock(bits):
        mask = (1 << bits) - 1
        body = f"uint64_t top(_Bool c, uint64_t a, uint64_t b) {{ return (c ? a : b) & {mask}ull; }}"
        return compiled(body)["achieved_clock_ns"]

    assert clock(64) - clock(32) == pytest.approx(TARGET.cells.net_per_doubling, abs=0.002)


def test_its_area_and_columns_are_its_own():
    used = Resources(lut=1000, ff=1500, dsp=2, bram_18k=1, uram=0)
    assert area(used, "equivalent", PART) == 1500 + 2 * 160 + 240
    assert describe_area("equivalent", PART.name).endswith("max(LUT4, FF) + 160 MULT18 + 240 EBR.")
    assert describe_area("equivalent", "xc7z020").endswith(
        "max(LUT, FF/2) + 100 DSP + 150 BRAM18 + 2,400 URAM."
    )
    assert resource_headers(PART.name)["dsp"] == "MULT18"


def test_only_the_builtin_backend_takes_it_and_needs_no_seat():
    assert configure("ntt", Options(part=PART.name, backend="auto")).backend == "builtin"
    with pytest.raises(InputError, match="LFE5U-25F-8BG381C is Lattice's"):
        configure("ntt", Options(part=PART.name, backend="vitis"))
    assert not kinds.needs_licence("builtin", "route", PART)
    assert kinds.needs_licence("builtin", "route", find_part("xc7a100t-csg324-1"))


def test_every_part_has_its_tables_and_borrowed_ones_are_marked():
    for part in bundled_parts().values():
        assert find_part(part.name) == part and Target(5, part.family, part.timing).delays.logic > 0
        assert part.is_amd or nextpnr.device_options(part)[-1] == part.timing[-1]
    assert [borrows_delays("builtin", "hls", name) for name in (PART.name, "xc7k325t-ffg900-2")] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("{name: mine, like: LFE5U-25F-8BG381C}", "starts with LFE5 if it is an ECP5"),
        ("{name: LFE5U-12F-6BG381C, like: xc7a200t}", "starts with LFE5 if it is an ECP5"),
        ("{name: mine, like: xc7a200t, timing: ecp5_8}", "unknown xc7 timing"),
    ],
)
def test_a_part_of_two_families_is_refused(tmp_path, part, message):
    (tmp_path / "c.yaml").write_text(f"design: ntt\npart: {part}\n")
    with pytest.raises(InputError, match=message):
        load_config(tmp_path / "c.yaml")


@pytest.fixture
def router(tmp_path, monkeypatch):
    """Installs a native nextpnr that runs these statements."""

    def install(statements):
        path = tmp_path / "nextpnr-ecp5"
        version = (
            f"print('nextpnr-ecp5 (Version nextpnr-0.7-{tmp_path.parent.name}-{tmp_path.name})'); sys.exit()"
        )
        path.write_text(
            f"#!{sys.executable}\nimport sys, time\nif '--version' in sys.argv: {version}\n{statements}"
        )
        path.chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    around = {"cells": {"core": {"type": "top"}, "a": {"type": "DP16KD"}, "b": {"type": "TRELLIS_FF"}}}
    modules = {"pqc_dse_surroundings": around, "top": {"cells": {"c": {"type": "TRELLIS_FF"}}}}
    monkeypatch.setattr(nextpnr, "synthesize", lambda *_: modules)
    return install


@pytest.fixture(scope="module")
def rtl():
    return compile_c(KERNEL.sources, "top", TARGET).rtl()


def test_a_routed_result_leaves_out_the_surroundings_and_is_cached(router, rtl):
    used = {"TRELLIS_COMB": 90, "TRELLIS_FF": 41, "MULT18X18D": 1, "DP16KD": 3}
    report = {
        "fmax": {"clock": {"achieved": 100}},
        "utilization": {site: {"used": count} for site, count in used.items()},
        "critical_paths": [],
    }
    options = "--json netlist.json --25k --package CABGA381 --speed 8 --freq 125.000000 --seed 1"
    options += " --timing-allow-fail --placer static --report report.json"
    router(
        "if '--pack-only' in sys.argv: sys.exit()\n"
        f"assert {options!r} in ' '.join(sys.argv)\nopen('report.json', 'w').write({json.dumps(report)!r})"
    )
    routed = route_design(rtl, PART, 8, VitisSettings())
    assert routed["achieved_clock_ns"] == 10
    assert routed["resources"] == {"lut": 90, "ff": 40, "dsp": 1, "bram_18k": 2, "uram": 0}
    router("sys.exit(9)")
    assert route_design(rtl, PART, 8, VitisSettings()) == routed
    assert "native" in doctor._nextpnr()


@pytest.mark.parametrize(
    ("statements", "reason", "transient"),
    [
        (
            "print('Info: \\t MULT18X18D:   40/   28  142%'); assert '--pack-only' in sys.argv",
            "40 multipliers of 28",
            False,
        ),
        ("print('ERROR: Routing design failed.'); sys.exit(1)", "route it: Routing design failed", False),
        ("print('Routing complete.\\nWarning: Hold/min time violation')", "fails a hold check", False),
        ("sys.exit(3)", "ended with status 3", True),
        ("time.sleep(600)", "did not route it within", True),
    ],
)
def test_a_design_that_is_not_routed_has_its_reason(router, rtl, statements, reason, transient):
    router(statements)
    routed = route_design(rtl, PART, 8, VitisSettings(vivado_timeout_s=0.1 if "sleep" in statements else 600))
    assert (routed["status"], routed["transient"]) == ("failed", transient) and reason in routed["reason"]


def test_a_router_without_the_placer_is_named_and_blames_no_design(router, rtl):
    router("sys.exit(print(\"ERROR: ECP5 architecture does not support placer 'static'\") or 1)")
    with pytest.raises(InputError, match="too old for the placer static"):
        route_design(rtl, PART, 8, VitisSettings())


def test_a_missing_router_names_the_extra(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(tools, "_PACKAGE", "no-such-package")
    with pytest.raises(InputError, match="install the extra 'route'"):
        nextpnr.router_version()
