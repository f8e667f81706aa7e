"""Settles which ports of each bank are read and written, and so what kind of memory it is."""

from __future__ import annotations

from dse.hls.ir.access import predicates_of
from dse.hls.ir.regions import Module


def bind(module: Module) -> None:
    for block in module.blocks():
        for access, port in block.schedule.ports.items():
            if access.op == "load":
                access.attr.bank.reading.add(port)
            elif access.op == "store":
                bank = access.attr.bank
                bank.writing.add(port)
                bank.masked |= (
                    len(access.attr.lanes) < bank.memory.lanes or len(set(predicates_of(access))) > 1
                )
    for call in module.calls():
        for view, memory in call.memories.items():
            for theirs, ours in zip(view.banks, memory.banks, strict=True):
                ours.reading |= theirs.reading
                ours.writing |= theirs.writing
                ours.masked |= theirs.masked
