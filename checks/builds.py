"""What the checks that build many variants share."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor

from dse.backends.builtin.backend import BuiltinBackend
from dse.backends.contract import Job
from dse.backends.evaluate import Evaluation
from dse.designs import value_text


def options_parser(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser


def _evaluate(job):
    return Evaluation(BuiltinBackend(), job)().results


def build_all(work, stage, jobs, cosim_budget=None):
    """For each (config, variant), in order, its results on the built-in backend."""
    prepared = [
        Job(config.kernel(variant), config.part, config.clocks_ns[0], stage, cosim_budget)
        for config, variant in work
    ]
    with ProcessPoolExecutor(jobs) as pool:
        yield from pool.map(_evaluate, prepared)


def described(config, variant):
    settings = " ".join(f"{name}={value_text(value)}" for name, value in variant.changed.items())
    return f"{config.param_set} {variant.operation} [{settings}]"
