"""One module's timing graph: where paths start and end, and the delays between its nets."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from dse.backends.builtin.mapping.delays import CellDelays
from dse.backends.builtin.mapping.netlist import (
    BLOCK_MEMORIES,
    DSPS,
    FLIP_FLOPS,
    LUT_MEMORIES,
    LUTS,
    WIDE_MULTIPLEXERS,
    Bit,
    Cell,
    Netlist,
)
from dse.hls.rtl import RtlModule


class Arc(NamedTuple):
    source: int
    target: int
    delay: float
    routed: bool
    """The source reaches this cell through general routing, not a dedicated wire."""
    levels: int


class End(NamedTuple):
    source: int
    setup: float
    routed: bool
    register: int | str
    """The net of a flip-flop's output, or the pin of a larger cell."""


def nets(*buses: Iterable[Bit]) -> list[int]:
    return [bit for bus in buses for bit in bus if isinstance(bit, int)]


class ModuleGraph:
    def __init__(self, module: RtlModule, netlist: Netlist, delays: CellDelays) -> None:
        self.net_count = netlist.net_count
        self.starts: dict[int, float] = {}
        self.arcs: list[Arc] = []
        self.ends: list[End] = []
        self.loads: list[int] = []
        """A net for each cell input that it drives."""
        self.places: dict[int, str] = {}
        """Names for the nets that start at a memory or in a DSP."""
        self._delays = delays
        self._driver = {net: cell.type for cell in netlist.cells for net in nets(*cell.outputs.values())}
        has_adders = any(cell.type in (*LUTS, "CARRY4") for cell in netlist.cells)
        self._absorbed = _absorbed_registers(module, netlist, has_adders)
        self._all_in_dsp = bool(self._absorbed) and not has_adders
        self._dsp_operands = {
            net for cell in netlist.cells if cell.type in DSPS for net in nets(*cell.inputs.values())
        }
        rules = {
            **dict.fromkeys(LUTS, self._lut),
            **dict.fromkeys(WIDE_MULTIPLEXERS, self._wide_multiplexer),
            **dict.fromkeys(FLIP_FLOPS, self._flip_flop),
            **dict.fromkeys(LUT_MEMORIES, self._lut_memory),
            **dict.fromkeys(BLOCK_MEMORIES, self._block_memory),
            **dict.fromkeys(DSPS, self._dsp),
            "CARRY4": self._carry,
        }
        for cell in netlist.cells:
            rules[cell.type](cell)
            self.loads += nets(*cell.inputs.values())

    def _connect(self, sources: list[int], target: int, delay: float, routed: bool, levels: int = 1) -> None:
        self.arcs += [Arc(source, target, delay, routed, levels) for source in sources]

    def _new_net(self) -> int:
        self.net_count += 1
        return self.net_count - 1

    def _lut(self, cell: Cell) -> None:
        for output in nets(cell.outputs["O"]):
            self._connect(nets(*cell.inputs.values()), output, self._delays.lut, True)

    def _wide_multiplexer(self, cell: Cell) -> None:
        for output in nets(cell.outputs["O"]):
            self._connect(
                nets(cell.inputs["I0"], cell.inputs["I1"]), output, self._delays.wide_multiplexer, False
            )
            self._connect(nets(cell.inputs["S"]), output, self._delays.wide_multiplexer, True)

    def _carry(self, cell: Cell) -> None:
        delays = self._delays
        for port, along in (("O", delays.carry_exit), ("CO", delays.carry_through)):
            for position, output in enumerate(cell.outputs.get(port, ())):
                assert isinstance(output, int)
                for net in nets(cell.inputs["CI"]):
                    self._connect([net], output, along, self._driver.get(net) != "CARRY4")
                operands = nets(cell.inputs["DI"][: position + (port == "CO")], cell.inputs["CYINIT"])
                self._connect(operands, output, delays.carry_entry, True)
                # S comes from the LUT beside the chain. Any other signal has to pass through that LUT.
                for net in nets(cell.inputs["S"][: position + 1]):
                    beside = self._driver.get(net) in LUTS
                    self._connect([net], output, delays.carry_entry + delays.lut * (not beside), not beside)

    def _flip_flop(self, cell: Cell) -> None:
        delays, (output,) = self._delays, nets(cell.outputs["Q"])
        in_dsp = "A" in self._absorbed and output in self._dsp_operands
        after_dsp = any(self._driver.get(net) in DSPS for net in nets(cell.inputs["D"]))
        from_dsp = self._all_in_dsp or ("P" in self._absorbed and after_dsp)
        self.starts[output] = delays.dsp_register_out if from_dsp else delays.flip_flop_out
        for port, bits in cell.inputs.items():
            for net in nets(bits) if port != "C" else ():
                setup = {"D": delays.dsp_input * in_dsp, "CE": delays.flip_flop_enable_setup}
                # A flip-flop sits beside logic that feeds it alone. `timing` sees to other loads.
                beside = port == "D" and self._driver.get(net) in (*LUTS, *WIDE_MULTIPLEXERS, "CARRY4")
                self.ends.append(End(net, setup.get(port, delays.flip_flop_reset_setup), not beside, output))

    def _lut_memory(self, cell: Cell) -> None:
        delays = self._delays
        for port, bits in cell.outputs.items():
            # DOB reads at ADDRB, DPO at DPRA, and every other output at A.
            prefix = "ADDR" + port[2:] if port.startswith("DO") else "DPRA" if port == "DPO" else "A"
            address = nets(*(bus for name, bus in cell.inputs.items() if name.startswith(prefix)))
            for output in nets(bits):
                shifts = cell.type.startswith("SRL")
                self.starts[output] = delays.shift_register_out if shifts else delays.lut_memory_out
                self.places[output] = f"{cell.type}.{port}"
                self._connect(address if port != "Q31" else [], output, delays.lut, True)
        write_address = {"RAM32M": "ADDRD", "RAM64M": "ADDRD"}.get(cell.type, "ADDRH")
        for port, bits in cell.inputs.items():
            if re.fullmatch(rf"DI?[A-H]?|[WC]E|A\d?|{write_address}", port):
                self.ends += [
                    End(net, delays.lut_memory_setup, True, f"{cell.type}.{port}") for net in nets(bits)
                ]

    def _block_memory(self, cell: Cell) -> None:
        delays = self._delays
        for port, bits in cell.outputs.items():
            self.starts |= dict.fromkeys(nets(bits), delays.block_memory_out)
            self.places |= dict.fromkeys(nets(bits), f"{cell.type}.{port}")
        for port, bits in cell.inputs.items():
            setup = (
                delays.block_memory_data_setup if port.startswith("DI") else delays.block_memory_address_setup
            )
            if "CLK" not in port and "CASCADE" not in port:
                self.ends += [End(net, setup, True, f"{cell.type}.{port}") for net in nets(bits)]

    def _dsp(self, cell: Cell) -> None:
        """Input, multiplier and adder in a row, each followed by a register or not."""
        delays = self._delays

        def registered(letter: str) -> bool:
            return "1" in cell.parameters.get(f"{letter}REG", "0")

        def close(net: int, letter: str, has_register: bool) -> int:
            if not has_register:
                return net
            self.ends.append(End(net, 0, False, f"{cell.type}.{letter}REG"))
            return launched(letter)

        def launched(letter: str) -> int:
            net = self._new_net()
            self.starts[net], self.places[net] = delays.dsp_register_out, f"{cell.type}.{letter}REG"
            return net

        product, total = self._new_net(), self._new_net()
        for letter in "ABCD":
            operand = self._new_net()
            self._connect(
                nets(cell.inputs.get(letter, ())), operand, delays.dsp_input * (letter != "C"), True, 0
            )
            self._connect(nets(cell.inputs.get(f"{letter}CIN", ())), operand, delays.dsp_input, False, 0)
            if "A" in self._absorbed and letter in "AB":
                operand = launched(letter)
            operand = close(operand, letter, registered(letter))
            if letter == "C":
                self._connect([operand], total, delays.dsp_add, False)
            else:
                self._connect([operand], product, delays.dsp_multiply, False)
            for output in nets(cell.outputs.get(f"{letter}COUT", ())):
                self._connect([operand], output, 0, False, 0)
        product = close(product, "M", registered("M") or "M" in self._absorbed)
        self._connect([product, *nets(cell.inputs.get("PCIN", ()))], total, delays.dsp_add, False)
        holds_result = registered("P") or "P" in self._absorbed
        total = close(total, "P", holds_result)
        for output in nets(cell.outputs.get("P", ()), cell.outputs.get("PCOUT", ())):
            self._connect([total], output, 0 if holds_result else delays.dsp_output, False, 0)
        for port, bits in cell.inputs.items():
            if port.startswith(("CE", "RST")):
                self.ends += [End(net, delays.dsp_input, True, f"{cell.type}.{port}") for net in nets(bits)]


def _absorbed_registers(module: RtlModule, netlist: Netlist, has_adders: bool) -> str:
    """Which of a DSP48E2's registers (A and B, M, P) would hold a multiplier's stages.

    Yosys leaves them all in the fabric. Where adders join several DSPs, one stage has to stay after those.
    """
    if module.kind != "multiplier" or not any(cell.type == "DSP48E2" for cell in netlist.cells):
        return ""
    on_inputs = module.latency >= 2
    spare = module.latency - on_inputs - has_adders
    return "A" * on_inputs + "M" * (spare >= 2) + "P" * (spare >= 1)
