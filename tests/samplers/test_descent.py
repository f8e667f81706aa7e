"""The descent, on a made-up design of many functions, each with switches of its own."""

import math

from dse.build.candidate import Candidate
from dse.samplers.grid import Grid
from dse.samplers.proposer import Proposer
from tests.support.lab import space_of

WORK = {f"f{number}": 9000 / (1 + number) for number in range(12)}


def switches(named):
    found = {}
    for name in WORK:
        own = {"functions": [name]} if named else {}
        found[f"{name}_lanes"] = {"values": [1, 2, 4], "default": 1, **own}
        found[f"{name}_banks"] = {"when": f"{name}_lanes > 1", **own}
        found[f"{name}_decoy"] = own
    return found


def measured(values):
    """Lanes pay only with banks, and a decoy never does."""
    times = {
        name: work / (values[f"{name}_lanes"] if values[f"{name}_banks"] else 1)
        for name, work in WORK.items()
    }
    areas = {name: 500 + 20 * values[f"{name}_lanes"] + 300 * values[f"{name}_decoy"] for name in WORK}
    wall, area = sum(times.values()), sum(areas.values())
    shares = {
        "cycles": {name: each / wall for name, each in times.items()},
        "areas": {"lut": {name: each / area for name, each in areas.items()}},
    }
    return {"wall_us": wall, "area": area, "lut": area, "lap": wall * area}, shares


def test_it_nears_the_best_of_36_switches_in_20_builds(tmp_path):
    space = space_of(switches(named=True), tmp_path)
    proposer = Proposer(Grid(space, [3.3]), "guided", seed=0, trials=20, limits={"lut": 1e6})
    proposer.recall(Candidate(space.variant(), 3.3), *measured(space.variant().values))
    lowest = math.inf
    for _ in range(19):
        candidate = proposer.propose()
        row, shares = measured(candidate.variant.values)
        proposer.observe(candidate, row, shares)
        lowest = min(lowest, row["lap"])
    best = space.variant(
        {f"{name}_{key}": value for name in WORK for key, value in (("lanes", 4), ("banks", True))}
    )
    assert lowest < 1.25 * measured(best.values)[0]["lap"] < measured(space.variant().values)[0]["lap"] / 2


def test_only_a_design_that_names_its_functions_has_one(tmp_path):
    proposer = Proposer(
        Grid(space_of(switches(named=False), tmp_path), [3.3]), "guided", seed=0, trials=9, limits={}
    )
    assert proposer.study.sampler._descent is None
