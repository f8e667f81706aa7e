"""Finds the part of a design that its cycle count, its timeline or a DEPENDENCE check depends on."""

from __future__ import annotations

from collections import defaultdict

from dse.hls.cycles.job_tables import JobTables, job_reads
from dse.hls.ir.access import predicates_of
from dse.hls.ir.regions import Block, Module
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Node, Variable

Item = Node | Variable | Memory


def checked_accesses(block: Block) -> list[Node]:
    relied_on = block.schedule.relied_on
    ports = block.schedule.ports if relied_on else ()
    return [node for node in ports if node.op != "mul" and node.attr.bank.memory in relied_on]


def control_slice(modules: list[Module], tables: JobTables) -> set[Item]:
    sources: dict[Item, list[Item]] = defaultdict(list)
    pending: list[Item] = []
    for module in modules:
        for block in module.blocks():
            pending += [node for node in (block.stay, block.choice) if node]
            for access in (*checked_accesses(block), *job_reads(block, tables)):
                pending += (access.args[0], *predicates_of(access))
            for variable, value in (*block.writes.items(), *block.enables.items()):
                sources[variable].append(value)
            for store in block.stores:
                sources[store.attr.bank.memory].append(store)
        for call in module.calls():
            for theirs, ours in call.bindings():
                sources[theirs].append(ours)
                sources[ours] += [] if theirs.kind == "input" else [theirs]
            if call.result and call.callee.result:
                sources[call.result].append(call.callee.result)
    found: set[Item] = set()
    while pending:
        item = pending.pop()
        if item in found or (isinstance(item, Node) and not item.live):
            continue
        found.add(item)
        if not isinstance(item, Node):
            pending += sources.get(item, ())
        elif item.op == "load":
            pending += (item.args[0], item.attr.bank.memory)
        else:
            pending += [item.attr] if item.op == "read" else item.args
    return found
