"""Runs a design's cycle model on a kernel's cases."""

from __future__ import annotations

import platform
import sys
import tempfile
from array import array
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dse.errors import DseError, MachineFault
from dse.hls import Design
from dse.hls.cycles.machine import machine_source
from dse.hls.cycles.model import Trace
from dse.kernel import Argument, Case, Kernel
from dse.process import run_tool
from dse.store import cache
from dse.verify.toolchain import c_compiler

CYCLE_LIMIT = 20_000_000_000
_TIMEOUT_S = 600
_TYPE_CODES = {1: "B", 2: "H", 4: "I", 8: "Q"}


class CountTimeout(DseError):
    pass


def _elements(argument: Argument, case: Case) -> Sequence[int]:
    given = case.inputs.get(argument.name, b"")
    elements = array(_TYPE_CODES[argument.element_bytes], given.ljust(argument.size_bytes, b"\0"))
    if sys.byteorder == "big":
        elements.byteswap()
    return elements


def count_cycles(design: Design, kernel: Kernel, cases: Sequence[Case]) -> Trace:
    """The exact latency of each case, unless one breaks a DEPENDENCE pragma or never ends."""
    model = design.cycle_model
    needed = cases if model.reads_inputs else cases[:1]
    image = model.image(
        [[_elements(each, case) for each in kernel.arguments] for case in needed], CYCLE_LIMIT
    )
    trace = model.read_output(_run(image))
    copies = len(cases) // len(needed)
    tallies = {
        thing: tally._replace(runs=tally.runs * copies, cycles=tally.cycles * copies)
        for thing, tally in trace.tallies.items()
    }
    return replace(trace, cycles=trace.cycles * copies, tallies=tallies)


def _run(image: bytes) -> str:
    source = machine_source()
    key = cache.content_key(source, image)
    if (output := cache.load("cycles", key)) is not None:
        return output.decode()
    with tempfile.TemporaryDirectory(prefix="pqc-dse-") as scratch:
        folder = Path(scratch)
        (folder / "image").write_bytes(image)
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
    command = [c_compiler(), "-O1", "-pipe", "-w", "-o", executable.name, f"{executable.name}.c"]
    finished = run_tool(command, executable.parent, timeout_s=_TIMEOUT_S)
    if finished.status:
        raise MachineFault(
            f"the C compiler could not build the cycle model: {finished.output[-500:].strip()}"
        )
    cache.save("cycle-machine", key, executable.read_bytes())
