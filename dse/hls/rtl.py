"""The compiler's product: Verilog modules, and how the top one meets its arguments."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

MEMORY_ROLES = ("address", "ce", "we", "d", "q")
"""The signals that a `MemoryPort` can have."""


@dataclass(frozen=True)
class RtlModule:
    """One Verilog-2005 module without parameters. Its file is `<name>.v`."""

    name: str
    text: str
    kind: Literal["function", "memory", "multiplier", "divider", "blackbox"]
    children: Mapping[str, int]
    """The modules that it instantiates, and how often."""
    latency: int = 0
    """Of a multiplier: its register stages. The first is on the inputs if there are two or more."""
    header: str = ""
    """Of a blackbox, whose text may hold several modules in any style: its ports, as a module's opening."""


@dataclass(frozen=True)
class ScalarPort:
    """An argument passed by value: the input `name`, held from `ap_start` to `ap_ready`."""

    name: str
    width: int


@dataclass(frozen=True)
class MemoryPort:
    """`<bank>_address<n>` and `_ce<n>`; `_q<n>` if it reads; `_we<n>` and `_d<n>` if it writes.

    Data comes one cycle after the address and is the word from before that cycle's writes. An address
    past the end can be read, and its data is never used.
    """

    number: int
    reads: bool
    writes: bool


@dataclass(frozen=True)
class MemoryBank:
    """One `ap_memory` interface. A word is `lanes` elements, lane 0 lowest, with a `_we` bit for each."""

    name: str
    address_width: int
    lanes: int
    ports: tuple[MemoryPort, ...]
    elements: tuple[int | None, ...]
    """At `address * lanes + lane`: the element's index in the flattened C array, or None for padding."""


@dataclass(frozen=True)
class ElementPort:
    """An element of a completely partitioned argument, or the target of a pointer to a scalar."""

    element: int
    input: str | None
    """Held from `ap_start` to `ap_ready`."""
    output: str | None
    """Valid while `<output>_ap_vld` is high."""


@dataclass(frozen=True)
class ArrayPort:
    """An array argument. An unpartitioned one has a single bank with its name; an unused one has none."""

    name: str
    length: int
    element_width: int
    banks: tuple[MemoryBank, ...] = ()
    registers: tuple[ElementPort, ...] = ()


@dataclass(frozen=True)
class RtlDesign:
    """The top has `ap_clk`, a synchronous `ap_rst`, `ap_start`, `ap_done`, `ap_idle` and `ap_ready`.

    A call's latency counts clock edges: 0 if `ap_done` is high in the cycle that first sees `ap_start`.
    """

    top: str
    modules: Mapping[str, RtlModule]
    """Children before their parents."""
    arguments: tuple[ScalarPort | ArrayPort, ...]
    """In the C function's order."""
    return_width: int
    """Of `ap_return`, valid with `ap_done`; 0 for a void function."""

    def files(self, folder: str = "") -> dict[str, str]:
        """`folder` ends in a slash."""
        return {f"{folder}{name}.v": module.text for name, module in self.modules.items()}
