"""Runs a function on what is known of it without its data, and lists what each trip of each loop touches.

Counters and indices mostly follow from constants, even where they are not linear, as in an NTT. So the
list is exact and holds for every input. What data decides is unknown, and counts as touching anything.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import (
    ArrayType,
    CType,
    IntType,
    PointerType,
    StructType,
    common_type,
    decayed,
    holds_pointer,
    is_const,
    promoted,
    size_of,
)
from dse.csource.summaries import LOOPS, summary_of
from dse.csource.syntax import Ast, descendants
from dse.importing.analysis.pointers import Pointers

MOST_ACCESSES = 400_000
_SAMPLED_TRIPS = 16
_SMALL_CALLEE, _CALLEE_ACCESSES = 400, 300
"""A function of at most so many nodes is followed, for at most so many accesses."""
_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "/": lambda a, b: abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1),
    "%": lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_COMMUTING = {"+=": "+", "-=": "+", "^=": "^", "|=": "|", "&=": "&"}


class Address(NamedTuple):
    base: Ast
    """A variable, or a parameter for what it pointed at when the function began."""
    offset: int | None
    """In bytes."""


Value = int | Address | None


class Access(NamedTuple):
    node: Ast
    """The place, or the address that a call is given. None for whatever a call may touch."""
    base: Ast
    offset: int | None
    size: int
    writes: bool
    is_certain: bool
    update: str = ""
    """For the read and the write of `+=` and its kin, the operation, if its order does not matter."""


class Trip(NamedTuple):
    marks: list[int]
    """Among the function's accesses: where each statement of the body begins, and where the last ends."""
    counters: tuple[Value, ...]


class Run(NamedTuple):
    """One execution of a loop."""

    trips: list[Trip]
    known: dict[Ast, Value]
    """The variables as they were before it."""


@dataclass
class Walk:
    accesses: list[Access] = field(default_factory=list)
    runs: dict[Ast, list[Run]] = field(default_factory=dict)
    """For each loop whose trips no data decides."""
    samples: dict[Ast, list[list[Access]]] = field(default_factory=dict)
    """For any other loop, what its first trips might touch. It is a guess, and proves nothing."""
    calls: list[tuple[Ast, list[Value]]] = field(default_factory=list)
    too_long: set[Ast] = field(default_factory=set)
    """The loops whose trips were given up for their number."""

    def touched(self, trip: Trip, first: int = 0, end: int = -1) -> list[Access]:
        return self.accesses[trip.marks[first] : trip.marks[end]]


class Habits(NamedTuple):
    """The functions that do more than their parameters say, themselves or in their callees."""

    change_globals: set[str]
    drop_const: set[str]


class _Unknown(Exception):
    """A loop's trips cannot be listed."""


class _TooLong(Exception):
    pass


def _wrapped(value: Value, ctype: CType) -> Value:
    if not isinstance(ctype, IntType):
        return value if isinstance(value, Address) else None
    if not isinstance(value, int):
        return None
    return int(value != 0) if ctype.width == 1 else (value - ctype.lo) % (1 << ctype.width) + ctype.lo


def _moved(address: Value, count: Value, step: int) -> Value:
    if not isinstance(address, Address):
        return None
    is_known = isinstance(count, int) and address.offset is not None
    return Address(address.base, address.offset + count * step if is_known else None)  # type: ignore[operator]


def _either(a: Value, b: Value) -> Value:
    if a == b:
        return a
    return (
        Address(a.base, None)
        if isinstance(a, Address) and isinstance(b, Address) and a.base is b.base
        else None
    )


def _pointee_size(ctype: CType) -> int:
    pointer = decayed(ctype)
    return size_of(pointer.target) if isinstance(pointer, PointerType) else 0


class _Walker:
    def __init__(self, pointers: Pointers, functions: Mapping[str, Ast], habits: Habits) -> None:
        self._pointers, self._functions, self._habits = pointers, functions, habits
        self._type_of = pointers.type_of
        self.walk, self.journal = Walk(), list[tuple[Ast, Run]]()
        self.dynamic: set[Ast] = set()
        self._values: dict[Ast, Value] = {}
        """Of the local scalars and pointers whose address is never taken."""
        self._addressed: set[str] = set()
        self._is_certain, self._limit, self._depth, self._loops = True, MOST_ACCESSES, 0, 0
        self._opaque: set[str] = set()
        self._assigned: dict[Ast, list[tuple[Ast, bool]]] = {}

    def run(self, function: Ast, arguments: list[Value]) -> None:
        outer, self._addressed = self._addressed, summary_of(function.body).addressed
        for parameter, value in zip(function.parameters, arguments, strict=False):
            ctype = decayed(parameter.ctype)
            if parameter.name not in self._addressed and isinstance(ctype, IntType | PointerType):
                self._values[parameter] = _wrapped(value, ctype)
        try:
            self._statement(function.body)
        finally:
            self._addressed = outer

    def _note(self, node: Ast, address: Value, size: int, writes: bool, update: str = "") -> None:
        base, offset = address if isinstance(address, Address) else (None, None)
        self.walk.accesses.append(Access(node, base, offset, size, writes, self._is_certain, update))

    def _variable(self, node: Ast) -> Ast:
        if type(node) is syntax.Name and (declaration := self._pointers.declaration_of(node)) in self._values:
            return declaration
        return None

    def _address(self, node: Ast) -> Value:
        match node:
            case syntax.Name():
                return (
                    Address(declaration, 0) if (declaration := self._pointers.declaration_of(node)) else None
                )
            case syntax.Subscript():
                base, index = self._value(node.base), self._value(node.index)
                base, index = (index, base) if isinstance(index, Address) else (base, index)
                return _moved(base, index, size_of(self._type_of(node)))
            case syntax.Unary(op="*"):
                return self._value(node.expr)
            case syntax.Member():
                owner = decayed(self._type_of(node.base))
                owner = owner.target if isinstance(owner, PointerType) else owner
                start = self._value(node.base) if node.through_pointer else self._address(node.base)
                if not isinstance(owner, StructType) or owner.declared:  # Bit-fields have no address.
                    return None
                names = [name for name, _ in owner.fields]
                return _moved(start, 0 if owner.overlays else owner.offsets[names.index(node.member)], 1)
        self._value(node)
        return None

    def _read(self, node: Ast) -> Value:
        if variable := self._variable(node):
            self._note(node, Address(variable, 0), 0, False)
            return self._values[variable]
        address, ctype = self._address(node), self._type_of(node)
        if isinstance(ctype, ArrayType) and not self._is_addressed_parameter(node):
            return address
        self._note(node, address, size_of(ctype), False)
        return None

    def _is_addressed_parameter(self, node: Ast) -> bool:
        return type(node) is syntax.Name and self._pointers.declaration_of(node) in self._pointers.parameters

    def _store(
        self, place: Ast, op: str, right: Value, right_type: CType, is_unused: bool
    ) -> tuple[Value, Value]:
        """Gives the old and the new value."""
        variable, ctype = self._variable(place), self._type_of(place)
        address, size = (Address(variable, 0), 0) if variable else (self._address(place), size_of(ctype))
        wraps = isinstance(ctype, IntType) and not ctype.signed and ctype.width > 1
        update = _COMMUTING.get(op, "") if is_unused and wraps else ""
        old = self._values[variable] if variable else None
        if op != "=":
            self._note(place, address, size, False, update)
            right = self._operate(op[:-1], old, ctype, right, right_type)
        self._note(place, address, size, True, update)
        if variable:
            self._values[variable] = _wrapped(right, ctype)
        return old, _wrapped(right, ctype)

    def _operate(self, op: str, a: Value, a_type: CType, b: Value, b_type: CType) -> Value:
        if isinstance(a_type, IntType) and isinstance(b_type, IntType):
            if not isinstance(a, int) or not isinstance(b, int):
                return None
            if op in ("<<", ">>"):
                ctype = promoted(a_type)
                return _wrapped(a << b if op == "<<" else a >> b, ctype) if 0 <= b < ctype.width else None
            ctype = common_type(a_type, b_type)
            a, b = _wrapped(a, ctype), _wrapped(b, ctype)
            assert isinstance(a, int) and isinstance(b, int)
            if op in _COMPARISONS:
                return int(_COMPARISONS[op](a, b))
            return _wrapped(_ARITHMETIC[op](a, b), ctype) if b or op not in "/%" else None
        if op in ("+", "-") and isinstance(b_type, IntType):
            return _moved(a, b, _pointee_size(a_type) * (1 if op == "+" else -1))
        return _moved(b, a, _pointee_size(b_type)) if op == "+" else None

    def _value(self, node: Ast, is_unused: bool = False) -> Value:
        match node:
            case syntax.Constant():
                return node.value
            case syntax.Name() | syntax.Subscript() | syntax.Member() | syntax.Unary(op="*"):
                return self._read(node)
            case syntax.Binary(op="&&" | "||"):
                return self._logical(node)
            case syntax.Binary():
                a, b = self._value(node.left), self._value(node.right)
                if a is None and b is None:
                    return None
                return self._operate(node.op, a, self._type_of(node.left), b, self._type_of(node.right))
            case syntax.Assignment():
                right = self._value(node.rvalue)
                return self._store(node.lvalue, node.op, right, self._type_of(node.rvalue), is_unused)[1]
            case syntax.Unary():
                return self._unary(node, is_unused)
            case syntax.Cast():
                return _wrapped(self._value(node.expr), node.ctype)
            case syntax.Conditional():
                arms = self._choose(
                    node.cond, lambda: self._value(node.iftrue), lambda: self._value(node.iffalse)
                )
                return _wrapped(arms, node.ctype)
            case syntax.Comma():
                return [self._value(each) for each in node.exprs][-1]
            case syntax.Call():
                self._call(node)
            case syntax.Initializer():
                for each in node.values:
                    self._value(each)
            case _:
                self._forget(node)
                self._note(None, None, 0, True)
        return None

    def _logical(self, node: Ast) -> Value:
        def right() -> Value:
            value = self._value(node.right)
            return int(value != 0) if isinstance(value, int) else None

        return (
            self._choose(node.left, right, lambda: 0)
            if node.op == "&&"
            else self._choose(node.left, lambda: 1, right)
        )

    def _unary(self, node: Ast, is_unused: bool) -> Value:
        if node.op == "&":
            return self._address(node.expr)
        if node.op[-2:] in ("++", "--"):
            old, new = self._store(node.expr, node.op[-1] + "=", 1, IntType(32, True), is_unused)
            return old if node.op[0] == "p" else new
        value = self._value(node.expr)
        if not isinstance(value, int):
            return None
        return _wrapped(
            {"-": -value, "+": value, "~": ~value, "!": int(not value)}.get(node.op), self._type_of(node)
        )

    def _choose(self, condition: Ast, first: Callable[[], Value], second: Callable[[], Value]) -> Value:
        if isinstance(test := self._value(condition), int):
            return first() if test else second()
        before, was_certain, self._is_certain = dict(self._values), self._is_certain, False
        a = first()
        after, self._values = self._values, before
        b = second()
        self._values = {name: _either(value, after.get(name)) for name, value in self._values.items()}
        self._is_certain = was_certain
        return _either(a, b)

    def _call(self, node: Ast) -> None:
        values, callee = [self._value(each) for each in node.arguments], self._functions.get(node.name)
        if not self._depth:
            self.walk.calls.append((node, values))
        if node.name in self._habits.change_globals:
            self._note(None, None, 0, True)
        given = [at for at, each in enumerate(node.arguments) if not isinstance(self._type_of(each), IntType)]
        if not given or (callee and self._follow(callee, values)):
            return
        for at in given:
            ctype = callee.parameters[at].ctype if callee and at < len(callee.parameters) else None
            anywhere = _moved(values[at], None, 0)
            if ctype is not None and _holds_pointers(ctype):
                self._note(None, None, 0, True)
            only_reads = is_const(ctype) if ctype else at > 0 and node.name.startswith("mem")
            self._note(
                node.arguments[at], anywhere, 1, not only_reads or node.name in self._habits.drop_const
            )

    def _follow(self, callee: Ast, values: list[Value]) -> bool:
        summary = summary_of(callee.body)
        leaves_early = any(summary_of(each).jumps for each in callee.body.items[:-1]) or (
            bool(summary.jumps) and not isinstance(callee.body.items[-1], syntax.Return)
        )
        if callee.name in self._opaque or summary.size > _SMALL_CALLEE or leaves_early:
            return False
        if self._depth and len(self.walk.accesses) > self._limit:
            raise _TooLong
        start, kept = (
            len(self.walk.accesses),
            (dict(self._values), self._limit, self._is_certain, self._loops),
        )
        self._limit, self._depth = min(self._limit, start + _CALLEE_ACCESSES), self._depth + 1
        self._opaque.add(callee.name)  # Also against recursion.
        try:
            self.run(callee, values)
            self._opaque.remove(callee.name)
        except _TooLong:
            del self.walk.accesses[start:]
        self._values, self._limit, self._is_certain, self._loops = kept
        self._depth -= 1
        return callee.name not in self._opaque

    def _forget(self, node: Ast) -> None:
        """The variables that the node may set. A pointer that is only stepped stays in its object."""
        if node not in self._assigned:
            self._assigned[node] = [
                (self._pointers.declaration_of(place), each.op == "=")
                for each in descendants(node)
                if isinstance(each, syntax.Assignment)
                or (isinstance(each, syntax.Unary) and each.op[-2:] in ("++", "--"))
                if isinstance(
                    place := each.lvalue if isinstance(each, syntax.Assignment) else each.expr, syntax.Name
                )
            ]
        for variable, is_set in self._assigned[node]:
            if variable in self._values:
                self._values[variable] = None if is_set else _moved(self._values[variable], None, 0)

    def _statement(self, node: Ast) -> None:
        match node:
            case None | syntax.PragmaLine() | syntax.Break() | syntax.Continue() | syntax.Goto():
                pass
            case syntax.Block() | syntax.Declarations():
                for each in node:
                    self._statement(each)
            case syntax.Declaration():
                self._declare(node)
            case syntax.If():
                self._choose(
                    node.cond, lambda: self._statement(node.iftrue), lambda: self._statement(node.iffalse)
                )
            case syntax.Label():
                self._statement(node.stmt)
            case syntax.Return():
                self._statement(node.expr)
            case syntax.Escape():
                self._unordered(node, [node.items])
            case syntax.Switch():
                self._value(node.cond)
                self._unordered(node, [node.declarations, *(case.stmts for case in node.cases)])
            case _ if isinstance(node, LOOPS):
                self._loop(node)
            case _:
                self._value(node, is_unused=True)

    def _declare(self, node: Ast) -> None:
        value = self._value(node.init) if node.init and not node.is_static else None
        is_variable = isinstance(node.ctype, IntType | PointerType) and not node.is_static and not node.sizes
        if is_variable and node.name not in self._addressed:
            self._values[node] = _wrapped(value, node.ctype)
            self._note(node, Address(node, 0), 0, True)
        elif node.init and not node.is_static:
            self._note(node, Address(node, None), 1, True)

    def _unordered(self, node: Ast, groups: list[list[Ast]]) -> None:
        """Statements that may run in part, or not at all."""
        was_certain, self._is_certain = self._is_certain, False
        for group in groups:
            self._forget(node)
            for each in group:
                self._statement(each)
        self._forget(node)
        self._is_certain = was_certain

    def _loop(self, node: Ast) -> None:
        known = dict(self._values)
        self._statement(getattr(node, "init", None))
        values, was_certain, loops = dict(self._values), self._is_certain, self._loops
        ends = len(self.walk.accesses), len(self.walk.calls), len(self.journal)

        def take_back() -> None:
            self._values, self._is_certain, self._loops = dict(values), was_certain, loops
            del self.walk.accesses[ends[0] :], self.walk.calls[ends[1] :], self.journal[ends[2] :]

        if self._depth or node not in self.dynamic:
            try:
                # Certainty counts from the outermost loop whose trips are listed.
                self._loops, self._is_certain = loops + 1, was_certain or not (loops or self._depth)
                run = Run(self._trips(node), known)
                self._loops, self._is_certain = loops, was_certain
                self.journal += [] if self._depth else [(node, run)]
                return
            except (_Unknown, _TooLong) as stop:
                if self._depth or (loops and isinstance(stop, _TooLong)):
                    raise _TooLong from None
                take_back()
                self.dynamic.add(node)
                self.walk.too_long |= {node} if isinstance(stop, _TooLong) else set()
        if node not in self.walk.samples and not summary_of(node.stmt).loops:
            self.walk.samples[node] = self._sample(node)
            take_back()
        parts = [node.cond, node.stmt], [getattr(node, "next", None)]
        self._unordered(node, [[node.stmt], [node.cond]] if isinstance(node, syntax.DoWhile) else list(parts))

    def _trips(self, node: Ast) -> list[Trip]:
        if summary_of(node.stmt).jumps or node.cond is None:
            raise _Unknown
        step, accesses, trips = getattr(node, "next", None), self.walk.accesses, list[Trip]()
        stepped = sorted(summary_of(step).assigned)
        counters = [each for name in stepped for each in self._named(step, name)]
        items = node.stmt.items if isinstance(node.stmt, syntax.Block) else [node.stmt]
        while True:
            if trips or not isinstance(node, syntax.DoWhile):
                if not isinstance(going := self._value(node.cond), int):
                    raise _Unknown
                if not going:
                    return trips
            if len(accesses) + len(trips) > self._limit:
                raise _TooLong
            trips.append(Trip([len(accesses)], tuple(self._values.get(each) for each in counters)))
            for each in items:
                self._statement(each)
                trips[-1].marks.append(len(accesses))
            self._statement(step)

    def _named(self, node: Ast, name: str) -> list[Ast]:
        found = (each for each in descendants(node) if isinstance(each, syntax.Name) and each.name == name)
        return [self._pointers.declaration_of(next(found))]

    def _sample(self, node: Ast) -> list[list[Access]]:
        self._values = {
            name: Address(value.base, value.offset or 0) if isinstance(value, Address) else value
            for name, value in self._values.items()
        }
        trips = []
        for _ in range(_SAMPLED_TRIPS):
            start = len(self.walk.accesses)
            self._statement(node.stmt)
            trips.append(self.walk.accesses[start:])
            self._statement(getattr(node, "next", None))
        return trips


def _holds_pointers(ctype: CType) -> bool:
    pointer = decayed(ctype)
    return holds_pointer(pointer.target if isinstance(pointer, PointerType) else pointer)


def walk(
    function: Ast,
    constants: Mapping[Ast, int],
    pointers: Pointers,
    functions: Mapping[str, Ast],
    habits: Habits,
) -> Walk:
    """`constants` are the parameters that every call gives one value."""
    walker = _Walker(pointers, functions, habits)
    walker.run(
        function,
        [
            Address(each, 0) if pointers.is_pointer(each) else constants.get(each)
            for each in function.parameters
        ],
    )
    for loop, run in walker.journal:
        if loop not in walker.dynamic:
            walker.walk.runs.setdefault(loop, []).append(run)
    return walker.walk
