"""What the two rewrites of the heap need to know of one call of malloc."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.editing.editor import Editor, File
from dse.csource.reader.libclang import Type, TypeKind, clang, evaluated, type_spelling
from dse.csource.rewriting.call_graph import reach
from dse.csource.rewriting.spelling import above, declarator
from dse.csource.summaries import ALLOCATORS, summary_of
from dse.csource.syntax import Ast, descendants

_KEYWORDS = {
    "signed",
    "unsigned",
    "char",
    "short",
    "int",
    "long",
    "_Bool",
    "struct",
    "union",
    "enum",
    "const",
    "volatile",
    "void",
}


class Block(NamedTuple):
    size: int
    """In bytes."""
    element: Type | None
    """None while only `void` pointers have held it."""

    def array(self, file: File, name: str) -> str | None:
        """Its declaration, if the file can spell its element."""
        for type_ in (self.element, clang.getCanonicalType(self.element)) if self.element else ():
            words = set(re.findall(r"[^\W\d]\w*|\(", type_spelling(type_))) - _KEYWORDS
            if all(map(file.unit.declares, words)) and (each := clang.Type_getSizeOf(type_)) > 0:
                return declarator(type_spelling(type_), f"{name}[{-(-self.size // each)}]")
        return None


def callees_first(editor: Editor) -> list[str]:
    reached = reach(editor.functions)
    return sorted(reached, key=lambda name: len(reached[name]))


def parents(function: Ast) -> dict[Ast, Ast]:
    return {child: node for node in descendants(function) for child in node}


def is_allocation(editor: Editor, node: Ast) -> bool:
    return isinstance(node, syntax.Call) and node.name in ALLOCATORS and node.name not in editor.functions


def allocations(editor: Editor, function: Ast) -> Iterator[Ast]:
    return (call for call in summary_of(function).calls if is_allocation(editor, call))


def with_casts(node: Ast, parent: Mapping[Ast, Ast]) -> Ast:
    while isinstance(parent[node], syntax.Cast):
        node = parent[node]
    return node


def element_taken(editor: Editor, call: Ast, parent: Mapping[Ast, Ast]) -> Type | None:
    """What the pointer that takes the call's result points at."""
    type_ = clang.getCursorType(editor.outer_cursor(with_casts(call, parent)))
    element = clang.getPointeeType(type_ if type_.kind == TypeKind.POINTER else clang.getCanonicalType(type_))
    return clang.getUnqualifiedType(element) if clang.getCanonicalType(element).kind > TypeKind.VOID else None


def block_of(editor: Editor, call: Ast, parent: Mapping[Ast, Ast]) -> Block:
    """Its sizes have been made constants."""
    size = math.prod(evaluated(editor.cursor(each)) or 1 for each in call.arguments)
    return Block(size, element_taken(editor, call, parent))


def is_statement(node: Ast, parent: Mapping[Ast, Ast]) -> bool:
    outer = parent[node]
    bodies = [*getattr(outer, "items", ()), *getattr(outer, "stmts", ()), getattr(outer, "stmt", None)]
    return node in bodies or (isinstance(outer, syntax.If) and node is not outer.cond)


def remove_statement(editor: Editor, node: Ast, parent: Mapping[Ast, Ast]) -> None:
    editor.delete(
        editor.statement_span(node),
        rest="" if isinstance(parent[node], syntax.Block) and editor.has_text(parent[node]) else "{}",
    )


def failure_test(editor: Editor, call: Ast, parent: Mapping[Ast, Ast]) -> Ast:
    """The `if` directly after the allocation, which deals with its failure alone."""
    taker = parent[with_casts(call, parent)]
    items = getattr(parent.get(taker), "items", [])
    if not isinstance(taker, syntax.Assignment | syntax.Declaration) or taker not in items[:-1]:
        return None
    test, words = items[items.index(taker) + 1], editor.file(call).words
    if (
        not isinstance(test, syntax.If)
        or test.iffalse
        or any(isinstance(each, syntax.Label) for each in descendants(test))
    ):
        return None
    if isinstance(taker, syntax.Assignment) and (
        summary_of(taker.lvalue).has_effects or summary_of(taker.lvalue).calls
    ):
        return None
    pointer = (
        taker.name if isinstance(taker, syntax.Declaration) else "".join(words(editor.cursor(taker.lvalue)))
    )
    null, pointer = r"(?:0|\(\(void\*\)0\))", re.escape(pointer)
    is_failure = re.fullmatch(
        f"!{pointer}|{pointer}=={null}|{null}=={pointer}", "".join(words(editor.cursor(test.cond)))
    )
    return test if is_failure else None


def cleared(editor: Editor, function: Ast, name: str, size: int) -> str:
    if not editor.file(function).unit.declares("memset"):
        above(editor, function, "\n#include <string.h>\n")
    return f"memset({name}, 0, {size})"
