"""Writes, builds and runs the native programs that measure a kernel's functions."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from dse.csource.outline import Function
from dse.deliver.offload.functions import definitions, with_openings
from dse.errors import DseError
from dse.kernel import Argument, Case, Kernel
from dse.system.process import run_tool
from dse.system.templating import template
from dse.verify.toolchain import vendor_headers
from dse.verify.values import decode

SUPPORT = Path(__file__).with_name("support")
TIMEOUT_S = 600


def support(name: str) -> str:
    return (SUPPORT / name).read_text(encoding="utf-8")


def _initializer(argument: Argument, case: Case) -> str:
    given = case.inputs.get(argument.name, b"")
    value = decode(argument, given.ljust(argument.size_bytes, b"\0"))
    elements = value[: -(-len(given) // argument.element_bytes) or 1] if isinstance(value, list) else [value]
    # A cast of the bits, since the extremes of the 64-bit types have no plain literal.
    literals = (
        str(each) if abs(each) < 1 << 31 else f"({argument.ctype}){each % (1 << 64):#x}u" for each in elements
    )
    return f"{{{','.join(literals)}}}" if argument.length else next(literals)


def _mark(number: int, function: Function) -> str:
    names = function.parameter_names
    by_value = " + ".join(f"PQC_DSE_BY_VALUE({name})" for name in names) or "0"
    returned = f"sizeof({function.name}({', '.join(names)}))" if function.returns_value else "0"
    return f" PQC_DSE_MARK({number}, {by_value}, {returned})"


def marked_files(kernel: Kernel, names: Sequence[str]) -> dict[str, str]:
    """The kernel under `src/`, with its functions marked and its workload built in."""
    marks = {function: _mark(number, function) for number, function in enumerate(definitions(kernel, names))}
    sources = with_openings(kernel.sources, marks)
    sources[definitions(kernel, [kernel.top])[0].file] += '\n#include "pqc_dse_workload.h"\n'
    cases = [[_initializer(argument, case) for argument in kernel.arguments] for case in kernel.timed_cases]
    workload = template(SUPPORT / "workload.h.j2")
    return {f"src/{name}": text for name, text in sources.items()} | {
        "marks.h": support("marks.h"),
        "pqc_dse_workload.h": workload.render(top=kernel.top, arguments=kernel.arguments, cases=cases),
    }


def run(purpose: str, command: Sequence[str | Path], folder: Path, **variables: str) -> str:
    """`purpose` completes "could not"."""
    headers = filter(None, [*map(str, vendor_headers()), os.environ.get("CPLUS_INCLUDE_PATH")])
    variables |= {"CPLUS_INCLUDE_PATH": os.pathsep.join(headers), "LC_ALL": "C"}
    finished = run_tool(command, folder, timeout_s=TIMEOUT_S, environment=variables)
    if finished.status != 0:
        lines = finished.output.strip().splitlines() or [f"status {finished.status}"]
        cause = next((line for line in lines if "error" in line or "undefined" in line), lines[-1])
        raise DseError(
            f"could not {purpose}: {f'no end within {TIMEOUT_S} s' if finished.timed_out else cause}"
        )
    return finished.output
