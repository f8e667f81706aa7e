"""A C function whose hardware is given as Verilog."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class BlackboxArgument(NamedTuple):
    name: str
    width: int
    length: int | None
    """None for a scalar."""
    reads: bool
    writes: bool
    ports: int

    @property
    def address_width(self) -> int:
        return max(((self.length or 1) - 1).bit_length(), 1)


@dataclass(frozen=True)
class Blackbox:
    function: str
    """The name of the C function, and of the Verilog's top module."""
    verilog: str
    latency: int
    arguments: tuple[BlackboxArgument, ...]
    return_width: int
    resources: tuple[tuple[str, int], ...]

    def port_widths(self) -> tuple[Mapping[str, int], Mapping[str, int]]:
        """The inputs and the outputs."""
        inputs = dict.fromkeys(("ap_clk", "ap_rst", "ap_ce", "ap_start", "ap_continue"), 1)
        outputs = dict.fromkeys(("ap_done", "ap_idle", "ap_ready"), 1)
        outputs |= {"ap_return": self.return_width} if self.return_width else {}
        for each in self.arguments:
            if each.length is None:
                inputs[each.name] = each.width
                continue
            for port in range(each.ports):
                outputs |= {f"{each.name}_address{port}": each.address_width, f"{each.name}_ce{port}": 1}
                if each.reads:
                    inputs[f"{each.name}_q{port}"] = each.width
                if each.writes:
                    outputs |= {f"{each.name}_we{port}": 1, f"{each.name}_d{port}": each.width}
        return inputs, outputs
