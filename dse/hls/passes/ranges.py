"""Narrows each register and memory to the range of what is written to it."""

from __future__ import annotations

from collections import defaultdict

from dse.hls.ir.regions import Module
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Facts, Node, Variable


def narrow_ranges(module: Module) -> None:
    written: dict[Variable | Memory, list[Facts]] = defaultdict(list)
    for block in module.blocks():
        for variable, value in block.writes.items():
            written[variable] += _new_values(variable, value)
        for store in block.stores:
            written[store.attr].append(store.args[1].facts)
    for memory in module.memories:
        if memory.is_lasting:
            written[memory] += [Facts(value, value, value) for value in set(memory.contents)]
    for variable in module.lasting:
        assert variable.first is not None
        written[variable].append(Facts.of(variable.first, variable.first))
    for call in module.calls():
        if call.result and call.instance and call.callee.result:
            written[call.result].append(call.callee.result.facts)
    for holder, values in written.items():
        if holder.kind == "local" and not holder.shared:
            holder.stored = Facts.union(values).narrowed(holder.declared)


def _new_values(variable: Variable, value: Node) -> list[Facts]:
    """Keeping its own value adds nothing to a variable's range."""
    found, seen, pending = [], set(), [value]
    while pending:
        node = pending.pop()
        if node.op == "select" and node not in seen:
            seen.add(node)
            pending += node.args[1:]
        elif node.op != "select" and node.variable_read() is not variable:
            found.append(node.facts)
    return found
