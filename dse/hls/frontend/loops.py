"""Unrolls a loop or keeps it rolled, as its pragmas ask."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dse.csource import syntax
from dse.csource.errors import CompileError, Location
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast
from dse.hls.frontend.findings import Findings, TooLarge
from dse.hls.frontend.loop_effects import LoopEffects, can_leave, is_plain
from dse.hls.frontend.objects import Object
from dse.hls.frontend.pragmas import Pragma
from dse.hls.frontend.statements import Exit
from dse.hls.ir.builder import BOOLEAN
from dse.hls.ir.regions import Loop, Module, SkippedExit
from dse.hls.ir.storage import Registers
from dse.hls.ir.values import Node, Variable
from dse.hls.limits import MAX_UNROLLED_TRIPS

if TYPE_CHECKING:
    from dse.hls.frontend.calls import Calls
    from dse.hls.frontend.counted_loops import CountedLoops
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.names import Names
    from dse.hls.frontend.program import Program
    from dse.hls.frontend.statements import Statements


@dataclass
class Decisions:
    """What one attempt at lowering a function has taught the next."""

    pipelined: set[Ast] = field(default_factory=set)
    """Outer loops that automatic pipelining chose."""
    sees_through_calls: bool = False
    """The small functions that a loop calls are inlined, to show automatic pipelining their loops."""
    refused: dict[Ast, Location] = field(default_factory=dict)
    """Loops and functions that cannot be unrolled or pipelined as asked, with the loop in the way."""


class Loops:
    program: Program
    module: Module
    findings: Findings
    flow: Flow
    names: Names
    expressions: Expressions
    statements: Statements
    counted_loops: CountedLoops
    loop_effects: LoopEffects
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
        if not isinstance(node, syntax.DoWhile) and is_plain(node.cond) and self._test(node).constant == 0:
            return None
        pragma = self._unroll_pragma(node)
        factor = (pragma and pragma.number("factor")) or 1
        count = self.counted_loops.as_count(node)
        if count and not self.counted_loops.fits_a_word(count, factor):
            count = None
        trips = self.counted_loops.trips(count) if count else None
        if count and trips is not None and trips <= factor and count.also is None:
            if self.repeats_regions(node):
                self._refuse_pipelining(node, "its loop has one trip, so the loops inside it stay rolled")
            self._unroll(node, leaving)
            return None
        if factor > MAX_UNROLLED_TRIPS:
            raise self._too_many_trips()
        leaving.rolled = True
        self.loop_effects.anticipate_aims(node)
        skips = pragma.where if pragma and "skip_exit_check" in pragma.words and factor > 1 else None
        if skips and trips and trips % factor:
            # Vitis HLS leaves such a loop rolled.
            self.module.warn(skips, f"pragma UNROLL is not honoured: {trips} trips need the exit check")
            factor = 1
        if count:
            return self.counted_loops.lower(
                node, name, leaving, count, factor, skips if trips is None else None
            )
        return self._general(node, name, leaving, factor, skips)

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
        return TooLarge(
            self.flow.where,
            f"this loop would be unrolled past the limit of {MAX_UNROLLED_TRIPS:,} trips. "
            "Unroll by a smaller factor, or pipeline this loop and not one around it.",
        )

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

    def body(self, node: Ast, leaving: Exit) -> None:
        outer, self.statements.merge_scope = self.statements.merge_scope, None
        self.flow.set(leaving.skipping, self.flow.builder.false)
        self.statements.statement(node.stmt)
        self.statements.merge_scope = outer

    def repeats_regions(self, node: Ast) -> bool:
        return any(
            self.calls.needs_regions(part) for part in (node.cond, node.stmt, getattr(node, "next", None))
        )

    def _enter(self, guards: ExitStack, condition: Node, node: Ast) -> bool:
        """Put the rest of the iterations under `condition`; false if none can run."""
        if condition.constant != 0:
            guards.enter_context(self.flow.when(condition, self.repeats_regions(node)))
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
                self.body(node, leaving)
                staying = self.flow.builder.not_(self.flow.get(leaving.left))
                if staying.op != "const" and not summary_of(node.cond).names:
                    self._refuse_unrolling(node, where)
                    return
                if not self._enter(guards, staying, node):
                    return
                self.flow.set(leaving.left, self.flow.builder.false)
                self.statements.statement(getattr(node, "next", None))

    def _refuse_unrolling(self, node: Ast, where: Location) -> None:
        self.findings.not_unrollable.setdefault(self.pipelining or node, where)

    def repeat(
        self,
        node: Ast,
        name: str,
        changing: list[Variable],
        test: Callable[[], Node],
        body: Callable[[], None],
    ) -> Loop:
        def pipelined_body() -> None:
            self.pipelining = node
            try:
                with self.flow.within_block():
                    body()
            finally:
                self.pipelining = None

        self.flow.move_to(node.where)
        return self.flow.repeat_while(
            name, changing, test, pipelined_body if self.is_pipelined(node) else body
        )

    def _general(self, node: Ast, name: str, leaving: Exit, factor: int, skips_exit: Location | None) -> Loop:
        """It keeps its exit checks. Where Vitis HLS would skip them, a flag tells that one was needed."""
        cut_short = self.flow.declare("cut_short", BOOLEAN, self.flow.builder.false)
        tests_last = isinstance(node, syntax.DoWhile)
        plain = is_plain(node.cond) and not tests_last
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
                    self.body(node, leaving)
                    if not self._enter(guards, self.flow.builder.not_(self.flow.get(leaving.left)), node):
                        return
                    self.statements.statement(getattr(node, "next", None))
                    if tests_last and not go_on(guards, copy < factor - 1):
                        return

        flags = [leaving.left] if can_leave(node) or not (plain or (steps and factor == 1)) else []
        flags += [cut_short] if skips_exit else []
        loop = self.repeat(node, name, self.loop_effects.changing(node, leaving) + flags, test, body)
        if steps:
            with self.flow.when(self.flow.builder.not_(self.flow.get(leaving.left)), False):
                self._test(node)
        loop.skipped_exit = skips_exit and SkippedExit(cut_short, None, 1, skips_exit)
        self.flow.forget([cut_short])
        return loop
