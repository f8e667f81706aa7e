"""Makes each block of the heap an array, in the innermost function that the block does not outlast.

A function that hands a block to its caller gets the array from there, as a further parameter.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import ArrayType, IntType
from dse.csource.editing.editor import Editor, File
from dse.csource.lexer import closing, tokens
from dse.csource.reader.libclang import Cursor, Kind, TypeKind, children, clang, type_spelling
from dse.csource.rewriting import allocations
from dse.csource.rewriting.allocations import Block
from dse.csource.rewriting.holders import Flow, Holders, holders_of
from dse.csource.rewriting.spelling import Refuse
from dse.csource.summaries import LOOPS, summary_of
from dse.csource.syntax import Ast, descendants


class _Supplied(NamedTuple):
    """A block that outlasts the function that asks for it."""

    name: str
    block: Block
    takers: tuple[int, ...] = ()
    """The parameters through which it is handed out."""
    is_returned: bool = True
    replaces: bool = True
    """A second call with the same arguments leaves nothing that needs the first call's block."""

    @property
    def pointee(self) -> str:
        """In words that every file knows."""
        element = self.block.element and clang.getCanonicalType(self.block.element)
        return type_spelling(element) if element and element.kind < TypeKind.POINTER else "void"


def _is_one_place(editor: Editor, node: Ast, loop: Ast) -> bool:
    """Whether the lvalue is the same object in each trip."""
    if isinstance(node, syntax.Member) and not node.through_pointer:
        return _is_one_place(editor, node.base, loop)
    if isinstance(node, syntax.Subscript) and not isinstance(node.index, syntax.Constant):
        return False
    return isinstance(node, syntax.Name) or _is_one_pointer(editor, next(iter(node), None), loop)


def _is_one_pointer(editor: Editor, node: Ast, loop: Ast) -> bool:
    if isinstance(node, syntax.Unary) and node.op == "&":
        return _is_one_place(editor, node.expr, loop)
    if isinstance(node, syntax.Name) and node.name not in summary_of(loop).assigned:
        return True
    return (
        node is not None and isinstance(editor.type_of(node), ArrayType) and _is_one_place(editor, node, loop)
    )


class _Function:
    def __init__(self, editor: Editor, function: Ast, holders: Holders, refuse: Refuse) -> None:
        self._editor, self._function, self._holders, self._refuse = editor, function, holders, refuse
        self._file, self._parent = editor.file(function), allocations.parents(function)
        self.supplied: list[_Supplied] = []

    def rewrite(self, callees: dict[str, list[_Supplied]]) -> None:
        editor, parent, removed = self._editor, self._parent, []
        for call in reversed(summary_of(self._function).calls):
            if allocations.is_allocation(editor, call):
                block = allocations.block_of(editor, call, parent)
                name, is_typed = self._place(call, _Supplied(self._name_for(call), block))
                text = name if is_typed else f"(void *){name}"
                if call.name == "calloc":
                    text = f"({allocations.cleared(editor, self._function, name, block.size)}, {text})"
                editor.replace(call, text)
                removed.append(allocations.failure_test(editor, call, parent))
            elif call.name == "free" and call.name not in editor.functions:
                if summary_of(call).has_effects or len(summary_of(call).calls) > 1:
                    editor.replace(call, f"(void)({editor.source(call.arguments[0])})")
                elif allocations.is_statement(call, parent):
                    removed.append(call)
                else:
                    editor.replace(call, "(void)0")
            elif wanted := callees.get(call.name):
                self._supply(call, wanted)
        for statement in filter(None, removed):
            allocations.remove_statement(editor, statement, parent)

    def _name_for(self, call: Ast) -> str:
        taker = self._parent[allocations.with_casts(call, self._parent)]
        taker = getattr(taker, "lvalue", taker)
        name = getattr(taker, "member", None) or (
            isinstance(taker, syntax.Name | syntax.Declaration) and taker.name
        )
        return f"{name or 'heap'}_block"

    def _supply(self, call: Ast, wanted: list[_Supplied]) -> None:
        names = []
        for each in wanted:
            block = each.block
            if (
                block.element is None
                and each.is_returned
                and not isinstance(self._editor.type_of(call), IntType)
            ):
                block = block._replace(element=allocations.element_taken(self._editor, call, self._parent))
            names.append(self._place(call, each._replace(block=block))[0])
        end = self._file.unit.parsed.span(self._editor.cursor(call))[1]
        self._editor.replace(
            self._file.between(end - 1, end), ", " * bool(call.arguments) + ", ".join(names) + ")"
        )

    def _place(self, call: Ast, wanted: _Supplied) -> tuple[str, bool]:
        """The name of the block that the call gets, and whether that has the type of its elements."""
        editor, function, holders = self._editor, self._function, self._holders
        takers = set().union(*(holders.roots(call.arguments[at]) for at in wanted.takers))
        token = call if wanted.is_returned else object()
        flows = [*holders.flows, Flow(call, takers, {token})]
        held = holders.of(token, flows)
        name = editor.fresh(re.sub(r"_\d+$", "", wanted.name))

        def replaces(loop: Ast, lasting: set[Ast]) -> bool:
            return not lasting or (
                wanted.replaces and self._is_replaced(call, wanted, token, flows, held, loop, lasting)
            )

        variables = {each for each in held if isinstance(each, syntax.Declaration)}
        loops = [each for each in self._around(call) if isinstance(each, LOOPS)]
        if not all(replaces(loop, variables - set(descendants(loop.stmt))) for loop in loops):
            self._refuse(
                call,
                "this block may be kept from one trip of a loop to the next, so one array cannot stand "
                "for it. Allocate one block before the loop.",
            )
        outside = set(filter(holders.is_outside, held))
        if any(each.is_static for each in outside):
            self._refuse(call, "a global or static pointer keeps this block. Declare an array in its place.")
        elif outside or function in held:
            if function.name not in editor.tops:
                positions = tuple(at for at, each in enumerate(function.parameters) if each in outside)
                supplied = _Supplied(
                    name, wanted.block, positions, function in held, replaces(function, outside)
                )
                self.supplied.append(supplied)
                return name, supplied.pointee != "void"
            self._refuse(
                call, f"'{function.name}' would hand this block to its caller. Let the caller pass an array."
            )
        array = wanted.block.array(self._file, name)
        self._declare(call, array or f"unsigned char {name}[{wanted.block.size}]")
        return name, array is not None

    def _around(self, node: Ast) -> Iterator[Ast]:
        while node := self._parent.get(node):
            yield node

    def _is_replaced(
        self,
        call: Ast,
        wanted: _Supplied,
        token: object,
        flows: list[Flow],
        held: set[Ast],
        loop: Ast,
        lasting: set[Ast],
    ) -> bool:
        """Whether each run of the call overwrites the only pointer to the block of the run before."""
        order = {node: at for at, node in enumerate(descendants(loop))}
        others = [each for at, each in enumerate(call.arguments) if at not in wanted.takers]
        if any(self._holders.roots(each) & held for each in others):
            return False
        for flow in flows:
            if flow.node not in order or not flow.targets:
                continue
            if token in flow.sources and flow.targets & lasting:
                if flow.node is call:
                    is_fixed = all(
                        _is_one_pointer(self._editor, call.arguments[at], loop) for at in wanted.takers
                    )
                else:
                    is_fixed = isinstance(flow.node, syntax.Assignment) and _is_one_place(
                        self._editor, flow.node.lvalue, loop
                    )
                if not is_fixed:
                    return False
            elif token not in flow.sources and flow.sources & held:
                is_copied_first = order[flow.node] < order[call]
                if flow.targets & lasting or is_copied_first:
                    return False
        return True

    def _declare(self, call: Ast, array: str) -> None:
        """Before the statement of the function's body that holds the call, so that it outlasts any braces."""
        editor, parsed = self._editor, self._file.unit.parsed
        at = parsed.span(editor.cursor(call))[0]
        first = [each for each in children(editor.cursor(self._function.body)) if parsed.span(each)[0] <= at][
            -1
        ]
        span = editor.with_comment(self._file.span(first))
        editor.insert(span, f"{array};\n{editor.indent(span)}")


def _add_parameters(editor: Editor, file: File, function: Cursor, supplied: list[_Supplied]) -> None:
    start, end = file.unit.parsed.offset(function), file.unit.parsed.span(function)[1]
    found = list(tokens(file.unit.parsed.text[start:end].decode("latin-1")))
    words = [each[0] for each in found]
    opening = words.index("(")
    last = closing(words, opening) or opening
    has_any = any(each.kind == Kind.PARAMETER for each in children(function))
    added = ", ".join(f"{each.pointee} *{each.name}" for each in supplied)
    span = file.between(start + found[last if has_any else opening + 1].start(), start + found[last].end())
    editor.replace(span, ", " * has_any + added + ")")


def replace_heap(editor: Editor, refuse: Refuse) -> None:
    if not any(summary_of(each).is_dynamic for each in editor.functions.values()):
        return
    supplied: dict[str, list[_Supplied]] = defaultdict(list)
    for name, holders in holders_of(editor, allocations.callees_first(editor)).items():
        function = editor.functions[name]
        rewriter = _Function(editor, function, holders, refuse)
        rewriter.rewrite(supplied)
        supplied[name] = rewriter.supplied
        if rewriter.supplied:
            _add_parameters(editor, editor.file(function), editor.cursor(function), rewriter.supplied)
            for file in editor.files.values():
                for prototype in file.prototypes(name):
                    _add_parameters(editor, file, prototype, rewriter.supplied)
