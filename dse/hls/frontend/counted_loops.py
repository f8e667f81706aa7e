"""Recognizes a `for` that steps a counter to a bound, and lowers it with a counter of its own."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import IntType, common_type
from dse.csource.errors import Location
from dse.csource.summaries import STEPS, summary_of
from dse.csource.syntax import Ast
from dse.hls.frontend.loop_effects import LoopEffects, can_leave, is_plain
from dse.hls.frontend.objects import Integer, Object, Place, PointerVariable, facts_of, scalar_place
from dse.hls.frontend.operators import compare
from dse.hls.frontend.statements import Exit
from dse.hls.ir.regions import Counter, Loop, SkippedExit
from dse.hls.ir.storage import Registers, register_variables
from dse.hls.ir.values import Facts, Node, Variable, low_mask, trailing_zeros

if TYPE_CHECKING:
    from dse.hls.frontend.calls import Calls
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.loops import Loops
    from dse.hls.frontend.names import Names
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.statements import Statements


_TELLING_TRIPS = 1 << 24
"""A larger bound on a trip count says only how wide the counter's type is."""


class Count(NamedTuple):
    """`for (...; name < bound && also; name += step, others)`, or the same downwards."""

    name: str
    place: Place
    step: int
    bound: Node
    also: Ast
    others: list[Ast]


class CountedLoops:
    flow: Flow
    names: Names
    places: Places
    expressions: Expressions
    statements: Statements
    loops: Loops
    loop_effects: LoopEffects
    calls: Calls

    def as_count(self, node: Ast) -> Count | None:
        if not isinstance(node, syntax.For) or node.next is None or not is_plain(node.cond):
            return None
        limit, also = node.cond, None
        if isinstance(limit, syntax.Binary) and limit.op == "&&":
            limit, also = limit.left, limit.right
        if not isinstance(limit, syntax.Binary) or not isinstance(limit.left, syntax.Name):
            return None
        name = limit.left.name
        binding = self.names.find_local(name)
        steps = node.next.exprs if isinstance(node.next, syntax.Comma) else [node.next]
        own = [step for step in steps if name in summary_of(step).names]
        if (
            not isinstance(binding, Object)
            or not isinstance(ctype := binding.place.ctype, IntType)
            or len(own) != 1
        ):
            return None
        if (
            name in summary_of(node.stmt).assigned
            or name in summary_of(self.statements.exits[0].owner).addressed
        ):
            return None
        changing = set(self.loop_effects.changing(node, self.statements.exits[-1]))
        step, bound = self._step(own[0], name, changing), self._invariant(limit.right, changing)
        if not step or bound is None:
            return None
        start = self.places.load(binding.place).node
        end = self._exclusive_end(limit.op, start, step, bound.node)
        if end is None:
            return None
        reach = Facts.union(
            (start.facts, self.flow.builder.plus(end, step - 1 if step > 0 else step + 1).facts)
        )
        compared = facts_of(common_type(ctype, bound.ctype))
        if not (max(ctype.lo, compared.lo) <= reach.lo and reach.hi <= ctype.hi):
            return None  # The counter might wrap, or the comparison convert it.
        if bound.node.facts.lo < compared.lo:
            return None
        return Count(name, binding.place, step, end, also, [each for each in steps if each is not own[0]])

    def _exclusive_end(self, op: str, start: Node, step: int, bound: Node) -> Node | None:
        if op == "!=" and start.op == bound.op == "const":
            trips, remainder = divmod(bound.attr - start.attr, step)
            return bound if trips >= 0 and not remainder else None
        if op not in (("<", "<=") if step > 0 else (">", ">=")):
            return None
        return bound if len(op) == 1 else self.flow.builder.plus(bound, 1 if step > 0 else -1)

    def _invariant(self, expression: Ast, changing: set[Variable]) -> Integer | None:
        if not is_plain(expression):
            return None
        for name in summary_of(expression).names:
            binding = self.names.find_local(name)
            if isinstance(binding, PointerVariable):
                return None
            if isinstance(binding, Object) and changing.intersection(
                register_variables([each.storage for each in binding.place.references])
            ):
                return None
        value = self.expressions.value(expression)
        return value if isinstance(value, Integer) else None

    def _step(self, update: Ast, name: str, changing: set[Variable]) -> int | None:
        def is_counter(node: Ast) -> bool:
            return isinstance(node, syntax.Name) and node.name == name

        if isinstance(update, syntax.Unary) and update.op in STEPS and is_counter(update.expr):
            return 1 if update.op[-1] == "+" else -1
        if not isinstance(update, syntax.Assignment) or not is_counter(update.lvalue):
            return None
        op, amount = update.op[:-1], update.rvalue
        if not op and isinstance(amount, syntax.Binary) and is_counter(amount.left):
            op, amount = amount.op, amount.right
        value = self._invariant(amount, changing) if op in ("+", "-") else None
        if value is None or value.node.constant is None:
            return None
        return value.node.constant if op == "+" else -value.node.constant

    def fits_a_word(self, count: Count, factor: int) -> bool:
        """Unrolled, its counter takes longer strides, the last of which may pass what 64 bits hold."""
        start = self.places.load(count.place).node
        return _counter_ranges(start.facts, count.bound.facts, count.step * factor)[1].width <= 64

    def trips(self, count: Count) -> int | None:
        start, end = self.places.load(count.place).node.constant, count.bound.constant
        return None if start is None or end is None else max(-((start - end) // count.step), 0)

    def lower(
        self, node: Ast, name: str, leaving: Exit, count: Count, factor: int, skips_exit: Location | None
    ) -> Loop:
        """A counter of the loop's own, exactly as wide as it needs to be, stands in for the C variable."""
        ctype, storage = count.place.ctype, count.place.references[0].storage
        assert isinstance(ctype, IntType) and isinstance(storage, Registers)
        start, trips, stride = self.places.load(count.place).node, self.trips(count), count.step * factor
        inside, reach = _counter_ranges(start.facts, count.bound.facts, stride)
        counter = self.flow.declare(count.name, reach, start)
        bound = self.flow.declare(f"{count.name}_end", count.bound.facts, count.bound)
        may_leave, visible = can_leave(node), not isinstance(node.init, syntax.Declarations)
        visible |= isinstance(node.init, syntax.Declarations) and count.name not in [
            each.name for each in node.init.decls
        ]
        changing = [
            counter,
            *self.loop_effects.changing(node, leaving),
            *([leaving.left] if may_leave else []),
        ]
        is_fixed = trips is not None and not may_leave and count.also is None
        certain = (
            range(start.attr, count.bound.attr, count.step) if is_fixed and self.flow.is_certain else range(0)
        )

        def in_range(value: Node) -> Node:
            return compare(self.flow.builder, "<" if stride > 0 else ">", value, self.flow.get(bound))

        def staying() -> Node:
            going = self.flow.builder.not_(self.flow.get(leaving.left))
            return (
                going
                if count.also is None
                else self.flow.builder.and_(going, self.expressions.test(count.also))
            )

        def finish(advance: Callable[[], object]) -> None:
            going = self.flow.builder.not_(self.flow.get(leaving.left))
            if going.constant != 0:
                with self.flow.when(going, any(self.calls.needs_regions(step) for step in count.others)):
                    advance()
                    for step in count.others:
                        self.statements.statement(step)

        def step_counter() -> None:
            self.flow.set(counter, self.flow.builder.plus(self.flow.get(counter), stride))

        def step_variable() -> None:
            self.places.assign(
                count.place,
                Integer(self.flow.builder.plus(self.places.load(count.place).node, count.step), ctype),
            )

        def whole_body() -> None:
            self.loops.body(node, leaving)
            finish(step_counter if visible else lambda: None)
            if not visible:
                step_counter()

        def unrolled_body() -> None:
            each, _ = _counter_ranges(start.facts, count.bound.facts, count.step)
            for copy in range(factor):
                builder = self.flow.builder
                value = builder.plus(self.flow.get(counter), copy * count.step)
                running = (
                    builder.and_(staying(), builder.true if skips_exit else in_range(value))
                    if copy
                    else builder.true
                )
                if running.constant != 0:
                    with (
                        self.flow.when(running, self.loops.repeats_regions(node)),
                        self.flow.sweeping(counter, certain[: max((trips or 0) - copy, 0) : factor]),
                    ):
                        value = self.flow.builder.plus(self.flow.get(counter), copy * count.step)
                        self.flow.set(storage.variables[0], self.flow.builder.assume(value, each))
                        self.loops.body(node, leaving)
                        finish(step_variable)
            step_counter()

        def body() -> None:
            self.flow.refine(counter, inside)
            self.flow.set(leaving.left, self.flow.builder.false)
            with self.flow.sweeping(counter, certain[::factor]):
                (whole_body if factor == 1 else unrolled_body)()

        with self.names.scope():
            if factor == 1:
                self.names.scopes[-1][count.name] = Object(scalar_place(counter, ctype))
            loop = self.loops.repeat(
                node,
                name,
                changing,
                lambda: self.flow.builder.and_(in_range(self.flow.get(counter)), staying()),
                body,
            )
        if skips_exit:
            loop.skipped_exit = SkippedExit(counter, bound, count.step, skips_exit)
        final = self.flow.get(counter) if factor == 1 else self.places.load(count.place).node
        if (most := (inside.hi - inside.lo) // abs(stride) + 1) < _TELLING_TRIPS:
            loop.tripcount = (0, most)
        if is_fixed and trips is not None:
            loop.counters = (Counter(counter, start.attr, stride, -(-trips // factor)),)
            final = self.flow.builder.const(start.attr + trips * count.step)
        self.flow.set(storage.variables[0], final)
        self.flow.forget([counter, bound])
        return loop


def _counter_ranges(start: Facts, end: Facts, stride: int) -> tuple[Facts, Facts]:
    """A counter's values inside the loop, and all that it takes."""
    ones = start.ones | ~low_mask(trailing_zeros(stride))
    if stride > 0:
        last = max(end.hi - 1, start.lo)
        last -= (last - start.lo) % stride if start.lo == start.hi else 0
        return Facts.of(start.lo, last, ones), Facts.of(start.lo, max(last + stride, start.hi), ones)
    last = min(end.lo + 1, start.hi)
    last += (start.hi - last) % -stride if start.lo == start.hi else 0
    return Facts.of(last, start.hi, ones), Facts.of(min(last + stride, start.lo), start.hi, ones)
