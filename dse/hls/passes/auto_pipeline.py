"""Automatic pipelining: a long innermost loop is pipelined, a short nest unrolled in its parent."""

from __future__ import annotations

from dse.hls.ir.regions import Block, Branch, Call, Loop, Module, Region, walk

_SHORT_TRIPS = 64
_MAX_UNROLLED_NODES = 20_000


def _is_free(loop: Loop) -> bool:
    return loop.ii_target is None and not loop.pipeline_off


def _unrolled_nodes(regions: list[Region], copies: int = 1) -> int | None:
    """None if they hold a call, or a nest that is not short."""
    total = 0
    for region in regions:
        if isinstance(region, Block):
            nodes: int | None = copies * len(region.nodes())
        elif isinstance(region, Branch):
            nodes = _unrolled_nodes([*region.then, *region.otherwise], copies)
        elif (
            isinstance(region, Loop) and _is_free(region) and 0 < copies * (region.trips or 0) < _SHORT_TRIPS
        ):
            nodes = _unrolled_nodes([region.header, *region.rest], copies * (region.trips or 0))
        else:
            return None
        if nodes is None:
            return None
        total += nodes
    return total


def _wraps_a_nest(loop: Loop) -> bool:
    """It holds only a loop that has loops inside, and so is flattened with that one."""
    inner = [region for region in loop.rest if not isinstance(region, Block)]
    if not loop.counters or len(inner) != 1 or not isinstance(inner[0], Loop) or not inner[0].rest:
        return False
    return not any(block.memories() for block in (loop.header, *loop.rest) if isinstance(block, Block))


def can_pipeline(loop: Loop) -> bool:
    """It holds short nests and no other region."""
    nodes = _unrolled_nodes([region for region in loop.rest if not isinstance(region, Block)])
    return _is_free(loop) and not _wraps_a_nest(loop) and nodes is not None and nodes <= _MAX_UNROLLED_NODES


def parents_to_pipeline(module: Module) -> set[object]:
    """Their statements, as with the next."""
    return {loop.source for loop in module.loops() if loop.source and loop.rest and can_pipeline(loop)}


def loops_with_calls(module: Module) -> set[object]:
    free = (loop for loop in module.loops() if loop.source and _is_free(loop))
    return {loop.source for loop in free if any(isinstance(region, Call) for region in walk(loop.rest))}


def pipeline_innermost(module: Module) -> None:
    for loop in module.loops():
        if _is_free(loop) and not loop.rest:
            loop.ii_target, loop.ii_is_automatic = 1, True
