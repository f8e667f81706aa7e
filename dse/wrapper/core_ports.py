"""Reads a core's ports from its Verilog, in the style of either backend."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from dse.csource.lexer import masked
from dse.wrapper.interface import CannotWrap, Port

_DECLARATION = re.compile(r"\b(input|output)\b\s*(?:wire\b|reg\b)?\s*(?:\[\s*(\d+)\s*:\s*0\s*\])?\s*(\w+)")


class Memory(NamedTuple):
    """The signals of the port that writes and of the one that reads, which may be the same."""

    write_address: Port
    write_enable: Port
    write_lanes: Port
    write_data: Port
    read_address: Port
    read_enable: Port
    read_data: Port


def declared_ports(verilog: str, module: str) -> dict[str, Port]:
    """Empty if there is no such module."""
    code = re.sub(r"(?s)\b(function|task)\b.*?\bend\1\b", "", masked(verilog))
    found = re.search(rf"(?s)\bmodule\s+{re.escape(module)}\b(.*?)\bendmodule\b", code)
    return {
        name: Port(name, direction, int(highest or 0) + 1)
        for direction, highest, name in _DECLARATION.findall(found[1] if found else "")
    }


def scalar(ports: Mapping[str, Port], name: str) -> Port | None:
    """Vitis appends _r to a name that it reserves."""
    return ports.get(name) or ports.get(f"{name}_r")


def memory(ports: Mapping[str, Port], name: str, word_bytes: int) -> Memory:
    signals = {
        (found[1], found[2]): port
        for port in ports.values()
        if (found := re.fullmatch(rf"{name}(?:_r)?_(address|ce|we|d|q)(\d)", port.name))
    }
    writing, reading = ([number for role, number in signals if role == wanted] for wanted in ("d", "q"))
    wanted = [(role, number) for number in writing for role in ("address", "ce", "we", "d")]
    wanted += [(role, number) for number in reading for role in ("address", "ce", "q")]
    if len(writing) != 1 or len(reading) != 1 or set(wanted) != signals.keys():
        raise CannotWrap(
            f"'{name}' needs one port that writes and one that reads. "
            "Give it an INTERFACE ap_memory with storage_type=ram_s2p."
        )
    found_memory = Memory(*(signals[each] for each in wanted))
    widths = {found_memory.write_data.width, found_memory.read_data.width}
    if widths != {8 * word_bytes} or found_memory.write_lanes.width not in (1, word_bytes):
        raise CannotWrap(
            f"the ports of '{name}' do not have words of {word_bytes} bytes, as its pragma asks."
        )
    return found_memory
