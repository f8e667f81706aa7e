"""Lets the code work on a local copy of each output that it reads back.

A core that read the caller's memory would hide that memory from its area, so the Vitis backend refuses one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dse.csource import syntax
from dse.csource.editing.editor import Editor
from dse.csource.syntax import Ast, descendants
from dse.importing.analysis.pointers import Pointers
from dse.importing.reading.interface import LENGTH, Operation
from dse.importing.reading.sources import RANDOMBYTES
from dse.importing.transformations.text import block, lines, open_with

_ONLY_WRITE_THE_FIRST = ("memcpy", "memmove", "memset", RANDOMBYTES)


def _reads(editor: Editor, pointers: Pointers, function: Ast) -> Iterator[Ast]:
    """The places that it reads, and the addresses from which the library does."""
    nodes = list(descendants(function.body))
    unread = {each.lvalue for each in nodes if isinstance(each, syntax.Assignment) and each.op == "="}
    unread |= {each.expr for each in nodes if isinstance(each, syntax.Unary) and each.op == "&"}
    unread |= {each.base for each in nodes if isinstance(each, syntax.Member)}
    for node in nodes:
        match node:
            case syntax.Call() if node.name not in editor.functions:
                passed = node.arguments[node.name.endswith(_ONLY_WRITE_THE_FIRST) :]
                yield from filter(pointers.is_address, passed)
            case syntax.Subscript() | syntax.Member() | syntax.Unary(op="*"):
                yield from [] if node in unread or pointers.is_address(node) else [node]


def work_on_copies(editor: Editor, operations: Sequence[Operation]) -> None:
    pointers = Pointers(editor)
    places = (node for function in editor.functions.values() for node in _reads(editor, pointers, function))
    read = {storage.declaration for node in places for storage in pointers.of(node)}
    for operation in operations:
        top, declared, copies = editor.functions[operation.entry], [], []
        for parameter, argument in zip(top.parameters, operation.arguments, strict=True):
            if argument.direction == "out" and parameter in read:
                name, at = editor.fresh(f"{argument.name}_work"), editor.fresh("at")
                for node in descendants(top.body):
                    if isinstance(node, syntax.Name) and pointers.declaration_of(node) is parameter:
                        editor.replace(node, name)
                test = f"{at} < {argument.length}" + f" && {at} < {LENGTH}" * (
                    argument.name == operation.measured
                )
                declared.append(f"{argument.ctype} {name}[{argument.length}];")
                copies.append(
                    block(
                        f"for (unsigned {at} = 0; {test}; {at}++)", f"{argument.name}[{at}] = {name}[{at}];"
                    )
                )
        if copies:
            open_with(editor, top.body, lines(*declared))
            _before_returning(editor, top.body.items[-1], operation.return_type, lines(*copies))


def _before_returning(editor: Editor, last: Ast, return_type: str, text: str) -> None:
    if isinstance(last, syntax.Return):
        result = editor.fresh("result")
        editor.replace(
            last,
            lines(f"const {return_type} {result} = {editor.source(last.expr)};", text, f"return {result};"),
        )
    else:
        editor.insert(editor.statement_span(last).after, f"\n{text}")
