"""Turns a write that may keep the old value into a write with a clock enable."""

from __future__ import annotations

from dse.hls.ir.builder import Builder
from dse.hls.ir.regions import Block
from dse.hls.ir.values import Node, Variable


def extract_enables(block: Block, builder: Builder) -> None:
    """`builder` is the one that made the block's nodes."""
    for variable, value in list(block.writes.items()):
        enable, new = _changes(builder, variable, value, {})
        if new is None:
            del block.writes[variable]
        elif enable is not builder.true:
            block.writes[variable], block.enables[variable] = new, enable


def _changes(
    builder: Builder, variable: Variable, value: Node, found: dict[Node, tuple[Node, Node | None]]
) -> tuple[Node, Node | None]:
    """When `value` is not simply the variable's old one, and what it is then."""
    if value.variable_read() is variable:
        return builder.false, None
    if value.op != "select":
        return builder.true, value
    if value not in found:
        condition = value.args[0]
        (if_true, a), (if_false, b) = (_changes(builder, variable, arg, found) for arg in value.args[1:])
        enable = builder.or_(
            builder.and_(condition, if_true), builder.and_(builder.not_(condition), if_false)
        )
        found[value] = (
            (if_true if if_true is if_false else enable),
            builder.select(condition, a, b) if a and b else a or b,
        )
    return found[value]
