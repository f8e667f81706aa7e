"""What the backends count for a core of commands."""

from dataclasses import replace

import pytest

from dse.backends.builtin import wrapped
from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.builtin.simulation.host import Host
from dse.backends.vitis.backend import VitisBackend
from dse.backends.vitis.settings import VitisSettings
from dse.measurements import Resources
from dse.wrapper import CannotWrap, wrapper_verilog
from dse.wrapper.area import with_wrapper
from dse.wrapper.session import session
from tests.support.doubles.kernels import job
from tests.wrapper.toy import SERVICE, toy

NOTHING = Resources(lut=0, ff=0, dsp=0, bram_18k=0, uram=0)


def beyond_the_core(result):
    return {name: count - getattr(result.modules[0].resources, name) for name, count in result.resources}


def core_verilog():
    return "".join(BuiltinBackend().rtl(job(toy(4))).files().values())


def test_each_stage_of_the_built_in_flow_counts_the_wrapper():
    hls, cosim, netlist = BuiltinBackend().build(job(toy(4), "netlist"))
    assert cosim.rtl_verified and cosim.resources == hls.resources and cosim.cycles == hls.cycles
    estimated, mapped = beyond_the_core(hls), beyond_the_core(netlist)
    assert estimated["bram_18k"] == mapped["bram_18k"] == 3
    assert estimated == pytest.approx(mapped, rel=0.15)


def test_a_fault_of_the_wrapper_fails_the_co_simulation(monkeypatch):
    right = wrapped.wrapper_modules

    def one_half(*given, **named):
        return {
            name: text.replace("core_half <= half", "core_half <= 0")
            for name, text in right(*given, **named).items()
        }

    monkeypatch.setattr(wrapped, "wrapper_modules", one_half)
    cosim = BuiltinBackend().build(job(toy(4), "cosim", clock_ns=5.01))[-1]
    assert cosim.status == "wrong" and "behind its wrapper: mu_to_sign gets a wrong response" in cosim.reason


def test_it_needs_no_verilator(tmp_path):
    kernel = toy(4)
    design = wrapped.wrapped_design(BuiltinBackend().rtl(job(kernel)), kernel, "xcup")
    host = Host(design, kernel, tmp_path, 50_000, simulator="cxxrtl")
    assert wrapped.wrong_answer(host, session(SERVICE, kernel.gate)) is None


def test_vitis_gives_the_cycles_of_a_round_and_vivado_gets_the_wrapper(double):
    (double.root / "top.v").write_text(core_verilog())
    asked = job(toy(4), "netlist")
    hls, cosim, netlist = VitisBackend(VitisSettings(retry_wait_s=0)).build(asked)
    assert {(each.status, each.cycles_source, each.cycles) for each in (hls, cosim, netlist)} == {
        ("ok", "simulation", cosim.cycles)
    }
    assert (
        beyond_the_core(hls)
        == beyond_the_core(cosim)
        == dict(with_wrapper(NOTHING, asked.kernel, asked.part))
    )
    (synthesis,) = [call for call in double.calls() if call["step"] == "synth_design"]
    assert synthesis["top"] == "toy_axi"


@pytest.mark.parametrize(
    ("fault", "budget", "why"), [(None, 0, "its budget is 0"), ("summary_only", None, "no latency per call")]
)
def test_vitis_gives_no_cycles_of_a_single_command(double, fault, budget, why):
    (double.root / "top.v").write_text(core_verilog())
    double.fail("cosim", fault)
    (hls,) = VitisBackend(VitisSettings(retry_wait_s=0)).build(job(toy(4), cosim_budget=budget))
    assert (hls.status, hls.cycles, hls.cycles_min, hls.cycles_max) == ("ok", None, None, None)
    assert why in hls.warnings[-1]


def test_a_core_with_other_ports_fails_with_the_reason(double):
    (hls,) = VitisBackend(VitisSettings(retry_wait_s=0)).build(job(toy(4), "netlist"))
    assert hls.status == "failed" and "has no port ap_rst" in hls.reason


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("input wire [31:0] key_q1", "input wire [31:0] key_q0, input wire [31:0] key_q1", "ram_s2p"),
        ("input wire [31:0] data_q1", "input wire [7:0] data_q1", "words of 4 bytes"),
        ("input wire ap_start", "input wire ap_start, input wire ap_continue", "ap_continue is not one"),
    ],
)
def test_what_does_not_fit_is_named(old, new, message):
    with pytest.raises(CannotWrap, match=message):
        wrapper_verilog(toy(4), core_verilog().replace(old, new))


def test_a_core_of_bytes_is_refused():
    kernel = toy(4)
    unshaped = replace(kernel, sources={"toy.c": kernel.sources["toy.c"].replace("ARRAY_RESHAPE", "")})
    (hls,) = BuiltinBackend().build(job(unshaped))
    assert hls.status == "failed" and "need an ARRAY_RESHAPE" in hls.reason
