"""Says in the C's terms what a core that should wipe its secrets has left behind."""

from __future__ import annotations

import re
from collections.abc import Sequence

from dse.backends.builtin.simulation.state import Residue
from dse.hls import Design
from dse.hls.ir.storage import Bank

_MOST_PLACES = 12


def describe_residue(design: Design, residue: Residue) -> str:
    places: dict[str, str] = {}
    for path, words in residue.words.items():
        what, detail = _place(design, path, words)
        places.setdefault(what, f"{what} ({detail}{path})")
    # What the C can clear comes first: the other registers mostly hold copies of it.
    listed = [places[what] for what in sorted(places, key=lambda what: not what.startswith("'"))]
    more = [f"and {len(listed) - _MOST_PLACES} more"] * (len(listed) > _MOST_PLACES)
    first, second = residue.cases
    return (
        f"secrets stay behind: after ap_done and a reset, '{first}' and '{second}' leave different states. "
        f"The secrets show in {'; '.join([*listed[:_MOST_PLACES], *more])}. "
        "Overwrite each variable, then read each memory and run each loop once more on the cleared values"
    )


def _place(design: Design, path: str, words: Sequence[int]) -> tuple[str, str]:
    """What the C calls it, and for a memory which part of it."""
    by_name = {hardware.netlist.name: hardware for hardware in design.hardware.values()}
    hardware, (*instances, name) = design.hardware[design.top], path.split(".")
    for instance in instances:
        function = hardware.module.function
        cell = next((each for each in hardware.netlist.cells if each.name == instance), None)
        if hardware.module.blackbox or cell is None:
            return f"the Verilog of {function}", ""
        if bank := hardware.memory_cells.get(instance):
            if name == "words":
                return f"'{bank.memory.name}' in {function}", _elements(bank, words)
            return f"the output register of the memory '{bank.memory.name}' in {function}", ""
        if cell.module not in by_name:
            return f"a {instance.partition('_')[0]} in {function}", ""
        hardware = by_name[cell.module]
    function = hardware.module.function
    if found := re.fullmatch(r"(.+)_(reg|delay)(_\d+)?", name):
        return f"{'a pipeline register of ' * (found[2] == 'delay')}'{found[1]}' in {function}", ""
    return f"a register of {function}", ""


def _elements(bank: Bank, words: Sequence[int]) -> str:
    memory = bank.memory
    lanes = memory.elements[bank.number][words[0] * memory.lanes :][: memory.lanes]
    first = next((f", from element {at}" for at in lanes if at is not None), "")
    return f"{len(words)} word{'s' * (len(words) != 1)}{first}, of "
