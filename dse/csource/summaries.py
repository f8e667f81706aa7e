"""Facts read off a piece of syntax. Programs share their syntax trees, and so they share these."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import lru_cache

from dse.csource import syntax
from dse.csource.ctypes import (
    FUNCTION_POINTER,
    VARIABLE_ROWS,
    ArrayType,
    BitField,
    CType,
    IntType,
    PointerType,
    RefusedType,
    StructType,
    is_const,
    qualified,
)
from dse.csource.syntax import KEPT_NODES, Ast

LOOPS = (syntax.For, syntax.While, syntax.DoWhile)
STEPS = ("++", "--", "p++", "p--")
ALLOCATORS = ("malloc", "calloc", "alloca", "__builtin_alloca")
HEAP_FUNCTIONS = (*ALLOCATORS, "free")
_DYNAMIC_TYPES = (FUNCTION_POINTER, VARIABLE_ROWS)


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
    statics: list[Ast] = field(default_factory=list)
    jumps: set[type | str] = field(default_factory=set)
    """The kinds of jump that can leave it, and the labels of its gotos."""
    touches_memory: bool = False
    has_effects: bool = False
    fills_array: bool = False
    is_dynamic: bool = False
    """It uses the heap, a function pointer or a variable-length array."""


@lru_cache(KEPT_NODES)
def summary_of(node: Ast) -> Summary:
    summary = Summary()
    if node is not None:
        _summarize(node, summary, frozenset())
    return summary


def _summarize(node: Ast, summary: Summary, caught: frozenset[type | str]) -> None:
    summary.size += 1
    kind = type(node)
    if kind is syntax.Constant:
        return
    if kind is syntax.Name:
        summary.names.add(node.name)
        return
    if kind is syntax.Assignment or (kind is syntax.Unary and node.op in (*STEPS, "&")):
        target = node.lvalue if kind is syntax.Assignment else node.expr
        summary.has_effects |= node.op != "&"
        if isinstance(target, syntax.Name):
            summary.assigned.add(target.name)
            summary.addressed.update([target.name] if node.op == "&" else [])
    elif kind in (syntax.Subscript, syntax.Member) or (kind is syntax.Unary and node.op == "*"):
        summary.touches_memory = True
    elif kind is syntax.Call:
        summary.calls.append(node)
        summary.is_dynamic |= node.name in HEAP_FUNCTIONS
    elif kind in LOOPS:
        summary.loops.append(node)
        caught |= {syntax.Break, syntax.Continue}
    elif kind is syntax.Switch:
        caught |= {syntax.Break}
    elif kind in (syntax.Break, syntax.Continue, syntax.Return) and kind not in caught:
        summary.jumps.add(kind)
    elif kind is syntax.Goto and node.label not in caught:
        summary.jumps.add(node.label)
    elif kind is syntax.Escape:
        caught |= {node.label}
    elif kind in (syntax.Unsupported, syntax.BlockValue, syntax.Literal):
        summary.has_effects = True
        summary.is_dynamic |= kind is syntax.Unsupported and RefusedType(node.reason) in _DYNAMIC_TYPES
    elif kind is syntax.Declaration:
        summary.statics += [node] * node.is_static
        summary.is_dynamic |= node.ctype in _DYNAMIC_TYPES
        if isinstance(node.init, syntax.Initializer) and node.init.is_braced and not is_const(node.ctype):
            summary.fills_array = True
    for child in node:
        _summarize(child, summary, caught)


def may_be_table(variable: syntax.Declaration) -> bool:
    """Whether a global or static variable lacks only its `const` to be one."""
    return not variable.is_read_only and variable.init is not None


def read_only(variable: syntax.Declaration) -> syntax.Declaration:
    """What its pointers point at stays as it is."""
    return replace(variable, ctype=qualified(variable.ctype, const=True, volatile=False), is_read_only=True)


def only_reads(tree: Ast, variable: syntax.Declaration) -> bool:
    """Whether each use of the variable's name in the tree reads one integer or pointer of it."""

    def type_within(node: Ast) -> CType | None:
        if isinstance(node, syntax.Name):
            return variable.ctype if node.name == variable.name else None
        outer = type_within(node.base) if isinstance(node, syntax.Subscript | syntax.Member) else None
        if isinstance(outer, StructType) and isinstance(node, syntax.Member):
            return dict(outer.members).get(node.member)
        return outer.element if isinstance(outer, ArrayType) and isinstance(node, syntax.Subscript) else None

    for node in syntax.descendants(tree):
        if isinstance(node, syntax.Unsupported):
            return False
        changes = isinstance(node, syntax.Assignment) or (
            isinstance(node, syntax.Unary) and node.op in (*STEPS, "&")
        )
        for at, child in enumerate(node):
            ctype = type_within(child)
            if isinstance(ctype, IntType | PointerType | BitField) and not (changes and at == 0):
                continue
            if ctype is not None and type_within(node) is None:
                return False
    return True


def _roots(node: Ast) -> list[str]:
    """The variables that a pointer expression may point into, unless it goes through a member."""
    if isinstance(node, syntax.Name):
        return [node.name]
    if isinstance(node, syntax.Conditional):
        return _roots(node.cond if isinstance(node.iftrue, syntax.Tested) else node.iftrue) + _roots(
            node.iffalse
        )
    is_step = isinstance(node, syntax.Subscript | syntax.Unary | syntax.Cast) or (
        isinstance(node, syntax.Binary) and node.op in ("+", "-")
    )
    return _roots(next(iter(node))) if is_step else []


@lru_cache(KEPT_NODES)
def pointer_sources(loop: Ast) -> dict[str, list[str]]:
    """For each variable that a loop assigns, the others that its value may come from in any steps."""
    direct: dict[str, list[str]] = {}
    for part in (loop.cond, loop.stmt, getattr(loop, "next", None)):
        for node in syntax.descendants(part) if part else ():
            if (
                isinstance(node, syntax.Assignment)
                and node.op == "="
                and isinstance(node.lvalue, syntax.Name)
            ):
                direct.setdefault(node.lvalue.name, []).extend(_roots(node.rvalue))
            elif isinstance(node, syntax.Declaration):
                direct.setdefault(node.name, []).extend(_roots(node.init))
    closed = {}
    for name in direct:
        found = [name]
        for each in found:
            found += [source for source in dict.fromkeys(direct.get(each, ())) if source not in found]
        closed[name] = found[1:]
    return closed
