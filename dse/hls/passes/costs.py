"""How long each operation takes: in cycles, and in ns before and after its registers."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dse.hls.ir.products import DSP_LATENCY, multiplier_operands, partial_products
from dse.hls.ir.values import Node
from dse.hls.target import Target

_COMPARE_SHARE = 0.8
"""A comparator against an adder of its width, in the same reports as the delay tables."""


class Cost(NamedTuple):
    latency: int = 0
    before: float = 0.0
    after: float = 0.0
    merges: bool = False
    """Bitwise logic, which shares a LUT with the logic before it while the inputs fit."""


def _multiplier_cost(node: Node, target: Target, shared: bool) -> Cost:
    delays = target.delays
    a, b = multiplier_operands(node)
    count = len(partial_products(a, b, node.width, target))
    whole = delays.multiply_16 if count == 1 else delays.multiply_32 + delays.add(node.width) * (count > 4)
    latency = DSP_LATENCY if count == 1 or whole > target.budget_ns else 0
    if node.attr and node.attr.latency is not None:
        latency = node.attr.latency
    if shared:
        latency = DSP_LATENCY
    return Cost(latency, whole if latency < 2 else delays.dsp_stage)


def operation_cost(node: Node, target: Target, shared_multipliers: bool) -> Cost:
    op, delays = node.op, target.delays
    if op in ("load", "store"):
        before = after = delays.lut_ram
        if not (memory := node.attr.bank.memory).is_small:
            before, after = delays.block_ram_setup or delays.block_ram, delays.block_ram
        elif op == "load":
            before += delays.lut_ram_per_doubling * max(
                memory.address_width - target.technology.lut_inputs, 0
            )
        return Cost(1, before, after) if op == "load" else Cost(0, before)
    if op == "mul":
        return _multiplier_cost(node, target, shared_multipliers)
    if op in ("div", "rem"):
        return Cost(node.args[0].facts.width + 1)
    if op in ("add", "sub", "lt", "eq"):
        inputs = sum(arg.live.bit_count() for arg in node.args if arg.op != "const")
        if op in ("lt", "eq") and inputs > target.technology.lut_inputs:
            return Cost(0, _COMPARE_SHARE * delays.add(max(arg.facts.width for arg in node.args)))
        if op in ("add", "sub") and inputs > target.technology.lut_inputs:
            return Cost(0, delays.add(node.live.bit_count()))
        return Cost(0, delays.logic)
    if op in ("and", "or", "xor", "select"):
        return Cost(0, delays.logic, merges=True)
    return Cost()


def condition_delays(nodes: Sequence[Node], target: Target) -> dict[Node, float]:
    """For each select, the time that its condition takes to reach all the bits that it steers."""
    if not (per_doubling := target.delays.net_per_doubling):
        return {}
    selects, steered = [node for node in nodes if node.op == "select"], Counter[Node]()
    for select in selects:
        steered[select.args[0]] += select.live.bit_count()
    return {select: per_doubling * math.log2(steered[select.args[0]]) for select in selects}
