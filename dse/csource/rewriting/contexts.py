"""Finds the ways in which each function is called, as far as they decide a size or end a recursion."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import ArrayType, IntType, PointerType
from dse.csource.editing.editor import Editor
from dse.csource.rewriting.call_graph import recursion_groups
from dse.csource.rewriting.ranges import Range
from dse.csource.rewriting.values import Findings, Value, Walk, as_type, joined
from dse.csource.summaries import ALLOCATORS, LOOPS, summary_of
from dse.csource.syntax import Ast, descendants

MAX_DEPTH = 64
_MAX_CONTEXTS = 5000
_SMALL_FUNCTION = 400
"""Syntax nodes. What a larger one returns is not worked out."""
_GUARDS = (syntax.If, syntax.Switch, syntax.Conditional, syntax.Binary, *LOOPS)


class Context(NamedTuple):
    function: str
    depth: int
    """How many calls of its own recursion are open."""
    arguments: tuple[Value, ...]
    """None for one that decides nothing."""


@dataclass
class Visit:
    findings: Findings | None
    """None for a function in which nothing is to be found."""
    callees: dict[Ast, Context | None] = field(default_factory=dict)
    """By call. None if the recursion does not end."""


def size_sites(function: Ast) -> Iterator[Ast]:
    """Its variable-length declarations and its allocations."""
    for node in descendants(function):
        if (isinstance(node, syntax.Declaration) and node.sizes) or (
            isinstance(node, syntax.Call) and node.name in ALLOCATORS
        ):
            yield node


class Contexts:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._functions = editor, editor.functions
        self.groups = recursion_groups(self._functions)
        self.sites = {
            name: [
                each
                for each in size_sites(function)
                if getattr(each, "name", "") not in self._functions or isinstance(each, syntax.Declaration)
            ]
            for name, function in self._functions.items()
        }
        self._tracked: dict[str, set[Ast]] = {name: set() for name in self._functions}
        self._results: dict[tuple[str, tuple[Value, ...]], Value] = {}
        while self._track_more():
            pass
        self.visits: dict[Context, Visit] = {}
        for top in editor.tops:
            self._visit(self._unknown(top), ())

    def _unknown(self, name: str) -> Context:
        return Context(name, 0, (None,) * len(self._functions[name].parameters))

    def _deciding(self, name: str) -> list[bool]:
        function = self._functions.get(name)
        return [each in self._tracked[name] for each in function.parameters] if function else []

    def is_walked(self, name: str) -> bool:
        calls = summary_of(self._functions[name]).calls
        return (
            bool(self.sites[name])
            or name in self.groups
            or any(any(self._deciding(each.name)) for each in calls)
        )

    def _variables(self, name: str, parts: Sequence[Ast]) -> set[Ast]:
        """Those of the parts that only their own names can change."""
        addressed = summary_of(self._functions[name]).addressed
        names = (
            node for part in parts if part for node in descendants(part) if isinstance(node, syntax.Name)
        )
        return {
            each
            for each in map(self._editor.declaration_of, names)
            if each and not each.is_static and each.name not in addressed
            if isinstance(each.ctype, PointerType)
            or (isinstance(each.ctype, IntType) and not each.ctype.volatile)
            or (isinstance(each.ctype, ArrayType) and each in self._functions[name].parameters)
        }

    def _track_more(self) -> bool:
        """One step back from the sizes, the conditions of a recursion and the arguments that decide."""
        has_grown = False
        for name in filter(self.is_walked, self._functions):
            function, tracked, group = self._functions[name], self._tracked[name], self.groups.get(name, ())
            names = {each.name for each in tracked}
            parts = [
                each for site in self.sites[name] for each in getattr(site, "sizes", None) or site.arguments
            ]
            for node in descendants(function):
                if isinstance(node, syntax.Call):
                    parts += [
                        each
                        for each, decides in zip(node.arguments, self._deciding(node.name), strict=False)
                        if decides
                    ]
                elif node in tracked:
                    parts.append(node.init)
                elif isinstance(node, syntax.Assignment) and getattr(node.lvalue, "name", None) in names:
                    parts.append(node.rvalue)
                elif isinstance(node, _GUARDS) and getattr(node, "op", "&&") in ("&&", "||"):
                    inner = summary_of(node)
                    ends_recursion = group and (
                        inner.jumps or any(each.name in group for each in inner.calls)
                    )
                    if ends_recursion or inner.assigned & names:
                        parts.append(node.left if isinstance(node, syntax.Binary) else node.cond)
            found = self._variables(name, parts)
            has_grown |= not found <= tracked
            tracked |= found
        return has_grown

    def _result_of(self, name: str, arguments: Sequence[Value]) -> Value:
        function = self._functions.get(name)
        if not function or name in self.groups or not isinstance(function.result, IntType):
            return None
        summary, key = summary_of(function), (name, tuple(arguments))
        if summary.loops or summary.size > _SMALL_FUNCTION or self.hidden(function):
            return None
        if key not in self._results:
            walk = Walk(self._editor, self._variables(name, [function]), self._result_of)
            values = [as_type(each, function.result) for each in walk.run(function, arguments).returned]
            self._results[key] = reduce(joined, values) if values else None
        return self._results[key]

    def hidden(self, function: Ast) -> list[tuple[Ast, str]]:
        """The places in which the trees do not show a call or a jump, with the reasons."""
        editor, telling = (
            self._editor,
            {"goto", "break", "continue", "return", "case", "default", *ALLOCATORS},
        )
        telling |= {name for name in self._functions if any(self._deciding(name)) or name in self.groups}
        loose = summary_of(function).jumps
        return [
            (node, getattr(node, "reason", "a goto cannot enter a block. Move its label out."))
            for node in descendants(function)
            if (isinstance(node, syntax.Goto) and node.label in loose)
            or (
                isinstance(node, syntax.Unsupported)
                and (
                    not editor.has_text(node)
                    or telling.intersection(
                        map(editor.file(node).unit.linked, editor.file(node).words(editor.cursor(node)))
                    )
                )
            )
        ]

    def _visit(self, context: Context, callers: tuple[Context, ...]) -> bool:
        """Whether its recursion ends."""
        name = context.function
        if context in self.visits:
            return None not in self.visits[context].callees.values()
        function, findings = self._functions[name], None
        if self.is_walked(name):
            findings = Walk(self._editor, self._tracked[name], self._result_of).run(
                function, context.arguments
            )
        visit = self.visits[context] = Visit(findings)
        callers = (*callers, context._replace(depth=0))
        for call in summary_of(function).calls:
            if call.name not in self._functions or (findings and call not in findings.reached):
                continue
            callee = self._called(context, call, findings)
            is_endless = callee.depth and (
                callee._replace(depth=0) in callers
                or callee.depth > MAX_DEPTH
                or len(self.visits) > _MAX_CONTEXTS
                or None in visit.callees.values()
            )
            ends = not is_endless and (self._visit(callee, callers) or not callee.depth)
            visit.callees[call] = callee if ends else None
        return None not in visit.callees.values()

    def _called(self, caller: Context, call: Ast, findings: Findings | None) -> Context:
        is_within = call.name in self.groups.get(caller.function, ())
        if findings is None or (call.name in self._editor.tops and not is_within):
            return self._unknown(call.name)
        arguments = tuple(
            as_type(findings.values.get(argument), parameter.ctype)
            if parameter in self._tracked[call.name]
            else None
            for argument, parameter in zip(
                call.arguments, self._functions[call.name].parameters, strict=False
            )
        )
        return Context(call.name, caller.depth + 1 if is_within else 0, arguments)


def bound_of(findings: Findings, size: Ast) -> Range | None:
    value = findings.values.get(size)
    return value if isinstance(value, Range) else None
