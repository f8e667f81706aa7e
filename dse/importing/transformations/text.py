"""Pieces of loops and declarations as text, from which the transformations build theirs."""

from __future__ import annotations

import re

from dse.csource import syntax
from dse.csource.ctypes import CType, IntType
from dse.csource.editing.editor import Editor, Span
from dse.csource.lexer import masked
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast, descendants
from dse.importing.analysis.order import Refusal
from dse.importing.analysis.program import Loop, Program
from dse.importing.analysis.walk import MOST_ACCESSES

PIPELINED = "#pragma HLS PIPELINE"
"""With no II, which Vitis might keep at the cost of the clock."""


def shifted(span: Span, start: int, end: int) -> Span:
    return Span(
        span.file,
        span.start._replace(offset=span.start.offset + start),
        span.end._replace(offset=span.end.offset + end),
    )


def interior(editor: Editor, block: Ast) -> Span:
    """Between its braces."""
    return shifted(editor.file(block).span(editor.cursor(block)), 1, -1)


def open_with(editor: Editor, block: Ast, text: str) -> None:
    if text:
        inside = interior(editor, block)
        rest = editor.files[inside.file].document.text[inside.start.offset :]
        editor.insert(inside, f"\n{text}" + "\n" * (not rest.startswith("\n")))


def on_own_lines(editor: Editor, span: Span, text: str) -> str:
    """For a place that may share its lines with other code."""
    whole = editor.files[span.file].document.text
    before, after = (
        whole[: span.start.offset].rpartition("\n")[2],
        whole[span.end.offset :].partition("\n")[0],
    )
    return "\n" * bool(before.strip()) + text + "\n" * bool(after.strip())


def up_to(editor: Editor, span: Span, closing: str) -> Span:
    """From the end of `span` to the next `closing` that is not in brackets, without it."""
    text = editor.files[span.file].document.text
    start, depth = span.end.offset, 0
    for at, character in enumerate(masked(text[start:])):
        if character == closing and depth <= 0:
            return shifted(span.after, 0, at)
        depth += (character in "([{") - (character in ")]}")
    raise AssertionError(f"valid C has a {closing} here")


def after_declaration(editor: Editor, declaration: Ast) -> Span:
    """Just past the statement that declares it, perhaps among others."""
    name = editor.file(declaration).name_span(editor.cursor(declaration))
    return shifted(up_to(editor, name, ";").after, 1, 1)


def header(editor: Editor, loop: Loop) -> str:
    return editor.source(editor.span(loop.node)._replace(end=editor.span(loop.node.stmt).start)).rstrip()


def body(editor: Editor, loop: Loop) -> str:
    return editor.source(interior(editor, loop.node.stmt)).strip()


def lines(*parts: str) -> str:
    return "\n".join(filter(None, parts))


def block(head: str, *parts: str) -> str:
    return f"{head} {{\n{lines(*parts)}\n}}".lstrip()


def type_name(ctype: CType) -> str:
    assert isinstance(ctype, IntType)
    return "_Bool" if ctype.width == 1 else f"{'' if ctype.signed else 'u'}int{ctype.width}_t"


def plus(text: str, number: int) -> str:
    return f"{text} {'-' if number < 0 else '+'} {abs(number)}" if number else text


def variables(program: Program, *nodes: Ast) -> set[Ast]:
    """The declarations that they name."""
    names = (each for node in nodes if node for each in descendants(node) if isinstance(each, syntax.Name))
    return set(map(program.pointers.declaration_of, names)) - {None}


def changed_in(node: Ast) -> set[str]:
    """The names that it assigns or declares."""
    return summary_of(node).assigned | {
        each.name for each in descendants(node) if isinstance(each, syntax.Declaration)
    }


def check_plain(program: Program, loop: Loop) -> None:
    """A `for` loop whose trips are known, and whose header does no more than count them."""
    node = loop.node
    if not isinstance(node, syntax.For):
        raise Refusal(f"{loop} is no for loop")
    if summary_of(node.stmt).jumps:
        raise Refusal(f"{loop} has a break, a continue, a goto or a return")
    if not loop.runs and any(node in descendants(each) for each in loop.walk.too_long):
        raise Refusal(
            f"{loop} brings its function past {MOST_ACCESSES:,} accesses, which are too many to check. "
            "You can add such a switch by hand"
        )
    if not loop.runs:
        raise Refusal(f"the trips of {loop} depend on data or on the caller")
    parts = [summary_of(each) for each in (node.init, node.cond, node.next)]
    if parts[1].has_effects or any(each.calls or each.touches_memory for each in parts):
        raise Refusal(f"the header of {loop} does more than count")
    if any(isinstance(each, syntax.Declaration) and each.is_static for each in descendants(node)):
        raise Refusal(f"{loop} declares a static variable")
    if program.has_pragma(node, "PIPELINE", "UNROLL", "DEPENDENCE"):
        raise Refusal(f"{loop} has pragmas of your own")


def counter_of(program: Program, loop: Loop) -> Ast:
    """That of a loop whose header counts the same way wherever it stands, whatever the body does."""
    check_plain(program, loop)
    node = loop.node
    stepped, started = summary_of(node.next).assigned, changed_in(node.init) if node.init else set()
    read = set().union(*(summary_of(each).names for each in (node.init, node.cond, node.next)))
    is_plain = isinstance(node.init, syntax.Declarations) or (
        isinstance(node.init, syntax.Assignment)
        and node.init.op == "="
        and not stepped & summary_of(node.init.rvalue).names
    )
    if len(stepped) != 1 or started != stepped or not is_plain or read & changed_in(node.stmt):
        raise Refusal(f"{loop} has no counter of its own, or its body changes a bound")
    counter = next(each for each in variables(program, node.next) if each.name in stepped)
    if not isinstance(counter.ctype, IntType):
        raise Refusal(f"{loop} counts with a pointer")
    return counter


def plain_name(array: str) -> str:
    """Of `a->b[0]`, the b."""
    return str(re.findall(r"[A-Za-z_]\w*", re.sub(r"\{\{.*?\}\}|\[[^\]]*\]", "", array))[-1])


def array_of(editor: Editor, subscript: Ast) -> str:
    """As a pragma names it."""
    return editor.source(editor.file(subscript).span(editor.outer_cursor(subscript.base)))
