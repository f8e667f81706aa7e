"""Tables whose rows name what a unit is doing, and the reads of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from dse.hls.ir.regions import Block
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Node

JobTables = Mapping[str, Sequence[str]]
"""By a table's name, the name of each row."""

_TABLE = re.compile(r"\b(\w+_JOBS)\s*\[[^\]]*\]\s*=\s*\{[^\n]*\n(.*?)\n\s*\};", re.DOTALL)
_COMMENTED_ROW = re.compile(r"\s*[^\s/\[].*?(?:/\*(.*)\*/|//(.*))\s*")


def find_job_tables(sources: Iterable[str]) -> JobTables:
    tables = {}
    for name, body in (found for text in sources if "_JOBS" in text for found in _TABLE.findall(text)):
        rows = filter(None, map(_COMMENTED_ROW.fullmatch, body.split("\n")))
        tables[name] = [re.sub(r"^\d+: ", "", (row[1] or row[2] or "").strip()) for row in rows]
    return tables


def _table_of(memory: Memory, tables: JobTables) -> str | None:
    """Each member of a struct is a memory of its own. It serves if its address is the row."""
    if memory.kind != "rom" or len(memory.banks) > 1 or memory.depth != memory.dims[0]:
        return None
    named = (name for name in tables if f"{memory.name}_".startswith(f"{name}_"))
    return next((name for name in named if len(tables[name]) == memory.depth), None)


def job_reads(block: Block, tables: JobTables) -> dict[Node, str]:
    """The block's loads from such tables, with the table's name."""
    loads = (node for node in block.schedule.ports if node.op == "load") if tables else ()
    return {load: name for load in loads if (name := _table_of(load.attr.bank.memory, tables))}


def only_kept(block: Block, loads: Iterable[Node]) -> bool:
    """Whether what they read goes into variables, and the block computes nothing with it."""
    read = set(loads)
    for node in block.nodes():
        if not read.isdisjoint(node.args):
            if node.op != "lane" and not node.is_wiring:
                return False
            read.add(node)
    return True
