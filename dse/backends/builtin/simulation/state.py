"""The registers and memories of a simulated core after a call and a reset, and where two runs differ."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from dse.backends.builtin.simulation.building import ModelError
from dse.backends.builtin.simulation.harness import CORE, WRAPPER
from dse.kernel import Case

RESET_CYCLES = 16
"""A register that loads in every cycle is judged by what it holds after these."""
_FILE = "state.txt"
STATE_REQUEST = {"RTL_STATE_FILE": _FILE, "RTL_RESET_CYCLES": str(RESET_CYCLES)}
"""The environment in which support/driver.cpp writes the state."""

Groups = Sequence[Sequence[Case]]
State = Mapping[str, Sequence[str]]
"""By its path below the top module, the words of each memory and the one word of each register."""


class Residue(NamedTuple):
    cases: tuple[str, str]
    """The first two of a group that left different states."""
    words: Mapping[str, Sequence[int]]
    """By path, the words that differ anywhere in that group."""


def read_state(folder: Path, file: str = _FILE) -> State:
    state = {}
    for line in (folder / file).read_text(encoding="utf-8").splitlines():
        name, *words = line.split("\t")
        state[name.partition(f"{WRAPPER}.")[2].removeprefix(f"{CORE}.") or name] = words
    (folder / file).unlink()
    if not state:
        raise ModelError("the simulator shows none of the core's registers, so the wipe cannot be checked")
    return state


def find_residue(cases: Sequence[Case], states: Sequence[State]) -> Residue | None:
    other = next((case for case, state in zip(cases, states, strict=True) if state != states[0]), None)
    if other is None:
        return None
    differing = {
        path: [at for at, word in enumerate(words) if any(state[path][at] != word for state in states)]
        for path, words in sorted(states[0].items())
    }
    return Residue((cases[0].name, other.name), {path: words for path, words in differing.items() if words})
