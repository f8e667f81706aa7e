"""Which functions a loop calls, read from the C, since no backend's report says."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from dse.backends.vitis.loops import find_loops
from dse.designs.c_text import masked

_CALL = re.compile(r"\b([A-Za-z_]\w*)\s*\(")
_HEAD = re.compile(r"(\w+)\s*\([^()]*(?:\([^()]*\)[^()]*)*\)\s*$")


def _function_bodies(code: str) -> Iterator[tuple[str, str]]:
    depth = opened = closed = 0
    for brace in re.finditer(r"[{}]", code):
        depth += 1 if brace[0] == "{" else -1
        if brace[0] == "{" and depth == 1:
            opened = brace.start()
        elif depth == 0:
            if head := _HEAD.search(code[closed:opened].rpartition(";")[2]):
                yield head[1], code[opened : brace.end()]
            closed = brace.end()


class CallFinder:
    def __init__(self, sources: Mapping[str, str]) -> None:
        self._callees: dict[str, set[str]] = {}
        self._in_loops: dict[tuple[str, int], set[str]] = {}
        for file, text in sources.items():
            code = masked(text)
            self._callees |= {name: set(_CALL.findall(body)) for name, body in _function_bodies(code)}
            for loop in find_loops(text):
                place = PurePosixPath(file).name, code.count("\n", 0, loop.start) + 1
                self._in_loops.setdefault(place, set(_CALL.findall(code[loop.body_start : loop.body_end])))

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
