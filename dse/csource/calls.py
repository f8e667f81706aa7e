"""Which functions a loop calls, read from the C, since no backend's report says."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from dse.csource.lexer import masked
from dse.csource.loops import find_loops
from dse.csource.outline import find_calls, find_functions


def _called(code: str) -> set[str]:
    return {name for name, _ in find_calls(code)}


class CallFinder:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self._callees = {each.name: _called(each.body) for each in find_functions(sources)}
        self._in_loops: dict[tuple[str, int], set[str]] = {}
        for file, text in sources.items():
            code = masked(text)
            for loop in find_loops(text):
                place = PurePosixPath(file).name, code.count("\n", 0, loop.start) + 1
                self._in_loops.setdefault(place, _called(code[loop.body_start : loop.body_end]))

    def reached_from(self, location: str | None) -> set[str]:
        """What the loop at `file:line` calls, directly or through other functions."""
        place = re.search(r"([^/:]+):(\d+)", location or "")
        pending = list(self._in_loops.get((place[1], int(place[2])), ())) if place else []
        reached: set[str] = set()
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += self._callees.get(name, ())
        return reached
