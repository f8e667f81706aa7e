"""Checks SLH-DSA beyond the test suite: its digests, the published vectors of every set, and its Verilog."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

import yaml

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.contract import Job
from dse.config import load_config
from dse.designs import load_design
from dse.errors import InputError
from dse.verify import read_vectors, verify_variant
from tests.support.paths import ROOT, SHARED
from tests.support.variants import covering, on_the_library
from tests.templates.slh_dsa_answers import digests

TINY = ROOT / "tests" / "templates" / "slh_dsa_design"
Outcomes = Iterator[tuple[str, str | None]]
"""What was checked, and why it failed."""


def check_digests(param_sets: list[str]) -> Outcomes:
    for name in param_sets:
        instance = load_config("slh-dsa", param_set=name).instance
        stored = yaml.safe_load(Path(instance.design.oracle.digests).read_text())["param_sets"][name]
        agree = digests(instance.constants, stored["records"]) == stored
        yield f"the digests of {name}", None if agree else "the outside library gives others"


def check_vectors(param_sets: list[str]) -> Outcomes:
    folder = SHARED / "kat" / "slh-dsa"
    if not folder.is_dir():
        print(f"{folder} is absent, so the published vectors are skipped")
        return
    for name in param_sets:
        config = load_config("slh-dsa", param_set=name)
        files = [folder / f"{name.removeprefix('slh-dsa-')}.rsp", *sorted(folder.glob("*.json"))]
        for path, core in ((path, core) for path in files for core in (None, "all")):
            try:
                vectors = read_vectors(path, config.instance, core)
            except InputError as error:
                if "has no test case" not in str(error):
                    raise
                continue
            for operation in vectors.cases:
                check = verify_variant(config.instance, config.variant(operation, "best"), vectors)
                yield f"{name} {operation}, {len(check.cases)} calls of {path.name}", check.verdict.reason


def check_verilog(_: list[str]) -> Outcomes:
    """Every value of every switch, on tiny trees with each size of node in turn."""
    names = list(load_design(TINY).param_sets)
    for operation in ("keygen", "sign", "verify", "all"):
        variants = covering([on_the_library(load_config(TINY).space(operation))])
        for number, variant in enumerate(variants):
            config = load_config(TINY, param_set=names[number % len(names)])
            kernel = config.kernel(config.variant(operation, values=variant.changed))
            last = BuiltinBackend().build(Job(kernel, config.part, 3.3, "cosim", cosim_budget=sys.maxsize))[
                -1
            ]
            is_shown = last.rtl_verified and last.wipe_verified == (operation != "verify")
            yield f"{config.param_set} {operation} {variant.changed}", None if is_shown else str(last.reason)


CHECKS = {"digests": check_digests, "vectors": check_vectors, "verilog": check_verilog}


def main() -> int:
    every = list(load_design("slh-dsa").param_sets)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CHECKS)
    parser.add_argument("--param-set", action="append", choices=every)
    options, failures = parser.parse_args(), 0
    for name in [options.only] if options.only else CHECKS:
        for what, reason in CHECKS[name](options.param_set or every):
            print(f"{what}: {f'FAILED: {reason}' if reason else 'ok'}", flush=True)
            failures += bool(reason)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
