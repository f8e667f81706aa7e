"""The intermediate form as text, for `pqc-dse hls --dump`."""

from __future__ import annotations

from collections.abc import Iterator

from dse.hls.ir.regions import Block, Branch, Call, Loop, Module, Region
from dse.hls.ir.values import Node


def dump(module: Module) -> str:
    return "\n".join([f"module {module.function}", *_sequence(module.body, "  "), ""])


def _sequence(regions: list[Region], indent: str) -> Iterator[str]:
    inner = indent + "  "
    for region in regions:
        if isinstance(region, Block):
            yield f"{indent}block" + (f" of {region.schedule.length} cycles" if region.schedule.times else "")
            yield from (inner + line for line in _block(region))
        elif isinstance(region, Loop):
            yield f"{indent}loop {region.name}, trips {region.trips or '?'}" + (
                f", II {region.ii}" if region.ii else ""
            )
            yield from _sequence([region.header, *region.rest], inner)
        elif isinstance(region, Branch):
            yield from (f"{indent}then", *_sequence(region.then, inner))
            yield from (f"{indent}else", *_sequence(region.otherwise, inner))
        elif isinstance(region, Call):
            yield f"{indent}call {region.function}"
        else:
            for path in region.paths:
                yield from (f"{indent}in parallel", *_sequence(path, inner))


def _block(block: Block) -> Iterator[str]:
    names: dict[Node, str] = {}
    for node in block.nodes():
        names[node] = str(node.attr) if node.op == "const" else f"%{len(names)}"
        if node.op != "const":
            subject = getattr(getattr(node.attr, "bank", node.attr), "name", node.attr)
            words = [node.op, *([] if subject is None or node.op == "assume" else [str(subject)])]
            notes = [] if node.op in ("put", "store", "load") else [f"[{node.facts.lo}, {node.facts.hi}]"]
            notes += [f"cycle {block.schedule.times[node]}"] if node in block.schedule.times else []
            yield " ".join([names[node], "=", *words, *(names[arg] for arg in node.args), " ;", *notes])
    for variable, value in block.writes.items():
        enable = block.enables.get(variable)
        yield f"{variable.name} <= {names[value]}" + (f" if {names[enable]}" if enable else "")
    yield from (
        f"{role} {names[node]}" for role, node in (("stay", block.stay), ("choose", block.choice)) if node
    )
