"""Checks the rules that every pass must leave true. A failure is a bug of the compiler's."""

from __future__ import annotations

from dse.hls.ir.regions import Block, Branch, Loop, Module, sequences
from dse.hls.ir.values import Node


class BrokenInvariant(AssertionError):
    pass


def verify(module: Module, after: str) -> None:
    def require(holds: object, rule: str) -> None:
        if not holds:
            raise BrokenInvariant(f"after {after}, in {module.function}: {rule}")

    owners: dict[Node, Block] = {}
    headers = {loop.header: loop for loop in module.loops()}
    for block in module.blocks():
        nodes = block.nodes()
        for node in nodes:
            require(node.op == "const" or owners.setdefault(node, block) is block, "a node is in two blocks")
            require(all(arg.id < node.id for arg in node.args), "a node comes before its argument")
        reads = [node.attr for node in nodes if node.op == "read"]
        require(len(reads) == len(set(reads)), "a block reads a variable through two nodes")
        require(
            {node for node in nodes if node.op in ("put", "store")} == set(block.stores),
            "a store is not listed",
        )
        require(all(each.kind != "input" for each in block.writes), "an input is written")
        require((block.stay is not None) == (block in headers), "only a loop's header has a loop test")
        require(not (block.stay and block.stay.loaded), "a loop test reads memory")
        if block.schedule.times:
            require(
                _is_in_order(block, nodes, headers.get(block)),
                "an operation is scheduled before its inputs, or on a busy port",
            )
    require(not any(loop.ii_target and loop.rest for loop in headers.values()), "a pipeline holds regions")
    for header, sequence in sequences(module):
        for before, region in zip([header, *sequence], sequence, strict=False):
            require(not isinstance(region, Branch) or region.test is before, "a branch has lost its test")


def _is_in_order(block: Block, nodes: list[Node], loop: Loop | None) -> bool:
    schedule = block.schedule
    ready: dict[Node, int] = {}
    for node in nodes:
        inputs = max((ready.get(arg, 0) for arg in node.args if arg.live), default=0)
        if node.live and schedule.times.get(node, inputs) < inputs:
            return False
        ready[node] = schedule.times.get(node, inputs) + schedule.latencies.get(node, 0)
    ii = loop.ii if loop else None
    slots = [
        (
            schedule.pools[node] if node.op == "mul" else node.attr.bank,
            port,
            schedule.times[node] % (ii or schedule.length),
        )
        for node, port in schedule.ports.items()
    ]
    writes_wait = all(
        schedule.write_times[variable] >= max(ready[value] if value.live else 0, schedule.test_time)
        for variable, value in block.writes.items()
    )
    return writes_wait and len(slots) == len(set(slots))
