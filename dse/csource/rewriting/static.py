"""Runs the rewrites, each on what the one before has left."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.editing.document import Document
from dse.csource.editing.editor import Editor, editing
from dse.csource.errors import CompileError, Location
from dse.csource.reader.libclang import Kind, clang, spelling
from dse.csource.reader.linker import Linked
from dse.csource.reader.preprocess import Search
from dse.csource.rewriting.call_graph import recursion_groups
from dse.csource.rewriting.function_pointers import number_functions
from dse.csource.rewriting.heap import replace_heap
from dse.csource.rewriting.owned_members import embed_blocks
from dse.csource.rewriting.specialize import specialize
from dse.csource.summaries import summary_of

_REWRITES = (number_functions, specialize, embed_blocks, replace_heap)


class Rewritten(NamedTuple):
    documents: dict[str, Document]
    refusals: dict[Location, str]
    """With any, the documents serve only to find more."""


def needs_rewriting(linked: Linked) -> bool:
    trees = linked.definitions
    return any(summary_of(tree).is_dynamic for tree in trees.values()) or bool(recursion_groups(trees))


def _drop_unreached(editor: Editor) -> None:
    """It would not compile against what the rewrites change."""
    for file in editor.files.values():
        functions = {spelling(each) for each in file.declarations if each.kind == Kind.FUNCTION}
        for cursor in file.declarations:
            if file.unit.linked(spelling(cursor)) in editor.definitions:
                continue
            if cursor.kind == Kind.FUNCTION and clang.isCursorDefinition(cursor):
                editor.delete(editor.with_comment(file.span(cursor)))
            elif cursor.kind == Kind.VARIABLE and functions.intersection(file.words(cursor)):
                editor.delete(editor.with_comment(file.statement_span(cursor)))


def rewritten(given: Mapping[str, Document], tops: Sequence[str], search: Search) -> Rewritten:
    current, refusals, pending = dict(given), dict[Location, str](), list(_REWRITES)
    while pending:
        with editing(current, tops, search) as editor:

            def refuse(node: syntax.Ast, reason: str) -> None:
                refusals.setdefault(node if isinstance(node, Location) else editor.location(node), reason)

            while pending and not editor.has_edits:
                pending.pop(0)(editor, refuse)
            if editor.has_edits:
                _drop_unreached(editor)
                current = editor.result()
    return Rewritten(current, refusals)


def made_static(given: Mapping[str, Document], tops: Sequence[str], search: Search) -> dict[str, Document]:
    """The tops then reach no function pointer, recursion, variable-length array or heap."""
    result, refusals = rewritten(given, tops, search)
    if refusals:
        raise CompileError(
            None, "\n".join(f"{where}: {reason}" for where, reason in sorted(refusals.items()))
        )
    return result
