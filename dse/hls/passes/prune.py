"""Removes writes that nothing reads, then blocks that do nothing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from dse.hls.ir.regions import Block, Branch, Call, Loop, Module, Region, inner_sequences, sequences
from dse.hls.ir.values import Node, Variable


@dataclass
class _Needs:
    """What one block is found to need so far. It only grows, so no node is visited twice."""

    writes: set[Variable] = field(default_factory=set)
    reads: set[Variable] = field(default_factory=set)
    seen: set[Node] = field(default_factory=set)

    def visit(self, roots: Iterable[Node]) -> None:
        pending = list(roots)
        while pending:
            node = pending.pop()
            if node not in self.seen:
                self.seen.add(node)
                pending += node.args
                if node.op == "read":
                    self.reads.add(node.attr)


def prune(module: Module) -> None:
    needs: dict[Block, _Needs] = defaultdict(_Needs)
    # Kept between visits. Finding it afresh would take two rounds of each loop per round of the one around.
    carried: dict[Loop, set[Variable]] = defaultdict(set)

    def before_block(block: Block, live: set[Variable]) -> set[Variable]:
        found = needs[block]
        added = {each for each in block.writes if each in live or each.volatile} - found.writes
        found.writes |= added
        found.visit([*block.essential_roots(), *(block.writes[variable] for variable in added)])
        return (live - block.writes.keys()) | found.reads

    def before(sequence: list[Region], live: set[Variable]) -> set[Variable]:
        for region in reversed(sequence):
            if isinstance(region, Block):
                live = before_block(region, live)
            elif isinstance(region, Call):
                held = region.instance.inputs.values() if region.instance else ()
                live = (live - {region.result}) | region.variables() | set(held)
            elif isinstance(region, Loop):
                live = live | carried[region]
                while not (entering := before_block(region.header, before(region.rest, live))) <= live:
                    live = live | entering
                carried[region] = live
            else:
                live = set().union(*(before(inner, live) for inner in inner_sequences(region)))
        return live

    before(module.body, {*module.externals(), *module.lasting, *([module.result] if module.result else [])})
    for block in module.blocks():
        block.writes = {each: value for each, value in block.writes.items() if each in needs[block].writes}
    _remove_empty_regions(module)


def drop_unused(module: Module) -> None:
    """What the widths pass found to have no live bit."""
    for block in module.blocks():
        block.stores = [store for store in block.stores if store.live]
        block.writes = {
            each: value for each, value in block.writes.items() if each.live or each.kind == "external"
        }
        block.enables = {each: enable for each, enable in block.enables.items() if each in block.writes}
    _remove_empty_regions(module)


def _remove_empty_regions(module: Module) -> None:
    for _, sequence in sequences(module):
        for region in sequence:
            if isinstance(region, Branch) and not (region.then or region.otherwise):
                region.test.choice = None
        sequence[:] = [region for region in sequence if not _is_empty(region)]


def _is_empty(region: Region) -> bool:
    if isinstance(region, Branch):
        return region.test.choice is None
    return isinstance(region, Block) and not (region.writes or region.essential_roots() or region.starts_call)
