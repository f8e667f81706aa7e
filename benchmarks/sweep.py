"""Measures sweeps. Run it on an otherwise idle machine.

main           the main job from an empty cache, and the same command again
samplers       the lowest LAP and the hypervolume that each sampler reaches on the real backend
"""

import argparse
import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import moocore
import numpy as np
import psutil

import dse
from dse.analysis.fronts import comparisons


def timed_sweep(config, folder, *words):
    """Wall seconds, CPU seconds, and the most memory that a worker and its tools held."""
    command = [sys.executable, "-m", "dse", "sweep", config, "--backend", "builtin", "--out", folder / "out"]
    environment = {**os.environ, "PQC_DSE_CACHE": str(folder / "cache")}
    before, started, peak = os.times(), time.monotonic(), 0
    with psutil.Popen([*command, *words], env=environment, stdout=subprocess.DEVNULL) as sweep:
        while sweep.poll() is None:
            with contextlib.suppress(psutil.Error):
                for worker in sweep.children():
                    family = [worker, *worker.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.2)
    if sweep.returncode:
        sys.exit(sweep.returncode)
    return time.monotonic() - started, sum(os.times()[2:4]) - sum(before[2:4]), peak


def main(config, scratch):
    for label, words in (("search", ["--confirm", "none"]), ("confirmation", []), ("repeated", [])):
        wall, cpu, peak = timed_sweep(config, scratch, "--jobs", "2", *words)
        print(f"{label}: {wall:.1f} s, {cpu:.1f} CPU s, at most {peak / 1e6:.0f} MB per worker")
    for each in comparisons(dse.load(scratch / "out")):
        if each.basis.stage == "hls":
            points = len(each.front.drop_duplicates(["wall_us", "area"]))
            gain = each.preset("baseline")["lap"] / each.best["lap"]
            print(f"{each.basis.operation}: {points} points on the front, LAP {gain:.0f}x below the baseline")


def samplers(config, scratch, seeds=3):
    """Against the best that any of the runs found, with the usual cache, since samplers share variants."""
    found = {}
    for sampler in ("guided", "tpe", "nsga2", "random"):
        for seed in range(seeds):
            options = {"sampler": sampler, "seed": seed, "out": scratch / f"{sampler}-{seed}"}
            for each in comparisons(
                dse.sweep(config, backend="builtin", confirm="none", quiet=True, **options)
            ):
                front = np.log10(each.front[["wall_us", "area"]].to_numpy(dtype=float))
                found.setdefault(each.basis.operation, {}).setdefault(sampler, []).append(front)
    for operation, by_sampler in found.items():
        every = np.vstack([front for fronts in by_sampler.values() for front in fronts])
        reference = every[moocore.is_nondominated(every)].max(axis=0) + 0.1
        for sampler, fronts in by_sampler.items():
            laps = [10 ** (front.sum(axis=1).min() - every.sum(axis=1).min()) for front in fronts]
            volume = statistics.median(moocore.hypervolume(front, ref=reference) for front in fronts)
            print(
                f"{operation} {sampler}: LAP over the best {statistics.median(laps):.2f} "
                f"(worst {max(laps):.2f}), "
                f"hypervolume {volume / moocore.hypervolume(every, ref=reference):.0%}"
            )


if __name__ == "__main__":
    measures = {each.__name__: each for each in (main, samplers)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("config", nargs="?", default="ntru")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="pqc-dse-benchmark-") as folder:
        measures[arguments.measure](arguments.config, Path(folder))
