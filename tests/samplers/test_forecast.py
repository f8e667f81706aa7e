"""The forecast of a design in which one switch inlines a function into its caller."""

import numpy as np
import pytest

from dse.samplers.grid import Grid
from dse.samplers.guided.forecast import Observation, SumOfShares
from tests.support.lab import space_of

WALL, AREA = 1000, 5000


def built(position):
    shares = {"top": 1.0} if position[0] else {"top": 0.02, "callee": 0.98}
    return Observation(position, np.log([WALL, AREA]), -3, {"cycles": shares, "areas": {"lut": shares}}, 3.3)


def test_a_function_is_forecast_by_the_switch_that_has_decided_whether_it_is_there(tmp_path):
    grid = Grid(space_of({"inline": {}, **{f"decoy{at}": {} for at in range(12)}}, tmp_path), [3.3])
    random = np.random.default_rng(0)
    positions = np.column_stack([random.integers(2, size=(40, 13)), np.zeros(40, dtype=int)])
    model = SumOfShares(grid, random, None)
    model.fit([built(tuple(each)) for each in positions.tolist()])
    # Each of these is most like a build that has the other set of functions.
    positions[:, 0] ^= 1
    walls, areas = np.exp(np.median(model.predict(positions).objectives, axis=1))
    assert walls == pytest.approx(WALL, rel=0.2)
    assert areas == pytest.approx(AREA, rel=0.2)
