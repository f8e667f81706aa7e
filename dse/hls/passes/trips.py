"""Gives a counter to a loop whose trips are fixed though its form does not show it, as with `n >>= 1`.

The variables that decide its test are run from their first values until the test fails.
"""

from __future__ import annotations

from dse.hls.ir.builder import Builder
from dse.hls.ir.regions import Block, Call, Counter, Loop, Module, Region, sequences, walk
from dse.hls.ir.rewrite import Rewriter
from dse.hls.ir.values import Facts, Node, Variable, cone

_MAX_STEPS = 500_000
"""Operations to run for one loop."""

_State = dict[Variable, int]


def count_trips(module: Module) -> None:
    for header, sequence in sequences(module):
        for loop in [region for region in sequence if isinstance(region, Loop)]:
            earlier = [*([header] if header else []), *sequence[: sequence.index(loop)]]
            if loop.counters or loop.skipped_exit or not earlier or not isinstance(earlier[-1], Block):
                continue
            control = _control(loop)
            first = _first_values(control, earlier) if control else None
            if first and len(states := _run(loop, first)) > 1:
                _add_counter(loop, earlier[-1], states)


def _assigned(regions: list[Region]) -> set[Variable]:
    """Before specialization, when a callee may write any register that it is given."""
    found: set[Variable] = set()
    for region in walk(regions):
        if isinstance(region, Block):
            found.update(region.writes)
        elif isinstance(region, Call):
            found.update(region.variables(), [region.result] if region.result else [])
    return found


def _own_blocks(loop: Loop) -> list[Block]:
    return [region for region in (loop.header, *loop.rest) if isinstance(region, Block)]


def _control(loop: Loop) -> list[Variable]:
    """The variables that the test depends on; none if it may depend on anything else."""
    assert loop.header.stay is not None
    found: dict[Variable, None] = {}
    pending = [loop.header.stay]
    while pending:
        value = pending.pop()
        if value.loaded:
            return []
        for variable in [node.attr for node in cone([value]) if node.op == "read"]:
            if variable not in found:
                found[variable] = None
                pending += [block.writes[variable] for block in _own_blocks(loop) if variable in block.writes]
    nested = _assigned([region for region in loop.rest if not isinstance(region, Block)])
    return list(found) if nested.isdisjoint(found) else []


def _first_values(control: list[Variable], earlier: list[Region]) -> _State | None:
    first: _State = {}
    for region in reversed(earlier):
        for variable in _assigned([region]).intersection(control) - first.keys():
            if not isinstance(region, Block) or (value := region.writes[variable].constant) is None:
                return None
            first[variable] = value
    return {variable: first[variable] for variable in control} if len(first) == len(control) else None


def _evaluated(nodes: list[Node], state: _State) -> dict[Node, Node]:
    builder, values = Builder(), dict[Node, Node]()
    for node in nodes:
        values[node] = (
            builder.const(state[node.attr])
            if node.op == "read"
            else builder.copy(node, [values[arg] for arg in node.args])
        )
    return values


def _run(loop: Loop, state: _State) -> list[_State]:
    """The state at the top of each trip; none if the loop is too long to run."""
    stay = loop.header.stay
    assert stay is not None
    test = cone([stay])
    updates = [
        {each: block.writes[each] for each in state if each in block.writes} for block in _own_blocks(loop)
    ]
    steps = [(writes, cone(writes.values())) for writes in updates if writes]
    states: list[_State] = []
    while len(states) * (len(test) + sum(len(nodes) for _, nodes in steps)) < _MAX_STEPS:
        if not _evaluated(test, state)[stay].facts.lo:
            return states
        states.append(state)
        for writes, nodes in steps:
            values = _evaluated(nodes, state)
            state = state | {variable: values[value].facts.lo for variable, value in writes.items()}
        if state == states[-1]:
            break
    return []


def _progression(states: list[_State]) -> tuple[Variable | None, int, int]:
    """A variable that moves by a constant step, its first value and the step. Failing that, 0 and 1."""
    for variable, first in states[0].items():
        step = states[1][variable] - first
        if step and all(state[variable] == first + step * trip for trip, state in enumerate(states)):
            return variable, first, step
    return None, 0, 1


def _add_counter(loop: Loop, before: Block, states: list[_State]) -> None:
    replaced, first, step = _progression(states)
    end = first + step * len(states)
    variable = Variable(replaced.name if replaced else "trip", Facts.of(min(first, end), max(first, end)))
    counter = Counter(variable, first, step, len(states))
    before.writes[variable] = Builder().const(first)
    if loop.rest and not isinstance(loop.rest[-1], Block):
        loop.rest.append(Block())

    class Counted(Rewriter):
        def counted(self) -> Node:
            return self.builder.assume(self.builder.read(variable, variable.declared), counter.span)

        def visit(self, node: Node) -> Node:
            is_replaced = node.op == "read" and node.attr is replaced
            return self.counted() if is_replaced else super().visit(node)

    header, last = Counted(), _own_blocks(loop)[-1]
    now, bound = header.builder.read(variable, variable.declared), header.builder.const(end)
    stay = header.builder.lt(*((now, bound) if step > 0 else (bound, now)))  # Before any access is made.
    header.rewrite(loop.header)
    loop.header.stay = stay
    stepping = Counted() if loop.rest else header
    last.writes[variable] = stepping.builder.plus(stepping.counted(), step)
    loop.counters = (counter,)
