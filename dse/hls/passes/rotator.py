"""A barrel rotator, built only as far as its outputs are asked for."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from dse.hls.ir.builder import Builder
from dse.hls.ir.values import Node

Column = Callable[[int], Node | None]
"""A value for each position; None where any value will do."""


def rotated(builder: Builder, source: Column, count: int, amount: Node, forward: bool) -> Column:
    """Position p gets `source((p + amount) % count)` if forward, else `source((p - amount) % count)`.

    The small steps lie on the side that has few positions in use, which keeps a narrow window cheap.
    """
    bits = list(range((count - 1).bit_length()))
    order = bits if forward else bits[::-1]

    @cache
    def stage(level: int, position: int) -> Node | None:
        if level == len(order):
            return source(position)
        turn = builder.bit(amount, order[level])
        step = (1 if forward else -1) << order[level]
        moved = None if turn.constant == 0 else stage(level + 1, (position + step) % count)
        kept = None if turn.constant == 1 else stage(level + 1, position)
        return builder.select(turn, moved, kept) if moved and kept else moved or kept

    return lambda position: stage(0, position)
