"""What a host sees of the wrapper. It follows from the kernel alone."""

from __future__ import annotations

import zlib
from typing import Literal, NamedTuple

from dse.csource.pragmas import find_pragmas
from dse.errors import InputError
from dse.kernel import Kernel
from dse.registers import ADDRESS_BITS

_NARROWEST_STREAM = 4


class CannotWrap(InputError):
    def __init__(self, reason: str) -> None:
        super().__init__(f"the wrapper does not fit this core: {reason}")


class Port(NamedTuple):
    name: str
    direction: Literal["input", "output"]
    width: int
    description: str = ""


def wrapper_name(kernel: Kernel) -> str:
    return f"{kernel.top}_axi"


def clock_port(kernel: Kernel) -> str:
    """Of the module that a row describes: the wrapper of a core of commands, and else the core."""
    return "aclk" if kernel.service else "ap_clk"


def signature(kernel: Kernel) -> int:
    """What the register ID holds."""
    return zlib.crc32(repr((kernel.top, sorted(kernel.sources.items()))).encode())


def word_bytes(kernel: Kernel) -> int:
    """Of the memories `data` and `key`."""
    factors = {
        pragma.values.get("factor")
        for text in kernel.sources.values()
        for pragma in find_pragmas(text, "ARRAY_RESHAPE")
        if pragma.values.get("variable") == "data"
    }
    if factors not in ({"2"}, {"4"}, {"8"}):
        raise CannotWrap("'data' and 'key' need an ARRAY_RESHAPE that is cyclic, with a factor of 2, 4 or 8.")
    return int(factors.pop() or 0)


def stream_bytes(kernel: Kernel) -> int:
    return max(word_bytes(kernel), _NARROWEST_STREAM)


def memory_depths(kernel: Kernel) -> dict[str, int]:
    assert kernel.service
    word = word_bytes(kernel)
    return {"data": kernel.service.data_bytes // word, "key": -(-kernel.service.key_bytes // word)}


def _channel(prefix: str, is_incoming: bool, what: str, *payload: tuple[str, int, str]) -> list[Port]:
    along: Literal["input", "output"] = "input" if is_incoming else "output"
    return [
        *(Port(prefix + name, along, width, description) for name, width, description in payload),
        Port(f"{prefix}valid", along, 1, f"{what} is offered."),
        Port(f"{prefix}ready", "output" if is_incoming else "input", 1, f"{what} is taken."),
    ]


def wrapper_ports(kernel: Kernel) -> list[Port]:
    size = stream_bytes(kernel)
    address, value = ("addr", ADDRESS_BITS, "The register's offset."), ("data", 32, "The register's value.")
    beat = (
        ("data", 8 * size, "Byte 0 is in the low bits."),
        ("keep", size, "All ones, but in the last beat, where they are contiguous from bit 0."),
        ("last", 1, "The packet's last beat."),
    )
    return [
        Port("aclk", "input", 1, "The one clock."),
        Port("aresetn", "input", 1, "Synchronous and active low. A reset erases the keys."),
        Port("interrupt", "output", 1, "High while INTERRUPT_STATUS and INTERRUPT_ENABLE are."),
        *_channel("s_axil_aw", True, "A write's address", address),
        *_channel("s_axil_w", True, "A write's value", value, ("strb", 4, "The bytes that are written.")),
        *_channel("s_axil_b", False, "A write's result", ("resp", 2, "SLVERR if the write was refused.")),
        *_channel("s_axil_ar", True, "A read's address", address),
        *_channel("s_axil_r", False, "A read's value", value, ("resp", 2, "Always OKAY.")),
        *_channel("s_axis_t", True, "A beat of the request", *beat),
        *_channel("m_axis_t", False, "A beat of the response", *beat),
    ]
