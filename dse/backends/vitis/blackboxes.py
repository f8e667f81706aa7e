"""Lays a kernel with blackboxes out as Vitis HLS wants it: as C++, with each model in a file of its own."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from dse.csource.lexer import masked
from dse.csource.pragmas import without_pragmas
from dse.csource.prune import prune, rewrite_function
from dse.designs.instance import declarator
from dse.kernel import Argument, Blackbox, Kernel

FOLDER = "blackbox"
_HANDSHAKE = ("idle", "start", "ready", "done", "continue")
_RESOURCES = {"FF": "ff", "LUT": "lut", "BRAM": "bram_18k", "URAM": "uram", "DSP": "dsp"}
_TIMESCALE = "`timescale 1ns / 1ps\n"


def description_file(blackbox: Blackbox) -> str:
    return f"{FOLDER}/{blackbox.function}.json"


def _parameter(argument: Argument, ports: int) -> dict[str, object]:
    name, direction = argument.name, argument.direction
    common = {"c_name": name, "c_port_direction": direction}
    if argument.length is None:
        return {**common, "rtl_ports": {"data_read_in": name}}
    roles = {"RAM_address": "address", "RAM_clock_enable": "ce"}
    roles |= {"RAM_write_enable": "we", "RAM_data_write_out": "d"} if direction != "in" else {}
    roles |= {"RAM_data_read_in": "q"} if direction != "out" else {}
    signals = {
        key + "_snd" * port: f"{name}_{role}{port}" for port in range(ports) for key, role in roles.items()
    }
    return {**common, "RAM_type": "RAM_T2P" if ports == 2 else "RAM_1P", "rtl_ports": signals}


def _description(blackbox: Blackbox) -> str:
    stem = f"src/{FOLDER}/{blackbox.function}"
    result = {"c_return": {"c_port_direction": "out", "rtl_ports": {"data_write_out": "ap_return"}}}
    description = {
        "c_function_name": blackbox.function,
        "rtl_top_module_name": blackbox.function,
        "c_files": [{"c_file": f"{stem}.cpp", "cflag": ""}],
        "rtl_files": [f"{stem}.v"],
        "c_parameters": list(map(_parameter, blackbox.arguments, blackbox.ports)),
        **(result if blackbox.return_type != "void" else {}),
        "rtl_common_signal": {
            "module_clock": "ap_clk",
            "module_reset": "ap_rst",
            "module_clock_enable": "ap_ce",
            **{f"ap_ctrl_chain_protocol_{role}": f"ap_{role}" for role in _HANDSHAKE},
        },
        "rtl_performance": {"latency": str(blackbox.latency), "II": str(blackbox.latency + 1)},
        "rtl_resource_usage": {key: str(blackbox.resources[name]) for key, name in _RESOURCES.items()},
    }
    return json.dumps(description, indent=2) + "\n"


def _declared(text: str, blackbox: Blackbox, with_body: bool) -> str:
    head = declarator(blackbox.function, blackbox.return_type, blackbox.arguments)

    def rewritten(body: str | None) -> str:
        if body is None or not with_body:
            return f"{head};"
        statements = re.sub(r"(?m) +$", "", without_pragmas(body, "INLINE")).removeprefix("\n")
        return f"{head}\n{{\n#pragma HLS INLINE off\n{statements}}}"

    return rewrite_function(text, blackbox.function, rewritten)


def _with_timescale(verilog: str) -> str:
    """Vitis's own modules have one, and its simulator refuses a design in which only some do."""
    return verilog if re.match(r"\s*`timescale\b", masked(verilog)) else _TIMESCALE + verilog


def laid_out(kernel: Kernel, sources: Mapping[str, str]) -> Kernel:
    """`sources` stand for the kernel's. A rendered kernel has one."""
    if not kernel.blackboxes:
        return replace(kernel, sources=sources)
    ((name, whole),) = sources.items()
    files, main = dict[str, str](), whole
    for blackbox in kernel.blackboxes:
        model = whole
        for each in kernel.blackboxes:
            model = _declared(model, each, with_body=each is blackbox)
        main = _declared(main, blackbox, with_body=False)
        files |= {
            f"{FOLDER}/{blackbox.function}.cpp": prune(model, blackbox.function) or model,
            f"{FOLDER}/{blackbox.function}.v": _with_timescale(blackbox.verilog),
            description_file(blackbox): _description(blackbox),
        }
    files[str(PurePosixPath(name).with_suffix(".cpp"))] = prune(main, kernel.top) or main
    return replace(kernel, sources=files)
