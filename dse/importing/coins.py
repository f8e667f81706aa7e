"""Turns calls of randombytes into reads of an argument, since hardware has no source of randomness."""

from __future__ import annotations

from collections.abc import Sequence

from dse.csource.editing.editor import Editor, Span
from dse.csource.reader.libclang import Cursor, Kind, children
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast
from dse.importing.reading.interface import Operation
from dse.importing.reading.sources import RANDOMBYTES

_TAKE = """/* In place of randombytes: the next bytes of the operation's coins. */
static int {take}(void *out, size_t count, const uint8_t *coins, uint32_t *drawn)
{{
    {label}: for (size_t at = 0; at < count; at++) {{
        ((uint8_t *)out)[at] = coins[*drawn + at];
    }}
    *drawn += (uint32_t)count;
    return 0;
}}

"""


def _draws(editor: Editor, call: Ast) -> bool:
    return bool(call.name.endswith(RANDOMBYTES) and call.name not in editor.functions)


def _drawing(editor: Editor) -> set[str]:
    found: set[str] = set()
    while new := {
        name
        for name, function in editor.functions.items()
        if name not in found
        and any(call.name in found or _draws(editor, call) for call in summary_of(function.body).calls)
    }:
        found |= new
    return found


def _add_parameters(editor: Editor, function: Ast, cursor: Cursor, added: str) -> None:
    file = editor.file(function)
    if parameters := [each for each in children(cursor) if each.kind == Kind.PARAMETER]:
        editor.insert(file.span(parameters[-1]).after, f", {added}")
        return
    start = file.name_span(cursor).end
    closing = start._replace(offset=file.document.text.index(")", start.offset))
    editor.replace(Span(file.name, start, closing), f"({added}")


def pass_coins(editor: Editor, operations: Sequence[Operation]) -> None:
    if not (drawing := _drawing(editor)):
        return
    take, tape, drawn = map(editor.fresh, ("take_coins", "all_coins", "coins_drawn"))
    entries = {each.entry: each for each in operations}
    for name in drawing:
        function, operation = editor.functions[name], entries.get(name)
        passed = f"{operation.coins or 'NULL'}, &{drawn}" if operation else f"{tape}, {drawn}"
        if operation:
            opening = editor.span(function.body).start
            after = opening._replace(offset=opening.offset + 1)
            editor.insert(Span(editor.file(function).name, after, after), f"\n    uint32_t {drawn} = 0;")
        else:
            for cursor in (editor.cursor(function), *editor.file(function).prototypes(name)):
                _add_parameters(editor, function, cursor, f"const uint8_t *{tape}, uint32_t *{drawn}")
        for call in reversed(summary_of(function.body).calls):
            if call.name in drawing or _draws(editor, call):
                text = editor.source(call).removesuffix(")").rstrip()
                text = text.replace(call.name, take, 1) if _draws(editor, call) else text
                editor.replace(call, f"{text}{', ' * bool(call.arguments)}{passed})")
    first = min((editor.functions[name] for name in drawing), key=lambda each: editor.span(each).start)
    editor.insert(editor.with_comment(first), _TAKE.format(take=take, label=editor.fresh("loop_coins")))
