"""Follows the ranges of a function's variables through one call, to find its sizes and what it never runs."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import (
    ArrayType,
    CType,
    IntType,
    PointerType,
    StructType,
    common_type,
    is_const,
    part_type,
    promoted,
)
from dse.csource.editing.editor import Editor
from dse.csource.rewriting.ranges import MIRRORED, NEGATED, Range, converted, operated, satisfying, whole
from dse.csource.summaries import LOOPS, STEPS, summary_of
from dse.csource.syntax import Ast

_ZERO, _ONE = Range(0, 0), Range(1, 1)


class Address(NamedTuple):
    """Of a part of a constant object."""

    table: syntax.Declaration
    path: tuple[Range | str, ...] = ()


Value = Range | Address | None
State = dict[Ast, Range | Address] | None
"""By declaration. A variable that is left out may hold anything, and no run gets to None."""


def joined(a: Value, b: Value) -> Value:
    return a.union(b) if isinstance(a, Range) and isinstance(b, Range) else a if a == b else None


def _merged(*states: State) -> State:
    def both(a: State, b: State) -> State:
        if a is None or b is None:
            return b if a is None else a
        return {key: value for key in a.keys() & b.keys() if (value := joined(a[key], b[key])) is not None}

    found = reduce(both, states, None)
    return None if found is None else dict(found)


def _widened(old: State, new: State) -> State:
    """A bound that a trip has moved goes to its type's end, so that a few trips stand for all."""
    grown = _merged(old, new)
    if old is None or grown is None:
        return grown
    for key, value in grown.items():
        if isinstance(value, Range) and isinstance(before := old[key], Range):
            lo, hi = whole(key.ctype)
            grown[key] = Range(
                lo if value.lo < before.lo else value.lo, hi if value.hi > before.hi else value.hi
            )
    return grown


@dataclass
class Findings:
    values: dict[Ast, Value] = field(default_factory=dict)
    """For each expression that some run evaluates."""
    reached: set[Ast] = field(default_factory=set)
    """The statements and the expressions that some run gets to."""
    returned: list[Value] = field(default_factory=list)

    def add(self, other: Findings) -> None:
        self.reached |= other.reached
        for node, value in other.values.items():
            self.note(node, value)

    def note(self, node: Ast, value: Value) -> None:
        self.values[node] = joined(self.values.get(node, value), value)


class Walk:
    """It follows only the `tracked` variables. `result_of` tells what a call returns."""

    def __init__(
        self, editor: Editor, tracked: Container[Ast], result_of: Callable[[str, Sequence[Value]], Value]
    ) -> None:
        self._editor, self._tracked, self._result_of = editor, tracked, result_of
        self._state: State = {}
        self._jumps: dict[object, State] = {}
        self._tables: set[Ast] = set()
        self.findings = Findings()

    def run(self, function: syntax.Function, arguments: Iterable[Value]) -> Findings:
        for parameter, value in zip(function.parameters, arguments, strict=False):
            self._assign(parameter, value)
        for size in (size for parameter in function.parameters for size in parameter.sizes):
            self._value(size)
        self._statement(function.body)
        return self.findings

    def _assign(self, variable: Ast, value: Value) -> None:
        if self._state is not None and variable in self._tracked:
            self._state.pop(variable, None)
            if (value := as_type(value, variable.ctype)) is not None:
                self._state[variable] = value

    def _statement(self, node: Ast) -> None:
        if node is None or self._state is None:
            return
        self.findings.reached.add(node)
        match node:
            case syntax.Block() | syntax.Declarations() | syntax.Label() | syntax.PragmaLine():
                for each in node:
                    self._statement(each)
            case syntax.Declaration():
                for size in node.sizes:
                    self._value(size)
                self._assign(node, node.init and self._value(node.init))
            case syntax.If():
                self._either(
                    node.cond, lambda: self._statement(node.iftrue), lambda: self._statement(node.iffalse)
                )
            case syntax.Switch():
                self._switch(node)
            case syntax.Escape():
                self._catching(node.label, lambda: self._statement(syntax.Block(node.where, node.items)))
            case syntax.Return():
                self.findings.returned.append(node.expr and self._value(node.expr))
                self._state = None
            case syntax.Break() | syntax.Continue() | syntax.Goto():
                target = getattr(node, "label", type(node))
                self._jumps[target], self._state = _merged(self._jumps.get(target), self._state), None
            case _ if isinstance(node, LOOPS):
                self._statement(getattr(node, "init", None))
                self._catching(syntax.Break, lambda: self._loop(node))
            case _:
                self._value(node)

    def _catching(self, target: object, run: Callable[[], None]) -> None:
        outer, self._jumps[target] = self._jumps.get(target), None
        run()
        self._state, self._jumps[target] = _merged(self._state, self._jumps[target]), outer

    def _either(self, condition: Ast, then: Callable[[], object], otherwise: Callable[[], object]) -> None:
        ends = []
        for state, arm in zip(self._branches(condition), (then, otherwise), strict=True):
            self._state = state
            arm()
            ends.append(self._state)
        self._state = _merged(*ends)

    def _loop(self, node: Ast) -> None:
        tests_last, head, leaving = isinstance(node, syntax.DoWhile), None, None
        while (wider := _widened(head, self._state)) != head:
            head, self._state = wider, _merged(wider)
            if node.cond is not None and not tests_last:
                self._state, leaving = self._branches(node.cond)
            self._catching(syntax.Continue, lambda: self._statement(node.stmt))
            self._statement(getattr(node, "next", None))
            if tests_last:
                self._state, leaving = self._branches(node.cond)
        self._state = leaving

    def _switch(self, node: syntax.Switch) -> None:
        selector, ctype = self._value(node.cond), self._editor.type_of(node.cond)
        for each in node.declarations:
            self.findings.reached.add(each)
            self._assign(each, None)
        entry, self._state = self._state, None
        labels = {
            case: converted(Range(case.value, case.value), promoted(ctype))
            for case in node.cases
            if case.value is not None and isinstance(ctype, IntType)
        }
        unmatched = selector if isinstance(selector, Range) else None
        for label in [*sorted(labels.values()), *sorted(labels.values(), reverse=True)]:
            unmatched = unmatched and satisfying("!=", unmatched, label)

        def entering(values: Range | None) -> State:
            variable = self._editor.declaration_of(node.cond) if isinstance(node.cond, syntax.Name) else None
            if entry is None or not isinstance(selector, Range):
                return entry
            return entry | ({variable: values} if variable in self._tracked else {}) if values else None

        def cases() -> None:
            for case in node.cases:
                is_label = case in labels and isinstance(selector, Range)
                values = satisfying("==", selector, labels[case]) if is_label else unmatched  # type: ignore[arg-type]
                self._state = _merged(self._state, entering(values))
                for each in case.stmts:
                    self._statement(each)

        self._catching(syntax.Break, cases)
        if len(labels) == len(node.cases):
            self._state = _merged(self._state, entering(unmatched))

    def _branches(self, node: Ast) -> tuple[State, State]:
        """What is known if the condition holds, and if it does not."""
        if self._state is None:
            return None, None
        self.findings.reached.add(node)
        if isinstance(node, syntax.Unary) and node.op == "!":
            return self._branches(node.expr)[::-1]
        if isinstance(node, syntax.Binary) and node.op in ("&&", "||"):
            order = 1 if node.op == "&&" else -1
            self._state, decided = self._branches(node.left)[::order]
            undecided, also_decided = self._branches(node.right)[::order]
            return (undecided, _merged(decided, also_decided))[::order]  # type: ignore[return-value]
        is_comparison = isinstance(node, syntax.Binary) and node.op in NEGATED
        op, sides = (node.op, [node.left, node.right]) if is_comparison else ("!=", [node])
        values = [self._value(each) for each in sides]
        taken = [self._editor.converted_type_of(each) for each in sides]
        types = [each for each in taken if isinstance(each, IntType)]
        ranges = [each for each in values if isinstance(each, Range)]
        if not len(types) == len(ranges) == len(sides):
            return _merged(self._state), _merged(self._state)
        a, b = (converted(each, common_type(types[0], types[-1])) for each in [*ranges, _ZERO][:2])

        def assuming(op: str) -> State:
            state, narrowed = _merged(self._state), (satisfying(op, a, b), satisfying(MIRRORED[op], b, a))
            for side, before, compared, after in zip(sides, ranges, (a, b), narrowed, strict=False):
                if after is None or state is None:
                    return None
                variable = self._editor.declaration_of(side) if isinstance(side, syntax.Name) else None
                if variable in self._tracked and before == compared and not summary_of(node).has_effects:
                    state[variable] = after
            return state

        return assuming(op), assuming(NEGATED[op])

    def _value(self, node: Ast) -> Value:
        if self._state is None:
            return None
        self.findings.reached.add(node)
        ctype = self._editor.type_of(node) if self._editor.has_text(node) else None
        value = as_type(self._unconverted(node, ctype), ctype)
        self.findings.note(node, value)
        return value

    def _unconverted(self, node: Ast, ctype: CType | None) -> Value:
        match node:
            case syntax.Constant():
                return Range(node.value, node.value)
            case syntax.Name() if (variable := self._editor.declaration_of(node)) in self._tracked:
                return (self._state or {}).get(variable)
            case syntax.Name() | syntax.Subscript() | syntax.Member() | syntax.Unary(op="*"):
                return self._read(self._address(node))
            case syntax.Unary(op="&"):
                return self._address(node.expr)
            case syntax.Cast():
                value = self._value(node.expr)
                return value if isinstance(value, Range) else None
            case syntax.Comma():
                return [self._value(each) for each in node.exprs][-1]
            case syntax.Call():
                return self._result_of(node.name, [self._value(each) for each in node.arguments])
            case syntax.Conditional():
                values: list[Value] = []

                def arm(part: Ast) -> None:
                    if self._state is not None:
                        values.append(as_type(self._value(part), ctype))

                self._either(node.cond, lambda: arm(node.iftrue), lambda: arm(node.iffalse))
                return reduce(joined, values) if values else None
            case syntax.Unary(op="!") | syntax.Binary() if node.op in ("!", "&&", "||", *NEGATED):
                holds, fails = self._branches(node)
                self._state = _merged(holds, fails)
                return Range(int(fails is None), int(holds is not None or fails is None))
            case syntax.Binary():
                return _operated(node.op, self._value(node.left), self._value(node.right), ctype)
            case syntax.Unary(op="-" | "~" | "+"):
                first = Range(-1, -1) if node.op == "~" else _ZERO
                return _operated(node.op.replace("~", "-"), first, self._value(node.expr), ctype)
            case syntax.Unary() if node.op in STEPS:
                before, after = self._update(node.expr, node.op[-1], _ONE, ctype)
                return before if node.op[0] == "p" else after
            case syntax.Assignment():
                operand = self._value(node.rvalue)
                return self._update(node.lvalue, node.op[:-1], operand, self._editor.type_of(node.rvalue))[1]
            case syntax.BlockValue():
                self._statement(syntax.Block(node.where, node.items))
                return node.value and self._value(node.value)
            case syntax.Unsupported() if self._editor.has_text(node) and self._state:
                words = self._editor.file(node).words(self._editor.cursor(node))
                self._state = {key: value for key, value in self._state.items() if key.name not in words}
        for each in node.declaration if isinstance(node, syntax.Literal) else node:
            self._value(each)
        return None

    def _update(
        self, target: Ast, op: str, operand: Value, operand_type: CType | None
    ) -> tuple[Value, Value]:
        before, ctype = self._value(target), self._editor.type_of(target)
        if op:
            is_integer = isinstance(ctype, IntType) and isinstance(operand_type, IntType)
            wide = common_type(ctype, ctype if op in ("<<", ">>") else operand_type) if is_integer else None  # type: ignore[arg-type]
            operand = _operated(op, before, operand, wide)
        if isinstance(target, syntax.Name):
            self._assign(self._editor.declaration_of(target), operand)
            return before, operand
        return before, None  # A bit-field keeps less than its type holds.

    def _address(self, node: Ast) -> Address | None:
        if isinstance(node, syntax.Name):
            table = self._editor.declaration_of(node)
            is_table = table and isinstance(table.ctype, IntType | ArrayType | StructType) and table.init
            return Address(table) if table and is_table and is_const(table.ctype) else None
        if isinstance(node, syntax.Member):
            base = self._value(node.base) if node.through_pointer else self._address(node.base)
            return base._replace(path=(*base.path, node.member)) if isinstance(base, Address) else None
        if isinstance(node, syntax.Subscript):
            base, index = self._value(node.base), self._value(node.index)
            if isinstance(base, Address) and isinstance(index, Range) and base.path:
                *outer, last = base.path
                if isinstance(last, Range):
                    return base._replace(path=(*outer, Range(last.lo + index.lo, last.hi + index.hi)))
            return None
        is_followed = isinstance(node, syntax.Unary) and node.op == "*"
        value = self._value(node.expr if is_followed else node)
        return value if is_followed and isinstance(value, Address) else None

    def _read(self, address: Address | None) -> Value:
        if address is None or address.table in self._tables:
            return None
        table, path = address
        ctype, count = table.ctype, 1
        for step in path:
            if isinstance(ctype, ArrayType) and isinstance(step, Range):
                if step.lo < 0 or step.hi >= (ctype.length or 0):
                    return None
                ctype, count = ctype.element, count * (step.hi - step.lo + 1)
            elif isinstance(ctype, StructType) and not ctype.overlays and step in dict(ctype.fields):
                ctype = part_type(ctype, (str(step),))
            else:
                return None
        if isinstance(ctype, ArrayType):
            return Address(table, (*path, _ZERO))
        init = table.init
        given = (
            list(zip(init.paths, init.values, strict=True))
            if isinstance(init, syntax.Initializer)
            else [((), init)]
        )
        chosen = [(own, each) for own, each in given if all(map(_covers, path, own))]
        if not isinstance(ctype, IntType) or ctype.volatile or any(len(own) < len(path) for own, _ in chosen):
            return None
        # Alone, since its initializer was evaluated elsewhere.
        inner = Walk(self._editor, (), self._result_of)
        inner._tables = self._tables | {table}
        values = [as_type(inner._value(each), ctype) for _, each in chosen]
        return reduce(joined, values + [_ZERO] * (len(chosen) < count))


def _covers(step: Range | str, own: int | str) -> bool:
    return step.lo <= own <= step.hi if isinstance(step, Range) and isinstance(own, int) else step == own


def _operated(op: str, a: Value, b: Value, ctype: CType | None) -> Value:
    is_integer = isinstance(a, Range) and isinstance(b, Range) and isinstance(ctype, IntType)
    return operated(op, a, b, ctype) if is_integer else None  # type: ignore[arg-type]


def as_type(value: Value, ctype: CType | None) -> Value:
    if isinstance(ctype, IntType):
        return converted(value, ctype) if isinstance(value, Range) else whole(ctype)
    if not isinstance(value, Address) or not isinstance(ctype, PointerType | ArrayType):
        return None
    return (
        value
        if _type_at(value) == (ctype.target if isinstance(ctype, PointerType) else ctype.element)
        else None
    )


def _type_at(address: Address) -> CType | None:
    try:
        return part_type(
            address.table.ctype, tuple(each if isinstance(each, str) else 0 for each in address.path)
        )
    except KeyError:
        return None
