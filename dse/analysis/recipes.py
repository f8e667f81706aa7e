"""Says what a variant is, by the fewest switches that make it from a preset."""

from __future__ import annotations

from typing import Any

import pandas as pd

from dse.analysis.fronts import Comparison
from dse.analysis.metrics import SWITCH_PREFIX
from dse.designs import value_text


def _values(row: pd.Series[Any]) -> dict[str, str]:
    """Of the switches that apply."""
    return {
        str(name).removeprefix(SWITCH_PREFIX): value_text(value.item() if hasattr(value, "item") else value)
        for name, value in row.dropna().items()
        if str(name).startswith(SWITCH_PREFIX)
    }


def describe_variant(row: pd.Series[Any], comparison: Comparison) -> str:
    """Such as `best with lanes=2, pipeline=true`, which is what --variant and --set would be given."""
    own = _values(row)
    presets = comparison.searched.dropna(subset="preset")
    starts = {each["preset"].split(";")[0]: _values(each) for _, each in presets.iterrows()}
    changes = {
        preset: [f"{name}={value}" for name, value in own.items() if theirs.get(name) != value]
        for preset, theirs in (starts or {"": {}}).items()
    }
    nearest = min(changes, key=lambda preset: len(changes[preset]))
    return " with ".join(filter(None, (nearest, ", ".join(changes[nearest]))))
