"""Runs a design's cycle model on a kernel's cases."""

from __future__ import annotations

import platform
import sys
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from dse.errors import DseError, MachineFault
from dse.hls import Design
from dse.hls.cycles.machine import counting_machine, flow_machine
from dse.hls.cycles.model import Elements, Flow, Trace
from dse.kernel import Case, Kernel, Secret
from dse.system import cache
from dse.system.compilers import c_compiler
from dse.system.files import scratch
from dse.system.process import run_tool

CYCLE_LIMIT = 20_000_000_000
_TIMEOUT_S = 600
_TYPE_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}


class CountTimeout(DseError):
    pass


def _elements(kernel: Kernel, inputs: Mapping[str, bytes]) -> Elements:
    arguments = []
    for argument in kernel.arguments:
        given = inputs.get(argument.name, b"").ljust(argument.size_bytes, b"\0")
        arguments.append(array(_TYPE_CODES[argument.element_bytes], given))
        if sys.byteorder == "big":
            arguments[-1].byteswap()
    return arguments


def _marked(kernel: Kernel, secrets: Sequence[Secret]) -> Elements:
    masks = {argument.name: bytearray(argument.size_bytes) for argument in kernel.arguments}
    for name, start, end in secrets:
        masks[name][start:end] = b"\xff" * (end - start)
    return _elements(kernel, {name: bytes(mask) for name, mask in masks.items()})


def follow_secrets(design: Design, kernel: Kernel, further: Sequence[Case] = ()) -> Flow:
    """On the gate's cases, and as many `further` ones as take a few seconds."""
    model, first = design.cycle_model, kernel.gate or kernel.timed_cases
    if not model.reads_any(_marked(kernel, kernel.secrets)):
        return "apart" if model.reads_inputs or model.reads_state else "steady"
    # The last are the tampered and the aimed ones, which take the most new paths.
    cases = [*first, *(case for case in reversed(further) if case not in first)]
    # A command and its lengths say what the bytes are, and so which of them are secret.
    scalars = [Secret(each.name, 0, each.size_bytes) for each in kernel.arguments if each.length is None]
    image = model.flow_image(
        [_elements(kernel, case.inputs) for case in cases],
        [_marked(kernel, kernel.secrets_of(case)) for case in cases],
        _marked(kernel, scalars if kernel.service else ()),
        len(first),
    )
    return model.read_flow(_run(flow_machine(), image))


def count_cycles(design: Design, kernel: Kernel, cases: Sequence[Case], flow: Flow = "apart") -> Trace:
    """The exact latency of each case, unless one breaks a pragma's promise or never ends."""
    model = design.cycle_model
    needed = cases if (model.reads_inputs or model.reads_state) and flow != "steady" else cases[:1]
    image = model.image([_elements(kernel, case.inputs) for case in needed], CYCLE_LIMIT)
    trace = model.read_output(_run(counting_machine(), image))
    copies = len(cases) // len(needed)
    tallies = {thing: tally.times(copies) for thing, tally in trace.tallies.items()}
    return replace(trace, cycles=trace.cycles * copies, tallies=tallies)


def _run(source: str, image: bytes) -> str:
    key = cache.content_key(source, image)
    if (output := cache.load("cycles", key)) is not None:
        return output.decode()
    with scratch({"image": image}) as folder:
        _build(source, folder / "machine")
        finished = run_tool([folder / "machine", "image"], folder, timeout_s=_TIMEOUT_S)
    if finished.timed_out:
        raise CountTimeout(f"counting the cycles took over {_TIMEOUT_S} s")
    if finished.status not in (0, 1):
        raise MachineFault(f"the cycle model ended with status {finished.status}", retryable=True)
    cache.save("cycles", key, finished.output.encode())
    return finished.output


def _build(source: str, executable: Path) -> None:
    key = cache.content_key(source, c_compiler(), platform.platform())
    if (built := cache.load("cycle-machine", key)) is not None:
        executable.write_bytes(built)
        executable.chmod(0o700)
        return
    executable.with_suffix(".c").write_text(source, encoding="utf-8")
    command = [c_compiler(), "-O2", "-pipe", "-w", "-o", executable.name, f"{executable.name}.c"]
    finished = run_tool(command, executable.parent, timeout_s=_TIMEOUT_S)
    if finished.status:
        raise MachineFault(
            f"the C compiler could not build the cycle model: {finished.output[-500:].strip()}"
        )
    cache.save("cycle-machine", key, executable.read_bytes())
