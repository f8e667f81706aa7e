"""The joined program: who calls whom, its loops, and what each function's walk has found."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dse.csource import syntax
from dse.csource.ctypes import CType, PointerType, decayed, is_const
from dse.csource.editing.editor import Editor
from dse.csource.summaries import LOOPS, summary_of
from dse.csource.syntax import Ast, descendants
from dse.importing.analysis.pointers import Pointers
from dse.importing.analysis.walk import Access, Habits, Run, Value, Walk, walk

_MAY_BE_POINTER = (
    *(syntax.Name, syntax.Member, syntax.Subscript, syntax.Call),
    *(syntax.Cast, syntax.Unary, syntax.Binary, syntax.Conditional),
)


@dataclass(eq=False)
class Loop:
    label: Ast
    """The labelled statement, whose `stmt` is the loop."""
    function: str
    place: str
    """The user's file and line."""
    parent: Loop | None
    walk: Walk
    children: list[Loop] = field(default_factory=list)

    @property
    def node(self) -> Ast:
        return self.label.stmt

    @property
    def name(self) -> str:
        return str(self.label.name)

    @property
    def key(self) -> tuple[str, str]:
        """As a profile knows it."""
        return self.function, self.name

    @property
    def items(self) -> list[Ast]:
        return list(self.node.stmt.items)

    @property
    def runs(self) -> list[Run]:
        """Empty where data decides the trips."""
        return self.walk.runs.get(self.node, [])

    @cached_property
    def trips(self) -> int | None:
        """If every run has the same number."""
        counts = {len(run.trips) for run in self.runs}
        return counts.pop() if len(counts) == 1 else None

    @property
    def sample(self) -> list[list[Access]]:
        """What the trips of one run touch, or might."""
        if not self.runs:
            return self.walk.samples.get(self.node, [])
        return [self.walk.touched(trip) for trip in max(self.runs, key=lambda run: len(run.trips)).trips]

    def __str__(self) -> str:
        return f"the loop at {self.place}"


class Program:
    def __init__(self, editor: Editor, tops: Mapping[str, str]) -> None:
        """`tops` has each operation's."""
        self.tops = tops
        self.editor, self.functions = editor, editor.functions
        self.pointers = Pointers(editor)
        self.calls = {
            name: [call for call in summary_of(function.body).calls if call.name in self.functions]
            for name, function in self.functions.items()
        }
        self._reach_of = {name: self.reached(name) for name in self.functions}
        self.reach = {operation: self._reach_of[top] for operation, top in tops.items()}
        self.constants: dict[Ast, int] = {}
        """The parameters that every call gives the same value."""
        self.habits = Habits(self._with_callers(self._has_state), self._with_callers(self._drops_const))
        self.walks: dict[str, Walk] = {}
        self._walk_all()
        self.loops: list[Loop] = []
        for name in self.walks:
            self._find_loops(self.functions[name].body, name, None)
        self._by_node = {loop.node: loop for loop in self.loops}
        self.owners = {
            item: name
            for name, function in self.functions.items()
            for block in descendants(function.body)
            if isinstance(block, syntax.Block)
            for item in block.items
            if isinstance(item, syntax.Declaration) and not item.is_static
        }
        """The function of each local variable that is declared in a statement of its own."""

    def reached(self, *starts: str) -> list[str]:
        """These functions and all that they call, each before its callees."""
        order: dict[str, None] = {}
        seen = set()

        def visit(name: str) -> None:
            if name not in seen:
                seen.add(name)
                for call in reversed(self.calls[name]):
                    visit(call.name)
                order[name] = None

        for start in starts:
            visit(start)
        return list(reversed(order))

    def operations_of(self, *functions: str) -> list[str]:
        """Those that reach any of them."""
        return [name for name, reached in self.reach.items() if not set(functions).isdisjoint(reached)]

    def _drops_const(self, function: Ast) -> bool:
        def to_const(ctype: CType) -> bool | None:
            return is_const(pointer) if isinstance(pointer := decayed(ctype), PointerType) else None

        def drops(node: Ast) -> bool:
            given = node.expr if isinstance(node, syntax.Cast) else node
            if not self.pointers.is_address(given) or not to_const(self.pointers.type_of(given)):
                return False
            return to_const(self.editor.converted_type_of(node) if given is node else node.ctype) is False

        return any(drops(each) for each in descendants(function.body) if isinstance(each, _MAY_BE_POINTER))

    def _with_callers(self, has_it: Callable[[Ast], bool]) -> set[str]:
        own = {name for name, function in self.functions.items() if has_it(function)}
        return {name for name, reached in self._reach_of.items() if own.intersection(reached)}

    def _has_state(self, function: Ast) -> bool:
        names = (each for each in descendants(function.body) if isinstance(each, syntax.Name))
        found = (self.pointers.declaration_of(each) for each in names)
        return any(each and each.is_static and not is_const(each.ctype) for each in found)

    def _walk_all(self) -> None:
        given: dict[Ast, set[Value]] = defaultdict(set)
        for name in self.reached(*self.editor.tops):
            function = self.functions[name]
            for parameter in function.parameters:
                if len(values := given[parameter]) == 1 and isinstance(value := next(iter(values)), int):
                    self.constants[parameter] = value
            self.walks[name] = walk(function, self.constants, self.pointers, self.functions, self.habits)
            for call, values_ in self.walks[name].calls:
                parameters = self.functions[call.name].parameters if call.name in self.functions else []
                for parameter, each in zip(parameters, values_, strict=False):
                    given[parameter].add(each if isinstance(each, int) else None)

    def _find_loops(self, node: Ast, function: str, parent: Loop | None) -> None:
        is_loop = isinstance(node, syntax.Label) and isinstance(node.stmt, LOOPS)
        if is_loop and self.editor.has_text(node) and self.editor.has_text(node.stmt):
            loop = Loop(node, function, self.place(node.stmt), parent, self.walks[function])
            self.loops.append(loop)
            if parent:
                parent.children.append(loop)
            parent = loop
        for each in node if summary_of(node).loops else ():
            self._find_loops(each, function, parent)

    def place(self, node: Ast) -> str:
        where = self.editor.location(node)
        return f"{Path(where.file).name}:{where.line}"

    def inner_loops(self, node: Ast) -> Iterator[Loop | None]:
        """All that a statement runs, also in its callees. None is a copy, a fill or the loop of a `goto`."""
        summary = summary_of(node)
        callees = [
            summary_of(self.functions[name].body)
            for name in self.reached(*(call.name for call in summary.calls if call.name in self.functions))
        ]
        for each in (summary, *callees):
            yield from map(self._by_node.get, each.loops)
            if each.fills_array or any(
                call.name.startswith(("mem", "str")) and call.name not in self.functions
                for call in each.calls
            ):
                yield None

    def spread(self, node: Ast) -> float:
        """The trips of innermost loops in one execution of a statement, which a pipeline would unroll."""
        if None in self.inner_loops(node):
            return math.inf
        return self._spread(node)

    def _spread(self, node: Ast) -> float:
        summary = summary_of(node)
        if not summary.loops and not summary.calls:
            return 0
        if isinstance(node, LOOPS):
            trips = self._by_node[node].trips
            return math.inf if trips is None else trips and trips * max(self._spread(node.stmt), 1)
        is_call = isinstance(node, syntax.Call) and node.name in self.functions
        return sum(map(self._spread, node)) + (self._spread(self.functions[node.name].body) if is_call else 0)

    def has_pragma(self, node: Ast, *names: str) -> bool:
        """Whether the user has put one of these anywhere in it."""
        return any(
            isinstance(each, syntax.PragmaLine)
            and each.text.upper().split()[:2] in (["HLS", name] for name in names)
            for each in descendants(node)
        )
