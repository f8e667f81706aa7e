"""Makes the joined text one that both backends take, and that a template can hold."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dse.csource import syntax
from dse.csource.editing.document import Document
from dse.csource.editing.editor import Editor, Span, editing
from dse.csource.lexer import COMMENT_OR_LITERAL
from dse.csource.reader.libclang import Kind, children
from dse.csource.reader.preprocess import Search
from dse.csource.rewriting.static import made_static
from dse.csource.summaries import LOOPS
from dse.csource.syntax import descendants
from dse.importing.cells import make_cells
from dse.importing.coins import pass_coins
from dse.importing.outputs import work_on_copies
from dse.importing.reading.interface import Operation

FILE = "imported.c"
_OPENS_A_TAG = re.compile(r"\{(?=[{%#])")


@contextmanager
def opened(document: Document, operations: Sequence[Operation]) -> Iterator[Editor]:
    with editing({FILE: document}, [each.entry for each in operations], Search()) as editor:
        yield editor


def _name_loops(editor: Editor) -> None:
    """Each gets braces, and a label, by which a profile names it."""
    for function in editor.functions.values():
        nodes = list(descendants(function.body))
        labelled = {node.stmt for node in nodes if isinstance(node, syntax.Label)}
        for node in reversed([each for each in nodes if isinstance(each, LOOPS) and editor.has_text(each)]):
            body = node.stmt
            if body is None or not editor.has_text(body) or editor.cursor(body).kind != Kind.BLOCK:
                span = _body_span(editor, node)
                editor.replace(span, "{\n", editor.copy(span), "\n}")
            if node not in labelled:
                editor.replace(
                    node, f"{editor.fresh(f'loop_{editor.location(node).line}')}: ", editor.copy(node)
                )


def _body_span(editor: Editor, loop: syntax.Ast) -> Span:
    """Also of an empty body, or of one that a pragma precedes."""
    parts = children(editor.cursor(loop))
    return editor.file(loop).statement_span(parts[0 if isinstance(loop, syntax.DoWhile) else -1])


def _drop_barriers(editor: Editor) -> None:
    """Empty assembly only hinders a C compiler's optimizer, and Vitis HLS takes none."""
    for function in editor.functions.values():
        for node in descendants(function.body):
            if (
                isinstance(node, syntax.Block)
                and editor.has_text(node)
                and editor.cursor(node).kind == Kind.ASM
            ):
                editor.replace(node, ";")


def _without_tags(text: str) -> str:
    """The same C, with nothing that Jinja would read as its own."""
    literals = COMMENT_OR_LITERAL.sub(
        lambda found: _OPENS_A_TAG.sub('{""', found[0]) if found[0][0] == '"' else found[0], text
    )
    return _OPENS_A_TAG.sub("{ ", literals)


def prepared(document: Document, operations: Sequence[Operation]) -> Document:
    with opened(document, operations) as editor:
        _drop_barriers(editor)
        document = editor.result()[FILE]
    document = made_static({FILE: document}, [each.entry for each in operations], Search())[FILE]
    with opened(document, operations) as editor:
        make_cells(editor)
        work_on_copies(editor, operations)
        document = editor.result()[FILE]
    with opened(document, operations) as editor:
        pass_coins(editor, operations)
        _name_loops(editor)
        document = editor.result()[FILE]
    return Document(_without_tags(document.text), document.origins)
