"""Lowers statements. A jump sets flags, and what it skips runs under their negation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from dse.csource import syntax
from dse.csource.ctypes import StructType, leaves, promoted
from dse.csource.errors import CompileError, Location
from dse.csource.summaries import LOOPS, summary_of
from dse.csource.syntax import Ast
from dse.hls.frontend.findings import Findings, TooLarge
from dse.hls.frontend.objects import Object, Place, PointerVariable, facts_of
from dse.hls.frontend.order import root_of
from dse.hls.frontend.pragmas import Pragma
from dse.hls.frontend.public import declare_public
from dse.hls.ir.builder import BOOLEAN
from dse.hls.ir.regions import Claim, Module
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Variable

if TYPE_CHECKING:
    from dse.hls.frontend.calls import Calls
    from dse.hls.frontend.declarations import Declarations
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.loops import Loops
    from dse.hls.frontend.names import Names
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.program import Program


@dataclass
class Exit:
    """A function, a loop, a switch or an `Escape`, as something to jump out of."""

    owner: Ast
    skipping: Variable
    """The rest of the body is not to run."""
    left: Variable
    """Nor is another iteration."""
    result: Place | None = None
    rolled: bool = False


def _names_set(statement: Ast) -> set[str]:
    """By name, or as the object that holds a pointer."""
    names = set(summary_of(statement).assigned)
    for node in syntax.descendants(statement):
        if isinstance(node, syntax.Declaration):
            names.add(node.name)
        elif isinstance(node, syntax.Assignment) and isinstance(node.lvalue, syntax.Member):
            names.update((root_of(node.lvalue) or ())[:1])
    return names


class Statements:
    program: Program
    module: Module
    findings: Findings
    flow: Flow
    names: Names
    places: Places
    pointers: Pointers
    expressions: Expressions
    declarations: Declarations
    loops: Loops
    calls: Calls

    def __init__(self) -> None:
        self.exits: list[Exit] = []
        self.merge_scope: Location | None = None
        self.discarded: set[Ast] = set()
        """The expressions that stand as statements."""

    @contextmanager
    def exit_from(self, owner: Ast, name: str) -> Iterator[Exit]:
        flags = [
            self.flow.declare(f"{name}_{role}", BOOLEAN, self.flow.builder.false) for role in ("skip", "left")
        ]
        self.exits.append(Exit(owner, flags[0], flags[1]))
        try:
            yield self.exits[-1]
        finally:
            self.exits.pop()
        self.flow.forget(flags)

    def assigned_names(self) -> set[str]:
        return summary_of(self.exits[0].owner).assigned if self.exits else set()

    def statement(self, node: Ast) -> None:
        if node is None:
            return
        try:
            self._statement(node)
        except TooLarge:
            raise
        except CompileError as error:
            self.findings.note(error)
            for name in _names_set(node):
                self.names.spoil(name)

    def _statement(self, node: Ast) -> None:
        kind = type(node)
        self.flow.move_to(node.where)
        if kind is syntax.Block:
            items, outer = node.items, self.merge_scope
            if merges := self.program.merges:
                self.merge_scope = next((merges[each] for each in items if each in merges), outer)
            with self.names.scope():
                self.sequence(items)
            self.merge_scope = outer
        elif kind is syntax.Declaration:
            self.declarations.declaration(node)
        elif kind is syntax.Declarations:
            for declaration in node.decls:
                self.declarations.declaration(declaration)
        elif kind is syntax.If:
            condition = self.expressions.test(node.cond)
            needs_regions = self.calls.needs_regions(node.iftrue) or self.calls.needs_regions(node.iffalse)
            arms = partial(self.statement, node.iftrue), partial(self.statement, node.iffalse)
            self.flow.either(condition, *arms, needs_regions)
        elif kind in LOOPS:
            self.loops.loop(node)
        elif kind is syntax.Label:
            self.statement(node.stmt)
        elif kind is syntax.Switch:
            self._switch(node)
        elif kind is syntax.Escape:
            with self.exit_from(node, "goto"):
                self.sequence(node.items)
            self._declare_skipped(node.items)
        elif kind in (syntax.Break, syntax.Continue, syntax.Return, syntax.Goto):
            self._jump(node)
        elif kind is syntax.PragmaLine:
            self._pragma(node)
        else:
            self.discarded.add(node)
            self.expressions.evaluate(node)

    def sequence(self, items: list[Ast]) -> None:
        with ExitStack() as guards:
            for position, item in enumerate(items):
                self.statement(item)
                if position + 1 < len(items) and summary_of(item).jumps:
                    running = self.flow.builder.not_(self.flow.get(self.exits[-1].skipping))
                    if running.constant == 0:
                        return
                    needs_regions = any(self.calls.needs_regions(later) for later in items[position + 1 :])
                    guards.enter_context(self.flow.when(running, needs_regions))
                    self.flow.set(self.exits[-1].skipping, self.flow.builder.false)

    def _jump(self, node: Ast) -> None:
        is_return = isinstance(node, syntax.Return)
        if is_return and node.expr is not None:
            self.expressions.hoist(node.expr)
            if result := self.exits[0].result:
                with self.flow.within_block() if isinstance(result.ctype, StructType) else nullcontext():
                    self.expressions.put(result, self.expressions.value(node.expr))
            else:
                self.expressions.value(node.expr)
        for enclosing in reversed(self.exits):
            owner = enclosing.owner
            self.flow.set(enclosing.skipping, self.flow.builder.true)
            if isinstance(node, syntax.Continue) and isinstance(owner, LOOPS):
                return
            self.flow.set(enclosing.left, self.flow.builder.true)
            if isinstance(node, syntax.Break) and isinstance(owner, (*LOOPS, syntax.Switch)):
                return
            if (
                isinstance(node, syntax.Goto)
                and isinstance(owner, syntax.Escape)
                and owner.label == node.label
            ):
                return
        if not is_return:
            raise self.flow.error(
                "a goto cannot enter a block, a switch or the range of another goto that jumps back. "
                "Move its label out."
            )

    def _switch(self, node: Ast) -> None:
        selector = self.expressions.as_integer(self.expressions.evaluate(node.cond))
        ctype = promoted(selector.ctype)
        cases = node.cases
        labels = {
            case: self.places.converted(self.flow.builder.const(case.value), ctype).attr
            for case in cases
            if case.value is not None
        }
        held = self.flow.declare("selector", facts_of(ctype), selector.node)
        falling = self.flow.declare("falling", BOOLEAN, self.flow.builder.false)
        with self.names.scope(), self.exit_from(node, "switch") as leaving:
            self._declare_skipped(node.declarations)
            for case in cases:
                builder = self.flow.builder
                values = [labels[case]] if case in labels else list(labels.values())
                matches = [builder.eq(self.flow.get(held), builder.const(value)) for value in values]
                matched = builder.tree(builder.or_, matches or [builder.false])
                entered = builder.or_(
                    self.flow.get(falling), matched if case in labels else builder.not_(matched)
                )
                body = case.stmts
                self.flow.set(falling, builder.false)
                if entered.constant != 0:
                    with self.flow.when(entered, any(self.calls.needs_regions(each) for each in body)):
                        self.flow.set(leaving.skipping, self.flow.builder.false)
                        self.sequence(body)
                        self.flow.set(falling, self.flow.builder.not_(self.flow.get(leaving.skipping)))
                self._declare_skipped(body)
        self.flow.forget([held, falling])

    def _declare_skipped(self, items: list[Ast]) -> None:
        """A name is in scope after a jump over its declaration."""
        for item in items:
            if isinstance(item, syntax.Escape):
                self._declare_skipped(item.items)
            elif isinstance(item, syntax.Declaration) and item.name not in self.names.scopes[-1]:
                self.declarations.declaration(item, is_skipped=True)

    def _pragma(self, node: Ast) -> None:
        """DEPENDENCE and PUBLIC act from where they stand, since they name a variable."""
        enclosing = next(
            each for each in reversed(self.exits) if not isinstance(each.owner, syntax.Switch | syntax.Escape)
        )
        for pragma in self.program.pragmas.get(enclosing.owner, ()):
            if pragma.name == "DEPENDENCE" and pragma.where == node.where:
                self._claim(pragma, enclosing)
            elif pragma.name == "PUBLIC" and pragma.where == node.where:
                declare_public(pragma, self.names.find_local(pragma.variable[0]))
                self.module.public_declarations.append(pragma.where)

    def _claim(self, pragma: Pragma, enclosing: Exit) -> None:
        between_iterations, in_loop = "intra" not in pragma.words, isinstance(enclosing.owner, LOOPS)
        distance = pragma.number("distance") if "true" in pragma.words else None
        if ("true" in pragma.words and not (distance and between_iterations)) or (
            between_iterations and in_loop and not enclosing.rolled
        ):
            return  # It claims what is assumed anyway, or is about iterations that unrolling removed.
        binding = self.names.lookup(pragma.variable[0])
        if isinstance(binding, PointerVariable):
            place = self.pointers.pointer_in(binding).target
        else:
            assert isinstance(binding, Object)
            place = binding.place
        if not place.is_direct:
            self.module.warn(pragma.where, "pragma DEPENDENCE is not honoured: name the array itself")
            return
        hazard = next((word.upper() for word in ("raw", "war", "waw") if word in pragma.words), None)
        path = pragma.variable[1:]
        named = [
            reference
            for leaf, reference in zip(leaves(place.ctype), place.references, strict=True)
            if leaf.path[: len(path)] == path
        ]
        if not named:
            self.module.warn(
                pragma.where, f"pragma DEPENDENCE is not honoured: there is no member '{'.'.join(path)}'"
            )
        for reference in named:
            if isinstance(reference.storage, Memory):
                claim = Claim(reference.storage, between_iterations, hazard, distance, pragma.where)
                self.flow.claims.append(
                    (claim, self.flow.loop_depth if between_iterations and in_loop else None)
                )

    @contextmanager
    def claim_scope(self) -> Iterator[None]:
        """Around an inlined call or an unrolled loop, whose claims say nothing about the code beside it."""
        count = len(self.flow.claims)
        yield
        for claim, _ in self.flow.claims[count:]:
            if claim not in self.flow.used_claims:
                self.module.warn(
                    claim.where, "pragma DEPENDENCE is not honoured: put it in the pipelined loop itself"
                )
        del self.flow.claims[count:]
