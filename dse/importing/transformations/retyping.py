"""Gives a buffer of bytes the type through which all the code uses it.

Reference code lends its scratch space as bytes. As such it is a memory of bytes, which needs several
accesses for each word.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from dse.csource import syntax
from dse.csource.ctypes import ArrayType, IntType, PointerType, StructType, VoidType, decayed
from dse.csource.editing.editor import Span
from dse.csource.reader.libclang import Cursor, Kind, children, clang, fields, spelling
from dse.csource.syntax import Ast, descendants
from dse.importing.analysis.pointers import Storage
from dse.importing.analysis.program import Program
from dse.importing.offers import Offer, Offers, short
from dse.importing.transformations.padding import Padding
from dse.importing.transformations.text import type_name

_BYTES = re.compile(r"\b(?:u?int8_t|(?:(?:un)?signed\s+)?char|void)\b")
_BUFFER = re.compile(rf"{_BYTES.pattern}\s+\w+\s*\[[^\[\]]+\]")
_OWN_UNION = re.compile(r"\bunion\s*\{[^{}]*\}\s*$")
_LONGEST_UNION = 2000


def _is_bytes(ctype: object) -> bool:
    target = ctype.target if isinstance(ctype, PointerType) else None
    return isinstance(target, VoidType) or (isinstance(target, IntType) and target.width == 8)


class Retyping:
    def __init__(self, program: Program, padding: Padding) -> None:
        self._program, self._editor, self._pointers, self._padding = (
            program,
            program.editor,
            program.pointers,
            padding,
        )
        nodes = [node for function in program.functions.values() for node in descendants(function.body)]
        self._uses = [
            (node, parent)
            for parent in nodes
            for node in parent
            if isinstance(node, syntax.Name | syntax.Member)
        ]
        self._edits: list[tuple[str, Span, str]] = []

    def _buffer(self, declaration: Ast) -> tuple[Cursor, Storage, int] | None:
        """The array of bytes that it is, or that is the first member of a union of its own."""
        ctype, cursor, path = declaration.ctype, self._editor.cursor(declaration), tuple[str, ...]()
        if isinstance(ctype, StructType) and ctype.overlays:
            name, ctype = ctype.fields[0]
            members = fields(clang.getCanonicalType(clang.getCursorType(cursor)))
            cursor, path = next((each for each in members if spelling(each) == name), cursor), (name,)
        file = self._editor.file(declaration)
        if not isinstance(ctype, ArrayType) or not file.is_own(cursor):
            return None
        span, text = file.span(cursor), file.document.text
        is_plain = _BUFFER.fullmatch(self._editor.source(span))
        # Its braces close just before its name, and it has no tag by which another could have its type.
        before = text[: file.name_span(self._editor.cursor(declaration)).start.offset]
        after = text[len(before) + len(declaration.name) :]
        is_alone = (
            after.lstrip().startswith(";") and _OWN_UNION.search(before[-_LONGEST_UNION:]) if path else True
        )
        if not (is_plain and is_alone and ctype.length) or declaration.init:
            return None
        following = text[span.end.offset :]
        return (
            (cursor, Storage(declaration, path), ctype.length) if following.lstrip().startswith(";") else None
        )

    def _words(self, storage: Storage, carriers: list[Ast]) -> Iterator[IntType | None]:
        """For each use, the type that it is cast to. None for any use but that, or passing it on whole."""
        for node, parent in self._uses:
            if isinstance(node, syntax.Name):
                declaration = self._pointers.declaration_of(node)
                if declaration is storage.declaration and storage.path:
                    yield from (
                        []
                        if isinstance(parent, syntax.Member) and (parent.member,) == storage.path
                        else [None]
                    )
                    continue
                if declaration is not storage.declaration and declaration not in carriers:
                    continue
            elif not (
                isinstance(node.base, syntax.Name)
                and self._pointers.declaration_of(node.base) is storage.declaration
            ):
                continue
            if isinstance(parent, syntax.Call) and parent.name in self._program.functions:
                parameter = self._program.functions[parent.name].parameters[parent.arguments.index(node)]
                yield from [] if parameter in carriers else [None]
            else:
                target = getattr(parent.ctype, "target", None) if isinstance(parent, syntax.Cast) else None
                yield target if isinstance(target, IntType) and target.width > 8 else None

    def _declarations(self, carrier: Ast) -> Iterator[Span]:
        """A parameter, in its function and in each prototype."""
        function = next(each for each in self._program.functions.values() if carrier in each.parameters)
        file, number = self._editor.file(function), function.parameters.index(carrier)
        for cursor in (self._editor.cursor(function), *file.prototypes(function.name)):
            parameters = [each for each in children(cursor) if each.kind == Kind.PARAMETER]
            yield from map(file.span, parameters[number : number + 1])

    def offer(self, offers: Offers) -> None:
        editor, pointers = self._editor, self._pointers
        for declaration, function in self._program.owners.items():
            if not (buffer := self._buffer(declaration)) or self._padding.may_change_or_see(declaration):
                continue
            cursor, storage, size = buffer
            carriers = [
                each
                for each in pointers.parameters
                if _is_bytes(decayed(each.ctype)) and storage in pointers.held_by(each)
            ]
            words = list(self._words(storage, carriers))
            spans = [span for each in carriers for span in self._declarations(each)]
            is_closed = all(pointers.held_by(each) == {storage} for each in carriers) and all(
                _BYTES.search(editor.source(each)) for each in spans
            )
            if (
                not is_closed
                or len({each and each.width for each in words}) != 1
                or not (word := words[0])
                or size % (word.width // 8)
            ):
                continue
            name, place = type_name(word), self._program.place(declaration)
            text = f"Make {declaration.name} in {short(function)} ({place}) an array of the"
            operations = self._program.operations_of(function)
            offer = Offer(
                f"{short(function)}_{declaration.name}_words",
                f"{text} {name} as which it is used.",
                "code",
                operations,
                [function],
                suggested=True,
            )
            switch = offers.add(offer)
            self._edits.append(
                (
                    switch,
                    editor.file(declaration).span(cursor),
                    f"{name} {spelling(cursor)}[{8 * size // word.width}]",
                )
            )
            self._edits += [(switch, each, _BYTES.sub(name, editor.source(each), count=1)) for each in spans]

    def edit(self) -> None:
        for switch, span, text in self._edits:
            self._editor.replace(
                span, f"{{% if {switch} %}}{text}{{% else %}}{self._editor.source(span)}{{% endif +%}}"
            )
