"""Schedules every block, and finds the smallest II of each pipeline with the reason why it is no smaller."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from dse.csource.errors import CompileError
from dse.hls.ir.regions import Block, Loop, Module, Region, Schedule, sequences, written_in
from dse.hls.ir.values import Node
from dse.hls.passes.graph import Graph
from dse.hls.passes.placement import Miss, Placement
from dse.hls.passes.sharing import shared_multipliers
from dse.hls.target import Target

_MAX_II = 1 << 20


def schedule(module: Module, target: Target) -> None:
    _add_boundary_states(module)
    loops = {loop.header: loop for loop in module.loops()}
    for block in module.blocks():
        loop = loops.get(block)
        graph = Graph(block, loop, target, module.multiplier_limit)
        placement = _pipeline(graph, loop) if loop and loop.ii_target else Placement(graph, None)
        block.schedule = Schedule(
            length=placement.length,
            times=placement.times,
            latencies={node: cost.latency for node, cost in graph.costs.items() if cost and cost.latency},
            ports=placement.ports,
            pools={node: pool.name for node, pool in placement.pools.items()},
            write_times={variable: placement.times[write] for variable, write in graph.writes.items()},
            test_time=placement.times[graph.test] if graph.test else 0,
            relied_on=graph.dependences.relied_on,
            reads_old_word=target.technology.reads_old_word,
        )
    _fold_short_blocks(module)
    for loop in loops.values():
        if loop.misses_ii and not loop.ii_is_automatic:
            missed = f"II {loop.ii}, not the {loop.ii_target} asked for: {loop.ii_reason}"
            module.warn(loop.where, f"{module.function}/{loop.name}: {missed}")


def _add_boundary_states(module: Module) -> None:
    """A module starts in a state of its own, and ends in one that no callee or pipeline decides."""
    body = module.body
    if not body or not isinstance(body[0], Block):
        body.insert(0, Block())
    if not (isinstance(body[-1], Block) or _is_plain_loop(body[-1])):
        body.append(Block())


def _is_plain_loop(region: Region) -> bool:
    return isinstance(region, Loop) and not region.ii_target


def _fold_short_blocks(module: Module) -> None:
    """A few register writes need no state after a plain loop's exit test, or as the step of a loop."""
    for header, sequence in sequences(module):
        for position in range(1, len(sequence)):
            before, block = sequence[position - 1 : position + 1]
            if not isinstance(block, Block) or isinstance(before, Block) or block.schedule.length > 1:
                continue
            if block.choice or block.starts_call or block.schedule.ports:
                continue
            if not _is_plain_loop(before):
                # The region's last cycle may be writing, and so may the test of a branch with an empty arm.
                earlier = sequence[position - 2] if position > 1 else header
                busy = written_in([before, *([earlier] if isinstance(earlier, Block) else [])])
                is_step = header is not None and position == len(sequence) - 1
                if not is_step or not busy.isdisjoint(block.reads() | block.writes.keys()):
                    continue
            block.schedule.length = 0


def _resource_bounds(graph: Graph) -> Iterator[tuple[int, str]]:
    for bank, accesses in graph.dependences.by_bank.items():
        if bank.memory.may_be_copied:
            continue
        ports, stores = bank.memory.ports, sum(access.op == "store" for access in accesses)
        for count, kind, available in (
            (len(accesses), "accesses", {*ports.reads, *ports.writes}),
            (len(accesses) - stores, "reads", ports.reads),
            (stores, "writes", ports.writes),
        ):
            if count > len(available):
                array = (
                    f"'{bank.memory.name}'"
                    if len(bank.memory.banks) == 1
                    else f"a bank of '{bank.memory.name}'"
                )
                share = f"{len(available)} ports" if len(available) > 1 else "1 port"
                yield (
                    -(-count // len(available)),
                    f"ports: {count} {kind} of {array} share {share}, from {accesses[0].where} on",
                )
    products = [node for node in graph.order if node.op == "mul"]
    if graph.multiplier_limit and products:
        allowed = f"ALLOCATION allows {graph.multiplier_limit} for {len(products)} products"
        reason = f"multipliers: {allowed}, from {products[0].where} on"
        yield -(-len(products) // graph.multiplier_limit), reason


def _pipeline(graph: Graph, loop: Loop) -> Placement:
    asked = loop.ii_target or 1
    ii, reason = max(
        [(asked, "the pragma asks for it"), *_resource_bounds(graph)], key=lambda bound: bound[0]
    )
    too_small, best = ii - 1, None
    # Accesses that push each other round full ports may fit an II only at a depth that undoes its gain.
    deepest = 2 * Placement(graph, None).length if loop.ii_is_automatic and ii > 1 else _MAX_II
    while best is None or best[0] > too_small + 1:
        try:
            placement = Placement(graph, ii)
            if placement.length > deepest + ii:
                raise Miss(reason)
        except Miss as miss:
            too_small, reason = ii, miss.reason
            ii = (ii + best[0] + 1) // 2 if best else ii + miss.cycles
            if ii > _MAX_II:
                raise CompileError(loop.where, f"this loop cannot be pipelined: {reason}") from None
        else:
            # The first fit is mostly the smallest, so its neighbour is tried before the middle.
            best, ii = (ii, placement), (too_small + ii) // 2 if best else ii - 1
    loop.ii, loop.ii_reason = best[0], reason if best[0] > 1 else None
    ii, placement = best
    if pools := shared_multipliers(graph, ii):
        with suppress(Miss):  # A recurrence leaves its products no time to wait for their turn.
            placement = Placement(graph, ii, pools=pools)
    return _with_late_loads(graph, ii, placement)


def _with_late_loads(graph: Graph, ii: int, early: Placement) -> Placement:
    """A load that comes long before its use costs pipeline registers, so move it if that costs no cycle."""
    first_use: dict[Node, int] = {}
    for node in reversed(graph.order):
        if (time := early.times.get(node, first_use.get(node))) is not None:
            for arg in graph.inputs[node]:
                first_use[arg] = min(first_use.get(arg, time), time)
    for lead in (1, 2):
        floors = {
            node: first_use[node] - lead
            for node in graph.order
            if node.op == "load" and first_use.get(node, 0) - lead > early.times[node]
        }
        if not floors:
            break
        try:
            late = Placement(graph, ii, floors, early.pools)
        except Miss:
            continue
        if late.length <= early.length:
            return late
    return early
