"""Takes Verilog through Yosys as a whole, and then through nextpnr."""

from __future__ import annotations

import json
import re
import signal
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dse.backends.builtin.mapping.lattice import PRIMITIVES
from dse.backends.builtin.mapping.yosys import run_yosys, yosys_version
from dse.backends.builtin.routing.tools import NEXTPNR, require_tool
from dse.backends.vitis.settings import VitisSettings
from dse.errors import DseError, InputError, MachineFault
from dse.parts import Part
from dse.system.process import run_tool

SEED = 1
# Without the wide multiplexers, as at the stage netlist: each doubles the LUTs of a function to save a net.
SYNTHESIS = "synth_lattice -family ecp5 -nowidelut"
# The default placer packs a Keccak round so tightly that routing takes three times as long, and is slower.
PLACER = "static"
_NETLIST, _REPORT = "netlist.json", "report.json"
_ORDERING_CODE = re.compile(r"LFE5U-(25|45|85)F-([678])(BG|MG)(\d{3})[CI]", re.IGNORECASE)
_PACKAGES = {"BG": "CABGA", "MG": "CSFBGA"}
_SITES = {
    "TRELLIS_COMB": ("lut", "LUT4s"),
    "TRELLIS_FF": ("ff", "flip-flops"),
    "MULT18X18D": ("dsp", "multipliers"),
    "DP16KD": ("bram_18k", "block RAMs"),
}
_USE = re.compile(r"^Info:\s+(\w+):\s+(\d+)/\s*(\d+)\s+\d+%", re.MULTILINE)


class NotRouted(DseError):
    def __init__(self, reason: str, *, transient: bool = False) -> None:
        super().__init__(reason)
        self.transient = transient


@dataclass(frozen=True)
class Routed:
    period_ns: float
    resources: Counter[str]
    path: list[dict[str, Any]]
    """The critical path's steps, as nextpnr reports them."""


def device_options(part: Part) -> list[str]:
    code = _ORDERING_CODE.fullmatch(part.name)
    if not code:
        raise InputError(
            f"nextpnr cannot tell the device from the name '{part.name}'. "
            "Name the part by the ordering code of a 25F, 45F or 85F, such as LFE5U-85F-8BG756C."
        )
    return [f"--{code[1]}k", "--package", _PACKAGES[code[3].upper()] + code[4], "--speed", code[2]]


def router_version(seed: int = SEED) -> str:
    return f"Yosys {yosys_version()}, nextpnr {require_tool(NEXTPNR).version} (seed {seed})"


def synthesize(folder: Path, sources: Sequence[str], top: str) -> Mapping[str, Any]:
    """Leaves the netlist in `folder`, and gives its modules."""
    run_yosys(
        [*(f"read_verilog {name}" for name in sources), f"{SYNTHESIS} -top {top} -json {_NETLIST}"], folder
    )
    modules: Mapping[str, Any] = json.loads((folder / _NETLIST).read_bytes())["modules"]
    return modules


def cell_counts(modules: Mapping[str, Any], name: str, without: str = "") -> Counter[str]:
    """Of a module and all below it, but for its instance `without`."""
    counts: Counter[str] = Counter()
    for instance, cell in modules[name]["cells"].items():
        if cell["type"] in PRIMITIVES:
            resource, amount = PRIMITIVES[cell["type"]]
            counts[resource] += amount
        elif instance != without and cell["type"] in modules:
            counts += cell_counts(modules, cell["type"])
    return counts


def _check_fit(log: str, part: Part) -> None:
    over = [
        f"{int(used):,} {_SITES[site][1] if site in _SITES else site} of {int(room):,}"
        for site, used, room in _USE.findall(log)
        if int(used) > int(room)
    ]
    if over:
        needs = " and ".join(over)
        raise NotRouted(f"it does not fit {part.name}: with its arguments' memories it needs {needs}")


def _run(options: Sequence[str], folder: Path, limits: VitisSettings) -> str:
    ran = run_tool(
        [*require_tool(NEXTPNR).command, "--json", _NETLIST, *options],
        folder,
        timeout_s=limits.vivado_timeout_s,
        environment={"TMPDIR": str(folder)},
        memory_bytes=None if limits.memory_gb is None else int(limits.memory_gb * 1e9),
    )
    if ran.timed_out:
        limit = f"{limits.vivado_timeout_s:g} s"
        raise NotRouted(f"nextpnr did not route it within {limit} (vitis.vivado_timeout_s)", transient=True)
    if ran.out_of_memory:
        raise NotRouted(f"nextpnr needs more than {limits.memory_gb:g} GB (vitis.memory_gb)", transient=True)
    if ran.status == -signal.SIGKILL or "No space left on device" in ran.output:
        raise MachineFault("nextpnr ran out of memory or disk. Use fewer --jobs.", retryable=True)
    if "does not support placer" in ran.output:
        raise InputError(f"this nextpnr is too old for the placer {PLACER}. Update it, or take it off PATH.")
    if ran.status and (error := re.search(r"^ERROR: *(.*)", ran.output, re.MULTILINE)):
        raise NotRouted(f"nextpnr cannot place and route it: {error[1]}")
    if ran.status:
        last = ran.output.strip().rpartition("\n")[2]
        raise NotRouted(f"nextpnr ended with status {ran.status}: {last}", transient=True)
    return ran.output


def place_and_route(
    folder: Path,
    part: Part,
    clock_ns: float,
    limits: VitisSettings,
    seed: int = SEED,
    more: Sequence[str] = (),
) -> Routed:
    """The netlist that `synthesize` left in `folder`. It may miss the clock."""
    # The placer would search for ever for room that is not there.
    _check_fit(_run([*device_options(part), "--pack-only"], folder, limits), part)
    options = ["--freq", f"{1000 / clock_ns:.6f}", "--seed", str(seed), "--timing-allow-fail"]
    options += ["--placer", PLACER, "--report", _REPORT, *more]
    log = _run([*device_options(part), *options], folder, limits)
    if "Hold/min time violation" in log.rpartition("Routing complete")[2]:
        raise NotRouted("the routed design fails a hold check")
    report = json.loads((folder / _REPORT).read_bytes())
    if not report["fmax"]:
        raise NotRouted("nextpnr found no path from a register to a register")
    clocked = [each["path"] for each in report["critical_paths"] if each["from"] == each["to"] != "<async>"]
    return Routed(
        period_ns=round(1000 / min(each["achieved"] for each in report["fmax"].values()), 3),
        resources=Counter({name: report["utilization"][site]["used"] for site, (name, _) in _SITES.items()}),
        path=max(clocked, key=lambda path: sum(step["delay"] for step in path), default=[]),
    )
