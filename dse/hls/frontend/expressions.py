"""Evaluates C expressions into the open block."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from pycparser import c_ast

from dse.hls.frontend.ctypes import (
    INT,
    LONG,
    UNSIGNED_LONG,
    ArrayType,
    IntType,
    PointerType,
    StructType,
    VoidType,
    alignment_of,
    common_type,
    promoted,
    same_shape,
    size_of,
)
from dse.hls.frontend.literals import enumerator_type
from dse.hls.frontend.parse import Ast
from dse.hls.frontend.places import Integer, Object, Place, Pointer, PointerVariable, Reference, Value
from dse.hls.frontend.program import Program
from dse.hls.frontend.summaries import STEPS, summary_of
from dse.hls.frontend.types import COMPARISONS, Types
from dse.hls.ir.builder import Builder
from dse.hls.ir.regions import Module
from dse.hls.ir.values import MultiplierChoice, Node, Variable

_NO_INTEGER = "an integer is needed here"
_MEASURES = {"sizeof": size_of, "_Alignof": alignment_of}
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
    if isinstance(node, c_ast.BinaryOp):
        return node.op in ("&&", "||")
    return isinstance(node, c_ast.TernaryOp | c_ast.ExprList)


class Expressions(Types):
    def __init__(self, program: Program, module: Module) -> None:
        super().__init__(program, module)
        self.multiplier: MultiplierChoice | None = None
        self.hoisted: dict[Ast, tuple[Variable, IntType] | None] = {}
        self._literals: dict[Ast, tuple[int, IntType]] = {}
        """Numbers, and operations on them alone, which unrolling meets again and again."""
        self._choice_types: dict[Ast, IntType] = {}

    @abstractmethod
    def needs_regions(self, node: Ast) -> bool:
        """Whether lowering `node` here may close the open block."""

    @abstractmethod
    def call(self, node: Ast) -> Integer | None: ...

    @abstractmethod
    def copy_object(self, target: Place, source: Place) -> None: ...

    def evaluate(self, node: Ast) -> Value:
        """A full expression."""
        self.hoist(node)
        return self.value(node)

    def hoist(self, node: Ast) -> None:
        """Run the parts that close blocks first, as C allows, so that the rest is evaluated in one block."""
        if not self.needs_regions(node) or (isinstance(node, c_ast.UnaryOp) and node.op in _MEASURES):
            return
        if isinstance(node, c_ast.FuncCall):
            for argument in node.args or ():
                self.hoist(argument)
        elif not _is_sequenced(node):
            for child in node:
                self.hoist(child)
            return
        result = self.value(node)
        if isinstance(result, Integer):
            name = node.name.name if isinstance(node, c_ast.FuncCall) else "choice"
            self.hoisted[node] = self.declare(f"{name}_value", result.ctype.facts, result.node), result.ctype
        elif result is None:
            self.hoisted[node] = None
        else:
            raise self.error("a conditional or comma expression with a call in it must give an integer")

    def test(self, node: Ast) -> Node:
        """A full expression, as a condition."""
        value = self.as_integer(self.evaluate(node))
        return self.builder.nonzero(value.node)

    def constant(self, expression: Ast, what: str) -> int:
        summary = summary_of(expression)
        value = None if summary.calls or summary.has_effects else self.integer(expression).node.constant
        if value is None:
            raise self.error(f"{what} must be a constant")
        return value

    def as_integer(self, value: Value) -> Integer:
        if not isinstance(value, Integer):
            raise self.error(_NO_INTEGER)
        return value

    def integer(self, node: Ast) -> Integer:
        return self.as_integer(self.value(node))

    def as_pointer(self, value: Value) -> Pointer:
        if not isinstance(value, Pointer):
            raise self.error(
                "an array, or a pointer into one, is needed here; null pointers are not supported"
            )
        return value

    def value(self, node: Ast) -> Value:
        if node in self.hoisted:
            held = self.hoisted.pop(node)
            if held is None:
                return None
            result = Integer(self.get(held[0]), held[1])
            self.forget([held[0]])
            return result
        kind = type(node)
        if kind is c_ast.ID:
            binding = self.lookup(node.name)
            if type(binding) is Object:
                return self._read(binding.place)
            if isinstance(binding, int):
                return Integer(self.builder.const(binding), enumerator_type(binding))
            return (
                self.pointer_in(binding)
                if isinstance(binding, PointerVariable)
                else self._read(self.place(node))
            )
        if known := self._literals.get(node):
            return Integer(self.builder.const(known[0]), known[1])
        if kind is c_ast.BinaryOp:
            if node.op in ("&&", "||"):
                return self._logical(node)
            left = self.value(node.left)
            value = self.binary(node.op, left, self.value(node.right))
            if type(value) is Pointer or (type(left) is Pointer and node.op == "-"):
                self._refuse_void_steps(node)
            if node.right in self._literals and node.left in self._literals and isinstance(value, Integer):
                assert value.node.constant is not None
                self._literals[node] = value.node.constant, value.ctype
            return value
        if kind is c_ast.ArrayRef or kind is c_ast.StructRef:
            return self._read(self.place(node))
        if kind is c_ast.Constant:
            number, ctype = self._literals[node] = self.literal(node)
            return Integer(self.builder.const(number), ctype)
        if kind is c_ast.Assignment:
            return self._assignment(node)
        if kind is c_ast.Cast:
            return self._cast(node)
        if kind is c_ast.UnaryOp:
            return self._unary(node)
        if kind is c_ast.FuncCall:
            return self.call(node)
        if kind is c_ast.TernaryOp:
            return self._conditional(node)
        if kind is c_ast.ExprList:
            # A struct's assignment may close the block, under the values of the expression around.
            with nullcontext() if self.needs_regions(node) else self.within_block():
                return [self.evaluate(part) for part in node.exprs][-1]
        raise self.error(f"this kind of expression ({kind.__name__}) is not supported")

    def _refuse_void_steps(self, node: Ast) -> None:
        if PointerType(VoidType()) in (self.type_of(node.left), self.type_of(node.right)):
            raise self.error("arithmetic on a void pointer is not supported. Step by elements, then cast.")

    def _read(self, place: Place) -> Value:
        if isinstance(place.ctype, IntType):
            return self.load(place)
        return self.decay(place) if isinstance(place.ctype, ArrayType) else place

    def _element(self, node: Ast, accessed: bool) -> Place:
        base, index = self.value(node.name), self.value(node.subscript)
        place = self.as_pointer(self.binary("+", base, index)).target
        if isinstance(base, Pointer) and not base.target.strays:
            place = place._replace(strays=False)  # An array's own subscript stays within it, as C demands.
        if accessed and node.subscript in self._literals and isinstance(place.ctype, IntType):
            # Under a condition that never holds it is valid, so it cannot always be refused.
            is_literal = place.references[0].indices[-1:] == (self.as_integer(index).node,)
            if is_literal and (reason := self.overrun(place)):
                self.module.warn(self.where, f"{reason}, so no run may get here")
        return place

    def place(self, node: Ast, accessed: bool = True) -> Place:
        if isinstance(node, c_ast.ID):
            binding = self.lookup(node.name)
            if isinstance(binding, Object):
                return binding.place
            raise self.error(f"'{node.name}' is not an object that can be assigned or pointed at here")
        if isinstance(node, c_ast.ArrayRef):
            return self._element(node, accessed)
        if isinstance(node, c_ast.StructRef):
            whole = (
                self.as_pointer(self.value(node.name)).target if node.type == "->" else self.place(node.name)
            )
            return self.member(whole, node.field.name)
        if isinstance(node, c_ast.UnaryOp) and node.op == "*":
            return self.as_pointer(self.value(node.expr)).target
        raise self.error("this expression is not an object that can be assigned or pointed at")

    def binary(self, op: str, left: Value, right: Value) -> Value:
        if type(left) is Integer and type(right) is Integer:
            return self._arithmetic(op, left, right)
        if isinstance(left, Pointer) or isinstance(right, Pointer):
            return self._pointer_arithmetic(op, left, right)
        raise self.error(_NO_INTEGER)

    def _arithmetic(self, op: str, a: Integer, b: Integer) -> Integer:
        builder = self.builder
        if op in ("<<", ">>"):
            ctype = promoted(a.ctype)
            amount = builder.wrap(b.node, (ctype.width - 1).bit_length(), False)
            result = builder.shlv(a.node, amount) if op == "<<" else builder.shrv(a.node, amount)
            return Integer(self.converted(result, ctype), ctype)
        ctype = common_type(a.ctype, b.ctype)
        x, y = a.node, b.node
        # The low bits of a sum or a product need no converted operands, and narrow ones multiply cheaply.
        if op not in ("+", "-", "*"):
            x, y = self.converted(x, ctype), self.converted(y, ctype)
        if op in COMPARISONS:
            return Integer(compare(builder, op, x, y), INT)
        result = builder.mul(x, y, self.multiplier) if op == "*" else _ARITHMETIC[op](builder, x, y)
        return Integer(self.converted(result, ctype), ctype)

    def _pointer_arithmetic(self, op: str, left: Value, right: Value) -> Value:
        builder = self.builder
        if op == "+" and isinstance(left, Integer):
            left, right = right, left
        if op in ("+", "-") and isinstance(left, Pointer) and isinstance(right, Integer):
            return self.advance(left, right.node if op == "+" else builder.sub(builder.false, right.node))
        a, b = self.as_pointer(left).target.references[0], self.as_pointer(right).target.references[0]
        if op not in (*COMPARISONS, "-") or a.storage is not b.storage or len(a.indices) != len(b.indices):
            raise self.error("two pointers can only be compared or subtracted, and only within one array")
        distance = builder.false
        for x, y, size in zip(a.indices, b.indices, a.storage.dims, strict=False):
            distance = builder.add(builder.times(distance, size), builder.sub(x, y))
        if op == "-":
            return Integer(distance, LONG)
        return Integer(compare(builder, op, distance, builder.false), INT)

    def _logical(self, node: Ast) -> Integer:
        left = self.test(node.left)
        undecided = left if node.op == "&&" else self.builder.not_(left)
        if undecided.op == "const":
            return Integer(self.test(node.right) if undecided.attr else left, INT)
        result = self.declare("condition", left.facts, self.builder.const(int(node.op == "||")))
        with self.when(undecided, self.needs_regions(node.right)):
            self.set(result, self.test(node.right))
        return self._take(result, INT)

    def _take(self, temporary: Variable, ctype: IntType) -> Integer:
        value = Integer(self.get(temporary), ctype)
        self.forget([temporary])
        return value

    def _conditional(self, node: Ast) -> Value:
        ctype = self._choice_types.get(node) or self.type_of(node)
        if isinstance(ctype, IntType):  # An array's size may differ between inlined copies.
            self._choice_types[node] = ctype
        condition = self.test(node.cond)
        if condition.op == "const":
            value = self.evaluate(node.iftrue if condition.attr else node.iffalse)
            return self.convert(self.as_integer(value), ctype) if isinstance(ctype, IntType) else value
        if isinstance(ctype, PointerType | StructType):
            return self._choose_pointer(condition, node)
        result = self.declare("choice", ctype.facts) if isinstance(ctype, IntType) else None

        def arm(expression: Ast) -> None:
            value = self.evaluate(expression)
            if result and isinstance(ctype, IntType):
                self.set(result, self.convert(self.as_integer(value), ctype).node)

        needs_regions = self.needs_regions(node.iftrue) or self.needs_regions(node.iffalse)
        self.either(condition, lambda: arm(node.iftrue), lambda: arm(node.iffalse), needs_regions)
        return self._take(result, ctype) if result and isinstance(ctype, IntType) else None

    def _choose_pointer(self, condition: Node, node: Ast) -> Pointer:
        refusal = self.error(
            "a choice at run time must be between integers, or plain pointers into one array. "
            "Make the two arrays rows of one, and choose the row."
        )
        arms = (node.iftrue, node.iffalse)
        if any(summary_of(arm).has_effects or summary_of(arm).calls for arm in arms):
            raise refusal
        self.depth += 1  # Neither is certain to be evaluated.
        first, second = (self.value(arm) for arm in arms)
        self.depth -= 1
        if not (isinstance(first, Pointer) and isinstance(second, Pointer)):
            raise refusal
        chosen = []
        for a, b in zip(first.target.references, second.target.references, strict=False):
            if a.storage is not b.storage or len(a.indices) != len(b.indices):
                raise refusal
            indices = (
                self.builder.select(condition, x, y) for x, y in zip(a.indices, b.indices, strict=True)
            )
            chosen.append(Reference(a.storage, tuple(indices)))
        return Pointer(first.target._replace(references=tuple(chosen), strays=True))

    def _cast(self, node: Ast) -> Value:
        ctype, summary = self.resolve(node.to_type), summary_of(node.expr)
        if isinstance(ctype, VoidType) and not (summary.has_effects or summary.calls):
            return None  # An `assert` may hold what could not be evaluated, such as a null pointer.
        value = self.value(node.expr)
        if isinstance(ctype, IntType):
            return self.convert(self.as_integer(value), ctype)
        if isinstance(ctype, VoidType):
            return None
        pointer = self.as_pointer(value)
        if isinstance(ctype, PointerType) and isinstance(ctype.target, VoidType):
            return pointer
        place: Place | None = pointer.target
        while place and isinstance(ctype, PointerType):
            if same_shape(ctype.target, place.ctype):
                self.keep_const(place, ctype.target)
                return Pointer(place._replace(ctype=ctype.target, strays=True))
            place = self.first_part(place)
        raise self.error("pointer casts are not supported. Assemble the value with shifts.")

    def _unary(self, node: Ast) -> Value:
        op = node.op
        if op in _MEASURES:
            return Integer(self.builder.const(_MEASURES[op](self.type_of(node.expr))), UNSIGNED_LONG)
        if op == "&":
            return Pointer(self.place(node.expr, accessed=False)._replace(strays=True))
        if op == "*":
            return self._read(self.place(node))
        if op in STEPS:
            before, after = self._update(node.expr, op[-1], Integer(self.builder.true, INT))
            return before if op[0] == "p" else after
        operand, builder = self.integer(node.expr), self.builder
        if op == "!":
            return Integer(builder.eq(operand.node, builder.false), INT)
        if op not in ("+", "-", "~"):
            raise self.error(f"operator {op} is not supported")
        ctype, result = promoted(operand.ctype), operand.node
        if op != "+":
            result = (
                builder.sub(builder.false, result) if op == "-" else builder.xor(result, builder.const(-1))
            )
        return self.convert(Integer(result, ctype), ctype)

    def _pointer_variable(self, node: Ast) -> PointerVariable | None:
        binding = self.find_local(node.name) if isinstance(node, c_ast.ID) else None
        return binding if isinstance(binding, PointerVariable) else None

    def _update(self, target: Ast, op: str, operand: Value) -> tuple[Value, Value]:
        """`target op= operand`: the values before and after."""
        if variable := self._pointer_variable(target):
            before = self.pointer_in(variable)
            after = self.as_pointer(self.binary(op, before, operand))
            self.point(variable, after)
            return before, after
        place = self.place(target)
        old = self.as_integer(self._read(place))
        return old, self.assign(place, self.as_integer(self.binary(op, old, operand)))

    @contextmanager
    def multiplying_with(self, choice: MultiplierChoice | None) -> Iterator[None]:
        outer, self.multiplier = self.multiplier, choice
        yield
        self.multiplier = outer

    def _assignment(self, node: Ast) -> Value:
        root = node.lvalue
        while isinstance(root, c_ast.ArrayRef | c_ast.StructRef):
            root = root.name
        binding = self.find_local(root.name) if isinstance(root, c_ast.ID) else None
        with self.multiplying_with(binding.multiplier if isinstance(binding, Object) else None):
            value = self.value(node.rvalue)
            if node.op != "=":
                return self._update(node.lvalue, node.op[:-1], value)[1]
        if variable := self._pointer_variable(node.lvalue):
            self.point(variable, self.as_pointer(value))
            return value
        place = self.place(node.lvalue)
        if isinstance(place.ctype, IntType):
            return self.assign(place, self.as_integer(value))
        if not isinstance(value, Place) or value.ctype != place.ctype:
            raise self.error("only an integer, a pointer or a struct of the same type can be assigned")
        self.copy_object(place, value)
        return None
