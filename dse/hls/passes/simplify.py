"""Rebuilds each block with the narrowed ranges, and spares it the accesses whose outcome it knows.

A load takes the value of an earlier load or store of the same element, and two stores to one element
become one.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from dse.hls.ir.access import address_key
from dse.hls.ir.regions import Module
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Node

Offsets = tuple[int, ...]


@dataclass
class _Known:
    values: dict[object, dict[Offsets, tuple[Node, Node]]] = field(default_factory=dict)
    """By an index's run-time and constant parts: a condition, and the element's value under it."""
    unread_terms: object = None
    unread: dict[Offsets, Node] = field(default_factory=dict)
    """Stores that nothing since can have seen or overwritten."""


def simplify(module: Module) -> None:
    for block in module.blocks():
        _Forwarder().rewrite(block)


def _implies(condition: Node, other: Node) -> bool:
    while condition is not other and condition.op == "and":
        if other is condition.args[1]:
            return True
        condition = condition.args[0]
    return condition is other or other.constant == 1


class _Forwarder(Rewriter):
    def __init__(self) -> None:
        super().__init__()
        self._known: dict[Memory, _Known] = defaultdict(_Known)

    def visit(self, node: Node) -> Node:
        if node.op not in ("get", "put"):
            return super().visit(node)
        args = self.new_args(node)
        if args[0].constant == 0:
            return self.builder.false
        known = _Known() if node.attr.volatile else self._known[node.attr]
        terms, offsets = address_key(node.attr, tuple(args[1 if node.op == "get" else 2 :]))
        before = known.values.get(terms, {}).get(offsets)
        if node.op == "get" and before and _implies(args[0], before[0]):
            return before[1]
        if known.unread_terms != terms:
            known.unread_terms, known.unread = terms, {}
        earlier = known.unread.pop(offsets, None)
        if node.op == "get":
            made = self.builder.copy(node, args)
            known.values.setdefault(terms, {})[offsets] = args[0], made
            return made
        builder = self.builder
        if earlier:
            self.stores.remove(earlier)
            args[:2] = (
                builder.or_(earlier.args[0], args[0]),
                builder.select(args[0], args[1], earlier.args[1]),
            )
            args[2:] = self._shared_indices(earlier, args)
        known.values = {terms: known.values.get(terms, {})}
        if before and before[0].constant == 1:
            known.values[terms][offsets] = builder.true, builder.select(args[0], args[1], before[1])
        else:
            known.values[terms][offsets] = args[0], args[1]
        made = known.unread[offsets] = builder.copy(node, args)
        self.stores.append(made)
        return made

    def _shared_indices(self, earlier: Node, args: list[Node]) -> list[Node]:
        """An index is right only under its own store's condition, which may have narrowed it."""
        pairs = zip(earlier.args[2:], args[2:], strict=True)
        return [self.builder.select(earlier.args[0], old, new) for old, new in pairs]
