"""The longest paths of each leaf module."""

from __future__ import annotations

from collections.abc import Mapping

from dse.hls.cell_delays import CellDelays
from dse.hls.netlist.unit_area import Area

CLOCK = ""
"""In the place of a port: the registers at which a path starts or ends."""
Paths = Mapping[str, Mapping[str, float]]
"""In ns: to each output port, from each input port. A path from a port includes the net to its first cell."""


def memory(depth: int, area: Area, delays: CellDelays, lut_inputs: int) -> Paths:
    net = delays.routing(1)
    if area.bram_18k or area.uram:
        address, setup = net + delays.block_memory_address_setup, net + delays.block_memory_data_setup
        out = delays.block_memory_out
    else:
        # Every LUT sees the address, and a level of multiplexers follows for each bit past a LUT's inputs.
        levels = max((depth - 1).bit_length() - lut_inputs, 0)
        setup, out = delays.routing(round(area.ff)) + delays.lut_memory_setup, delays.flip_flop_out
        address = delays.routing(round(area.lut)) + delays.lut + levels * delays.level
    roles = {"address": address, "ce": setup, "we": setup, "d": setup}
    ends = {f"{role}{port}": delay for role, delay in roles.items() for port in (0, 1)}
    return {CLOCK: ends, "q0": {CLOCK: out}, "q1": {CLOCK: out}}


def multiplier(width: int, latency: int, partials: int, delays: CellDelays) -> Paths:
    net, core = delays.routing(1), delays.dsp_multiply + delays.dsp_add
    product = delays.routing(partials) + delays.dsp_input + core + delays.dsp_output
    total = net + ((partials - 2) * delays.level + delays.carry(width) if partials > 1 else 0)
    out = delays.flip_flop_out
    if latency == 0:
        return {"p": dict.fromkeys("ab", product + total - net)}
    if latency == 1:
        ends = dict.fromkeys("ab", product + total)
    elif delays.dsp_register_out:  # The stages are inside the DSP, but for one after a sum of several.
        if partials == 1:
            stage = core if latency == 2 else max(delays.dsp_multiply, delays.dsp_add)
            out = delays.dsp_register_out
        else:
            stage = core + delays.dsp_output + total if latency == 2 else max(core, total)
        ends = dict.fromkeys("ab", net + delays.dsp_input) | {CLOCK: delays.dsp_register_out + stage}
    else:
        stage = product + total if latency == 2 else max(product + net, total)
        ends = dict.fromkeys("ab", net) | {CLOCK: delays.flip_flop_out + stage}
    return {CLOCK: ends, "p": {CLOCK: out}}


def divider(divisor: int, delays: CellDelays) -> Paths:
    stage = (
        delays.flip_flop_out
        + delays.routing(2)
        + delays.carry(divisor + 2)
        + delays.routing(divisor)
        + delays.lut
    )
    return {
        CLOCK: dict.fromkeys("ab", delays.routing(1)) | {CLOCK: stage},
        "p": {CLOCK: delays.flip_flop_out},
    }
