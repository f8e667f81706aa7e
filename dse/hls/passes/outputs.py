"""Keeps the top from reading its `out` arguments.

C may read back what it has written. Through the port, that would make the caller's memory a working memory
which no figure counts, so the core gets a copy of its own.
"""

from __future__ import annotations

from collections.abc import Collection

from dse.hls.ir.regions import Module
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.storage import Memory, Registers, register_variables
from dse.hls.ir.values import Node, Variable


class _Unread(Rewriter):
    def __init__(self, ports: set[Variable]) -> None:
        super().__init__()
        self._ports = ports

    def visit(self, node: Node) -> Node:
        return self.builder.false if node.op == "read" and node.attr in self._ports else super().visit(node)


def forget_register_outputs(top: Module, outputs: Collection[int]) -> None:
    """The top works on a copy of an argument in registers already. That of an output starts from nothing."""
    targets = [parameter.target for at, parameter in enumerate(top.parameters) if at in outputs]
    ports = set(register_variables(each for each in targets if isinstance(each, Registers)))
    for block in top.blocks():
        if ports and not ports.isdisjoint(block.reads()):
            _Unread(ports).rewrite(block)


def mirror_memory_outputs(top: Module, outputs: Collection[int]) -> None:
    """After binding, which tells what the callees read."""
    for at, (name, _, memory) in enumerate(top.parameters):
        if at in outputs and isinstance(memory, Memory) and any(bank.reading for bank in memory.banks):
            memory.is_mirrored = True
            for bank in memory.banks:
                bank.masked = memory.lanes > 1  # The port has an enable for each lane.
            top.warn(
                top.where,
                f"the C reads its output '{name}', so the core holds a copy of it. Vitis HLS would read the "
                "caller's memory, which its backend refuses. Work in a local array, or declare it inout.",
            )
