"""The one test bench that serves C simulation, RTL simulation and Vitis: its source, its vectors, its run."""

from __future__ import annotations

import re
import signal
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dse.designs.instance import declarator
from dse.errors import InputError, MachineFault
from dse.kernel import Case, Kernel
from dse.system.process import Finished, run_tool
from dse.system.templating import template

_MAX_NAME = 200
# Leak detection needs ptrace, which containers often deny, and kernels do not allocate.
SANITIZER_OPTIONS = {"ASAN_OPTIONS": "detect_leaks=0"}


@dataclass(frozen=True)
class BenchRun:
    failure: str | None
    """One line; None if every case passed."""
    timed_out: bool = False
    cycles: tuple[int, ...] = ()
    """Per finished case, if the bench was compiled with `-DBENCH_CYCLES`."""
    output: str = ""
    """All that was printed, but for the bench's own lines of data."""
    outputs: tuple[Mapping[str, bytes], ...] = ()
    """Per finished case, the bytes of each output."""
    returned: tuple[int, ...] = ()
    crashed: bool = False
    """It ended by a signal, a sanitizer or an exit of its own, and not by a mismatch or a `BENCH-ERROR`."""


def bench_source(kernel: Kernel) -> str:
    cxx_sources = [text for name, text in kernel.sources.items() if name.endswith(".cpp")]
    c_linkage = rf'extern\s*"C"\s*(\{{[\s\S]*|[\w\s]+)\b{kernel.top}\s*\('
    return template(Path(__file__).with_name("bench.c.j2")).render(
        top=kernel.top,
        declarator=declarator(kernel.top, kernel.return_type, kernel.arguments),
        arguments=kernel.arguments,
        returns_value=kernel.return_type != "void",
        c_linkage=not cxx_sources or any(re.search(c_linkage, text) for text in cxx_sources),
    )


def _case_lines(kernel: Kernel, case: Case) -> list[str]:
    name = " ".join(case.name.encode("ascii", "replace").decode().split())[:_MAX_NAME]
    lines = [f"case {name or 'unnamed'}"]
    roles = {"in": dict(case.inputs), "out": dict(case.expected)}
    for argument in kernel.arguments:
        for role, values in roles.items():
            if argument.direction in (role, "inout"):
                value = values.pop(argument.name, b"")
                if len(value) > argument.size_bytes:
                    raise InputError(
                        f"case '{name}' gives {len(value)} bytes for {argument.name}, "
                        f"which holds {argument.size_bytes}."
                    )
                lines.append(f"{role} {argument.name} {len(value)} {value.hex()}".rstrip())
    for role, values in roles.items():
        if values:
            raise InputError(
                f"case '{name}' names '{min(values)}', which is not an {role}put of {kernel.top}."
            )
    as_long_long = ((case.returns or 0) + 2**63) % 2**64 - 2**63
    return [*lines, f"returns {int(case.returns is not None)} {as_long_long}"]


def vector_text(kernel: Kernel, cases: Sequence[Case]) -> str:
    lines = [line for case in cases for line in _case_lines(kernel, case)]
    return "\n".join([f"pqc-dse-vectors 1 {len(cases)}", *lines, ""])


def _crash(finished: Finished) -> str:
    if report := re.search(r"runtime error: .*|(?<=SUMMARY: )\w+Sanitizer: .*", finished.output):
        line_start = finished.output.rfind("\n", 0, report.start()) + 1
        return finished.output[line_start : report.end()].removeprefix("SUMMARY: ")
    if finished.status < 0:
        return signal.strsignal(-finished.status) or f"signal {-finished.status}"
    return f"it exited early with status {finished.status}"


def _read_run(finished: Finished, cases: Sequence[Case], timeout_s: float) -> BenchRun:
    started, cycles, returned, other = 0, [], [], []
    outputs: list[dict[str, bytes]] = []
    for line in finished.output.splitlines():
        # A kernel's own printing may leave the bench's words in the middle of a line.
        before, marker, rest = line.partition("BENCH ")
        match rest.split():
            case ["case", _]:
                started += 1
                outputs.append({})
            case ["cycles", count] if count.isdigit():
                cycles.append(int(count))
            case ["output", name, digits] if outputs and re.fullmatch(r"[0-9a-f]+", digits):
                outputs[-1][name] = bytes.fromhex(digits[: len(digits) // 2 * 2])
            case ["returned", value] if value.removeprefix("-").isdigit():
                returned.append(int(value))
            case _:
                before += marker + rest
        if before:
            other.append(before)
    output = "\n".join(other)
    within = f" in case '{cases[started - 1].name}'" if 0 < started <= len(cases) else ""
    crashed, failure = False, None
    if finished.timed_out:
        failure = f"no answer within {timeout_s:g} s{within}"
    elif errors := re.findall(r"BENCH-ERROR: (.*)", output):
        failure = errors[-1]
    elif mismatch := re.search(r"BENCH-FAIL: (.*)", output):
        failure = mismatch[1]
    elif finished.status != 0 or "BENCH-PASS" not in output:
        if finished.status == -signal.SIGKILL:
            raise MachineFault("the test bench was killed, perhaps for lack of memory. Try fewer jobs.", True)
        crashed, failure = True, f"crashed{within}: {_crash(finished)}"
    return BenchRun(
        failure,
        finished.timed_out,
        tuple(cycles),
        output,
        tuple(outputs[: len(returned)]),
        tuple(returned),
        crashed,
    )


def run_bench(
    executable: Path,
    kernel: Kernel,
    cases: Sequence[Case],
    timeout_s: float,
    environment: Mapping[str, str] | None = None,
) -> BenchRun:
    """Run a compiled bench on `cases`, in the executable's folder. It stops at the first failure."""
    executable = executable.absolute()
    with tempfile.NamedTemporaryFile("w", prefix="pqc-dse-vectors-", suffix=".txt") as vectors:
        vectors.write(vector_text(kernel, cases))
        vectors.flush()
        finished = run_tool(
            [executable, vectors.name, "--outputs"],
            executable.parent,
            timeout_s=timeout_s,
            environment={**SANITIZER_OPTIONS, **(environment or {})},
        )
    return _read_run(finished, cases, timeout_s)
