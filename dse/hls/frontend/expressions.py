"""Evaluates C expressions into the open block."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from dse.csource import syntax
from dse.csource.ctypes import (
    BOOL,
    INT,
    LONG,
    ArrayType,
    CType,
    IntType,
    PointerType,
    StructType,
    VoidType,
    common_type,
    promoted,
    same_shape,
)
from dse.csource.summaries import STEPS, summary_of
from dse.csource.syntax import Ast
from dse.hls.frontend.objects import (
    NULL,
    Integer,
    Object,
    Place,
    Pointer,
    PointerCell,
    Reference,
    Value,
    facts_of,
)
from dse.hls.ir.builder import Builder
from dse.hls.ir.regions import Module
from dse.hls.ir.values import MultiplierChoice, Node, Variable

if TYPE_CHECKING:
    from dse.hls.frontend.calls import Calls
    from dse.hls.frontend.copies import Copies
    from dse.hls.frontend.declarations import Declarations
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.names import Names
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.statements import Statements
    from dse.hls.frontend.windows import Windows


_NO_INTEGER = "an integer is needed here"
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_ARITHMETIC = {
    "+": Builder.add,
    "-": Builder.sub,
    "/": Builder.div,
    "%": Builder.rem,
    "&": Builder.and_,
    "|": Builder.or_,
    "^": Builder.xor,
}


def compare(builder: Builder, op: str, a: Node, b: Node) -> Node:
    if op in ("==", "!="):
        result = builder.eq(a, b)
    else:
        result = builder.lt(a, b) if op in ("<", ">=") else builder.lt(b, a)
    return builder.not_(result) if op in ("!=", "<=", ">=") else result


def _is_sequenced(node: Ast) -> bool:
    if isinstance(node, syntax.Binary):
        return node.op in ("&&", "||")
    return isinstance(node, syntax.Conditional | syntax.Comma | syntax.BlockValue)


def _assigns(node: Ast) -> bool:
    return any(
        isinstance(each, syntax.Assignment | syntax.BlockValue)
        or (isinstance(each, syntax.Unary) and each.op in STEPS)
        for each in syntax.descendants(node)
    )


class Expressions:
    module: Module
    flow: Flow
    names: Names
    places: Places
    windows: Windows
    pointers: Pointers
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
        result = self.value(node)
        if isinstance(result, Integer):
            name, ctype = node.name if isinstance(node, syntax.Call) else "choice", result.ctype
            held = self.flow.declare(f"{name}_value", facts_of(ctype), result.node)
            self.hoisted[node] = lambda: self._take(held, ctype)
        elif isinstance(result, Pointer):
            target = self.pointers.hold(result.target)
            self.hoisted[node] = lambda: Pointer(target())
        else:
            self.hoisted[node] = self.pointers.hold(result) if isinstance(result, Place) else lambda: result

    def test(self, node: Ast) -> Node:
        """A full expression, as a condition."""
        return self._truth(self.evaluate(node))

    def _truth(self, value: Value) -> Node:
        if isinstance(value, Pointer):
            return self.flow.builder.not_(
                self.pointers.relation(value.target, NULL.target, self.pointers.is_same)
            )
        return self.flow.builder.nonzero(self.as_integer(value).node)

    def as_integer(self, value: Value) -> Integer:
        if not isinstance(value, Integer):
            raise self.flow.error(_NO_INTEGER)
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
                return self._logical(node)
            left = self.value(node.left)
            value = self.binary(node.op, left, self.value(node.right))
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
            return self._conditional(node)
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
        if isinstance(place.ctype, IntType):
            return self.places.load(place)
        if isinstance(place.ctype, PointerType):
            return self.pointers.pointer_in(self.places.pointer_at(place))
        return self.places.decay(place) if isinstance(place.ctype, ArrayType) else place

    def _element(self, node: Ast, accessed: bool) -> Place:
        base, index = self.value(node.base), self.value(node.index)
        place = self.as_pointer(self.binary("+", base, index)).target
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
            return Place(PointerType(binding.target_type), (Reference(PointerCell(binding)),))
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

    def binary(self, op: str, left: Value, right: Value) -> Value:
        if type(left) is Integer and type(right) is Integer:
            return self._arithmetic(op, left, right)
        if isinstance(left, Pointer) or isinstance(right, Pointer):
            return self._pointer_arithmetic(op, left, right)
        raise self.flow.error(_NO_INTEGER)

    def _arithmetic(self, op: str, a: Integer, b: Integer) -> Integer:
        builder = self.flow.builder
        if op in ("<<", ">>"):
            ctype = promoted(a.ctype)
            amount = builder.wrap(b.node, (ctype.width - 1).bit_length(), False)
            result = builder.shlv(a.node, amount) if op == "<<" else builder.shrv(a.node, amount)
            return Integer(self.places.converted(result, ctype), ctype)
        ctype = common_type(a.ctype, b.ctype)
        x, y = a.node, b.node
        # The low bits of a sum or a product need no converted operands, and narrow ones multiply cheaply.
        if op not in ("+", "-", "*"):
            x, y = self.places.converted(x, ctype), self.places.converted(y, ctype)
        if op in COMPARISONS:
            return Integer(compare(builder, op, x, y), INT)
        result = builder.mul(x, y, self.multiplier) if op == "*" else _ARITHMETIC[op](builder, x, y)
        return Integer(self.places.converted(result, ctype), ctype)

    def _pointer_arithmetic(self, op: str, left: Value, right: Value) -> Value:
        builder = self.flow.builder
        if op == "+" and isinstance(left, Integer):
            left, right = right, left
        if op in ("+", "-") and isinstance(left, Pointer) and isinstance(right, Integer):
            return self.places.advance(
                left, right.node if op == "+" else builder.sub(builder.false, right.node)
            )
        a, b = self.as_pointer(left).target, self.as_pointer(right).target
        if op in ("==", "!=") and not (
            a.is_direct and b.is_direct and a.storages == b.storages and same_shape(a.ctype, b.ctype)
        ):
            same = self.pointers.relation(a, b, self.pointers.is_same)
            return Integer(same if op == "==" else builder.not_(same), INT)

        def distance(x: Place, y: Place) -> Node:
            if (a.choices or b.choices) and set(x.storages).isdisjoint(y.storages):
                return builder.false  # C gives this pair no order, so no run has it.
            return self.pointers.distance(x, y, in_bytes=op != "-" and not same_shape(x.ctype, y.ctype))

        between = self.pointers.relation(a, b, distance)
        return (
            Integer(between, LONG)
            if op == "-"
            else Integer(compare(builder, op, between, builder.false), INT)
        )

    def _logical(self, node: Ast) -> Integer:
        left = self.test(node.left)
        undecided = left if node.op == "&&" else self.flow.builder.not_(left)
        if undecided.op == "const":
            return Integer(self.test(node.right) if undecided.attr else left, INT)
        result = self.flow.declare("condition", left.facts, self.flow.builder.const(int(node.op == "||")))
        with self.flow.when(undecided, self.calls.needs_regions(node.right)):
            self.flow.set(result, self.test(node.right))
        return self._take(result, INT)

    def _take(self, temporary: Variable, ctype: IntType) -> Integer:
        value = Integer(self.flow.get(temporary), ctype)
        self.flow.forget([temporary])
        return value

    def _conditional(self, node: Ast) -> Value:
        ctype = node.ctype
        condition = self.test(node.cond)
        if condition.op == "const":
            value = self.evaluate(node.iftrue if condition.attr else node.iffalse)
            return self.as_type(value, ctype)
        if isinstance(ctype, PointerType | StructType):
            return self._choose_pointer(condition, node)
        result = self.flow.declare("choice", facts_of(ctype)) if isinstance(ctype, IntType) else None

        def arm(expression: Ast) -> None:
            value = self.evaluate(expression)
            if result and isinstance(ctype, IntType):
                self.flow.set(result, self.places.convert(self.as_integer(value), ctype).node)

        needs_regions = self.calls.needs_regions(node.iftrue) or self.calls.needs_regions(node.iffalse)
        self.flow.either(condition, lambda: arm(node.iftrue), lambda: arm(node.iffalse), needs_regions)
        return self._take(result, ctype) if result and isinstance(ctype, IntType) else None

    def _choose_pointer(self, condition: Node, node: Ast) -> Value:
        """Or between two structs."""
        arms, builder = (node.iftrue, node.iffalse), self.flow.builder
        if any(summary_of(arm).calls or _assigns(arm) for arm in arms):
            raise self.flow.error(
                "a choice between pointers or structs cannot hold a call or an assignment. Use an if."
            )
        with self.flow.uncertain():
            values = [self.as_type(self.value(arm), node.ctype) for arm in arms]
        first, second = (each if isinstance(each, Place) else self.as_pointer(each).target for each in values)
        shapes = [
            [(storage, len(indices)) for storage, indices in each.references] for each in (first, second)
        ]
        if first.is_direct and second.is_direct and shapes[0] == shapes[1]:
            references = tuple(
                Reference(
                    a.storage,
                    tuple(builder.select(condition, x, y) for x, y in zip(a.indices, b.indices, strict=True)),
                )
                for a, b in zip(first.references, second.references, strict=True)
            )
            chosen = first._replace(references=references, strays=True)
        else:
            chosen = self.pointers.one_of(
                first.ctype, [(condition, first), (builder.not_(condition), second)]
            )
        return chosen if isinstance(node.ctype, StructType) else Pointer(chosen)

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
                Integer(self._truth(value), ctype)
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
        value, builder = self.value(node.expr), self.flow.builder
        if op == "!":
            is_zero = (
                builder.eq(value.node, builder.false)
                if isinstance(value, Integer)
                else builder.not_(self._truth(value))
            )
            return Integer(is_zero, INT)
        operand = self.as_integer(value)
        if op not in ("+", "-", "~"):
            raise self.flow.error(f"operator {op} is not supported")
        ctype, result = promoted(operand.ctype), operand.node
        if op != "+":
            result = (
                builder.sub(builder.false, result) if op == "-" else builder.xor(result, builder.const(-1))
            )
        return self.places.convert(Integer(result, ctype), ctype)

    def _update(self, target: Ast, op: str, operand: Value) -> tuple[Value, Value]:
        """`target op= operand`: the values before and after."""
        place = self.place(target)
        if isinstance(place.ctype, PointerType):
            variable = self.places.pointer_at(place)
            before = self.pointers.pointer_in(variable)
            after = self.as_pointer(self.binary(op, before, operand))
            self.pointers.point(variable, after)
            return before, after
        old = self.as_integer(self.read(place))
        return old, self.places.assign(place, self.as_integer(self.binary(op, old, operand)))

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
        if isinstance(place.ctype, IntType):
            return self.places.assign(
                place, self.as_integer(self.as_type(value, place.ctype) if type(value) is Pointer else value)
            )
        if isinstance(place.ctype, PointerType):
            self.pointers.point(self.places.pointer_at(place), self.as_pointer(value))
            return self.as_type(value, place.ctype)
        if not isinstance(value, Place) or value.ctype != place.ctype:
            raise self.flow.error("only an integer, a pointer or a struct of the same type can be assigned")
        self.copies.copy_object(place, value)
        return None
