"""Lowers loops: unrolled, counted or general."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import ArrayType, IntType, common_type, holds_pointer
from dse.csource.errors import CompileError, Location
from dse.csource.summaries import STEPS, pointer_sources, summary_of
from dse.csource.syntax import Ast
from dse.hls.frontend.expressions import compare
from dse.hls.frontend.objects import Integer, Object, Place, PointerVariable, facts_of, scalar_place
from dse.hls.frontend.pointers import choices_of
from dse.hls.frontend.pragmas import Pragma
from dse.hls.frontend.statements import Exit
from dse.hls.ir.builder import BOOLEAN
from dse.hls.ir.regions import Counter, Loop, Module, SkippedExit
from dse.hls.ir.storage import Registers, register_variables
from dse.hls.ir.values import Facts, Node, Variable, low_mask, trailing_zeros
from dse.hls.limits import MAX_UNROLLED_TRIPS

if TYPE_CHECKING:
    from dse.hls.frontend.calls import Calls
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.names import Names
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.program import Program
    from dse.hls.frontend.statements import Statements
    from dse.hls.frontend.windows import Windows


_TELLING_TRIPS = 1 << 24
"""A larger bound on a trip count says only how wide the counter's type is."""


@dataclass
class Decisions:
    """What one attempt at lowering a function has taught the next."""

    pipelined: set[Ast] = field(default_factory=set)
    """Outer loops that automatic pipelining chose."""
    sees_through_calls: bool = False
    """The small functions that a loop calls are inlined, to show automatic pipelining their loops."""
    refused: dict[Ast, Location] = field(default_factory=dict)
    """Loops and functions that cannot be unrolled or pipelined as asked, with the loop in the way."""


class LowerAgain(Exception):
    """The decisions have changed."""


class _Count(NamedTuple):
    """`for (...; name < bound && also; name += step, others)`, or the same downwards."""

    name: str
    place: Place
    step: int
    bound: Node
    also: Ast
    others: list[Ast]


class Loops:
    program: Program
    module: Module
    flow: Flow
    names: Names
    places: Places
    windows: Windows
    pointers: Pointers
    expressions: Expressions
    statements: Statements
    calls: Calls

    def __init__(self, decisions: Decisions) -> None:
        self.decisions = decisions
        self.pipelining: Ast = None
        """The pipelined loop or function that this point is in."""

    def is_pipelined(self, owner: Ast) -> bool:
        pragma = self.program.pragma(owner, "PIPELINE")
        asked = "off" not in pragma.words if pragma else owner in self.decisions.pipelined
        return asked and owner not in self.decisions.refused

    def _unroll_pragma(self, node: Ast) -> Pragma | None:
        pragma = self.program.pragma(node, "UNROLL")
        return pragma if pragma and "off" not in pragma.words else None

    def is_unrolled(self, node: Ast) -> bool:
        pragma = self._unroll_pragma(node)
        complete = pragma is not None and "factor" not in pragma.values
        return complete and node not in self.decisions.refused

    def loop(self, node: Ast) -> None:
        self.calls.note_nested_call(node)
        name = self.program.loop_name(node)
        with self.names.scope():
            self.statements.statement(getattr(node, "init", None))
            self.flow.move_to(node.where)
            with self.statements.exit_from(node, self.program.labels.get(node, "loop")) as leaving:
                if self.pipelining is not None or self.is_unrolled(node):
                    self._refuse_pipelining(node, "its loop is unrolled")
                    self._unroll(node, leaving)
                elif made := self._rolled(node, name, leaving):
                    self._annotate(made, node)

    def _refuse_pipelining(self, node: Ast, reason: str) -> None:
        if self.is_pipelined(node) and (pragma := self.program.pragma(node, "PIPELINE")):
            self.module.warn(pragma.where, f"pragma PIPELINE is not honoured: {reason}")

    def _rolled(self, node: Ast, name: str, leaving: Exit) -> Loop | None:
        if (
            not isinstance(node, syntax.DoWhile)
            and self._is_plain(node.cond)
            and self._test(node).constant == 0
        ):
            return None
        pragma = self._unroll_pragma(node)
        factor = (pragma and pragma.number("factor")) or 1
        count = self._as_count(node)
        trips = self._trips(count) if count else None
        if count and trips is not None and trips <= factor and count.also is None:
            if self._repeats_regions(node):
                self._refuse_pipelining(node, "its loop has one trip, so the loops inside it stay rolled")
            self._unroll(node, leaving)
            return None
        if factor > MAX_UNROLLED_TRIPS:
            raise self._too_many_trips()
        leaving.rolled = True
        self._anticipate_aims(node)
        skips = pragma.where if pragma and "skip_exit_check" in pragma.words and factor > 1 else None
        if skips and trips and trips % factor:
            # Vitis HLS leaves such a loop rolled.
            self.module.warn(skips, f"pragma UNROLL is not honoured: {trips} trips need the exit check")
            factor = 1
        if count:
            return self._counted(node, name, leaving, count, factor, skips if trips is None else None)
        return self._general(node, name, leaving, factor, skips)

    def _anticipate_aims(self, node: Ast) -> None:
        """A pointer that the loop turns to another array may point there from the top of the next trip on."""
        if not any(
            isinstance(self.names.find_local(name), PointerVariable) for name in summary_of(node).assigned
        ):
            return
        for name, sources in pointer_sources(node).items():
            pointer = self.names.find_local(name)
            if not isinstance(pointer, PointerVariable) or not pointer.aims:
                continue
            for source in sources:
                binding = self.names.find_local(source) or (
                    self.names.lookup(source) if source in self.program.globals else None
                )
                origin: Ast = syntax.Name(node.where, source)
                if isinstance(binding, PointerVariable):
                    if not binding.aims or holds_pointer(binding.target_type):
                        continue
                elif not isinstance(binding, Object) or holds_pointer(binding.place.ctype):
                    continue
                elif source in summary_of(node).addressed:
                    origin = syntax.Unary(node.where, "&", origin)
                elif not isinstance(binding.place.ctype, ArrayType):
                    continue
                place = self.expressions.as_pointer(self.expressions.value(origin)).target
                for _, choice in choices_of(
                    self.windows.retyped(place, pointer.target_type), self.flow.builder.true
                ):
                    self.pointers.aim_for(pointer, choice)

    def _annotate(self, loop: Loop, node: Ast) -> None:
        loop.source, loop.merge_scope = node, self.statements.merge_scope
        pipeline, flatten = self.program.pragma(node, "PIPELINE"), self.program.pragma(node, "LOOP_FLATTEN")
        loop.pipeline_off = pipeline is not None and "off" in pipeline.words
        if self.is_pipelined(node):
            loop.ii_target, loop.ii_is_automatic = (pipeline and pipeline.number("ii")) or 1, not pipeline
        if flatten:
            loop.flatten = "off" not in flatten.words
        if tripcount := self.program.pragma(node, "LOOP_TRIPCOUNT"):
            most = tripcount.number("max", least=0)
            if most is None:
                self.module.warn(tripcount.where, "pragma LOOP_TRIPCOUNT is not honoured: it needs max")
            else:
                least = tripcount.number("min", least=0) or 0
                if least > most:
                    raise CompileError(tripcount.where, "LOOP_TRIPCOUNT needs min to be no more than max")
                loop.tripcount = (least, most)

    def _too_many_trips(self) -> Exception:
        return self.flow.error(
            f"this loop would be unrolled past the limit of {MAX_UNROLLED_TRIPS:,} trips. "
            "Unroll by a smaller factor, or pipeline this loop and not one around it."
        )

    def _is_plain(self, condition: Ast) -> bool:
        summary = summary_of(condition)
        return not (summary.calls or summary.has_effects or summary.touches_memory)

    def _only_steps(self, condition: Ast) -> bool:
        """As with `i--`: it would be plain, but that it steps integer variables."""
        summary = summary_of(condition)
        if condition is None or summary.calls or summary.touches_memory or not summary.has_effects:
            return False
        parts = syntax.Name | syntax.Constant | syntax.Unary | syntax.Binary | syntax.Cast | syntax.Assignment
        stepped = [self.names.find_local(name) for name in summary.assigned]
        return all(isinstance(part, parts) for part in syntax.descendants(condition)) and all(
            isinstance(each, Object) and isinstance(each.place.references[0].storage, Registers)
            for each in stepped
        )

    def _test(self, node: Ast) -> Node:
        if node.cond is None:
            return self.flow.builder.true
        self.flow.move_to(node.cond.where)
        return self.expressions.test(node.cond)

    def _body(self, node: Ast, leaving: Exit) -> None:
        outer, self.statements.merge_scope = self.statements.merge_scope, None
        self.flow.set(leaving.skipping, self.flow.builder.false)
        self.statements.statement(node.stmt)
        self.statements.merge_scope = outer

    def _repeats_regions(self, node: Ast) -> bool:
        return any(
            self.calls.needs_regions(part) for part in (node.cond, node.stmt, getattr(node, "next", None))
        )

    def _enter(self, guards: ExitStack, condition: Node, node: Ast) -> bool:
        """Put the rest of the iterations under `condition`; false if none can run."""
        if condition.constant != 0:
            guards.enter_context(self.flow.when(condition, self._repeats_regions(node)))
        return condition.constant != 0

    def _unroll(self, node: Ast, leaving: Exit) -> None:
        where = node.where
        with self.statements.claim_scope(), ExitStack() as guards:
            for trip in itertools.count():
                if trip or not isinstance(node, syntax.DoWhile):
                    going = self._test(node).constant
                    if going is None:
                        self._refuse_unrolling(node, where)
                    if not going:
                        return
                if trip == MAX_UNROLLED_TRIPS:
                    self.flow.move_to(where)
                    raise self._too_many_trips()
                self._body(node, leaving)
                staying = self.flow.builder.not_(self.flow.get(leaving.left))
                if staying.op != "const" and not summary_of(node.cond).names:
                    self._refuse_unrolling(node, where)
                if not self._enter(guards, staying, node):
                    return
                self.flow.set(leaving.left, self.flow.builder.false)
                self.statements.statement(getattr(node, "next", None))

    def _refuse_unrolling(self, node: Ast, where: Location) -> None:
        culprit = node if self.pipelining is None else self.pipelining
        assert culprit not in self.decisions.refused
        self.decisions.refused[culprit] = where
        raise LowerAgain

    def _changing(self, node: Ast, leaving: Exit) -> list[Variable]:
        """Every variable that the loop might assign, by name or through a pointer."""
        parts = [summary_of(part) for part in (node.cond, node.stmt, getattr(node, "next", None))]
        assigned = set().union(*(part.assigned for part in parts))
        changing = [leaving.skipping]
        for name in sorted(set().union(*(part.names for part in parts))):
            binding = self.names.find_local(name)
            if isinstance(binding, PointerVariable):
                changing += binding.variables if name in assigned else []
                changing += [] if binding.constant else register_variables(binding.storages)
            elif isinstance(binding, Object) and not binding.constant:
                exposed = name in assigned or not isinstance(binding.place.ctype, IntType)
                changing += register_variables([each.storage for each in binding.place.references if exposed])
        if parts[1].jumps - {syntax.Break, syntax.Continue}:
            changing += [flag for each in self.statements.exits for flag in (each.skipping, each.left)]
            result = self.statements.exits[0].result
            changing += register_variables(result.storages if result else [])
        return changing

    def _can_leave(self, node: Ast) -> bool:
        return bool(summary_of(node.stmt).jumps - {syntax.Continue})

    def _repeat(
        self,
        node: Ast,
        name: str,
        changing: list[Variable],
        test: Callable[[], Node],
        body: Callable[[], None],
    ) -> Loop:
        def pipelined_body() -> None:
            self.pipelining = node
            with self.flow.within_block():
                body()
            self.pipelining = None

        self.flow.move_to(node.where)
        return self.flow.repeat_while(
            name, changing, test, pipelined_body if self.is_pipelined(node) else body
        )

    def _general(self, node: Ast, name: str, leaving: Exit, factor: int, skips_exit: Location | None) -> Loop:
        """It keeps its exit checks. Where Vitis HLS would skip them, a flag tells that one was needed."""
        cut_short = self.flow.declare("cut_short", BOOLEAN, self.flow.builder.false)
        tests_last = isinstance(node, syntax.DoWhile)
        plain = self._is_plain(node.cond) and not tests_last
        # Such a test can be foreseen, so the one that fails needs no trip of its own.
        steps = not tests_last and self._only_steps(node.cond)

        def test() -> Node:
            staying = self.flow.builder.not_(
                self.flow.builder.or_(self.flow.get(leaving.left), self.flow.get(cut_short))
            )
            with self.flow.foreseeing() if steps else nullcontext():
                return self.flow.builder.and_(staying, self._test(node)) if plain or steps else staying

        def go_on(guards: ExitStack, is_between_copies: bool) -> bool:
            going = self._test(node)
            if skips_exit and is_between_copies:
                self.flow.set(cut_short, self.flow.builder.not_(going))
            if not plain:
                self.flow.set(leaving.left, self.flow.builder.not_(going))
            return self._enter(guards, going, node)

        def body() -> None:
            self.flow.set(leaving.left, self.flow.builder.false)
            with ExitStack() as guards:
                for copy in range(factor):
                    if steps and not copy:
                        self._test(node)
                    elif not tests_last and (copy or not plain) and not go_on(guards, copy > 0):
                        return
                    self._body(node, leaving)
                    if not self._enter(guards, self.flow.builder.not_(self.flow.get(leaving.left)), node):
                        return
                    self.statements.statement(getattr(node, "next", None))
                    if tests_last and not go_on(guards, copy < factor - 1):
                        return

        flags = [leaving.left] if self._can_leave(node) or not (plain or (steps and factor == 1)) else []
        flags += [cut_short] if skips_exit else []
        loop = self._repeat(node, name, self._changing(node, leaving) + flags, test, body)
        if steps:
            with self.flow.when(self.flow.builder.not_(self.flow.get(leaving.left)), False):
                self._test(node)
        loop.skipped_exit = skips_exit and SkippedExit(cut_short, None, 1, skips_exit)
        self.flow.forget([cut_short])
        return loop

    def _as_count(self, node: Ast) -> _Count | None:
        if not isinstance(node, syntax.For) or node.next is None or not self._is_plain(node.cond):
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
        changing = set(self._changing(node, self.statements.exits[-1]))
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
        return _Count(name, binding.place, step, end, also, [each for each in steps if each is not own[0]])

    def _exclusive_end(self, op: str, start: Node, step: int, bound: Node) -> Node | None:
        if op == "!=" and start.op == bound.op == "const":
            trips, remainder = divmod(bound.attr - start.attr, step)
            return bound if trips >= 0 and not remainder else None
        if op not in (("<", "<=") if step > 0 else (">", ">=")):
            return None
        return bound if len(op) == 1 else self.flow.builder.plus(bound, 1 if step > 0 else -1)

    def _invariant(self, expression: Ast, changing: set[Variable]) -> Integer | None:
        if not self._is_plain(expression):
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

    def _trips(self, count: _Count) -> int | None:
        start, end = self.places.load(count.place).node.constant, count.bound.constant
        return None if start is None or end is None else max(-((start - end) // count.step), 0)

    def _counted(
        self, node: Ast, name: str, leaving: Exit, count: _Count, factor: int, skips_exit: Location | None
    ) -> Loop:
        """A counter of the loop's own, exactly as wide as it needs to be, stands in for the C variable."""
        ctype, storage = count.place.ctype, count.place.references[0].storage
        assert isinstance(ctype, IntType) and isinstance(storage, Registers)
        start, trips, stride = self.places.load(count.place).node, self._trips(count), count.step * factor
        inside, reach = _counter_ranges(start.facts, count.bound.facts, stride)
        counter = self.flow.declare(count.name, reach, start)
        bound = self.flow.declare(f"{count.name}_end", count.bound.facts, count.bound)
        can_leave, visible = self._can_leave(node), not isinstance(node.init, syntax.Declarations)
        visible |= isinstance(node.init, syntax.Declarations) and count.name not in [
            each.name for each in node.init.decls
        ]
        changing = [counter, *self._changing(node, leaving), *([leaving.left] if can_leave else [])]
        is_fixed = trips is not None and not can_leave and count.also is None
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
            self._body(node, leaving)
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
                        self.flow.when(running, self._repeats_regions(node)),
                        self.flow.sweeping(counter, certain[: max((trips or 0) - copy, 0) : factor]),
                    ):
                        value = self.flow.builder.plus(self.flow.get(counter), copy * count.step)
                        self.flow.set(storage.variables[0], self.flow.builder.assume(value, each))
                        self._body(node, leaving)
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
            loop = self._repeat(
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
