"""The knee of a sweep's front: its lowest LAP, past which 1% less time costs over 1% more area."""

from __future__ import annotations

from typing import Any

import pandas as pd

from dse.analysis.fronts import comparisons


def knee(table: pd.DataFrame, operation: str) -> pd.Series[Any] | None:
    """Its row at the last stage to which the search's own knee was taken. Vitis's comes before builtin's.

    A later stage that lacks that variant was confirmed before the search went on, and is passed over.
    """
    found = list(comparisons(table[table["operation"] == operation]))
    backend = "vitis" if any(each.basis.backend == "vitis" for each in found) else "builtin"
    bests = [
        (each, best) for each in found if each.basis.backend == backend and (best := each.best) is not None
    ]
    if not bests:
        return None
    searched = bests[0][1]["variant"]
    return [best for each, best in bests if searched in set(each.rows["variant"])][-1]
