"""Settles which ports of each bank are read and written, and so what kind of memory it is."""

from __future__ import annotations

from dse.hls.ir.regions import Module
from dse.hls.ir.storage import BLOCK_RAM_BITS, Bank


def bind(module: Module) -> None:
    for block in module.blocks():
        for access, port in block.schedule.ports.items():
            if access.op == "load":
                access.attr.bank.reading.add(port)
            elif access.op == "store":
                bank = access.attr.bank
                bank.writing.add(port)
                bank.masked |= len(access.attr.lanes) < bank.memory.lanes or len(set(access.args[1::2])) > 1
    for call in module.calls():
        for view, memory in call.memories.items():
            for theirs, ours in zip(view.banks, memory.banks, strict=True):
                ours.reading |= theirs.reading
                ours.writing |= theirs.writing
                ours.masked |= theirs.masked


def memory_style(bank: Bank) -> str:
    """`block`, `distributed` or `ultra`."""
    memory = bank.memory
    if memory.style:
        return "distributed" if memory.style == "logic" else memory.style
    is_large = memory.depth * memory.lanes * memory.width >= BLOCK_RAM_BITS
    return "block" if is_large or len(bank.writing) > 1 else "distributed"
