"""The program that `run_yosys` starts: a first script, then each later one in a fork of its result.

Forks share the first script's work, and leave each result independent of the scripts run beside it.
A line `when PREFIX COMMAND` runs the command only if some cell's type starts with the prefix.
"""

import os
import sys
from pathlib import Path
from typing import Any

_MOST_FORKS = 4


def _run(yosys: Any, design: Any, script: str) -> None:
    for line in Path(script).read_text(encoding="utf-8").splitlines():
        if line.startswith("when "):
            _, prefix, line = line.split(maxsplit=2)
            cells = (cell for module in design.selected_modules() for cell in module.selected_cells())
            if not any(cell.type.str().startswith(prefix) for cell in cells):
                continue
        yosys.run_pass(line, design)


def _wait_for_one(running: dict[int, str]) -> None:
    process, status = os.wait()
    script = running.pop(process)
    if code := os.waitstatus_to_exitcode(status):
        print(f"\nSCRIPT FAILED: {script}", flush=True)
        if code < 0:
            os.kill(os.getpid(), -code)
        sys.exit(code)


def main(first: str, *later: str) -> None:
    from pyosys import libyosys as yosys

    design = yosys.Design()
    _run(yosys, design, first)
    running: dict[int, str] = {}
    for script in later:
        if len(running) == min(os.cpu_count() or 1, _MOST_FORKS):
            _wait_for_one(running)
        process = os.fork()
        if process == 0:
            _run(yosys, design, script)
            os._exit(0)
        running[process] = script
    while running:
        _wait_for_one(running)


if __name__ == "__main__":
    main(*sys.argv[1:])
