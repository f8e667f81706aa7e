"""The column `limits`: a row's budget, as in `lut=15000;dsp=16`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from dse.measurements import MORE_IS_BETTER


def sense(measure: str) -> int:
    """A figure or a limit times this is better, or tighter, where it is less."""
    return -1 if measure in MORE_IS_BETTER else 1


def tightest(measure: str, *limits: float) -> float:
    return min(limits, key=lambda limit: sense(measure) * limit)


def breaks(measure: str, figure: float, limit: float) -> bool:
    return sense(measure) * figure > sense(measure) * limit


def limits_text(limits: Mapping[str, float]) -> str | None:
    return ";".join(f"{name}={most:.12g}" for name, most in limits.items()) or None


def limits_in(reasons: Iterable[str]) -> str | None:
    """For a table that lacks the column: those that some row broke, which are all that shaped its fronts."""
    found = re.findall(r"(\w+) \d+ is over the limit of (\d+)", " ".join(reasons))
    return limits_text({name: int(most) for name, most in found})


def read_limits(cell: object) -> dict[str, float]:
    """Raises ValueError for text that `limits_text` did not write."""
    pairs = (each.split("=") for each in cell.split(";")) if isinstance(cell, str) else ()
    return {name: float(most) for name, most in pairs}


def shared_limits(cells: Iterable[object]) -> dict[str, float]:
    """Those that all of the rows were held to."""
    budgets = [read_limits(cell) for cell in dict.fromkeys(cells)]
    shared = (name for budget in budgets[:1] for name in budget if all(name in each for each in budgets))
    return {name: sense(name) * max(sense(name) * each[name] for each in budgets) for name in shared}


def tightened(cell: object, more: Mapping[str, float]) -> str | None:
    own = read_limits(cell)
    return limits_text(own | {name: tightest(name, most, own.get(name, most)) for name, most in more.items()})
