"""What a core is routed inside: a block RAM on each memory interface, and a flip-flop on each other port.

Every module here keeps its boundary, so Yosys can neither trim the core nor mix its cells with these.
"""

from __future__ import annotations

from collections.abc import Sequence

from dse.hls.netlist.units import module_text, vector
from dse.hls.rtl import ArrayPort, MemoryBank, RtlDesign
from dse.wrapper import Port

TOP = "pqc_dse_surroundings"
_KEPT = "(* keep, keep_hierarchy *)"
_HANDSHAKE = (
    *(Port(name, "input", 1) for name in ("ap_clk", "ap_rst", "ap_start")),
    *(Port(name, "output", 1) for name in ("ap_done", "ap_idle", "ap_ready")),
)
_MEMORY = """
module pqc_dse_memory #(parameter DEPTH = 2, ADDRESS = 1, LANES = 1, WIDTH = 1) (
    input clock,
    input [ADDRESS-1:0] address0, address1,
    input ce0, ce1,
    input [LANES-1:0] we0, we1,
    input [LANES*WIDTH-1:0] d0, d1,
    output reg [LANES*WIDTH-1:0] q0, q1
);
    (* ram_style = "block", no_rw_check *) reg [LANES*WIDTH-1:0] words [0:DEPTH-1];
    integer a, b;
    always @(posedge clock) if (ce0) begin
        for (a = 0; a < LANES; a = a + 1)
            if (we0[a]) words[address0][a*WIDTH +: WIDTH] <= d0[a*WIDTH +: WIDTH];
        q0 <= words[address0];
    end
    always @(posedge clock) if (ce1) begin
        for (b = 0; b < LANES; b = b + 1)
            if (we1[b]) words[address1][b*WIDTH +: WIDTH] <= d1[b*WIDTH +: WIDTH];
        q1 <= words[address1];
    end
endmodule
"""
_REGISTER = """
module pqc_dse_register #(parameter WIDTH = 1) (input clock, input [WIDTH-1:0] d, output reg [WIDTH-1:0] q);
    always @(posedge clock) q <= d;
endmodule
"""


def _memory(bank: MemoryBank, width: int, wires: dict[str, int]) -> str:
    word, ports = bank.lanes * width, {port.number: port for port in bank.ports}
    connections = []
    for number in (0, 1):
        port = ports.get(number)
        writes, reads = bool(port and port.writes), bool(port and port.reads)
        for role, bits, is_used in (
            ("address", bank.address_width, port is not None),
            ("ce", 1, port is not None),
            ("we", bank.lanes, writes),
            ("d", word, writes),
            ("q", word, reads),
        ):
            if is_used:
                wires[f"{bank.name}_{role}{number}"] = bits
                connections.append(f".{role}{number}(core_{bank.name}_{role}{number})")
            elif role != "q":
                connections.append(f".{role}{number}({bits}'d0)")
    shape = f"{max(len(bank.elements) // bank.lanes, 2)}, {bank.address_width}, {bank.lanes}, {width}"
    return f"{_KEPT} pqc_dse_memory #({shape}) memory_{bank.name} (.clock(clock), {', '.join(connections)});"


def surroundings(design: RtlDesign, ports: Sequence[Port] = ()) -> str:
    """Verilog whose only pins are a clock and the start of a shift register, so that it fits any package."""
    clock, *others = ports or _HANDSHAKE
    inputs, outputs = (
        {each.name: each.width for each in others if each.direction == side} for side in ("input", "output")
    )
    if design.return_width:
        outputs["ap_return"] = design.return_width
    wires: dict[str, int] = {}
    memories = []
    for argument in design.arguments:
        if not isinstance(argument, ArrayPort):
            inputs[argument.name] = argument.width
            continue
        memories += [_memory(bank, argument.element_width, wires) for bank in argument.banks]
        for element in argument.registers:
            if element.input:
                inputs[element.input] = argument.element_width
            if element.output:
                outputs |= {element.output: argument.element_width, f"{element.output}_ap_vld": 1}
    wires |= inputs | outputs
    held, given = (", ".join(f"core_{name}" for name in side) for side in (inputs, outputs))
    bits = sum(inputs.values())
    connections = ", ".join(f".{name}(core_{name})" for name in wires)
    body = [
        *(f"wire {vector(width)}core_{name};" for name, width in wires.items()),
        f"wire {vector(bits)}held;",
        f"assign {{{held}}} = held;",
        f"{_KEPT} pqc_dse_register #({bits}) inputs (clock, {{held[{bits - 2}:0], serial}}, held);",
        f"{_KEPT} pqc_dse_register #({sum(outputs.values())}) outputs (.clock(clock), .d({{{given}}}));",
        *memories,
        f"{_KEPT} {design.top} core (.{clock.name}(clock), {connections});",
    ]
    top = module_text(TOP, f"Around {design.top}.", ["input wire clock", "input wire serial"], body)
    return top + _MEMORY + _REGISTER
