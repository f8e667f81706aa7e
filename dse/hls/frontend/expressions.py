"""Evaluates C expressions into the open block: their order, their objects and their assignments."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from dse.csource import syntax
from dse.csource.ctypes import (
    BOOL,
    INT,
    ArrayType,
    BitField,
    CType,
    IntType,
    PointerType,
    StructType,
    VoidType,
)
from dse.csource.summaries import STEPS, summary_of
from dse.csource.syntax import Ast
from dse.hls.frontend.objects import (
    NULL,
    Integer,
    Object,
    Place,
    Pointer,
    PointerCells,
    Reference,
    Value,
    facts_of,
)
from dse.hls.ir.regions import Module
from dse.hls.ir.values import MultiplierChoice, Node, Variable

if TYPE_CHECKING:
    from dse.hls.frontend.calls import Calls
    from dse.hls.frontend.choices import Choices
    from dse.hls.frontend.copies import Copies
    from dse.hls.frontend.declarations import Declarations
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.names import Names
    from dse.hls.frontend.operators import Operators
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.statements import Statements
    from dse.hls.frontend.windows import Windows


def _is_sequenced(node: Ast) -> bool:
    if isinstance(node, syntax.Binary):
        return node.op in ("&&", "||")
    return isinstance(node, syntax.Conditional | syntax.Comma | syntax.BlockValue)


class Expressions:
    module: Module
    flow: Flow
    names: Names
    places: Places
    windows: Windows
    pointers: Pointers
    operators: Operators
    choices: Choices
    declarations: Declarations
    copies: Copies
    statements: Statements
    calls: Calls

    def __init__(self) -> None:
        self.multiplier: MultiplierChoice | None = None
        self.hoisted: dict[Ast, Callable[[], Value]] = {}
        self._literals: dict[Ast, tuple[int, IntType]] = {}
        """Numbers, and operations on them alone, which unrolling meets again and again."""

    def evaluate(self, node: Ast) -> Value:
        """A full expression."""
        self.hoist(node)
        return self.value(node)

    def hoist(self, node: Ast) -> None:
        """Run the parts that close blocks first, as C allows, so that the rest is evaluated in one block."""
        if not self.calls.needs_regions(node):
            return
        if not _is_sequenced(node):
            for child in node:
                self.hoist(child)
            if not isinstance(node, syntax.Call):
                return
        self.keep(node, self.value(node))

    def keep(self, node: Ast, result: Value) -> None:
        """As the node's value when it is next asked for, which may be in a later block."""
        if isinstance(result, Integer):
            name, ctype = node.name if isinstance(node, syntax.Call) else "choice", result.ctype
            held = self.flow.declare(f"{name}_value", facts_of(ctype), result.node)
            self.hoisted[node] = lambda: self.take(held, ctype)
        elif isinstance(result, Pointer):
            target = self.pointers.hold(result.target)
            self.hoisted[node] = lambda: Pointer(target())
        else:
            self.hoisted[node] = self.pointers.hold(result) if isinstance(result, Place) else lambda: result

    def take(self, temporary: Variable, ctype: IntType) -> Integer:
        value = Integer(self.flow.get(temporary), ctype)
        self.flow.forget([temporary])
        return value

    def test(self, node: Ast) -> Node:
        """A full expression, as a condition."""
        return self.truth(self.evaluate(node))

    def truth(self, value: Value) -> Node:
        if isinstance(value, Pointer):
            return self.flow.builder.not_(
                self.pointers.relation(value.target, NULL.target, self.pointers.is_same)
            )
        return self.flow.builder.nonzero(self.as_integer(value).node)

    def as_integer(self, value: Value) -> Integer:
        if isinstance(value, Pointer):
            raise self.flow.error(
                "a pointer cannot become an integer, since hardware has no addresses. "
                "Compare or subtract pointers into one array."
            )
        if not isinstance(value, Integer):
            raise self.flow.error("an integer is needed here")
        return value

    def integer(self, node: Ast) -> Integer:
        return self.as_integer(self.value(node))

    def as_pointer(self, value: Value) -> Pointer:
        if isinstance(value, Integer) and value.node.constant == 0:
            return NULL
        if not isinstance(value, Pointer):
            raise self.flow.error(
                "an array, or a pointer into one, is needed here. Hardware has no addresses."
            )
        return value

    def value(self, node: Ast) -> Value:
        if node in self.hoisted:
            return self.hoisted.pop(node)()
        kind = type(node)
        if kind is syntax.Name:
            binding = self.names.lookup(node.name)
            return (
                self.read(binding.place) if isinstance(binding, Object) else self.pointers.pointer_in(binding)
            )
        if known := self._literals.get(node):
            return Integer(self.flow.builder.const(known[0]), known[1])
        if kind is syntax.Binary:
            if node.op in ("&&", "||"):
                return self.choices.logical(node)
            left = self.value(node.left)
            value = self.operators.binary(node.op, left, self.value(node.right))
            if node.right in self._literals and node.left in self._literals and isinstance(value, Integer):
                assert value.node.constant is not None
                self._literals[node] = value.node.constant, value.ctype
            return value
        if kind is syntax.Subscript or kind is syntax.Member or kind is syntax.Literal:
            return self.read(self.place(node))
        if kind is syntax.Constant:
            number, ctype = self._literals[node] = node.value, node.ctype
            return Integer(self.flow.builder.const(number), ctype)
        if kind is syntax.Assignment:
            return self._assignment(node)
        if kind is syntax.Cast:
            return self._cast(node)
        if kind is syntax.Unary:
            return self._unary(node)
        if kind is syntax.Call:
            return self.calls.call(node)
        if kind is syntax.Conditional:
            return self.choices.conditional(node)
        if kind is syntax.Comma:
            # A struct's assignment may close the block, under the values of the expression around.
            with nullcontext() if self.calls.needs_regions(node) else self.flow.within_block():
                return [self.evaluate(part) for part in node.exprs][-1]
        if kind is syntax.BlockValue:
            with nullcontext() if self.calls.needs_regions(node) else self.flow.within_block():
                return self._block_value(node)
        self.flow.move_to(node.where)
        raise self.flow.error(node.reason if kind is syntax.Unsupported else "a value is needed here")

    def _block_value(self, node: Ast) -> Value:
        if summary_of(node).jumps:
            raise self.flow.error("a jump cannot leave a statement expression. Make it a block.")
        with self.names.scope():
            self.statements.sequence(node.items)
            value = self.evaluate(node.value) if node.value else None
        if isinstance(value, Place):
            raise self.flow.error("a statement expression cannot give a struct. Make it a function.")
        return value

    def read(self, place: Place) -> Value:
        if isinstance(place.ctype, IntType | BitField):
            return self.places.load(place)
        if isinstance(place.ctype, PointerType):
            return self.pointers.loaded(place)
        return self.places.decay(place) if isinstance(place.ctype, ArrayType) else place

    def _element(self, node: Ast, accessed: bool) -> Place:
        base, index = self.value(node.base), self.value(node.index)
        place = self.as_pointer(self.operators.binary("+", base, index)).target
        if isinstance(base, Pointer) and not base.target.strays:
            place = place._replace(strays=False)  # An array's own subscript stays within it, as C demands.
        if accessed and node.index in self._literals and isinstance(place.ctype, IntType) and place.is_direct:
            # Under a condition that never holds it is valid, so it cannot always be refused.
            is_literal = place.references[0].indices[-1:] == (self.as_integer(index).node,)
            if is_literal and (reason := self.places.overrun(place)):
                self.module.warn(self.flow.where, f"{reason}, so no run may get here")
        return place

    def place(self, node: Ast, accessed: bool = True) -> Place:
        if isinstance(node, syntax.Name):
            binding = self.names.lookup(node.name)
            if isinstance(binding, Object):
                return binding.place
            return Place(
                PointerType(binding.target_type), (Reference(PointerCells(binding.name, [binding])),)
            )
        if isinstance(node, syntax.Subscript):
            return self._element(node, accessed)
        if isinstance(node, syntax.Member):
            base = self.value(node.base)
            whole = self.as_pointer(base).target if node.through_pointer else base
            if not isinstance(whole, Place):
                raise self.places.no_member(node.member)
            return self.places.member(whole, node.member)
        if isinstance(node, syntax.Unary) and node.op == "*":
            return self.as_pointer(self.value(node.expr)).target
        if isinstance(node, syntax.Literal):
            with self.flow.within_block():
                return self.declarations.unnamed_object(node.declaration)
        if isinstance(node, syntax.Unsupported):
            self.value(node)
        raise self.flow.error("this expression is not an object that can be assigned or pointed at")

    def _cast(self, node: Ast) -> Value:
        ctype, summary = node.ctype, summary_of(node.expr)
        if isinstance(ctype, VoidType) and not (summary.has_effects or summary.calls):
            return None  # An `assert` may hold what could not be evaluated.
        value = self.as_type(self.value(node.expr), ctype)
        if isinstance(ctype, StructType) and not (isinstance(value, Place) and value.ctype == ctype):
            raise self.flow.error("a cast to a union is not supported. Use an initializer.")
        return Pointer(value.target._replace(strays=True)) if isinstance(value, Pointer) else value

    def as_type(self, value: Value, ctype: CType) -> Value:
        if isinstance(ctype, IntType):
            is_test = isinstance(value, Pointer) and ctype == BOOL
            return (
                Integer(self.truth(value), ctype)
                if is_test
                else self.places.convert(self.as_integer(value), ctype)
            )
        if isinstance(ctype, PointerType):
            return Pointer(self.windows.retyped(self.as_pointer(value).target, ctype.target))
        return None if isinstance(ctype, VoidType) else value

    def _unary(self, node: Ast) -> Value:
        op = node.op
        if op == "&":
            return Pointer(self.place(node.expr, accessed=False)._replace(strays=True))
        if op == "*":
            return self.read(self.place(node))
        if op in STEPS:
            before, after = self._update(node.expr, op[-1], Integer(self.flow.builder.true, INT))
            return before if op[0] == "p" else after
        return self.operators.unary(op, self.value(node.expr))

    def _update(self, target: Ast, op: str, operand: Value) -> tuple[Value, Value]:
        """`target op= operand`: the values before and after."""
        place = self.place(target)
        if isinstance(place.ctype, PointerType):
            before = self.pointers.loaded(place)
            after = self.as_pointer(self.operators.binary(op, before, operand))
            self.pointers.store(place, after)
            return before, after
        old = self.as_integer(self.read(place))
        return old, self.places.assign(place, self.as_integer(self.operators.binary(op, old, operand)))

    @contextmanager
    def multiplying_with(self, choice: MultiplierChoice | None) -> Iterator[None]:
        outer, self.multiplier = self.multiplier, choice
        yield
        self.multiplier = outer

    def _assignment(self, node: Ast) -> Value:
        root = node.lvalue
        while isinstance(root, syntax.Subscript | syntax.Member):
            root = root.base
        binding = self.names.find_local(root.name) if isinstance(root, syntax.Name) else None
        with self.multiplying_with(binding.multiplier if isinstance(binding, Object) else None):
            value = self.value(node.rvalue)
            if node.op != "=":
                return self._update(node.lvalue, node.op[:-1], value)[1]
        return self.put(self.place(node.lvalue), value)

    def put(self, place: Place, value: Value) -> Value:
        """Assigns an integer, a pointer or a struct."""
        if isinstance(place.ctype, IntType | BitField):
            return self.places.assign(
                place, self.as_integer(self.as_type(value, place.ctype) if type(value) is Pointer else value)
            )
        if isinstance(place.ctype, PointerType):
            self.pointers.store(place, self.as_pointer(value))
            return self.as_type(value, place.ctype)
        if not isinstance(value, Place) or value.ctype != place.ctype:
            raise self.flow.error("only an integer, a pointer or a struct of the same type can be assigned")
        self.copies.copy_object(place, value)
        return None
