"""What a plot or a table must say of its figures, if it is to stand alone."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from dse.analysis.fronts import Comparison
from dse.analysis.limits import shared_limits
from dse.analysis.measures import HEADERS
from dse.analysis.metrics import borrows_delays
from dse.analysis.numbers import readable

_AREA_DEFINITIONS = {
    "equivalent": "in LUT equivalents: max(LUT, FF/2) + 100 DSP + 150 BRAM18 + 2,400 URAM",
    "lut": "in LUTs",
    "utilization": "the largest share that any resource takes of the part",
}
_RESOURCES = {
    "netlist": "counted after logic synthesis",
    "route": "counted after routing",
}


def describe_area(metric: str) -> str:
    return f"Area is {_AREA_DEFINITIONS[metric]}."


def describe_targets(rows: pd.DataFrame) -> str:
    low, high = rows["target_clock_ns"].min(), rows["target_clock_ns"].max()
    return f"{low:g} ns" if low == high else f"{low:g} to {high:g} ns"


def describe_limits(cells: Iterable[object]) -> str:
    """From the column `limits`. Empty where only the part's size limits the rows."""
    return ", ".join(f"{readable(most)} {HEADERS[name]}" for name, most in shared_limits(cells).items())


def describe_routing(stage: str) -> str:
    """For a plot, which has no room for `describe_stage`."""
    if stage == "route":
        return "routed"
    return "not routed" if stage in _RESOURCES else "resources estimated, not routed"


def describe_stage(stage: str) -> str:
    """What that stage's resources and clocks are."""
    resources = f"Resources are {_RESOURCES.get(stage, 'estimated, before logic synthesis')}."
    if stage == "route":
        return f"{resources} The clock is routed: the target, or the period achieved where that is slower."
    basis = "synthesis" if stage == "netlist" else "the schedule"
    return (
        f"{resources} The clock is not routed: the target, or the estimate from {basis} where that is slower."
    )


def describe_scope(comparison: Comparison) -> str:
    """Sentences on what bounds or qualifies its front. Empty where nothing does."""
    basis, sentences = comparison.basis, []
    if budget := describe_limits(comparison.rows["limits"]):
        sentences.append(f"Limits: {budget}.")
    reached, searched = (rows["variant"].nunique() for rows in (comparison.rows, comparison.searched))
    if reached < searched:
        sentences.append(f"This stage has only {reached:,} of the {searched:,} variants.")
    if borrows_delays(basis.backend, basis.stage, basis.part):
        sentences.append("The delays are another part's.")
    return " ".join(sentences)
