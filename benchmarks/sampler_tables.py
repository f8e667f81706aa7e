"""Builds every variant of the spaces in benchmarks/spaces/, for benchmarks/samplers.py to replay."""

import argparse
import json
import lzma
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.contract import Job
from dse.config import Config, load_config
from dse.errors import unknown_choice
from dse.measurements import StageResult
from dse.samplers.guided.code_summary import CodeSummary, Definition, summary_of

SPACES = ("ntru", "ml-kem", "saber", "ml-dsa")
TABLES = Path(__file__).with_name("tables")
_FORMAT = 2
_LEFT_OUT = {"warnings": True, "modules": {"__all__": {"loops"}}}


class Entry(NamedTuple):
    result: StageResult
    outline: CodeSummary
    """Of the C as it was built, so that a replay does not depend on today's templates."""


def known_space(name: str) -> str:
    """An argument's `type`: before Python 3.12, `choices` would refuse a list as the default."""
    if name not in SPACES:
        raise argparse.ArgumentTypeError(str(unknown_choice("space", name, SPACES)))
    return name


@cache
def space_config(name: str) -> Config:
    """A switch that the file does not name keeps its default, so a design may gain switches."""
    config = load_config(TABLES.with_name("spaces") / f"{name}.yaml")
    defaults = {each.name: (each.default,) for each in config.design.switches.values()}
    return replace(config, switches=defaults | dict(config.switches))


def _path(name: str) -> Path:
    return TABLES / f"{name}.jsonl.xz"


def read_table(name: str) -> dict[str, Entry]:
    """By variant id."""
    with lzma.open(_path(name), "rt") as lines:
        if json.loads(next(lines))["format"] != _FORMAT:
            raise SystemExit(f"{_path(name)} has another format. Run: make sampler-tables")
        return {
            row["variant"]: Entry(
                StageResult.model_validate(row["result"]),
                {name: Definition(*fields) for name, fields in row["outline"].items()},
            )
            for row in map(json.loads, lines)
        }


def _line(name: str, index: int) -> str:
    config = space_config(name)
    variant = config.space(config.operations[0], vitis=False).at(index)
    (result,) = BuiltinBackend().build(Job(config.kernel(variant), config.part, config.clocks_ns[0]))
    return json.dumps(
        {
            "variant": variant.id,
            "switches": dict(variant.changed),
            "result": result.model_dump(exclude=_LEFT_OUT, exclude_defaults=True),
            "outline": summary_of(config.instance, variant),
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spaces", nargs="*", type=known_space, default=SPACES)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    for name in options.spaces:
        config = space_config(name)
        count = config.space(config.operations[0], vitis=False).count()
        with ProcessPoolExecutor(options.jobs) as pool:
            # Neighbours share most of their modules, so each worker takes a run of them.
            lines = list(pool.map(_line, [name] * count, range(count), chunksize=64))
        header = json.dumps({"format": _FORMAT, "command": f"python -m benchmarks.sampler_tables {name}"})
        _path(name).write_bytes(lzma.compress("\n".join([header, *lines, ""]).encode()))
        print(f"{name}: {count:,} variants", flush=True)


if __name__ == "__main__":
    main()
