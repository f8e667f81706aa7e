"""The pragmas that split an array parameter, wherever it is passed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dse.csource.outline import Function, find_calls
from dse.csource.pragmas import find_pragmas


class Split(NamedTuple):
    reshaped: bool
    kind: str
    factor: int | None
    """None if it is not written as a number."""


def find_splits(functions: Sequence[Function], owner: Function, name: str, depth: int = 0) -> Iterator[Split]:
    """Those on a parameter, and on the parameters that it is passed to."""
    for pragma in find_pragmas(owner.body, "ARRAY_PARTITION", "ARRAY_RESHAPE"):
        if re.match(rf"{name}\b", pragma.values.get("variable", "")):
            kind, factor = (
                min(pragma.words & {"cyclic", "block"}, default="complete"),
                pragma.values.get("factor", ""),
            )
            yield Split(pragma.name == "ARRAY_RESHAPE", kind, int(factor) if factor.isdecimal() else None)
    calls = list(find_calls(owner.body))
    for callee in functions if depth < len(functions) else ():
        passed = {
            at
            for called, given in calls
            if called == callee.name
            for at, each in enumerate(given)
            if each == name
        }
        for at in passed & set(range(len(callee.parameters))):
            yield from find_splits(functions, callee, callee.parameter_names[at], depth + 1)
