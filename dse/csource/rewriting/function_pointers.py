"""Makes each function pointer a number, and each call through one a choice among direct calls.

It reads clang's cursors, since the trees have no such type.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from dse.csource.ctypes import FUNCTION_POINTER
from dse.csource.editing.editor import Editor, File
from dse.csource.reader.libclang import Cursor, Kind, Type, TypeKind, children, clang, spelling, type_spelling
from dse.csource.rewriting.spelling import Refuse, above, declarator, zero_of
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast, descendants

_FUNCTIONS = (TypeKind.FUNCTION, TypeKind.OLD_FUNCTION)
_ARRAYS = (TypeKind.ARRAY, TypeKind.UNSIZED_ARRAY)
_DECLARATIONS = (Kind.VARIABLE, Kind.PARAMETER, Kind.FIELD, Kind.TYPEDEF)
_STATIC, _EXTERN = 3, 2
_NULL = re.compile(r"(?:void\*)?0[uUlL]*")


def _pointed_at(type_: Type) -> Type | None:
    """The function type that it is, or points at."""
    type_ = clang.getCanonicalType(type_)
    if type_.kind == TypeKind.POINTER:
        type_ = clang.getPointeeType(type_)
    return type_ if type_.kind in _FUNCTIONS else None


def _signature(cursor: Cursor) -> str | None:
    found = _pointed_at(clang.getCursorType(cursor))
    return type_spelling(found) if found else None


def _function_named(cursor: Cursor) -> Cursor | None:
    while cursor.kind in (Kind.UNEXPOSED, Kind.PARENTHESES) and len(inner := children(cursor)) == 1:
        cursor = inner[0]
    if cursor.kind == Kind.NAME and (named := clang.getCursorReferenced(cursor)).kind == Kind.FUNCTION:
        return named  # type: ignore[no-any-return]
    return None


def _parts(cursor: Cursor) -> list[Cursor]:
    """A function that is called by its name is no pointer."""
    parts = children(cursor)
    return parts[cursor.kind == Kind.CALL and _function_named(parts[0]) is not None :]


def _below(cursor: Cursor) -> Iterator[Cursor]:
    """From the inside out."""
    for part in _parts(cursor):
        yield from _below(part)
    yield cursor


def _passed(function: str, arguments: list[str]) -> list[str]:
    """C calls memset through a pointer so that no compiler drops a wipe. `volatile` says the same."""
    if function != "memset":
        return arguments
    return [f"(void *)(volatile void *)({arguments[0]})", *arguments[1:]]


class _Numbering:
    def __init__(self, editor: Editor, refuse: Refuse) -> None:
        self._editor, self._refuse = editor, refuse
        self._type = editor.fresh("function_id")
        self._cursors = {node: list(_below(editor.cursor(node))) for node in editor.definitions.values()}
        self._declarations_of = {
            editor.file(node).unit.linked(spelling(cursor)): named
            for node, cursors in self._cursors.items()
            for cursor in cursors
            if cursor.kind == Kind.NAME and (named := _function_named(cursor))
        }
        self._targets = {name: editor.fresh(f"{name}_id") for name in self._declarations_of}
        self._forwarders: dict[str, str] = {}

    def run(self) -> None:
        editor = self._editor
        for file in editor.files.values():
            if file.declarations:
                first = editor.with_comment(min(map(file.span, file.declarations)))
                numbers = ", ".join(f"{name} = {at}" for at, name in enumerate(self._targets.values(), 1))
                editor.insert(
                    first, f"typedef long {self._type};\n" + f"enum {{ {numbers} }};\n" * bool(numbers) + "\n"
                )
            self._declarations(file, file.declarations)
            for cursor in file.declarations:
                is_code = cursor.kind == Kind.FUNCTION and clang.isCursorDefinition(cursor)
                for each in _below(cursor) if not is_code and cursor.kind != Kind.VARIABLE else ():
                    self._declarations(file, children(each))
        for node, cursors in self._cursors.items():
            for cursor in cursors:
                self._declarations(editor.file(node), children(cursor))
                if cursor.is_expression:
                    self._expression(node, cursor)

    def _declared(self, cursor: Cursor) -> str | None:
        """Its declarator as a number's, unless it has no function pointer or a typedef brings that."""
        is_typedef = cursor.kind == Kind.TYPEDEF
        type_ = (clang.getTypedefDeclUnderlyingType if is_typedef else clang.getCursorType)(cursor)
        sizes, pointers = "", list[str]()
        while type_.kind in _ARRAYS:
            sizes += f"[{clang.getArraySize(type_) if type_.kind == TypeKind.ARRAY else ''}]"
            type_ = clang.getArrayElementType(type_)
        while type_.kind == TypeKind.POINTER:
            pointers.insert(0, "const " * bool(clang.isConstQualifiedType(type_)))
            type_ = clang.getPointeeType(type_)
        if clang.getCanonicalType(type_).kind not in _FUNCTIONS or (is_typedef and not pointers):
            return None
        storage = {_STATIC: "static ", _EXTERN: "extern "}.get(clang.Cursor_getStorageClass(cursor), "")
        const, *outer = pointers or [""]
        stars = "".join(f"*{each}" for each in outer)
        return f"{'typedef ' if is_typedef else storage}{const}{self._type} {stars}{spelling(cursor)}{sizes}"

    def _declarations(self, file: File, cursors: list[Cursor]) -> None:
        """Of one list. Those that commas join become statements of their own."""
        parsed, cursors = file.unit.parsed, [each for each in cursors if each.kind in _DECLARATIONS]
        for before, cursor in itertools.pairwise([None, *cursors]):
            assert cursor is not None
            (start, end), text = parsed.span(cursor), self._declared(cursor)
            joint = parsed.span(before)[1] if before and cursor.kind != Kind.PARAMETER else None
            is_joined = joint is not None and parsed.text[joint:].lstrip().startswith(b",")
            if before and is_joined and (text is None) != (self._declared(before) is None):
                self._refuse(
                    file.unit.user_location(cursor), "declare a function pointer in a statement of its own"
                )
            elif text:
                if (init := clang.Cursor_getVarDeclInitializer(cursor)).is_expression:
                    end = parsed.text.rindex(b"=", start, parsed.span(init)[0]) + 1
                    text += " ="
                span = file.between(joint if joint and is_joined else start, end)
                self._editor.replace(span, "; " * is_joined + text)

    def _expression(self, owner: Ast, cursor: Cursor) -> None:
        editor, file, parts = self._editor, self._editor.file(owner), children(cursor)
        own = _signature(cursor)
        if cursor.kind == Kind.NAME and _function_named(cursor):
            editor.replace(file.span(cursor), self._targets[file.unit.linked(spelling(cursor))])
        elif cursor.kind == Kind.CALL and not _function_named(parts[0]):
            self._call(owner, cursor, parts)
        elif cursor.kind == Kind.UNARY and own and _signature(parts[0]):
            if file.words(cursor)[0] in "*&":
                editor.replace(file.span(cursor), editor.source(file.span(parts[0])))
        elif cursor.kind in (Kind.UNEXPOSED, Kind.CAST) and parts and parts[-1].is_expression:
            is_conversion = cursor.kind == Kind.CAST or file.unit.parsed.span(
                cursor
            ) == file.unit.parsed.span(parts[0])
            given, kind = _signature(parts[-1]), clang.getCanonicalType(clang.getCursorType(cursor)).kind
            if not is_conversion or (not own and (not given or kind in (TypeKind.VOID, TypeKind.BOOL))):
                return
            if own and _NULL.fullmatch("".join(each for each in file.words(parts[-1]) if each not in "()")):
                editor.replace(file.span(cursor), "0")
            elif own != given:
                self._refuse(
                    file.unit.user_location(cursor),
                    "a function pointer cannot change its type. Give it the function's own.",
                )
            elif cursor.kind == Kind.CAST:
                editor.replace(file.span(cursor), editor.source(file.span(parts[-1])))

    def _call(self, owner: Ast, cursor: Cursor, parts: list[Cursor]) -> None:
        editor, file, signature = self._editor, self._editor.file(owner), _signature(parts[0])
        where, words = file.unit.user_location(cursor), file.words(parts[0])
        if any(each.kind == Kind.CALL for each in _below(parts[0])) or any(
            re.fullmatch(r"\+\+|--|(?:[-+*/%&|^]|<<|>>)?=", each) for each in words
        ):
            self._refuse(
                where,
                "choosing this function takes a call or an assignment. Put the pointer in a variable first.",
            )
        chooser, arguments = (
            editor.source(file.span(parts[0])),
            [editor.source(file.span(each)) for each in parts[1:]],
        )
        possible = [name for name, each in self._declarations_of.items() if _signature(each) == signature]
        calls = [f"{self._callable(owner, name)}({', '.join(_passed(name, arguments))})" for name in possible]
        tests = [f"{chooser} == {self._targets[name]} ? " for name in possible[:-1]]
        choice = " : ".join(map("".join, itertools.zip_longest(tests, calls, fillvalue="")))
        editor.replace(
            file.span(cursor), f"({choice})" if tests else choice or zero_of(clang.getCursorType(cursor))
        )

    def _head(self, function: Cursor, name: str) -> str:
        type_ = clang.getCanonicalType(clang.getCursorType(function))

        def typed(type_: Type, name: str) -> str:
            return declarator(self._type if _pointed_at(type_) else type_spelling(type_), name)

        parameters = [
            typed(clang.getArgType(type_, at), f"a{at}") for at in range(clang.getNumArgTypes(type_))
        ]
        return typed(clang.getResultType(type_), f"{name}({', '.join(parameters) or 'void'})")

    def _callable(self, owner: Ast, linked: str) -> str:
        """A name by which `owner` can call the function, which is declared there if it has to be."""
        editor, declaration = self._editor, self._declarations_of[linked]
        file, name = editor.file(owner), spelling(declaration)
        is_hidden = any(
            each.kind in _DECLARATIONS and spelling(each) == name for each in self._cursors[owner]
        )
        if (target := editor.functions.get(linked)) is None:  # The library's, if it is anyone's.
            if is_hidden:
                self._refuse(owner, f"a variable hides the function '{name}'. Rename the variable.")
            elif not file.unit.declares(name):
                above(editor, owner, f"{self._head(declaration, name)};\n")
            return name
        is_static = name in editor.file(target).unit.statics
        if is_hidden or (editor.file(target) is not file and (is_static or name in file.unit.statics)):
            if linked not in self._forwarders:
                self._forwarders[linked] = editor.fresh(f"call_{name}")
                arguments = ", ".join(f"a{at}" for at in range(len(target.parameters)))
                is_void = (
                    clang.getCanonicalType(clang.getCursorResultType(editor.cursor(target))).kind
                    == TypeKind.VOID
                )
                body = f"#pragma HLS INLINE\n    {'return ' * (not is_void)}{name}({arguments});"
                editor.insert(
                    editor.span(target).after,
                    f"\n\n{self._head(editor.cursor(target), self._forwarders[linked])}\n{{\n{body}\n}}",
                )
            name, is_static = self._forwarders[linked], False
        start = file.unit.parsed.offset(editor.cursor(owner))
        if not any(
            spelling(each) == name and file.unit.parsed.offset(each) <= start for each in file.declarations
        ):
            above(editor, owner, f"{'static ' * is_static}{self._head(editor.cursor(target), name)};\n")
        return name


def number_functions(editor: Editor, refuse: Refuse) -> None:
    reason = FUNCTION_POINTER.reason
    if any(
        getattr(node, "reason", None) == reason or getattr(node, "ctype", None) == FUNCTION_POINTER
        for tree in editor.definitions.values()
        if summary_of(tree).is_dynamic
        for node in descendants(tree)
    ):
        _Numbering(editor, refuse).run()
