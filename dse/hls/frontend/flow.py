"""Builds the region tree: the open block, what is known of each variable, and the open branches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from dse.csource.errors import CompileError, Location
from dse.hls.frontend.findings import TooLarge
from dse.hls.ir.builder import Builder
from dse.hls.ir.regions import Block, Branch, Claim, Loop, Region
from dse.hls.ir.values import Facts, Node, Variable
from dse.hls.limits import MAX_UNROLLED_STEPS

_ZERO = Facts(0, 0, 0)


class Flow:
    def __init__(self, where: Location) -> None:
        self.builder = Builder()
        self.where = where
        self.regions: list[Region] = []
        self.predicate = self.builder.true
        self.depth = 0
        """How many run-time conditions and loops enclose this point."""
        self._certain_depth = 0
        self.sweeps: dict[Variable, tuple[int, int]] = {}
        """The first and the last value of each counter that is certain to take both here."""
        self.arm = object()
        """Stands for the innermost run-time condition or loop that encloses this point."""
        self.open_loops: list[object] = []
        self.single_block = 0
        """Above 0 where the open block cannot be closed."""
        self.claims: list[tuple[Claim, int | None]] = []
        """Each with the depth of the one loop that it is about, if it is about one."""
        self.used_claims: set[Claim] = set()
        self._block = Block()
        self._values: dict[Variable, Node] = {}
        self._known: dict[Variable, Facts] = {}
        self._undo: list[dict[Variable, Node | None]] = []
        self._steps = 0

    @property
    def loop_depth(self) -> int:
        return len(self.open_loops)

    def move_to(self, where: Location) -> None:
        self.where = self.builder.where = where
        self.spend(1)

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps + len(self.builder) > MAX_UNROLLED_STEPS:
            raise TooLarge(
                self.where,
                f"unrolling and inlining pass the limit of {MAX_UNROLLED_STEPS:,} operations in one "
                "function. Unroll by a smaller factor, or pipeline a loop further in.",
            )

    def error(self, reason: str) -> CompileError:
        return CompileError(self.where, reason)

    @property
    def is_certain(self) -> bool:
        """Whether every call of the function gets here."""
        return self.depth == self._certain_depth

    @contextmanager
    def sweeping(self, counter: Variable, values: range) -> Iterator[None]:
        """Just inside a loop or a condition, which is entered at each of these values of the counter."""
        outer = self._certain_depth, self.sweeps
        if values and self.depth <= self._certain_depth + 1:
            self._certain_depth, self.sweeps = self.depth, self.sweeps | {counter: (values[0], values[-1])}
        try:
            yield
        finally:
            self._certain_depth, self.sweeps = outer

    def declare(self, name: str, facts: Facts, value: Node | None = None) -> Variable:
        """Without a value it may be read as anything, so it is taken for 0, which costs no logic."""
        variable = Variable(name, facts)
        self._known[variable] = _ZERO
        if value is not None:
            self.set(variable, value)
        return variable

    def forget(self, variables: Iterable[Variable]) -> None:
        for variable in variables:
            if not variable.volatile:
                self._values.pop(variable, None)
            self._known.pop(variable, None)

    def get(self, variable: Variable) -> Node:
        value = self._values.get(variable)
        return value or self.builder.read(variable, self._known.get(variable, variable.declared))

    def set(self, variable: Variable, value: Node) -> None:
        if self._undo:
            self._undo[-1].setdefault(variable, self._values.get(variable))
        self._values[variable] = value

    def refine(self, variable: Variable, facts: Facts) -> None:
        self.set(variable, self.builder.assume(self.get(variable), facts))

    def invalidate(self, variables: Iterable[Variable]) -> None:
        """Between blocks: something else may have written these."""
        for variable in variables:
            self._known.pop(variable, None)

    def store(self, node: Node) -> None:
        self._block.stores.append(node)

    def close_block(self) -> Block:
        assert not self.single_block
        block = self._block
        for variable, value in self._values.items():
            self._known[variable] = value.facts
            if value.variable_read() is not variable:
                block.writes[variable] = value
        block.claims = tuple(claim for claim, depth in self.claims if depth in (None, self.loop_depth))
        self.used_claims.update(block.claims)
        self.regions.append(block)
        self._steps += len(self.builder)
        self._block, self._values, self.builder = Block(), {}, Builder()
        self.builder.where, self.predicate = self.where, self.builder.true
        return block

    @contextmanager
    def uncertain(self) -> Iterator[None]:
        """Around what some runs do not get to."""
        outer, self.arm = self.arm, object()
        self.depth += 1
        try:
            yield
        finally:
            self.depth, self.arm = self.depth - 1, outer

    @contextmanager
    def within_block(self) -> Iterator[None]:
        self.single_block += 1
        try:
            yield
        finally:
            self.single_block -= 1

    @contextmanager
    def _predicated(self, condition: Node, changed: dict[Variable, Node]) -> Iterator[None]:
        """Lower an arm, then take back its assignments and leave them in `changed`."""
        outer = self.predicate
        self.predicate = self.builder.and_(outer, condition)
        self._undo.append({})
        try:
            with self.uncertain(), self.within_block():
                yield
        finally:
            self.predicate, undone = outer, self._undo.pop()
        for variable, before in undone.items():
            if variable in self._values:
                changed[variable] = self._values.pop(variable)
                if before is not None:
                    self._values[variable] = before

    @contextmanager
    def foreseeing(self) -> Iterator[None]:
        """Around an expression that is lowered for its value alone, and that assigns only variables."""
        with self._predicated(self.builder.true, {}):
            yield

    def _merge(self, condition: Node, then: dict[Variable, Node], otherwise: dict[Variable, Node]) -> None:
        for variable in then | otherwise:
            if_true = then.get(variable) or self.get(variable)
            if_false = otherwise.get(variable) or self.get(variable)
            self.set(variable, self.builder.select(condition, if_true, if_false))

    @contextmanager
    def _nested(self, sequence: list[Region], outcomes: list[dict[Variable, Facts]]) -> Iterator[None]:
        """Lower into `sequence`, then go back to what was known before and leave the rest in `outcomes`."""
        outer, known = self.regions, dict(self._known)
        self.regions = sequence
        try:
            with self.uncertain():
                yield
        finally:
            self.close_block()
            outcomes.append(self._known)
            self.regions, self._known = outer, known

    def _open_branch(self, condition: Node) -> Branch:
        self._block.choice = condition
        branch = Branch(self.close_block(), [], [], self.where)
        self.regions.append(branch)
        return branch

    def _join(self, first: dict[Variable, Facts], second: dict[Variable, Facts]) -> None:
        self._known = {
            variable: facts if facts is second[variable] else Facts.union((facts, second[variable]))
            for variable, facts in first.items()
            if variable in second
        }

    @contextmanager
    def when(self, condition: Node, needs_regions: bool) -> Iterator[None]:
        """What is lowered inside happens only under `condition`."""
        if condition.constant == 1:
            yield
        elif needs_regions and not self.single_block:
            outcomes: list[dict[Variable, Facts]] = []
            with self._nested(self._open_branch(condition).then, outcomes):
                yield
            self._join(outcomes[0], self._known)
        else:
            changed: dict[Variable, Node] = {}
            with self._predicated(condition, changed):
                yield
            self._merge(condition, changed, {})

    def either(
        self, condition: Node, then: Callable[[], None], otherwise: Callable[[], None], needs_regions: bool
    ) -> None:
        if condition.op == "const":
            (then if condition.attr else otherwise)()
        elif needs_regions and not self.single_block:
            branch = self._open_branch(condition)
            outcomes: list[dict[Variable, Facts]] = []
            for sequence, arm in ((branch.then, then), (branch.otherwise, otherwise)):
                with self._nested(sequence, outcomes):
                    arm()
            self._join(*outcomes)
        else:
            changes: tuple[dict[Variable, Node], ...] = ({}, {})
            with self._predicated(condition, changes[0]):
                then()
            with self._predicated(self.builder.not_(condition), changes[1]):
                otherwise()
            self._merge(condition, *changes)

    def repeat_while(
        self, name: str, changing: Iterable[Variable], test: Callable[[], Node], body: Callable[[], None]
    ) -> Loop:
        """`test` has no effects and reads no memory; `changing` is all that `body` may assign."""
        where = self.where
        self.close_block()
        self.invalidate(changing)
        sequence: list[Region] = []
        self.open_loops.append(object())
        claims = len(self.claims)
        try:
            with self._nested(sequence, []):
                self._block.stay = test()
                self._refine_by(self._block.stay)
                body()
        finally:
            del self.claims[claims:]
            self.open_loops.pop()
        assert isinstance(sequence[0], Block)
        loop = Loop(name, where, sequence[0], sequence[1:])
        self.regions.append(loop)
        return loop

    def _refine_by(self, condition: Node, holds: bool = True) -> None:
        if condition.op == "xor" and condition.args[1].constant == 1:
            self._refine_by(condition.args[0], not holds)
        elif condition.op == "and" and holds and all(arg.facts == condition.facts for arg in condition.args):
            self._refine_by(condition.args[0])
            self._refine_by(condition.args[1])
        elif condition.op == "lt":
            low, high = condition.args if holds else condition.args[::-1]
            if variable := low.variable_read():
                self.refine(variable, Facts.of(low.facts.lo, high.facts.hi - holds))
            if variable := high.variable_read():
                self.refine(variable, Facts.of(low.facts.lo + holds, high.facts.hi))
