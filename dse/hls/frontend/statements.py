"""Lowers statements. A jump sets flags, and what it skips runs under their negation."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial

from pycparser import c_ast

from dse.hls.errors import CompileError, Location
from dse.hls.frontend.copies import Copies
from dse.hls.frontend.ctypes import leaves, promoted
from dse.hls.frontend.parse import Ast, location
from dse.hls.frontend.places import Integer, Object, Place, PointerVariable
from dse.hls.frontend.pragmas import Pragma
from dse.hls.frontend.program import Program
from dse.hls.frontend.public import declare_public
from dse.hls.frontend.summaries import LOOPS, summary_of
from dse.hls.ir.builder import BOOLEAN
from dse.hls.ir.regions import Claim, Module
from dse.hls.ir.storage import Memory
from dse.hls.ir.values import Variable


@dataclass
class Exit:
    """A function, a loop or a switch, as something to jump out of."""

    owner: Ast
    skipping: Variable
    """The rest of the body is not to run."""
    left: Variable
    """Nor is another iteration."""
    result: Place | None = None
    rolled: bool = False


def _labels_in(node: Ast) -> Iterator[Ast]:
    """Those of one switch."""
    if isinstance(node, c_ast.Case | c_ast.Default):
        yield node
    for child in () if isinstance(node, c_ast.Switch) else node:
        yield from _labels_in(child)


class Statements(Copies):
    def __init__(self, program: Program, module: Module) -> None:
        super().__init__(program, module)
        self.exits: list[Exit] = []
        self.merge_scope: Location | None = None

    @abstractmethod
    def loop(self, node: Ast) -> None: ...

    @contextmanager
    def exit_from(self, owner: Ast, name: str) -> Iterator[Exit]:
        flags = [self.declare(f"{name}_{role}", BOOLEAN, self.builder.false) for role in ("skip", "left")]
        self.exits.append(Exit(owner, flags[0], flags[1]))
        yield self.exits[-1]
        self.exits.pop()
        self.forget(flags)

    def assigned_names(self) -> set[str]:
        return summary_of(self.exits[0].owner).assigned

    def statement(self, node: Ast) -> None:
        kind = type(node)
        if node is None or kind is c_ast.EmptyStatement or kind is c_ast.StaticAssert:
            return
        self.move_to(location(node))
        if kind is c_ast.Compound:
            items, outer = node.block_items or [], self.merge_scope
            if merges := self.program.merges:
                self.merge_scope = next((merges[each] for each in items if each in merges), outer)
            with self.scope():
                self.sequence(items)
            self.merge_scope = outer
        elif kind in (c_ast.Decl, c_ast.Typedef):
            self.declaration(node)
        elif kind is c_ast.DeclList:
            for declaration in node.decls:
                self.declaration(declaration)
        elif kind is c_ast.If:
            condition = self.test(node.cond)
            needs_regions = self.needs_regions(node.iftrue) or self.needs_regions(node.iffalse)
            arms = partial(self.statement, node.iftrue), partial(self.statement, node.iffalse)
            self.either(condition, *arms, needs_regions)
        elif kind in LOOPS:
            self.loop(node)
        elif kind is c_ast.Label:
            self.statement(node.stmt)
        elif kind is c_ast.Switch:
            self._switch(node)
        elif kind in (c_ast.Break, c_ast.Continue, c_ast.Return):
            self._jump(node)
        elif kind is c_ast.Pragma:
            self._pragma(node)
        else:
            self.evaluate(node)

    def sequence(self, items: list[Ast]) -> None:
        with ExitStack() as guards:
            for position, item in enumerate(items):
                self.statement(item)
                if position + 1 < len(items) and summary_of(item).jumps:
                    running = self.builder.not_(self.get(self.exits[-1].skipping))
                    if running.constant == 0:
                        return
                    needs_regions = any(self.needs_regions(later) for later in items[position + 1 :])
                    guards.enter_context(self.when(running, needs_regions))
                    self.set(self.exits[-1].skipping, self.builder.false)

    def _jump(self, node: Ast) -> None:
        is_return = isinstance(node, c_ast.Return)
        if is_return and node.expr is not None:
            value = self.evaluate(node.expr)
            if self.exits[0].result:
                self.assign(self.exits[0].result, self.as_integer(value))
        for enclosing in reversed(self.exits):
            is_loop = isinstance(enclosing.owner, LOOPS)
            self.set(enclosing.skipping, self.builder.true)
            if isinstance(node, c_ast.Continue) and is_loop:
                return
            self.set(enclosing.left, self.builder.true)
            if isinstance(node, c_ast.Break) and enclosing is not self.exits[0]:
                return
        if not is_return:
            raise self.error("break and continue must be inside a loop or a switch")

    def _switch(self, node: Ast) -> None:
        selector = self.as_integer(self.evaluate(node.cond))
        ctype = promoted(selector.ctype)
        items = node.stmt.block_items or [] if isinstance(node.stmt, c_ast.Compound) else [node.stmt]
        cases = [item for item in items if isinstance(item, c_ast.Case | c_ast.Default)]
        for label in _labels_in(node.stmt):
            if label not in cases:
                raise CompileError(location(label), "a case label must stand directly in its switch's braces")
        labels = {
            case: self.convert(
                Integer(self.builder.const(self.constant(case.expr, "a case")), ctype), ctype
            ).node.attr
            for case in cases
            if isinstance(case, c_ast.Case)
        }
        held = self.declare("selector", ctype.facts, selector.node)
        falling = self.declare("falling", BOOLEAN, self.builder.false)
        with self.scope(), self.exit_from(node, "switch") as leaving:
            for item in items:
                if isinstance(item, c_ast.Decl | c_ast.Typedef):
                    self.statement(item)
            for case in cases:
                builder = self.builder
                values = [labels[case]] if case in labels else list(labels.values())
                matches = [builder.eq(self.get(held), builder.const(value)) for value in values]
                matched = builder.tree(builder.or_, matches or [builder.false])
                entered = builder.or_(self.get(falling), matched if case in labels else builder.not_(matched))
                body = case.stmts or []
                self.set(falling, builder.false)
                if entered.constant != 0:
                    with self.when(entered, any(self.needs_regions(each) for each in body)):
                        self.set(leaving.skipping, self.builder.false)
                        self.sequence(body)
                        self.set(falling, self.builder.not_(self.get(leaving.skipping)))
                self._declare_skipped(body, cases[cases.index(case) + 1 :])
        self.forget([held, falling])

    def _declare_skipped(self, body: list[Ast], later: list[Ast]) -> None:
        """A name that a case declares is in scope in the cases after it, even if it never runs."""
        for item in body:
            if not isinstance(item, c_ast.Decl | c_ast.Typedef) or item.name in self.scopes[-1]:
                continue
            if not (isinstance(item, c_ast.Decl) and item.name) or any(
                item.name in summary_of(case).names for case in later
            ):
                with self.when(self.builder.false, needs_regions=False):
                    self.declaration(item)

    def _pragma(self, node: Ast) -> None:
        """DEPENDENCE and PUBLIC act from where they stand, since they name a variable."""
        enclosing = next(each for each in reversed(self.exits) if not isinstance(each.owner, c_ast.Switch))
        for pragma in self.program.pragmas.get(enclosing.owner, ()):
            if pragma.name == "DEPENDENCE" and pragma.where == location(node):
                self._claim(pragma, enclosing)
            elif pragma.name == "PUBLIC" and pragma.where == location(node):
                declare_public(pragma, self.find_local(pragma.variable[0]))
                self.module.public_declarations.append(pragma.where)

    def _claim(self, pragma: Pragma, enclosing: Exit) -> None:
        between_iterations, in_loop = "intra" not in pragma.words, isinstance(enclosing.owner, LOOPS)
        distance = pragma.number("distance") if "true" in pragma.words else None
        if ("true" in pragma.words and not (distance and between_iterations)) or (
            between_iterations and in_loop and not enclosing.rolled
        ):
            return  # It claims what is assumed anyway, or is about iterations that unrolling removed.
        binding = self.lookup(pragma.variable[0])
        if isinstance(binding, PointerVariable):
            place = self.pointer_in(binding).target
        else:
            assert isinstance(binding, Object)
            place = binding.place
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
                self.claims.append((claim, self.loop_depth if between_iterations and in_loop else None))

    @contextmanager
    def claim_scope(self) -> Iterator[None]:
        """Around an inlined call or an unrolled loop, whose claims say nothing about the code beside it."""
        count = len(self.claims)
        yield
        for claim, _ in self.claims[count:]:
            if claim not in self.used_claims:
                self.module.warn(
                    claim.where, "pragma DEPENDENCE is not honoured: put it in the pipelined loop itself"
                )
        del self.claims[count:]
