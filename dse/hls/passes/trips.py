"""Gives a counter to a loop whose trips are fixed though its form does not show it, as with `n >>= 1`.

The variables that decide its test are run from their first values until the test fails.
"""

from __future__ import annotations

from contextlib import suppress
from functools import cache

from dse.hls.ir.builder import Builder
from dse.hls.ir.regions import Block, Branch, Call, Counter, Loop, Module, Region, inner_sequences, walk
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.values import Facts, Node, Variable, cone

_MAX_STEPS = 500_000
"""Operations to run for one loop."""

_State = dict[Variable, int]


class _Uncounted(Exception):
    """A decision hangs on more than constants, or the loop is too long to run."""


def count_trips(module: Module) -> None:
    _count_in(module.body, [])


def _count_in(sequence: list[Region], before: list[Region]) -> None:
    """`before` is what runs just before the sequence, whenever that runs."""
    earlier = list(before)
    for region in sequence:
        for inner in inner_sequences(region):
            _count_in(inner, [region.header] if isinstance(region, Loop) else earlier)
        # An arm's loop must not start its counter in the branch's test.
        last = earlier[-1] if earlier else None
        set_up = last if isinstance(last, Block) and not last.choice else None
        if isinstance(region, Loop) and set_up and not (region.counters or region.skipped_exit):
            with suppress(_Uncounted):
                control = _control(region)
                if len(states := _Run(control).trips(region, _first_values(control, earlier))) > 1:
                    _add_counter(region, set_up, states)
        earlier.append(region)


def _assigned(regions: list[Region]) -> set[Variable]:
    """Before specialization, when a callee may write any register that it is given."""
    found: set[Variable] = set()
    for region in walk(regions):
        if isinstance(region, Block):
            found.update(region.writes)
        elif isinstance(region, Call):
            found.update(region.variables(), [region.result] if region.result else [])
    return found


def _control(loop: Loop) -> list[Variable]:
    """The variables that the test depends on, also through the loops and branches that set them."""
    regions = list(walk([loop]))
    blocks = [region for region in regions if isinstance(region, Block)]
    guards = [
        (_test(region), _assigned([region])) for region in regions[1:] if isinstance(region, Loop | Branch)
    ]
    found: dict[Variable, None] = {}
    pending = [_test(loop)]
    if pending[0].loaded:
        raise _Uncounted
    while pending:
        for variable in [node.attr for node in cone([pending.pop()]) if node.op == "read"]:
            if variable not in found:
                found[variable] = None
                pending += [block.writes[variable] for block in blocks if variable in block.writes]
                pending += [test for test, assigned in guards if variable in assigned]
    return list(found)


def _test(region: Loop | Branch) -> Node:
    test = region.header.stay if isinstance(region, Loop) else region.test.choice
    assert test is not None
    return test


def _first_values(control: list[Variable], earlier: list[Region]) -> _State:
    """Of those that are constants."""
    first: dict[Variable, int | None] = {}
    for region in reversed(earlier):
        if len(first) == len(control):
            break
        for variable in _assigned([region]).intersection(control) - first.keys():
            first[variable] = region.writes[variable].constant if isinstance(region, Block) else None
    return {variable: value for variable in control if (value := first.get(variable)) is not None}


class _Run:
    """Follows some variables through a loop. A state leaves out those whose values are not known."""

    def __init__(self, control: list[Variable]) -> None:
        self._control, self._steps, self._builder = set(control), 0, Builder()
        self._cone = cache(lambda value: cone([value]))
        self._changed = cache(lambda region: _assigned([region]) & self._control)

    def trips(self, loop: Loop, state: _State) -> list[_State]:
        """The state at the top of each. `state` becomes the one after the loop."""
        states: list[_State] = []
        while self._holds(loop, state):
            states.append(dict(state))
            self._sequence([loop.header, *loop.rest], state)
            if state == states[-1]:
                raise _Uncounted
        return states

    def _sequence(self, regions: list[Region], state: _State) -> None:
        tested = state
        for region in regions:
            changed = self._changed(region)
            if isinstance(region, Block):
                tested, values = dict(state), dict[Node, Node]()
                for variable in changed:
                    state.pop(variable, None)
                    if (value := self._value(region.writes[variable], tested, values)) is not None:
                        state[variable] = value
            elif changed and isinstance(region, Loop):
                self.trips(region, state)
            elif changed and isinstance(region, Branch):
                self._sequence(region.then if self._holds(region, tested) else region.otherwise, state)
            else:
                for variable in changed:
                    state.pop(variable, None)

    def _holds(self, region: Loop | Branch, state: _State) -> bool:
        if (value := self._value(_test(region), state, {})) is None or self._steps > _MAX_STEPS:
            raise _Uncounted
        return bool(value)

    def _value(self, value: Node, state: _State, values: dict[Node, Node]) -> int | None:
        """`values` has what is already worked out from this state."""
        builder = self._builder  # Equal constants are one node only within a builder.
        for node in self._cone(value):
            if node.loaded or (node.op == "read" and node.attr not in state):
                return None
            if node not in values:
                self._steps += 1
                values[node] = (
                    builder.const(state[node.attr])
                    if node.op == "read"
                    else builder.copy(node, [values[arg] for arg in node.args])
                )
        return values[value].constant


def _progression(states: list[_State]) -> tuple[Variable | None, int, int]:
    """A variable that moves by a constant step, its first value and the step. Failing that, 0 and 1."""
    for variable, first in states[0].items():
        step = states[1].get(variable, first) - first
        if step and all(state.get(variable) == first + step * trip for trip, state in enumerate(states)):
            return variable, first, step
    return None, 0, 1


def _add_counter(loop: Loop, before: Block, states: list[_State]) -> None:
    replaced, first, step = _progression(states)
    end = first + step * len(states)
    variable = Variable(replaced.name if replaced else "trip", Facts.of(min(first, end), max(first, end)))
    counter = Counter(variable, first, step, len(states))
    before.writes[variable] = Builder().const(first)
    last = loop.rest[-1] if loop.rest else loop.header
    if not isinstance(last, Block):
        loop.rest.append(last := Block())

    class Counted(Rewriter):
        def counted(self) -> Node:
            return self.builder.assume(self.builder.read(variable, variable.declared), counter.span)

        def visit(self, node: Node) -> Node:
            is_replaced = node.op == "read" and node.attr is replaced
            return self.counted() if is_replaced else super().visit(node)

    header = Counted()
    now, bound = header.builder.read(variable, variable.declared), header.builder.const(end)
    stay = header.builder.lt(*((now, bound) if step > 0 else (bound, now)))  # Before any access is made.
    header.rewrite(loop.header)
    loop.header.stay = stay
    stepping = Counted() if loop.rest else header
    last.writes[variable] = stepping.builder.plus(stepping.counted(), step)
    loop.counters = (counter,)
