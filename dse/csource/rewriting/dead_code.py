"""Removes what a form of a function never runs."""

from __future__ import annotations

from collections.abc import Callable, Container

from dse.csource import syntax
from dse.csource.editing.editor import Editor
from dse.csource.syntax import Ast, descendants


def remove_unreached(
    editor: Editor, node: Ast, reached: Container[Ast], matters: Callable[[Ast], bool]
) -> None:
    """The statements below `node`, of those that hold something that `matters`."""

    def can_go(item: Ast) -> bool:
        return item not in reached and not any(isinstance(each, syntax.Label) for each in descendants(item))

    rest = list(node)
    if isinstance(node, syntax.Block) and editor.has_text(node):
        tail: list[Ast] = []
        while (
            rest
            and can_go(rest[-1])
            and (editor.has_text(rest[-1]) or isinstance(rest[-1], syntax.PragmaLine))
        ):
            tail.insert(0, rest.pop())
        tail = list(filter(editor.has_text, tail))
        if any(map(matters, tail)):
            editor.delete(
                editor.with_comment(editor.statement_span(tail[0])).through(editor.statement_span(tail[-1]))
            )
    bodies = [getattr(node, name, None) for name in ("iftrue", "iffalse", "stmt")] + getattr(
        node, "stmts", []
    )
    for child in rest:
        is_body = (
            child in bodies
            and not isinstance(node, syntax.Conditional)
            and not isinstance(child, syntax.Declaration)
        )
        if is_body and editor.has_text(child) and can_go(child):
            if matters(child):
                editor.delete(editor.statement_span(child), rest="{}")
        else:
            remove_unreached(editor, child, reached, matters)
