"""Judges the ECP5's estimates against nextpnr, on designs to which no delay was fitted.

--calibrate fits the nets' delays to the kernels of calibration.c instead, and --seeds routes a few designs
with five seeds.
"""

import argparse
import itertools
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median

import pandas as pd

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.builtin.mapping.lattice import LATTICE
from dse.backends.builtin.mapping.synthesis import map_modules
from dse.backends.builtin.mapping.timing import critical_path
from dse.backends.builtin.routing.stage import route_design
from dse.backends.contract import Job
from dse.backends.vitis.settings import VitisSettings
from dse.config import load_config
from dse.hls import Target, compile_c
from dse.hls.cell_delays import ecp5_delays
from dse.hls.delays import ECP5_FABRICS
from dse.parts import RESOURCES, find_part

PART = find_part("LFE5U-25F-8BG381C")
_CALIBRATION = Path(__file__).with_name("calibration.c")
_CALIBRATION_CLOCKS_NS = 6, 14
_FLAT = {"ntt_loops": "flat"}
_BANKED = _FLAT | {"ntt_memory": "partitioned"}
_RING = {"product": "rotation", "product_terms": "select"}
# Design, parameter set, operation, switches and target clock.
DESIGNS = [
    ("ntt", "newhope1024", "forward", {}, 6),
    ("ntt", "newhope512", "inverse", {"pipeline": True, "ntt_independent": True}, 12),
    ("ntt", "kyber-r2", "forward", _FLAT | {"reduction": "barrett"}, 8),
    ("ntt", "kyber-r1", "forward", _FLAT | {"ntt_memory": "second", "reduction": "k_red"}, 5),
    ("ntt", "kyber-r2", "inverse", _BANKED | {"ntt_butterflies": 2}, 10),
    ("ntt", "newhope512", "forward", _BANKED | {"reduction": "k_red"}, 16),
    ("ntt", "newhope1024", "forward", {"ntt_2x2": True, "reduction": "k_red"}, 8),
    ("ntt", "newhope1024", "pointwise", {"pipeline": True}, 20),
    ("ntt", "kyber-r1", "pointwise", {"reduction": "barrett"}, 4),
    ("ntt", "newhope512", "psi_scale", {"pipeline": True, "reduction": "k_red"}, 12),
    ("ntt", "kyber-r1", "psi_unscale", {"auto_pipeline": True}, 8),
    ("ntt", "kyber-r2", "mul", {}, 14),
    ("ntt", "kyber-r1", "mul_transformed", _FLAT, 7),
    ("ntru_mul", "ntru-pke-443", "mul", {}, 5),
    ("ntru_mul", "ntru-pke-743", "mul", {"pipeline": True}, 16),
    ("ntru_mul", "ntru-pke-443", "mul", {"pipeline": True, "product_lanes": 4}, 10),
    ("ntru_mul", "ntru-pke-743", "mul_ternary", {"product_terms": "select"}, 4),
    ("ntru_mul", "ntru-pke-443", "mul_ternary", {"product_terms": "select", "product_lanes": 2}, 12),
    ("ntru_mul", "ntru-pke-443", "mul_ternary", _RING | {"rotation_folds": 16}, 6),
    ("ntru_mul", "ntru-pke-443", "mul", {"product": "rotation", "rotation_folds": 32}, 9),
]
_SEEDED = DESIGNS[0], DESIGNS[2], DESIGNS[13]


def _jobs(designs: list[tuple]) -> Iterator[tuple[str, Job]]:
    for design, param_set, operation, switches, clock_ns in designs:
        config = load_config(design, param_set=param_set)
        kernel = config.kernel(config.variant(operation, "baseline", switches))
        name = " ".join([param_set, operation, *(f"{key}={value}" for key, value in switches.items())])
        yield name, Job(kernel, PART, clock_ns, "route", cosim_budget=0)


def judge() -> None:
    rows = []
    print("| Design | Target ns | hls | netlist | route | LUT4: hls | netlist | route |\n|---|" + "--:|" * 7)
    for name, job in _jobs(DESIGNS):
        results = BuiltinBackend().build(job)
        if results[-1].status != "ok":
            sys.exit(f"{name}: {results[-1].reason}")
        rows.append(
            {(each.stage, "clock"): each.achieved_clock_ns for each in results}
            | {(each.stage, key): count for each in results for key, count in each.resources}
            | {("target", "clock"): job.clock_ns}
        )
        cells = [f"{each.achieved_clock_ns:.2f}" for each in results]
        cells += [f"{each.resources.lut:,}" for each in results]
        print(f"| {name} | {job.clock_ns} | {' | '.join(cells)} |", flush=True)
    table = pd.DataFrame(rows)
    print("\n| Figure | From | Rank correlation | Median error | Least | Most |\n|---|---|" + "--:|" * 4)
    figures = ("clock", *RESOURCES[:-1])
    for figure, stage in [("clock", "target"), *itertools.product(figures, ("hls", "netlist"))]:
        estimated, routed = table[stage, figure], table["route", figure]
        errors = (estimated - routed) / routed.clip(lower=1)
        ranking = estimated.rank().corr(routed.rank())
        print(
            f"| {figure} | {stage} | {ranking:.2f} | {errors.abs().median():.0%} "
            f"| {errors.min():+.0%} | {errors.max():+.0%} |"
        )


def seeds() -> None:
    for name, job in _jobs(list(_SEEDED)):
        rtl = BuiltinBackend().rtl(job)
        routed = (route_design(rtl, PART, job.clock_ns, VitisSettings(), seed) for seed in range(1, 6))
        periods = [each["achieved_clock_ns"] for each in routed]
        print(
            f"{name}: {periods}, a spread of {(max(periods) - min(periods)) / median(periods):.0%}",
            flush=True,
        )


def calibrate() -> None:
    """The grid's point with the least mean error at the stage netlist."""
    source, samples = _CALIBRATION.read_text(encoding="utf-8"), []
    tops = re.findall(r"^\w+ (\w+)\(", source, re.MULTILINE)
    for top, clock_ns in itertools.product(tops, _CALIBRATION_CLOCKS_NS):
        target = Target(clock_ns, PART.family, PART.timing)
        rtl = compile_c({_CALIBRATION.name: source}, top, target).rtl()
        routed = route_design(rtl, PART, target.clock_ns, VitisSettings())["achieved_clock_ns"]
        print(f"{top} at {clock_ns} ns: {routed} ns", flush=True)
        samples.append((rtl, map_modules(rtl, PART.family), routed))

    def error(nets: tuple[float, float, float]) -> float:
        fabric = replace(
            ECP5_FABRICS[PART.timing], short_net=nets[0], net_per_doubling=nets[1], to_block=nets[2]
        )
        return fmean(
            abs(critical_path(rtl, netlists, ecp5_delays(fabric), LATTICE.graph).period_ns / routed - 1)
            for rtl, netlists, routed in samples
        )

    best = min(
        itertools.product((0.2, 0.3, 0.4, 0.5, 0.6, 0.7), (0.1, 0.15, 0.2, 0.25), (0.2, 0.4, 0.6)), key=error
    )
    print(f"ECP5_NETS = {best}, with a mean error of {error(best):.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for mode in (calibrate, seeds):
        parser.add_argument(
            f"--{mode.__name__}", dest="mode", action="store_const", const=mode, default=judge
        )
    parser.parse_args().mode()
