"""How near a sweep comes to `best`, `small` and `fast`, given only `baseline` and `paper`."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from dataclasses import replace

import pandas as pd

import dse
from dse.config import configure, load_config
from dse.config.restriction import seeded_with
from dse.errors import DseError
from dse.options import SweepOptions
from dse.present.progress import SweepProgress
from dse.sweeps.loop import run_sweep

SCHEMES = ("ml-kem:keygen", "ml-kem:enc", "ml-kem:dec", "ml-dsa:verify", "saber:enc", "ntru:enc")
NEAR = 1.1
_MEASURES = {"lap": "best", "area": "small", "lut": "small", "wall_us": "fast"}
_HANDED_PRESETS = ("baseline", "paper")


def searched(scheme: str, seed: int, options: argparse.Namespace) -> pd.DataFrame:
    """The feasible variants, numbered from 1 among all as they were built. One job lets the seed fix them."""
    name, _, operation = scheme.rpartition(":")
    sweep = SweepOptions(
        operations=operation,
        trials=options.trials,
        jobs=1,
        seed=seed,
        backend="builtin",
        sampler=options.sampler,
        confirm="none",
    )
    config = configure(name, sweep)
    config = seeded_with(
        config, [each for key, each in config.design.presets.items() if key in _HANDED_PRESETS]
    )
    sweep = replace(
        sweep, out=options.folder / f"{config.param_set}-{operation}-{config.search.sampler}-{seed}"
    )
    with SweepProgress(quiet=True) as progress:
        rows = run_sweep(config, sweep, progress).own_rows().head(options.trials)
    rows = rows.set_axis(range(1, len(rows) + 1))
    return rows.loc[rows["status"] == "ok", list(_MEASURES)].astype(float)


def measure(scheme: str, pool: ProcessPoolExecutor, options: argparse.Namespace) -> None:
    name, _, operation = scheme.rpartition(":")
    config, goals = load_config(name), {}
    for figure, preset in (each for each in _MEASURES.items() if each[1] in config.design.presets):
        row = dse.run(name, operation, variant=preset, backend="builtin")
        if row["status"] != "ok":
            sys.exit(f"{scheme}: {preset} is {row['status']}: {row['reason']}")
        goals[figure] = row[figure]
    print(f"\n{config.param_set} {operation}: {config.space(operation, vitis=False).count():,} variants")
    sweeps = [pool.submit(searched, scheme, seed, options) for seed in range(options.seeds)]
    for seed, sweep in enumerate(sweeps):
        found = []
        for figure, goal in goals.items():
            ratios = sweep.result()[figure] / goal
            near = f" (within {NEAR} after {(ratios <= NEAR).idxmax()})" if ratios.min() <= NEAR else ""
            found.append(f"{figure} {ratios.min():.3f}{near}")
        print(f"  seed {seed}: {', '.join(found)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "schemes",
        nargs="*",
        default=SCHEMES,
        metavar="CONFIG:OPERATION",
        help=f"default: {' '.join(SCHEMES)}",
    )
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--sampler", help="default: the sweep's own")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="sweeps at once")
    parser.add_argument("--folder", type=Path, help="keep the sweeps here, so that the command can resume")
    options = parser.parse_args()
    if bare := [each for each in options.schemes if ":" not in each]:
        parser.error(f"'{bare[0]}' names no operation. Write it like {SCHEMES[0]}.")
    if min(options.seeds, options.trials, options.jobs) < 1:
        parser.error("--seeds, --trials and --jobs must be at least 1.")
    print("At hls on builtin: the least LAP over best's, area and LUTs over small's, and time over fast's")
    with tempfile.TemporaryDirectory(prefix="pqc-dse-benchmark-") as scratch:
        options.folder = options.folder or Path(scratch)
        with ProcessPoolExecutor(options.jobs) as pool:
            try:
                for scheme in options.schemes:
                    measure(scheme, pool, options)
            except DseError as error:
                sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
