"""A core's routed size and clock, cached by its Verilog."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

from dse.backends.builtin.routing import nextpnr
from dse.backends.builtin.routing.surroundings import TOP, surroundings
from dse.backends.vitis.settings import VitisSettings
from dse.hls.rtl import RtlDesign
from dse.parts import RESOURCES, Part
from dse.system import cache
from dse.system.files import scratch
from dse.wrapper import Port

_FORMAT = 1
"""Raise it with any change to nextpnr's options, or to how its report is read."""


def _place(cell: str) -> str:
    """Yosys names a cell after a signal, and the cells in between."""
    return (
        re.split(r"_(?:TRELLIS|LUT4|CCU2C|MULT18|DP16KD)|\$", cell.removeprefix("core."))[0] or "(a register)"
    )


def _figures(routed: nextpnr.Routed, around: dict[str, int]) -> dict[str, Any]:
    path = routed.path
    return {
        "resources": {name: routed.resources[name] - around.get(name, 0) for name in RESOURCES},
        "achieved_clock_ns": routed.period_ns,
        "logic_levels": sum(step["type"] == "logic" for step in path),
        "critical_path": f"{_place(path[0]['to']['cell'])} -> {_place(path[-1]['to']['cell'])}"
        if path
        else None,
    }


def route_design(
    design: RtlDesign,
    part: Part,
    clock_ns: float,
    limits: VitisSettings,
    seed: int = nextpnr.SEED,
    ports: Sequence[Port] = (),
) -> dict[str, Any]:
    """Fields of a `StageResult`. The clock includes the arguments' memories, and the resources do not.

    `ports` are those of a top that is not a C function, with its clock first.
    """
    files = design.files() | {f"{TOP}.v": surroundings(design, ports)}
    tools = nextpnr.router_version(seed), nextpnr.SYNTHESIS, nextpnr.PLACER, _FORMAT
    key = cache.content_key(tools, files, part.name, clock_ns)
    if stored := cache.load("routed", key):
        return dict(json.loads(stored))
    with scratch(files) as folder:
        around = nextpnr.cell_counts(nextpnr.synthesize(folder, list(files), TOP), TOP, without="core")
        try:
            fields = _figures(nextpnr.place_and_route(folder, part, clock_ns, limits, seed), around)
        except nextpnr.NotRouted as error:
            fields = {"status": "failed", "reason": str(error), "transient": error.transient}
    if not fields.get("transient"):
        cache.save("routed", key, json.dumps(fields).encode())
    return fields
