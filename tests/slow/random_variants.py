"""Lints designs, then takes each switch value alone and seeded random variants through the gate.

The random variants are spread over a design's parameter sets and operations. The exit status is 1 if any
variant or lint fails.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from dse.config import load_config
from dse.designs import Space, Variant, bundled_designs, value_text
from dse.errors import DseError
from dse.verify import run_gate
from tests.support.variants import covering, each_value_alone, lint, on_the_library

DEFAULT_COUNT = 100
LIBRARY_COUNT = 27
"""More from the library of units: three for each parameter set and operation."""
COUNTS = {"ntru": 200}


def random_variants(spaces: Sequence[Space], count: int, seed: int) -> list[tuple[int, Variant]]:
    """`count` variants in all, or every one there is, taken from the spaces in turn."""
    samples = [space.sample(count, seed + index) for index, space in enumerate(spaces)]
    ranked = [(rank, index) for index, sample in enumerate(samples) for rank in range(len(sample))]
    return [(index, samples[index][rank]) for rank, index in sorted(ranked)[:count]]


def check(source: str, count: int | None, seed: int, jobs: int) -> bool:
    main = load_config(source)
    others = [
        load_config(source, param_set=name) for name in main.design.param_sets if name != main.param_set
    ]
    problems = [finding for config in (main, *others) for finding in lint(config.instance)]

    places = list(product((main, *others), main.design.operations))
    spaces = [config.space(operation) for config, operation in places]
    drawn = random_variants(spaces, count or COUNTS.get(main.design.name, DEFAULT_COUNT), seed)
    if all(library := list(map(on_the_library, spaces))):
        drawn += random_variants(library, count or LIBRARY_COUNT, seed)
    chosen = [
        (index, variant)
        for index, space in enumerate(spaces)
        for variant in (each_value_alone(space) if places[index][0] is main else covering([space], seed))
    ]
    work = [(places[index][0], variant) for index, variant in dict.fromkeys(chosen + drawn)]
    with ThreadPoolExecutor(jobs) as pool:
        verdicts = list(pool.map(run_gate, (config.kernel(variant) for config, variant in work)))
    for (config, variant), verdict in zip(work, verdicts, strict=True):
        if not verdict.ok:
            settings = " ".join(
                f"--set {name}={value_text(value)}" for name, value in variant.changed.items()
            )
            problems.append(
                f"--param-set {config.param_set} --operation {variant.operation} {settings}: {verdict.reason}"
            )
    passed = sum(verdict.ok for verdict in verdicts)
    print(f"{main.design.name}: {passed} of {len(work)} variants pass, {len(drawn)} of them drawn at random")
    for problem in problems:
        print(f"  {problem}")
    return not problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "configs", nargs="*", help="configs or designs' folders; default: every bundled design"
    )
    parser.add_argument(
        "--count", type=int, help=f"random variants per design; default {DEFAULT_COUNT}, or {COUNTS}"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    try:
        results = [
            check(source, options.count, options.seed, options.jobs)
            for source in options.configs or bundled_designs()
        ]
    except DseError as error:
        print(error, file=sys.stderr)
        return error.exit_status
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
