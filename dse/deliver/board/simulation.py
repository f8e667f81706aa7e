"""Simulates the wrapper around its core: the known answers' requests go in, and their responses must come."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dse.backends.builtin.simulation import ModelError, simulate_once, simulator_version
from dse.deliver.board import axis, packets
from dse.deliver.board.core import Core
from dse.deliver.board.hosted import SUPPORT
from dse.deliver.board.packets import BEAT_BYTES, beats
from dse.deliver.board.wrapper import wrapper_name
from dse.errors import DseError
from dse.hls.rtl import ArrayPort, MemoryBank, MemoryPort, RtlDesign, RtlModule
from dse.kernel import Argument, Case, Kernel
from dse.system.files import scratch
from dse.system.process import run_tool
from dse.system.templating import template

_HOST = "pqc_dse_host"
_ICARUS_LIMIT_S = 600


class Simulated(NamedTuple):
    cases: int
    """0 where it could not be simulated."""
    how: str
    """The simulator, or why there was none."""


class WrapperFails(DseError):
    """With the simulation's own words."""


def _cycle_limit(kernel: Kernel, call_cycles: int) -> int:
    """Far above a call of the workload, since the known answers may take longer."""
    return 20 * (call_cycles + packets.request(kernel).size + packets.response(kernel).size) + 100_000


def _array(name: str, length: int, *, writes: bool = False) -> ArrayPort:
    bank = MemoryBank(name, 32, 1, (MemoryPort(0, not writes, writes),), tuple(range(length)))
    return ArrayPort(name, length, 32, (bank,))


def _host_case(kernel: Kernel, case: Case) -> Case:
    wanted, known = axis.response_to(kernel, case)
    inputs = {"request": bytes(packets.request(kernel).filled(case.inputs)), "known": bytes(known)}
    return Case(case.name, inputs, {"response": bytes(wanted).ljust(BEAT_BYTES * beats(len(wanted)), b"\0")})


def simulate_builtin(
    design: RtlDesign, core: Core, kernel: Kernel, cases: Sequence[Case], call_cycles: int
) -> Simulated:
    """A host module turns the streams into arrays, so that the simulator of any core can take the whole."""
    request, response = packets.request(kernel), packets.response(kernel)
    sent, received = beats(request.size), beats(response.size)
    host = template(SUPPORT / "host.v.j2").render(
        name=_HOST,
        wrapper=wrapper_name(core),
        sent=sent,
        received=received,
        request=request,
        response=response,
    )
    texts = axis.wrapper_files(core, kernel) | {_HOST: host}
    modules = {
        **design.modules,
        **{name: RtlModule(name, text, "function", {}) for name, text in texts.items()},
    }
    ports = _array("request", sent), _array("known", received), _array("response", received, writes=True)
    arguments = [Argument(port.name, "uint32_t", port.length, "in") for port in ports]
    arguments[-1] = replace(arguments[-1], direction="out")
    try:
        run = simulate_once(
            RtlDesign(_HOST, modules, ports, 0),
            Kernel(_HOST, {}, tuple(arguments), "void"),
            [_host_case(kernel, case) for case in cases],
            _cycle_limit(kernel, call_cycles),
        )
    except ModelError as error:
        raise WrapperFails(str(error)) from error
    if run.failure:
        raise WrapperFails(run.failure)
    return Simulated(len(cases), simulator_version())


def simulate_foreign(
    files: Mapping[str, bytes], core: Core, kernel: Kernel, cases: Sequence[Case], call_cycles: int
) -> Simulated:
    """The exported bench under Icarus Verilog, which honours the initial values that Vitis relies on."""
    compiler, runner = shutil.which("iverilog"), shutil.which("vvp")
    if not (compiler and runner):
        return Simulated(0, "iverilog is not on PATH")
    own = axis.wrapper_files(core, kernel) | axis.bench_files(core, kernel, cases)
    sources = [f"./{name}" for name in (*own, *files) if name.endswith(".v")]
    with scratch({**files, **own}) as folder:
        command = [compiler, "-g2005", "-s", f"{wrapper_name(core)}_tb", "-o", "tb", *sources]
        built = run_tool(command, folder, timeout_s=_ICARUS_LIMIT_S)
        if built.status != 0:
            first = built.output.strip().partition("\n")[0]
            return Simulated(0, f"Icarus Verilog cannot compile it: {first}")
        limit = f"+cycle_limit={min(_cycle_limit(kernel, call_cycles), 2**31 - 2)}"
        ran = run_tool([runner, "-n", "tb", limit], folder, timeout_s=_ICARUS_LIMIT_S)
    if ran.timed_out:
        return Simulated(0, f"Icarus Verilog did not finish in {_ICARUS_LIMIT_S} s")
    if "PASS" not in (lines := ran.output.splitlines()):
        raise WrapperFails(lines[-1].removeprefix("FAIL: ") if lines else "its bench printed nothing")
    return Simulated(len(cases), "Icarus Verilog")
