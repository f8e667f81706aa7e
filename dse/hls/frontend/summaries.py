"""Facts read off a piece of syntax. Programs share their syntax trees, and so they share these."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache

from pycparser import c_ast

from dse.hls.frontend.parse import KEPT_NODES, Ast

LOOPS = (c_ast.For, c_ast.While, c_ast.DoWhile)
STEPS = ("++", "--", "p++", "p--")


@dataclass
class Summary:
    """What a piece of syntax holds."""

    size: int = 0
    names: set[str] = field(default_factory=set)
    assigned: set[str] = field(default_factory=set)
    """Variables assigned by name, or whose address is taken."""
    addressed: set[str] = field(default_factory=set)
    calls: list[Ast] = field(default_factory=list)
    loops: list[Ast] = field(default_factory=list)
    jumps: set[type] = field(default_factory=set)
    """The kinds of jump that can leave it."""
    touches_memory: bool = False
    has_effects: bool = False
    fills_array: bool = False


@lru_cache(KEPT_NODES)
def summary_of(node: Ast) -> Summary:
    summary = Summary()
    if node is not None:
        _summarize(node, summary, frozenset())
    return summary


def _summarize(node: Ast, summary: Summary, caught: frozenset[type]) -> None:
    summary.size += 1
    kind = type(node)
    if kind is c_ast.ID:
        summary.names.add(node.name)
    elif kind is c_ast.Assignment or (kind is c_ast.UnaryOp and node.op in (*STEPS, "&")):
        target = node.lvalue if kind is c_ast.Assignment else node.expr
        summary.has_effects |= node.op != "&"
        if isinstance(target, c_ast.ID):
            summary.assigned.add(target.name)
            summary.addressed.update([target.name] if node.op == "&" else [])
    elif kind in (c_ast.ArrayRef, c_ast.StructRef) or (kind is c_ast.UnaryOp and node.op == "*"):
        summary.touches_memory = True
    elif kind is c_ast.FuncCall:
        summary.calls.append(node)
    elif kind in LOOPS:
        summary.loops.append(node)
        caught |= {c_ast.Break, c_ast.Continue}
    elif kind is c_ast.Switch:
        caught |= {c_ast.Break}
    elif kind in (c_ast.Break, c_ast.Continue, c_ast.Return) and kind not in caught:
        summary.jumps.add(kind)
    elif kind is c_ast.Decl and isinstance(node.init, c_ast.InitList) and "const" not in node.quals:
        summary.fills_array = True
    for child in node:
        _summarize(child, summary, caught)
