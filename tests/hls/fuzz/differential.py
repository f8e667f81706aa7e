"""Judges the built-in compiler on one program, against the C compiler."""

from __future__ import annotations

import contextlib
import re
import shutil
import signal
import tempfile
import traceback
from dataclasses import dataclass
from pathlib import Path

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.builtin.cycles import count_cycles
from dse.backends.builtin.mapping import map_design
from dse.backends.builtin.simulation import simulate
from dse.backends.contract import Job
from dse.hls import CompileError, Search, Target, compile_c
from dse.parts import find_part
from dse.system.process import run_tool
from tests.backends.builtin.gate_level import mapped_rtl
from tests.backends.builtin.icarus import run_icarus, write_modules
from tests.hls.fuzz.faults import spoilt
from tests.hls.fuzz.generator import TOP
from tests.hls.fuzz.oracle import InvalidProgram, answered_cases

FLOWS = ("icarus", "backend", "cxxrtl", "netlist")
"""How the Verilog is run: its own test bench, the backend's stage `cosim`, CXXRTL, or mapped to cells."""
_CPU_LIMIT_S = 60
_SHORT_HEADERS = Path(__file__).with_name("headers")
"""Reading the system's takes longer than most programs do. Every flow but `icarus` still reads those."""
_VERILATOR = shutil.which("verilator_bin") or "verilator"
"""The script that starts it takes longer than a lint."""
_SPOILT_EVERY = 8


@dataclass(frozen=True)
class Failure:
    step: str
    cause: str

    def __str__(self):
        return f"{self.step}: {self.cause}"

    @property
    def kind(self):
        """What a smaller program has to repeat: the cause, without the numbers that change with it."""
        if re.search(r"expected|byte \d+ of|returned", self.cause):
            return self.step, "a wrong answer"
        return self.step, re.sub(r"'[^']*'|\w*\d\w*", "", self.cause)[:60]


class _Failed(Exception):
    pass


def _require(holds, cause):
    if not holds:
        raise _Failed(cause)


@contextlib.contextmanager
def _cpu_limit():
    def expire(*_):
        raise _Failed(f"still at work after {_CPU_LIMIT_S} CPU seconds")

    previous = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_LIMIT_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def _lint(rtl, folder):
    command = [_VERILATOR, "--lint-only", "--top-module", rtl.top, *write_modules(rtl, folder)]
    finished = run_tool(command, folder, timeout_s=300)
    _require(finished.status == 0 and not re.search("%Warning", finished.output), finished.output)


def _require_refusal(source, pattern, target):
    try:
        compile_c({f"{TOP}.c": source}, top=TOP, target=target)
    except CompileError as error:
        _require(re.match(pattern, str(error)), f"a fault was refused as '{error}', not as '{pattern}'")
    else:
        raise _Failed(f"a fault was accepted, and not refused as '{pattern}'")


def _through_backend(kernel, part, clock_ns):
    results = BuiltinBackend().build(Job(kernel, part, clock_ns, "cosim"))
    _require(results[-1].status == "ok", f"{results[-1].stage} is {results[-1].status}: {results[-1].reason}")
    _require(results[-1].rtl_verified, "the RTL was not simulated")
    scheduled, simulated = ((r.cycles, r.cycles_min, r.cycles_max) for r in results)
    _require(scheduled == simulated, f"cycles differ: scheduled {scheduled}, simulated {simulated}")


def _steps(program, flow, folder):
    """Yields each step's name before it takes it."""
    yield "oracle"
    folders = [_SHORT_HEADERS] * (flow == "icarus")
    cases = answered_cases(program, folder, [f"-I{each}" for each in folders])
    kernel, part = program.kernel(cases), find_part(program.part)
    yield "compile"
    target = Target(
        clock_ns=program.clock_ns, family=part.family, timing=part.timing, auto_pipeline=program.auto_pipeline
    )
    design = compile_c(kernel.sources, top=kernel.top, target=target, search=Search(folders))
    rtl = design.rtl()
    yield "count"
    trace = count_cycles(design, kernel, cases)
    _require(not trace.broken_promise and not trace.over_limit, trace.broken_promise or "it never ends")
    scheduled = tuple(trace.cycles)
    limit = 2 * max(scheduled) + 100
    yield flow
    if flow == "backend":
        _through_backend(kernel, part, program.clock_ns)
    else:
        if flow == "icarus":
            run = run_icarus(rtl, kernel, cases, limit, folder)
        elif flow == "cxxrtl":
            run = simulate(rtl, kernel, cases, limit, "cxxrtl")
        else:
            map_design(rtl, part.family, part.timing)
            run = simulate(mapped_rtl(rtl, part.family), kernel, cases, limit)
        _require(run.failure is None, run.failure)
        _require(run.cycles == scheduled, f"cycles differ: scheduled {scheduled}, simulated {run.cycles}")
    yield "lint"
    _lint(rtl, folder)
    if program.seed % _SPOILT_EVERY == 1:
        yield "refuse"
        _require_refusal(*spoilt(program), target)


def check(program, flow="icarus", folder=None):
    """The first `Failure`, or None. The files made stay in `folder`, if one is given.

    The sanitizers only tell whose fault a failure is, so a program that agrees is spared them.
    """
    if failure := _first_failure(program, flow, folder):
        with tempfile.TemporaryDirectory(prefix="pqc-dse-fuzz-") as scratch:
            try:
                answered_cases(program, Path(scratch))
            except InvalidProgram as invalid:
                return Failure("oracle", str(invalid).strip().partition("\n")[0])
    return failure


def _first_failure(program, flow, folder):
    step = None
    with tempfile.TemporaryDirectory(prefix="pqc-dse-fuzz-") as scratch:
        try:
            with _cpu_limit():
                for step in _steps(program, flow, folder or Path(scratch)):  # noqa: B007
                    pass
        except (_Failed, InvalidProgram) as failed:
            return Failure(step, str(failed).strip().partition("\n")[0])
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f"{Path(frame.filename).name}:{frame.lineno}"
            return Failure(step, f"{type(error).__name__} at {place}: {error}".partition("\n")[0])
    return None
