"""The module around a blackbox, which gives it the ports and the handshake of a compiled function."""

from __future__ import annotations

from dse.hls.blackbox import Blackbox, BlackboxArgument
from dse.hls.ir.regions import Connection
from dse.hls.netlist.cells import Bits, Cell, constant_bits, extended, resized
from dse.hls.netlist.hardware import Hardware, PortUse


def wrap_blackbox(hardware: Hardware, blackbox: Blackbox) -> None:
    netlist = hardware.netlist
    start = netlist.input("ap_start", 1)[0]
    signals = {
        port: netlist.signal(f"core_{port}", width) for port, width in blackbox.port_widths()[1].items()
    }
    outputs = {port: signal.bits for port, signal in signals.items()}
    cell = Cell(blackbox.function, netlist.names.unique("core"), {}, dict(signals), ("ap_clk", "ap_rst"))
    netlist.cells.append(cell)
    # A caller's start lasts one cycle, and the protocol holds it until ap_ready.
    waiting = netlist.register("state_waiting", 1, reset=0)
    starting = netlist.any([start, waiting.output.first], "starting")
    waiting.data = [netlist.all([starting, netlist.invert(outputs["ap_ready"][0])], "still_waiting")]
    cell.inputs |= {"ap_start": [starting], "ap_ce": [1], "ap_continue": [1]}
    netlist.outputs |= {port: bits for port, bits in outputs.items() if port.startswith("ap_")}
    for argument, connection in zip(blackbox.arguments, hardware.module.connections, strict=True):
        if connection.memory:
            cell.inputs |= _connect_memory(hardware, argument, connection, outputs)
        elif variable := connection.variable:
            cell.inputs[argument.name] = extended(hardware.read(variable), variable.facts, argument.width)
        else:
            cell.inputs[argument.name] = constant_bits(connection.offset, argument.width)


def _sum(hardware: Hardware, terms: list[Bits], width: int) -> Bits:
    total = [0] * width
    for term in (resized(each, False, width) for each in terms):
        pairs = list(zip(total, term, strict=True))
        overlaps = any(all(pair) for pair in pairs)
        total = (
            hardware.netlist.gate("add", "address", width, total, term) if overlaps else list(map(sum, pairs))
        )
    return total


def _connect_memory(
    hardware: Hardware, argument: BlackboxArgument, connection: Connection, outputs: dict[str, Bits]
) -> dict[str, Bits]:
    """Gives the blackbox's read data."""
    memory, name = connection.memory, argument.name
    assert memory is not None
    start = [constant_bits(connection.offset, memory.address_width)]
    if connection.variable:
        steps = hardware.read(connection.variable)
        start += [[0] * at + steps for at in range(memory.address_width) if connection.stride >> at & 1]
    read_data = {}
    for theirs, ours in enumerate(connection.ports):
        address = _sum(hardware, [*start, outputs[f"{name}_address{theirs}"]], memory.address_width)
        (enable,) = outputs[f"{name}_ce{theirs}"]
        use = PortUse(1, enable, address)
        if argument.writes:
            use.write_enables = [hardware.netlist.all([enable, *outputs[f"{name}_we{theirs}"]], "write")]
            use.data = outputs[f"{name}_d{theirs}"][: memory.width]
        hardware.use_port(memory.banks[0], ours, use)
        if argument.reads:
            word = hardware.read_data(memory.banks[0], ours)
            read_data[f"{name}_q{theirs}"] = extended(word, memory.facts, argument.width)
    return read_data
