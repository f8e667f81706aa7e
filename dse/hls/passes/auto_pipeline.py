"""Vitis's automatic pipelining: a long innermost loop is pipelined, a short one unrolled in its parent."""

from __future__ import annotations

from dse.hls.ir.regions import Block, Loop, Module

_SHORT_TRIPS = 64
_MAX_UNROLLED_NODES = 20_000


def _is_free(loop: Loop) -> bool:
    return loop.ii_target is None and not loop.pipeline_off


def parents_to_pipeline(module: Module) -> set[object]:
    """The statements of the loops that hold short innermost loops and no other region."""
    chosen = set()
    for loop in module.loops():
        inner = [region for region in loop.rest if not isinstance(region, Block)]
        short = [
            (each.trips or 0) * len(each.header.nodes())
            for each in inner
            if isinstance(each, Loop)
            and _is_free(each)
            and not each.rest
            and 0 < (each.trips or 0) < _SHORT_TRIPS
        ]
        if (
            loop.source
            and _is_free(loop)
            and inner
            and len(short) == len(inner)
            and sum(short) <= _MAX_UNROLLED_NODES
        ):
            chosen.add(loop.source)
    return chosen


def pipeline_innermost(module: Module) -> None:
    for loop in module.loops():
        if _is_free(loop) and not loop.rest:
            loop.ii_target, loop.ii_is_automatic = 1, True
