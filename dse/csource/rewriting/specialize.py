"""Ends recursion with a copy of the function for each level, and fixes sizes.

The calls of one level share their copy, so a recursion that branches does not multiply the hardware. Any
other function is copied only where a size must be exact.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from dse.csource import syntax
from dse.csource.editing.editor import Editor, File
from dse.csource.editing.edits import Piece
from dse.csource.reader.libclang import Cursor, children, clang, spelling
from dse.csource.rewriting.call_graph import reach
from dse.csource.rewriting.contexts import MAX_DEPTH, Context, Contexts
from dse.csource.rewriting.dead_code import remove_unreached
from dse.csource.rewriting.sizes import exact_sizes, fix_size
from dse.csource.rewriting.spelling import Refuse, zero_of
from dse.csource.rewriting.values import Findings
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast, descendants


@dataclass(eq=False)
class _Form:
    """One copy of a function, which serves some of its contexts."""

    name: str
    depth: int
    findings: Findings = field(default_factory=Findings)
    callees: dict[Ast, Context | None] = field(default_factory=dict)


def _own_names(file: File, cursor: Cursor) -> Iterator[Cursor]:
    """Each `__func__`, which in a copy would give the copy's name."""
    words = file.words(cursor)
    if words == ["__func__"]:
        yield cursor
    elif "__func__" in words:
        yield from (each for child in children(cursor) for each in _own_names(file, child))


class _Specializer:
    def __init__(self, editor: Editor, refuse: Refuse) -> None:
        self._editor, self._refuse, self._contexts = editor, refuse, Contexts(editor)
        sites, reached = self._contexts.sites, reach(editor.functions)

        def reaching(names: set[str]) -> set[str]:
            return {name for name in editor.functions if name in names or names & reached[name]}

        self._concerned = reaching({name for name in sites if sites[name]} | set(self._contexts.groups))
        self._exact = reaching(
            {
                name
                for name, function in editor.functions.items()
                if any(next(exact_sizes(editor, function, each), None) for each in sites[name])
            }
        )
        self._forms: dict[str, dict[object, _Form]] = defaultdict(dict)
        for context, visit in self._contexts.visits.items():
            form = self._form(context)
            form.findings.add(visit.findings or Findings())
            for call, callee in visit.callees.items():
                form.callees[call] = form.callees.get(call, callee) and callee

    def _form(self, context: Context) -> _Form:
        forms = self._forms[context.function]
        key = context if context.function in self._exact else context.depth
        if key not in forms:
            written = spelling(self._editor.cursor(self._editor.functions[context.function]))
            is_first = not forms and context.function not in self._editor.tops
            is_top = context.function in self._editor.tops and not context.depth
            name = written if is_first or is_top else self._editor.fresh(f"{written}_{len(forms) + 1}")
            forms[key] = _Form(name, context.depth)
        return forms[key]

    def run(self) -> None:
        for name, forms in self._forms.items():
            if name in self._concerned:
                self._write(
                    self._editor.functions[name], sorted(forms.values(), key=lambda each: -each.depth)
                )

    def _write(self, function: Ast, forms: list[_Form]) -> None:
        editor = self._editor
        if self._contexts.is_walked(function.name):
            for node, reason in self._contexts.hidden(function):
                self._refuse(node, reason)
        if len(forms) == 1:
            self._edit(function, forms[0])
            return
        for node in descendants(function):
            if isinstance(node, syntax.Declaration) and node.is_static and not node.is_read_only:
                self._refuse(
                    node, f"the copies of '{function.name}' cannot share '{node.name}'. Make it a global."
                )
        file, cursor, copies = editor.file(function), editor.cursor(function), list[str | list[Piece]]()
        for form in forms:
            with editor.draft():
                for each in _own_names(file, cursor):
                    editor.replace(file.span(each), f'"{spelling(cursor)}"')
                self._edit(function, form)
                editor.replace(file.name_span(cursor), form.name)
                copies += ["\n\n", editor.copy(function)]
        editor.replace(function, *copies[1:])
        for other in editor.files.values():
            for prototype in other.prototypes(function.name):
                copies = []
                for form in forms:
                    with editor.draft():
                        editor.replace(other.name_span(prototype), form.name)
                        copies += [";\n", editor.copy(other.span(prototype))]
                editor.replace(other.span(prototype), *copies[1:])

    def _edit(self, function: Ast, form: _Form) -> None:
        editor, sites = self._editor, self._contexts.sites[function.name]
        is_walked = self._contexts.is_walked(function.name)
        # From the inside out, since an edit overrides those within.
        for node in reversed(list(descendants(function))):
            if node in sites:
                fix_size(editor, function, node, form.findings, self._refuse)
            elif isinstance(node, syntax.Call) and node.name in self._concerned:
                self._redirect(node, form)

        def matters(statement: Ast) -> bool:
            calls = {each.name for each in summary_of(statement).calls}
            return function.name in self._contexts.groups or bool(calls & self._concerned)

        if is_walked:
            remove_unreached(editor, function.body, form.findings.reached, matters)

    def _redirect(self, call: Ast, form: _Form) -> None:
        editor, cursor = self._editor, self._editor.cursor(call)
        if (callee := form.callees.get(call)) is None:
            if call in form.callees:
                self._refuse(
                    call,
                    f"the recursion of '{call.name}' does not end within {MAX_DEPTH} calls at compile time. "
                    "Give it a depth that constants decide, or write it as a loop.",
                )
            editor.replace(call, zero_of(clang.getCursorType(cursor)))
        elif (name := self._form(callee).name) != spelling(cursor):
            editor.replace(editor.file(call).span(children(cursor)[0]), name)


def specialize(editor: Editor, refuse: Refuse) -> None:
    _Specializer(editor, refuse).run()
