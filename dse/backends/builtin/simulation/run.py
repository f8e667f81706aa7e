"""Runs the C test bench on the Verilog in place of the C."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dse.backends.builtin.simulation import cxxrtl, verilator
from dse.backends.builtin.simulation.building import SUPPORT, driver_object, run_cxx, run_step
from dse.backends.builtin.simulation.harness import Harness
from dse.backends.builtin.simulation.state import STATE_REQUEST, Groups, Residue, find_residue, read_state
from dse.errors import InputError, unknown_choice
from dse.hls.rtl import RtlDesign
from dse.kernel import Case, Kernel
from dse.system import cache as store
from dse.system.compilers import c_compiler
from dse.system.files import scratch
from dse.verify.bench import BenchRun, bench_source, run_bench

_HARNESS_VERSION = 1
"""Raise it with any change to how a design is driven, judged or timed here."""
_BUILDERS = {"verilator": verilator.build_model, "cxxrtl": cxxrtl.build_model}
# The cycle limit ends a design that hangs. The time limit is only for a simulator that does.
_SLOWEST_CYCLES_PER_S = 500
_TIMEOUT_RANGE_S = (600, 7 * 24 * 3600)


def simulator_version() -> str:
    """The name and version of the simulator that `simulate` takes by default."""
    return verilator.version() or cxxrtl.version()


def model_builder(simulator: str | None) -> Callable[[Harness, Path, int], list[str | Path]]:
    simulator = simulator or ("verilator" if verilator.version() else "cxxrtl")
    if simulator not in _BUILDERS:
        raise unknown_choice("simulator", simulator, _BUILDERS)
    if simulator == "verilator" and not verilator.version():
        raise InputError("Verilator 5 or later is not on PATH. Install it, or simulate with cxxrtl.")
    return _BUILDERS[simulator]


def time_limit_s(most_cycles: int) -> float:
    shortest, longest = _TIMEOUT_RANGE_S
    return min(shortest + most_cycles / _SLOWEST_CYCLES_PER_S, longest)


@dataclass(frozen=True)
class RtlRun(BenchRun):
    residue: Residue | None = None
    """What a check of wipes found left behind."""


def simulate_once(
    design: RtlDesign, kernel: Kernel, cases: Sequence[Case], cycle_limit: int, wipes: Groups = ()
) -> RtlRun:
    """A pass is cached with its cycles, so it outlasts an edit to the compiler that keeps the Verilog."""
    key = store.content_key(
        design, bench_source(kernel), tuple(cases), cycle_limit, simulator_version(), _HARNESS_VERSION, *wipes
    )
    if (stored := store.load("simulation", key)) is not None:
        return RtlRun(None, cycles=tuple(json.loads(stored)))
    run = simulate(design, kernel, cases, cycle_limit, wipes=wipes)
    if not run.failure and not run.residue:
        store.save("simulation", key, json.dumps(run.cycles).encode())
    return run


def simulate(
    design: RtlDesign,
    kernel: Kernel,
    cases: Sequence[Case],
    cycle_limit: int,
    simulator: str | None = None,
    wipes: Groups = (),
) -> RtlRun:
    """Run `cases` on one instance of the design, after one reset, each within `cycle_limit` cycles.

    Each case of `wipes` then runs alone from power-up, and must leave the state that its group's first does.
    The limit also tells how much optimization will pay. `simulator` is `verilator` or `cxxrtl`; by
    default Verilator, if it is on PATH. Verilog that does not build raises `ModelError`.
    """
    build_model = model_builder(simulator)
    harness = Harness(design, shows_state=bool(wipes))
    most_cycles = cycle_limit * (len(cases) + sum(map(len, wipes)))
    timeout_s = time_limit_s(most_cycles)
    with scratch({"bench.c": bench_source(kernel), "shim.c": harness.shim(kernel, cycle_limit)}) as folder:
        model = build_model(harness, folder, most_cycles)
        run_step([c_compiler(), "-w", "-DBENCH_CYCLES", f"-I{SUPPORT}", "-c", "bench.c", "shim.c"], folder)
        run_cxx(["bench.o", "shim.o", driver_object(), *model, "-o", "bench"], folder)
        run = run_bench(folder / "bench", kernel, cases, timeout_s)
        if run.failure:
            return RtlRun(**vars(run))
        for group in wipes:
            states = []
            for case in group:
                alone = run_bench(folder / "bench", kernel, [case], timeout_s, STATE_REQUEST)
                if alone.failure:
                    return RtlRun(**vars(alone))
                states.append(read_state(folder))
            if residue := find_residue(group, states):
                return RtlRun(**vars(run), residue=residue)
        return RtlRun(**vars(run))
