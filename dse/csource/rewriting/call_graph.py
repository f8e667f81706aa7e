"""Who calls whom."""

from __future__ import annotations

from collections.abc import Mapping

from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast


def reach(trees: Mapping[str, Ast]) -> dict[str, set[str]]:
    """For each definition, the names that it calls, directly or not."""
    direct = {name: {call.name for call in summary_of(tree).calls} for name, tree in trees.items()}
    found = {}
    for name, callees in direct.items():
        reached, pending = set(callees), list(callees)
        while pending:
            new = direct.get(pending.pop(), set()) - reached
            reached |= new
            pending += new
        found[name] = reached
    return found


def recursion_groups(trees: Mapping[str, Ast]) -> dict[str, frozenset[str]]:
    """For each recursive function, those that it reaches and is reached by."""
    reached = reach(trees)
    return {
        name: frozenset(other for other in callees if name in reached.get(other, ()))
        for name, callees in reached.items()
        if name in callees
    }
