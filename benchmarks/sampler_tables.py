"""Builds every variant of the spaces in benchmarks/spaces/, for benchmarks/samplers.py to replay."""

import argparse
import json
import lzma
import os
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.contract import Job, StageResult
from dse.config import Config, load_config

SPACES = ("ntru", "kyber", "saber", "dilithium")
_FOLDER = Path(__file__).parent
_FORMAT = 1
_LEFT_OUT = {"warnings": True, "modules": {"__all__": {"loops"}}}


@cache
def space_config(name: str) -> Config:
    return load_config(_FOLDER / "spaces" / f"{name}.yaml")


def _path(name: str) -> Path:
    return _FOLDER / "tables" / f"{name}.jsonl.xz"


def read_table(name: str) -> dict[str, StageResult]:
    """By variant id."""
    with lzma.open(_path(name), "rt") as lines:
        if json.loads(next(lines))["format"] != _FORMAT:
            raise SystemExit(f"{_path(name)} has another format. Run: make sampler-tables")
        return {row["variant"]: StageResult.model_validate(row["result"]) for row in map(json.loads, lines)}


def _line(name: str, index: int) -> str:
    config = space_config(name)
    variant = config.space(config.operations[0], vitis=False).at(index)
    (result,) = BuiltinBackend().build(Job(config.kernel(variant), config.part, config.clocks_ns[0]))
    stored = result.model_dump(exclude=_LEFT_OUT, exclude_defaults=True)
    return json.dumps({"variant": variant.id, "switches": dict(variant.changed), "result": stored})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spaces", nargs="*", default=SPACES)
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
