"""Runs Yosys from the pyosys wheel, always in a process of its own: its errors end the interpreter."""

from __future__ import annotations

import importlib.metadata
import importlib.util
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from dse.errors import DseError, InputError, MachineFault
from dse.process import run_tool

_TIMEOUT_S = 3600
_LAUNCHER = "from pyosys import libyosys as yosys; yosys.run_pass('script run.ys', yosys.Design())"
_MISSING = "Yosys is missing. Install it with: pip install pyosys==0.70"


class YosysError(DseError):
    """Yosys refused its input."""


@cache
def yosys_share() -> Path:
    """The folder of Yosys's cell libraries and headers."""
    spec = importlib.util.find_spec("pyosys")
    if spec is None or spec.origin is None:
        raise InputError(_MISSING)
    return Path(spec.origin).parent / "share"


@cache
def yosys_version() -> str:
    try:
        return importlib.metadata.version("pyosys")
    except importlib.metadata.PackageNotFoundError:
        raise InputError(_MISSING) from None


def run_yosys(commands: Sequence[str], folder: Path) -> None:
    """Run a script whose paths are relative to `folder`."""
    (folder / "run.ys").write_text("\n".join(commands) + "\n", encoding="utf-8")
    # ABC cannot take a temporary folder whose path has spaces; a relative one has none.
    finished = run_tool(
        [sys.executable, "-P", "-c", _LAUNCHER], folder, timeout_s=_TIMEOUT_S, environment={"TMPDIR": "."}
    )
    if finished.timed_out:
        raise MachineFault(f"Yosys did not finish within {_TIMEOUT_S} s.", retryable=True)
    if finished.status < 0:
        raise MachineFault(
            f"Yosys was ended by signal {-finished.status}. If memory ran out, use fewer --jobs.",
            retryable=True,
        )
    if finished.status != 0:
        lines = finished.output.strip().splitlines()
        errors = [line for line in lines if "ERROR" in line] or lines[-3:]
        raise YosysError("Yosys failed: " + " ".join(errors))
