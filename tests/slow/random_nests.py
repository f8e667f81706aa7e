"""Compares random loop nests before and after each transformation of the import.

python -m tests.slow.random_nests [--first SEED] [--count N] [--imports N]

A few are then imported whole. Random variants of those go through the gate and the cycle model, which tests
each DEPENDENCE pragma.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

import dse
from dse.config import load_config
from tests.importing.random_nests import compare, program_text

_BATCH, _TOPS, _VARIANTS = 100, 4, 4


def _imported_faults(seeds):
    text, tops = program_text(seeds)
    with tempfile.TemporaryDirectory(prefix="pqc-dse-") as scratch:
        Path(scratch, "nests.c").write_text(text)
        design = dse.import_design(Path(scratch, "nests.c"), Path(scratch, "design"), tops=list(tops))
        yield from dse.lint(design)
        config = load_config(design)
        for top in tops:
            space = config.space(top).requiring(config.design.switch("pipeline"), [True])
            for variant in (config.variant(top, "suggested"), *space.sample(_VARIANTS)):
                row = dse.run(design, top, switches=variant.changed, backend="builtin")
                if row["status"] not in ("ok", "infeasible"):
                    yield f"{top} with {variant.changed}: {row['reason']}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--imports", type=int, default=2)
    options, faults, legal = parser.parse_args(), [], Counter()
    for first in range(options.first, options.first + options.count, _BATCH):
        wrong, found, _ = compare(range(first, first + _BATCH))
        faults += wrong
        legal += found
    for first in range(options.first, options.first + options.imports * _TOPS, _TOPS):
        faults += _imported_faults(range(first, first + _TOPS))
    print(*faults, sep="\n")
    print(
        f"{len(faults)} faults. Legal were: {', '.join(f'{count} {form}' for form, count in legal.items())}."
    )
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
