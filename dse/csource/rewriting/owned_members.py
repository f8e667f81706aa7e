"""Makes an array of a struct's member that only ever points at a block of its own.

The struct then holds no pointer, so the functions that take it need not be inlined.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import (
    ArrayType,
    CType,
    IntType,
    PointerType,
    StructType,
    VoidType,
    decayed,
    is_const,
    size_of,
)
from dse.csource.editing.editor import Editor, File
from dse.csource.reader.libclang import Cursor, Kind, children, clang, spelling
from dse.csource.rewriting import allocations
from dse.csource.rewriting.call_graph import reach
from dse.csource.rewriting.holders import holders_of
from dse.csource.rewriting.spelling import Refuse
from dse.csource.summaries import STEPS, summary_of
from dse.csource.syntax import Ast, descendants

_ONLY_USE_BYTES = ("memcpy", "memmove", "memset", "memcmp")


class _Member(NamedTuple):
    struct: StructType
    name: str


def _holds(ctype: CType, struct: StructType) -> bool:
    if isinstance(ctype, StructType):
        return ctype == struct or any(_holds(each, struct) for _, each in ctype.members)
    return isinstance(ctype, ArrayType) and _holds(ctype.element, struct)


def _points_at(ctype: CType, struct: StructType) -> bool:
    return isinstance(ctype := decayed(ctype), PointerType) and (
        _holds(ctype.target, struct) or _points_at(ctype.target, struct)
    )


class _Embedding:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._parent = {
            child: node
            for tree in editor.definitions.values()
            for child, node in allocations.parents(tree).items()
        }
        self._home = {node: name for name, tree in editor.definitions.items() for node in descendants(tree)}
        self._holders = holders_of(editor, allocations.callees_first(editor))
        self._reach = reach(editor.functions)
        self._uses: dict[_Member, list[Ast]] = defaultdict(list)
        for node in self._home:
            if isinstance(node, syntax.Member) and isinstance(editor.type_of(node), PointerType):
                base = decayed(editor.type_of(node.base))
                if isinstance(struct := base.target if isinstance(base, PointerType) else base, StructType):
                    self._uses[_Member(struct, node.member)].append(node)

    def run(self) -> None:
        for member, uses in self._uses.items():
            calls = {use: call for use in uses if (call := self._allocation_for(use))}
            tests = [allocations.failure_test(self._editor, call, self._parent) for call in calls.values()]
            frees = [each for use in uses if self._is_freed(each := self._parent[use])]
            settled = {node for each in (*filter(None, tests), *frees) for node in descendants(each)}
            allocating = {self._home[use] for use in calls}
            fields = list(self._fields(member))
            element = dict(member.struct.members)[member.name]
            if (
                calls
                and isinstance(element, PointerType)
                and isinstance(element.target, IntType)
                and not element.target.const
                and all(file.words(field)[-2:] == ["*", member.name] for file, field in fields)
                and all(
                    use in calls or use in settled or self._only_reaches_block(use, allocating)
                    for use in uses
                )
                and not self._shows_layout(member)
            ):
                most = max(
                    allocations.block_of(self._editor, call, self._parent).size for call in calls.values()
                )
                self._embed(
                    fields, -(-most // size_of(element.target)), calls, [*frees, *filter(None, tests)]
                )

    def _allocation_for(self, use: Ast) -> Ast:
        assignment = self._parent[use]
        if not isinstance(assignment, syntax.Assignment) or assignment.lvalue is not use:
            return None
        value = assignment.rvalue
        while isinstance(value, syntax.Cast):
            value = value.expr
        is_plain = allocations.is_statement(assignment, self._parent) and not (
            summary_of(use).has_effects or summary_of(use).calls
        )
        return value if is_plain and allocations.is_allocation(self._editor, value) else None

    def _is_freed(self, call: Ast) -> bool:
        return (
            isinstance(call, syntax.Call)
            and call.name == "free"
            and call.name not in self._editor.functions
            and allocations.is_statement(call, self._parent)
            and not (summary_of(call).has_effects or len(summary_of(call).calls) > 1)
        )

    def _fields(self, member: _Member) -> Iterator[tuple[File, Cursor]]:
        for file in self._editor.files.values():
            pending, seen = list(file.declarations), set()
            while pending:
                cursor = pending.pop()
                if not cursor.is_expression and (
                    cursor.kind != Kind.FUNCTION
                    or file.unit.linked(spelling(cursor)) in self._editor.functions
                ):
                    pending += children(cursor)
                if cursor.kind == Kind.STRUCT and file.unit.types.of(cursor) == member.struct:
                    for field in children(cursor):
                        if (
                            field.kind == Kind.FIELD
                            and spelling(field) == member.name
                            and (at := file.unit.parsed.offset(field)) not in seen
                        ):
                            seen.add(at)
                            yield file, field

    def _forgets(self, name: str, allocating: set[str]) -> bool:
        """Whether the function is done with a pointer when it returns, and meanwhile gets no new block."""
        function = self._editor.functions.get(name)
        if function is None:
            return name in _ONLY_USE_BYTES
        return (
            isinstance(function.result, IntType | VoidType)
            and not self._holders[name].moves_pointers
            and not allocating & {name, *self._reach[name]}
        )

    def _only_reaches_block(self, use: Ast, allocating: set[str]) -> bool:
        """Whether an array would serve as well. In a `const` struct, that is `const` too."""
        editor, node = self._editor, use
        is_read_only = clang.isConstQualifiedType(
            clang.getCanonicalType(clang.getCursorType(editor.cursor(use)))
        )
        while getattr(outer := self._parent[node], "op", "") in ("+", "-") and isinstance(
            editor.type_of(outer), PointerType
        ):
            node = outer
        if isinstance(outer, syntax.Subscript) or (isinstance(outer, syntax.Unary) and outer.op == "*"):
            node, outer = outer, self._parent[outer]
            op = getattr(outer, "op", "")
            if not (isinstance(outer, syntax.Unary) and op == "&"):
                return not (is_read_only and (op in STEPS or getattr(outer, "lvalue", None) is node))
            node, outer = outer, self._parent[outer]
        if is_read_only and not is_const(editor.converted_type_of(node)):
            return False
        if isinstance(outer, syntax.Call):
            return self._forgets(outer.name, allocating) and (
                outer.name in editor.functions
                or allocations.is_statement(outer, self._parent)
                or outer.name == "memcmp"
            )
        return isinstance(outer, syntax.Declaration) and self._forgets(self._home[use], allocating)

    def _shows_layout(self, member: _Member) -> bool:
        """Whether the struct is copied, initialized, measured, seen as another type or a top's argument."""
        editor, struct = self._editor, member.struct
        if struct.overlays or any(
            _points_at(each.ctype, struct) for top in editor.tops for each in editor.functions[top].parameters
        ):
            return True
        for node in filter(editor.has_text, self._home):
            file, cursor, outer = editor.file(node), editor.cursor(node), self._parent.get(node)
            if isinstance(node, syntax.Declaration):
                is_parameter = isinstance(outer, syntax.Function) and not isinstance(node.ctype, ArrayType)
                if _holds(node.ctype, struct) and (node.init or is_parameter or node.is_static):
                    return True
            elif isinstance(node, syntax.Unsupported):
                if member.name in file.words(cursor):
                    return True
            elif isinstance(node, syntax.Constant):
                measured = children(cursor) if cursor.kind in (Kind.SIZEOF, Kind.UNEXPOSED) else []
                if any(
                    _holds(file.unit.types.of(each), struct)
                    or (member.name in file.words(each) and isinstance(file.unit.types.of(each), PointerType))
                    for each in measured
                ):
                    return True
            elif cursor.is_expression:
                own = editor.type_of(node)
                taken = outer.ctype if isinstance(outer, syntax.Cast) else editor.converted_type_of(node)
                is_located = isinstance(outer, syntax.Member) or (
                    isinstance(outer, syntax.Unary) and outer.op == "&"
                )
                if isinstance(own, StructType) and _holds(own, struct) and (own.overlays or not is_located):
                    return True
                if (
                    (_points_at(own, struct) or _points_at(taken, struct))
                    and decayed(own) != decayed(taken)
                    and not isinstance(taken, VoidType)
                ):
                    return True
        return False

    def _embed(
        self, fields: list[tuple[File, Cursor]], length: int, calls: dict[Ast, Ast], needless: list[Ast]
    ) -> None:
        editor = self._editor
        for file, field in fields:
            star = file.unit.parsed.text.rindex(b"*", 0, file.unit.parsed.offset(field))
            span = file.between(star, star + 1).through(file.name_span(field))
            is_apart = span.start.inside or file.document.text[span.start.offset - 1].isspace()
            editor.replace(span, " " * (not is_apart) + f"{spelling(field)}[{length}]")
        for use, call in calls.items():
            if call.name == "calloc":
                size, function = (
                    allocations.block_of(editor, call, self._parent).size,
                    editor.functions[self._home[use]],
                )
                editor.replace(
                    self._parent[use], allocations.cleared(editor, function, editor.source(use), size)
                )
            else:
                needless.append(self._parent[use])
        for statement in needless:
            allocations.remove_statement(editor, statement, self._parent)


def embed_blocks(editor: Editor, _: Refuse) -> None:
    if any(next(allocations.allocations(editor, each), None) for each in editor.functions.values()):
        _Embedding(editor).run()
