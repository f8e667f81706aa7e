"""The samplers on a made-up landscape, whose best point is known by enumeration."""

import itertools
import math
import statistics

import pytest
import yaml

from dse.config import load_config
from dse.search.candidate import Candidate
from dse.search.grid import Grid
from dse.search.proposer import Proposer

LANES = [1, 2, 4, 8, 16, 32, 64, 128]
SWITCHES = {
    "swap": {},
    "lanes": {"values": LANES, "default": 1},
    "other_lanes": {"values": LANES[:6], "default": 1},
    "banks": {"values": ["none", "cyclic", "copies"], "default": "none", "when": "lanes > 1"},
    **{name: {} for name in ("pipeline", "fuse", "share", "registers", "decoy")},
}
PAPER = {"swap": True, "lanes": 128, "banks": "copies", "pipeline": True, "decoy": True}


def measure(v):
    parallel = v["lanes"] if v["swap"] and v["banks"] != "none" else min(v["lanes"], 2)
    wall = 5000 / parallel * (1 if v["pipeline"] else 3) + 400 / v["other_lanes"]
    wall += (40 if v["fuse"] else 90) + (10 if v["registers"] else 60)
    area = 3000 + v["lanes"] * (160 if v["banks"] == "copies" else 90) * (1 if v["share"] else 2)
    area += 150 * v["other_lanes"] + 2500 * v["registers"] + 900 * v["decoy"]
    return {"wall_us": wall, "area": area, "lut": area, "lap": wall * area}


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    folder = tmp_path_factory.mktemp("landscape")
    manifest = {
        "format": 1,
        "operations": {"f": {"arguments": {"r": {"length": 1, "direction": "out"}}}},
        "switches": {name: {"kind": "code", "description": name, **rest} for name, rest in SWITCHES.items()},
    }
    (folder / "design.yaml").write_text(yaml.safe_dump(manifest))
    (folder / "main.c.j2").touch()
    return load_config(folder).space("f")


def lowest_lap(limit):
    values = (rest.get("values", [False, True]) for rest in SWITCHES.values())
    rows = (measure(dict(zip(SWITCHES, each, strict=True))) for each in itertools.product(*values))
    return min(row["lap"] for row in rows if row["lut"] <= limit)


def search(space, sampler, seed, limit):
    proposer = Proposer(Grid(space, [3.3]), sampler, seed=seed, trials=40, limits={"lut": limit})
    rows = []
    for preset in ({}, PAPER):
        variant = space.variant(preset)
        rows.append(measure(variant.values))
        proposer.recall(Candidate(variant, 3.3), rows[-1])
    while len(rows) < 40:
        candidate = proposer.propose()
        rows.append(measure(candidate.variant.values))
        proposer.observe(candidate, rows[-1])
    return [row for row in rows if row["lut"] <= limit]


def front_size(rows):
    size, fastest = 0, math.inf
    for row in sorted(rows, key=lambda row: (row["area"], row["wall_us"])):
        size += row["wall_us"] < fastest
        fastest = min(fastest, row["wall_us"])
    return size


@pytest.mark.parametrize("limit", [200_000, 6000])
def test_the_default_sampler_nears_the_best_lap_in_40_of_thousands(space, limit):
    assert space.count() > 8000
    best = lowest_lap(limit)

    def regret(rows):
        return min(row["lap"] for row in rows) / best

    guided = [search(space, "guided", seed, limit) for seed in range(3)]
    assert statistics.median(map(regret, guided)) < 1.05
    assert min(map(front_size, guided)) >= 5
    assert statistics.median(regret(search(space, "random", seed, limit)) for seed in range(3)) > 1.1
