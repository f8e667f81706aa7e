"""What one variant costs in CPU time, beside `cc -O2 -c` of its operation's baseline.

Each variant of the reference sweeps is rendered, gated and scheduled, and its cycles are counted. Each
figure is their median, child processes included. "Empty cache" builds every fourth in a new process with
only the known answers cached, and "Mid-sweep" builds them all in order in one process. On a shared
machine the ratios move by up to a quarter between runs.
"""

import argparse
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

import psutil

from benchmarks.builds import readable_config
from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.contract import Job
from dse.config import Config, load_config
from dse.designs import Variant, render
from dse.errors import InputError
from dse.kernel import Kernel
from dse.results.record import read_record
from dse.system.compilers import c_compiler
from dse.verify import run_gate

REFERENCE = Path(__file__).parents[1] / "results" / "reference"
SCHEMES = ("ntru", "saber", "kyber", "dilithium")
WIDENED = (
    ("ntru", "enc", "paper", "product_lanes", (8, 128)),
    ("dilithium", "keygen", "best", "butterflies", (4, 32)),
)
"""A config, an operation, a preset, and two values of the switch that sets its lanes."""

T = TypeVar("T")
_work: list[Callable[[], Any]] = []


def cpu_s() -> float:
    """Of this process and its finished children."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _with_empty_cache() -> Any:
    with tempfile.TemporaryDirectory(prefix="pqc-dse-benchmark-") as folder:
        os.environ["PQC_DSE_CACHE"] = folder
        return _work[0]()


def from_scratch(work: Callable[[], T]) -> T:
    """In a fork of this process, which has imported the tool but never used it."""
    _work[:] = [work]
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(_with_empty_cache).result()


def compile_s(baseline: Kernel) -> float:
    (source,) = baseline.sources.values()
    started = cpu_s()
    subprocess.run(
        [c_compiler(), "-O2", "-c", "-xc", "-", "-o", os.devnull], input=source.encode(), check=True
    )
    return cpu_s() - started


def variant_s(config: Config, variant: Variant, baseline: Kernel) -> float:
    """`baseline` has the operation's known answers, which a sweep makes once."""
    started = cpu_s()
    cases = {name: getattr(baseline, name) for name in ("gate", "workload", "constant_time", "secrets")}
    job = Job(replace(render(config.instance, variant), **cases), config.part, config.clocks_ns[0])
    (result,) = BuiltinBackend().build(job)
    if result.status != "ok" or not run_gate(job.kernel).ok:
        raise SystemExit(f"{config.param_set} {variant.operation} {variant.id}: {result.reason}")
    return cpu_s() - started


def baselines_of(config: Config) -> dict[str, Kernel]:
    return from_scratch(lambda: {name: config.kernel(config.variant(name)) for name in config.operations})


def swept(config: Config, sweeps: Path) -> list[Variant]:
    """Without those whose switches the design has since retired."""
    with read_record(sweeps / config.param_set) as record:
        builds = [build for build in record.builds() if build.backend == "builtin" and not build.stale]
    variants = []
    for build in builds:
        with suppress(InputError):
            variants.append(config.space(build.operation).variant(build.switches))
    return variants


def costs(config: Config, variants: Sequence[Variant], cold_step: int) -> str:
    baselines = baselines_of(config)

    def beside_compiler(chosen: Sequence[Variant]) -> list[tuple[float, float]]:
        """The compiler runs after every variant, so that both meet the same machine."""
        pairs = [(each, baselines[each.operation]) for each in chosen]
        return [(variant_s(config, each, baseline), compile_s(baseline)) for each, baseline in pairs]

    warm = from_scratch(lambda: beside_compiler(variants))
    cold = [from_scratch(lambda each=each: beside_compiler([each]))[0] for each in variants[::cold_step]]
    cells = [
        f"{median(ours / peer for ours, peer in pairs):.2f} ({median(ours for ours, _ in pairs):.2f} s)"
        for pairs in (cold, warm)
    ]
    return f"| {config.param_set} | {median(peer for _, peer in warm):.2f} s | {' | '.join(cells)} |"


def widening(name: str, operation: str, preset: str, switch: str, values: Sequence[int]) -> str:
    config = load_config(name)
    baseline = baselines_of(config)[operation]

    def measured(value: int) -> tuple[float, float]:
        before = psutil.Process().memory_info().rss
        seconds = variant_s(config, config.variant(operation, preset, {switch: value}), baseline)
        return seconds, (1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1e6

    (few_s, few_mb), (many_s, many_mb) = (
        from_scratch(lambda value=value: measured(value)) for value in values
    )
    cells = [
        f"{config.param_set} `{operation}`, `{switch}` {values[0]} to {values[1]}",
        f"{values[1] / values[0]:g}",
        f"{many_s / few_s:.1f} ({few_s:.2f} to {many_s:.2f} s)",
        f"{many_mb / few_mb:.1f} ({few_mb:.0f} to {many_mb:.0f} MB)",
    ]
    return f"| {' | '.join(cells)} |"


def help_s() -> float:
    started = time.monotonic()
    subprocess.run([sys.executable, "-m", "dse", "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", type=readable_config, default=SCHEMES)
    parser.add_argument(
        "--sweeps", type=Path, default=REFERENCE, help="a folder with a sweep per parameter set"
    )
    parser.add_argument(
        "--cold-step", type=int, default=4, help="every so many variants also run with no cache"
    )
    options = parser.parse_args()
    print("| Scheme | `cc -O2 -c` | Empty cache | Mid-sweep |\n|---|--:|--:|--:|")
    for config in map(load_config, options.configs):
        print(costs(config, swept(config, options.sweeps), options.cold_step), flush=True)
    print("\n| Widening | Lanes | Time | Memory |\n|---|--:|--:|--:|")
    for entry in WIDENED:
        print(widening(*entry), flush=True)
    print(f"\n`pqc-dse --help`: {median(help_s() for _ in range(9)):.2f} s")


if __name__ == "__main__":
    main()
