"""The Tcl that takes a kernel through Vitis HLS."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Literal

from dse.backends.contract import Job
from dse.backends.vitis import blackboxes, tcl
from dse.backends.vitis.settings import VitisSettings
from dse.kernel import Kernel
from dse.verify.toolchain import is_cxx

Step = Literal["csim", "csynth", "cosim"]

SCRIPT = "run.tcl"
PROJECT = "hls_work"
SOLUTION = "hls"
"""The folder that a component has too, so that the reports lie in the same place in every release."""
CSIM_VECTORS = "tb/vectors.txt"
COSIM_VECTORS = "tb/cosim_vectors.txt"

_VITIS_PIPELINE_THRESHOLD = 64


def compiled(kernel: Kernel) -> list[str]:
    """A blackbox's description names its own files."""
    return [
        name
        for name in kernel.sources
        if name.endswith((".c", ".cpp")) and not name.startswith(f"{blackboxes.FOLDER}/")
    ]


def bench_file(kernel: Kernel) -> str:
    """Vitis tells the language by the name, and only C++ can call a C++ function."""
    return "tb/bench.cpp" if is_cxx(kernel) else "tb/bench.c"


def hls_script(job: Job, settings: VitisSettings, steps: Sequence[Step], *, component: bool) -> str:
    """With `component` it needs a unified release. Without, every release from 2020.2 takes it."""
    kernel = job.kernel
    vectors = {
        step: path for step, path in (("csim", CSIM_VECTORS), ("cosim", COSIM_VECTORS)) if step in steps
    }
    lines = [
        f"# vitis_hls -f {SCRIPT}, or from 2025.1: vitis-run --mode hls --tcl {SCRIPT}",
        tcl.GO_TO_SCRIPT,
        f"open_component -reset {PROJECT} -flow_target vivado"
        if component
        else f"open_project -reset {PROJECT}",
        *(f"add_files {tcl.file_list(f'src/{name}')}" for name in compiled(kernel)),
        *(f"add_files -blackbox src/{blackboxes.description_file(each)}" for each in kernel.blackboxes),
        *(f"add_files -tb {path}" for path in ([bench_file(kernel), *vectors.values()] if vectors else [])),
        f"set_top {tcl.word(kernel.top)}",
        *([] if component else [f"open_solution -reset {SOLUTION} -flow_target vivado"]),
        f"set_part {tcl.word(job.part.name)}",
        f"create_clock -period {tcl.period(job.clock_ns)}",
    ]
    if settings.clock_uncertainty_percent is not None:
        lines.append(f"set_clock_uncertainty {settings.clock_uncertainty_percent:g}%")
    lines.append(f"config_compile -pipeline_loops {_VITIS_PIPELINE_THRESHOLD if kernel.auto_pipeline else 0}")
    # The bench runs in a folder of Vitis's own, to which its files are copied.
    commands = {
        "csim": f"csim_design -clean -O -argv {PurePosixPath(CSIM_VECTORS).name}",
        "csynth": "csynth_design",
        "cosim": f"cosim_design -rtl verilog -O -argv {PurePosixPath(COSIM_VECTORS).name}",
    }
    return "\n".join([*lines, *(commands[step] for step in steps), "exit", ""])
