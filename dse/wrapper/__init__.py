"""The AXI wrapper around a core of commands (docs/core.md), whichever backend made the core."""

from dse.wrapper.interface import (
    CannotWrap,
    Port,
    clock_port,
    signature,
    stream_bytes,
    wrapper_name,
    wrapper_ports,
)
from dse.wrapper.verilog import wrapper_modules, wrapper_verilog

__all__ = [
    "CannotWrap",
    "Port",
    "clock_port",
    "signature",
    "stream_bytes",
    "wrapper_modules",
    "wrapper_name",
    "wrapper_ports",
    "wrapper_verilog",
]
