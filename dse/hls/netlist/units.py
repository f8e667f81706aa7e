"""The leaf modules: memories, multipliers and dividers. A design has one module for each shape."""

from __future__ import annotations

from dataclasses import dataclass

from dse.hls.blackbox import Blackbox
from dse.hls.ir.products import Operand, output_stages, partial_products
from dse.hls.ir.storage import Bank
from dse.hls.netlist import unit_area, unit_timing
from dse.hls.netlist.names import Namespace
from dse.hls.netlist.unit_area import Area
from dse.hls.rtl import RtlModule
from dse.hls.target import Target


@dataclass(frozen=True)
class Unit:
    module: RtlModule
    area: Area
    paths: unit_timing.Paths


def vector(width: int) -> str:
    return f"[{width - 1}:0] "


def module_text(name: str, comment: str, ports: list[str], body: list[str]) -> str:
    lines = [
        f"// {comment}",
        "`timescale 1ns / 1ps",
        f"module {name} (",
        ",\n".join(f"    {port}" for port in ports),
        ");",
    ]
    return "\n".join([*lines, *(f"    {line}" if line else "" for line in body), "endmodule", ""])


class UnitLibrary:
    def __init__(self, prefix: str, target: Target, names: Namespace) -> None:
        self._prefix, self._target, self._names = prefix, target, names
        self.technology, self._cells = target.technology, target.cells
        self._by_shape: dict[object, str] = {}
        self.units: dict[str, Unit] = {}

    def _new_name(self, shape: object, name: str) -> str:
        self._by_shape[shape] = self._names.unique(f"{self._prefix}_{name}")
        return self._by_shape[shape]

    def add_blackbox(self, blackbox: Blackbox) -> None:
        ports = [
            f"{direction} {vector(width)}{name}"
            for direction, widths in zip(("input", "output"), blackbox.port_widths(), strict=True)
            for name, width in widths.items()
        ]
        header = f"module {blackbox.function} ({', '.join(ports)});"
        module = RtlModule(blackbox.function, blackbox.verilog, "blackbox", {}, header=header)
        self.units[blackbox.function] = Unit(module, Area(**dict(blackbox.resources)), {})

    def memory(self, bank: Bank) -> str:
        memory, style = bank.memory, self.technology.memory_style(bank.style)
        width, depth = memory.lanes * memory.width, max(memory.depth, 2)
        enables = memory.lanes if bank.masked else 1
        first = _words(bank) if memory.contents else ()
        words = first if memory.kind == "rom" else ()
        shape = (
            width,
            depth,
            enables,
            style,
            frozenset(bank.reading),
            frozenset(bank.writing),
            first,
            memory.is_lasting,
        )
        if shape in self._by_shape:
            return self._by_shape[shape]
        roles = "_".join(
            "r" * (port in bank.reading) + "w" * (port in bank.writing) or "x" for port in (0, 1)
        )
        kind = (
            f"rom_{bank.name}" if words else f"ram_{depth}x{width}{f'_{enables}lanes' * bank.masked}_{style}"
        )
        name = self._new_name(shape, f"{kind}_{roles}")
        # Until the reset has acted the state machine may do anything, which must not spoil the first words.
        ports, guard = (
            ["input wire ap_clk", *["input wire ap_rst"] * memory.is_lasting],
            " && !ap_rst" * memory.is_lasting,
        )
        attribute = f'{"rom" if words else "ram"}_style = "{style}"'
        if words and style == "distributed":
            attribute += ', rom_block = "logic"'  # Yosys's word for it.
        collides = style == "block" and not self.technology.reads_old_word and not words
        if collides:
            attribute += ", no_rw_check"  # Or Yosys builds the old word out of logic.
        body = [f"(* {attribute} *) reg {vector(width)}words [0:{depth - 1}];"]
        if first:
            padded = (*first, 0)[:depth]
            body += [
                "initial begin",
                *(f"    words[{at}] = {width}'h{word:x};" for at, word in enumerate(padded)),
                "end",
            ]
        for port in bank.used_ports:
            ports += [f"input wire {vector(memory.address_width)}address{port}", f"input wire ce{port}"]
            body += ["", f"always @(posedge ap_clk) if (ce{port}{guard}) begin"]
            if port in bank.writing:
                ports += [f"input wire {vector(enables)}we{port}", f"input wire {vector(width)}d{port}"]
                for lane in range(enables):
                    span = f"[{(lane + 1) * memory.width - 1}:{lane * memory.width}]" * bank.masked
                    body.append(f"    if (we{port}[{lane}]) words[address{port}]{span} <= d{port}{span};")
            if port in bank.reading:
                ports.append(f"output reg {vector(width)}q{port}")
                body.append(f"    q{port} <= words[address{port}];")
                if collides and 1 - port in bank.writing:
                    body += _spoilt_reads(port, enables, width // enables)
            body.append("end")
        rule = "must not meet the other port's write" if collides else "gives the word from before any write"
        comment = f"{depth} words of {width} bits. A read takes a cycle, and {rule}."
        area = unit_area.memory(bank, words, self.technology)
        paths = unit_timing.memory(depth, area, self._cells, self.technology.lut_inputs)
        text = module_text(name, comment, ports, body)
        self.units[name] = Unit(RtlModule(name, text, "memory", {}), area, paths)
        return name

    def multiplier(self, a: Operand, b: Operand, width: int, latency: int) -> str:
        """A DSP per partial product. Registers go to the output, then the inputs, then the partials."""
        shape = (a, b, width, latency)
        if shape in self._by_shape:
            return self._by_shape[shape]
        label = "x".join(f"{each.width}{'s' if each.signed else 'u'}" for each in (a, b))
        name = self._new_name(shape, f"multiplier_{label}_to{width}_latency{latency}")
        body: list[str] = []

        def staged(signal: str, bits: int, expression: str, registered: bool) -> None:
            if registered:
                body.extend(
                    [f"reg {vector(bits)}{signal};", f"always @(posedge ap_clk) {signal} <= {expression};"]
                )
            else:
                body.append(f"wire {vector(bits)}{signal} = {expression};")

        for port, operand in (("a", a), ("b", b)):
            staged(
                f"{port}_in",
                operand.signed_width,
                port if operand.signed else f"{{1'b0, {port}}}",
                latency >= 2,
            )
        partials = partial_products(a, b, width, self._target)
        terms = []
        for number, slices in enumerate(partials):
            offset, factors = slices[0][0] + slices[1][0], []
            for port, operand, (low, bits) in zip("ab", (a, b), slices, strict=True):
                piece = f"{port}_in[{low + bits - 1}:{low}]"
                factors.append(piece if low + bits == operand.signed_width else f"{{1'b0, {piece}}}")
            full = slices[0][1] + slices[1][1] + 2
            body.append(
                f"wire signed {vector(full)}product{number} = $signed({factors[0]}) * $signed({factors[1]});"
            )
            kept = min(full, width - offset)
            staged(f"partial{number}", kept, f"product{number}[{kept - 1}:0]", latency >= 3)
            sign = [f"{{{width - offset - kept}{{partial{number}[{kept - 1}]}}}}"] * (offset + kept < width)
            terms.append("{" + ", ".join([*sign, f"partial{number}", *[f"{offset}'d0"] * bool(offset)]) + "}")
        total = " + ".join(terms)
        for stage in range(output_stages(latency)):
            staged(f"sum{stage}", width, total, True)
            total = f"sum{stage}"
        body.append(f"assign p = {total};")
        ports = _unit_ports(a.width, b.width, width)
        text = module_text(name, f"p = a * b, {latency} cycles later.", ports, body)
        area = unit_area.multiplier(a, b, width, latency, partials, self.technology)
        paths = unit_timing.multiplier(width, latency, len(partials), self._cells)
        self.units[name] = Unit(RtlModule(name, text, "multiplier", {}, latency), area, paths)
        return name

    def divider(self, op: str, dividend: int, divisor: int) -> tuple[str, int]:
        """Unsigned and restoring, a quotient bit per stage. Gives the module and its result's width."""
        shape, width = (op, dividend, divisor), dividend if op == "div" else divisor
        if shape in self._by_shape:
            return self._by_shape[shape], width
        name = self._new_name(shape, f"{'divider' if op == 'div' else 'remainder'}_{dividend}x{divisor}")
        body = []
        for stage in range(dividend + 1):
            body += [
                f"reg {vector(dividend)}bits{stage};",
                f"reg {vector(divisor)}rest{stage}, divisor{stage};",
            ]
        body.append(f"always @(posedge ap_clk) begin bits0 <= a; divisor0 <= b; rest0 <= {divisor}'d0; end")
        for stage in range(dividend):
            lower = f"bits{stage}[{dividend - 2}:0], " if dividend > 1 else ""
            body += [
                "",
                f"wire {vector(divisor + 1)}lowered{stage} = {{rest{stage}, bits{stage}[{dividend - 1}]}};",
                f"wire {vector(divisor + 2)}trial{stage} = "
                f"{{1'b0, lowered{stage}}} - {{2'b0, divisor{stage}}};",
                f"wire fits{stage} = ~trial{stage}[{divisor + 1}];",
                "always @(posedge ap_clk) begin",
                f"    bits{stage + 1} <= {{{lower}fits{stage}}};",
                f"    rest{stage + 1} <= fits{stage} ? trial{stage}[{divisor - 1}:0] "
                f": lowered{stage}[{divisor - 1}:0];",
                f"    divisor{stage + 1} <= divisor{stage};",
                "end",
            ]
        body.append(f"assign p = {'bits' if op == 'div' else 'rest'}{dividend};")
        comment = f"p = a {'/' if op == 'div' else '%'} b, {dividend + 1} cycles later."
        text = module_text(name, comment, _unit_ports(dividend, divisor, width), body)
        paths = unit_timing.divider(divisor, self._cells)
        self.units[name] = Unit(
            RtlModule(name, text, "divider", {}), unit_area.divider(dividend, divisor), paths
        )
        return name, width


def _spoilt_reads(port: int, lanes: int, width: int) -> list[str]:
    """What the chip leaves undefined is wrong in simulation, so that no design can pass by relying on it."""
    other, lines = 1 - port, []
    for lane in range(lanes):
        span = f"[{(lane + 1) * width - 1}:{lane * width}]"
        meets = f"ce{other} && we{other}[{lane}] && address0 == address1"
        lines.append(f"    if ({meets}) q{port}{span} <= ~words[address{port}]{span};")
    return ["`ifndef SYNTHESIS", *lines, "`endif"]


def _unit_ports(a: int, b: int, result: int) -> list[str]:
    return [
        "input wire ap_clk",
        f"input wire {vector(a)}a",
        f"input wire {vector(b)}b",
        f"output wire {vector(result)}p",
    ]


def _words(bank: Bank) -> tuple[int, ...]:
    memory, elements = bank.memory, bank.contents()
    return tuple(
        sum(
            (element & memory.live) << lane * memory.width
            for lane, element in enumerate(elements[at : at + memory.lanes])
        )
        for at in range(0, len(elements), memory.lanes)
    )
