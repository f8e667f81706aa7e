import shutil
from dataclasses import replace

import pytest

from dse.backends.builtin.mapping import YosysError, map_design, mapper_version, synthesis
from dse.backends.builtin.mapping.summary import cell_delays
from dse.backends.builtin.simulation import simulate
from dse.errors import DseError, InputError
from dse.hls.cell_delays import DELAY_TABLES
from dse.hls.rtl import RtlDesign, RtlModule
from dse.measurements import Resources
from dse.parts import bundled_parts
from tests.backends.builtin.gate_level import mapped_rtl
from tests.backends.builtin.samples import CASES, COUNTS, DESIGN, KERNEL

DELAYS = cell_delays("xcup", None)


def design_of(*modules):
    return RtlDesign(modules[-1].name, {module.name: module for module in modules}, (), 0)


def module(name, ports, body, kind="function", children=None, latency=0):
    text = f"// A comment.\nmodule {name}(input clk, {ports});\n{body}\nendmodule\n"
    return RtlModule(name, text, kind, children or {}, latency)


def memory(style, words, width, name="ram"):
    ports = f"input we, input [{words.bit_length() - 2}:0] at, ra, input [{width - 1}:0] d"
    body = f"""(* ram_style = "{style}" *) reg [{width - 1}:0] words [0:{words - 1}];
        always @(posedge clk) begin if (we) words[at] <= d; q <= words[ra]; end"""
    return module(name, f"{ports}, output reg [{width - 1}:0] q", body, "memory")


def multiplier(width, latency):
    stages = ["x = a; y = b;" if latency < 2 else "x <= a; y <= b;"]
    stages += ["m <= x * y; p <= m;" if latency == 3 else "p <= x * y;"]
    body = f"reg [{width - 1}:0] x, y; reg [{2 * width - 1}:0] m;"
    body += f"always @(posedge clk) begin {' '.join(stages)} end"
    ports = f"input [{width - 1}:0] a, b, output reg [{2 * width - 1}:0] p"
    return module("mul", ports, body, "multiplier", latency=latency)


def parity(name="parity", operator="^"):
    return module(name, "input [5:0] a, output y", f"assign y = {operator}a;")


def chain(child):
    """Register, the child's LUT twice, register."""
    body = f"""reg [10:0] held; wire middle, last;
        {child.name} first(.clk(clk), .a(held[5:0]), .y(middle));
        {child.name} second(.clk(clk), .a({{held[10:6], middle}}), .y(last));
        always @(posedge clk) begin held <= a; result <= last; end"""
    return design_of(
        child, module("top", "input [10:0] a, output reg result", body, children={child.name: 2})
    )


def test_a_path_crosses_modules_and_instances_add_up():
    mapped = map_design(chain(parity()), "xcup")
    assert mapped.resources == Resources(lut=2, ff=12, dsp=0, bram_18k=0, uram=0)
    assert (mapped.modules["top"].lut, mapped.modules["parity"].lut) == (2, 1)
    expected = DELAYS.flip_flop_out + 2 * DELAYS.lut + 3 * DELAYS.net + DELAYS.uncertainty
    assert mapped.achieved_clock_ns == pytest.approx(expected, abs=0.001)
    assert mapped.logic_levels == 2
    assert mapped.critical_path.startswith("held[")
    assert mapped.critical_path.endswith("] -> first/y -> second/y -> result")


def test_fan_out_costs_time():
    def period(loads):
        ports = f"input a, input [{loads - 1}:0] b, output reg [{loads - 1}:0] q"
        body = f"always @(posedge clk) q <= b ^ {{{loads}{{a}}}};"
        return map_design(design_of(module("spread", ports, body)), "xcup").achieved_clock_ns

    assert period(64) - period(2) == pytest.approx(5 * DELAYS.net_per_doubling, abs=0.002)


def test_a_carry_chain_costs_by_its_length():
    def period(width):
        ports = f"input [{width - 1}:0] a, b, output reg [{width - 1}:0] q"
        return map_design(
            design_of(module("add", ports, "always @(posedge clk) q <= a + b;")), "xcup"
        ).achieved_clock_ns

    assert period(64) - period(16) == pytest.approx(12 * DELAYS.carry_through, abs=0.002)


@pytest.mark.parametrize(
    ("family", "style", "words", "width", "expected"),
    [
        ("xcup", "distributed", 64, 14, {"lut": 16, "ff": 14, "bram_18k": 0}),
        ("xc7", "distributed", 64, 6, {"lut": 8, "ff": 6, "bram_18k": 0}),
        ("xcup", "block", 2048, 16, {"bram_18k": 2, "ff": 0}),
        ("xc7", "block", 1024, 16, {"bram_18k": 1}),
        ("xcup", "ultra", 4096, 64, {"uram": 1, "bram_18k": 0}),
    ],
)
def test_memories_are_counted(family, style, words, width, expected):
    mapped = map_design(design_of(memory(style, words, width)), family)
    assert {name: getattr(mapped.resources, name) for name in expected} == expected
    if style != "distributed":
        assert mapped.achieved_clock_ns > cell_delays(family, None).block_memory_out


def test_a_reset_that_many_flip_flops_share_is_one_lut():
    body = "always @(posedge clk) if (enable) ring <= turn ? a : 0;"
    ports = "input enable, turn, input [63:0] a, output reg [63:0] ring"
    assert map_design(design_of(module("ring", ports, body)), "xcup").resources.lut == 1


def test_shift_registers_and_inverters_are_luts():
    body = "reg [7:0] line; always @(posedge clk) line <= {line[6:0], a}; assign y = line[7]; assign z = !a;"
    assert map_design(design_of(module("delay", "input a, output y, z", body)), "xcup").resources.lut == 2


@pytest.mark.parametrize("family", ["xcup", "xc7"])
def test_a_dsp_absorbs_its_multipliers_registers(family):
    delays = cell_delays(family, None)
    one, two, three = (map_design(design_of(multiplier(16, latency)), family) for latency in (1, 2, 3))
    assert three.resources.dsp == 1
    assert one.achieved_clock_ns > two.achieved_clock_ns > three.achieved_clock_ns
    slowest_section = delays.dsp_register_out + max(delays.dsp_multiply, delays.dsp_add)
    assert three.achieved_clock_ns == pytest.approx(slowest_section + delays.uncertainty, abs=0.001)


def test_the_adders_of_a_wide_multiplier_keep_a_stage():
    two, three = (map_design(design_of(multiplier(32, latency)), "xcup") for latency in (2, 3))
    assert three.resources.dsp == 4
    assert two.achieved_clock_ns > three.achieved_clock_ns > DELAYS.dsp_multiply + DELAYS.dsp_add


def test_only_changed_modules_are_mapped_again(monkeypatch):
    before = map_design(chain(parity()), "xcup")
    mapped, run_yosys = [], synthesis.run_yosys
    monkeypatch.setattr(synthesis, "run_yosys", lambda *given: (mapped.extend(given[2]), run_yosys(*given)))
    assert map_design(chain(parity("renamed")), "xcup").resources == before.resources
    version = mapper_version("xcup")
    monkeypatch.setitem(DELAY_TABLES["xcup"], "ultrascale_plus_2", DELAYS.scaled(2))
    assert map_design(chain(parity()), "xcup").achieved_clock_ns > before.achieved_clock_ns
    assert mapper_version("xcup") != version
    assert mapped == []
    map_design(chain(parity(operator="~^")), "xcup")
    assert mapped == ["module parity"]


@pytest.mark.parametrize("family", ["xcup", "xc7"])
def test_the_mapped_netlist_gives_the_answers(family):
    if not shutil.which("verilator"):
        pytest.skip("verilator is not on PATH")
    gates = mapped_rtl(DESIGN, family)
    assert {"CARRY4", "FDRE", "DSP48E2" if family == "xcup" else "DSP48E1"} <= gates.modules.keys()
    assert "always" not in gates.modules["pairs"].text
    result = simulate(gates, KERNEL, CASES, 10)
    assert (result.failure, result.cycles) == (None, COUNTS)


def test_every_bundled_part_has_delays():
    assert all(cell_delays(part.family, part.timing).lut > 0 for part in bundled_parts().values())


def test_errors_name_their_cause():
    with pytest.raises(InputError, match="unknown FPGA family 'ice40'"):
        map_design(DESIGN, "ice40")
    with pytest.raises(YosysError, match=r"on module parity: .*syntax error"):
        map_design(chain(parity(operator="*")), "xcup")
    looped = chain(parity())
    top = replace(
        looped.modules["top"], text=looped.modules["top"].text.replace("held[5:0]", "{held[4:0], last}")
    )
    with pytest.raises(DseError, match="combinational loop"):
        map_design(design_of(parity(), top), "xcup")


@pytest.mark.parametrize("comment", ["// synthesis {} (for checks)\n", "/* synopsys {} */", "// pragma {}\n"])
def test_verilog_that_is_marked_for_simulation_alone_is_not_mapped(comment):
    off, on = comment.format("translate_off"), comment.format("translate_on")
    prose = "// synthesis needs no full_case here\n /* synthesis notes:\n see // below */"
    body = f"{prose} always @(posedge clk) begin q <= a; {off} q <= a ^ q; {on} end"
    core = module("core", "input [7:0] a, output reg [7:0] q", body, "blackbox")
    assert map_design(design_of(core), "xcup").resources == Resources(lut=0, ff=8, dsp=0, bram_18k=0, uram=0)
