"""The distinct variants of one operation: made from values, counted, listed and sampled."""

from __future__ import annotations

import copy
import hashlib
import json
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from dse.designs.expressions import with_words
from dse.designs.instance import Instance
from dse.designs.switches import Switch, Value, value_text
from dse.reading.spelling import problem

_ID_DIGITS = 10
_DRAWS_PER_SAMPLE = 20


@dataclass(frozen=True)
class Variant:
    id: str
    operation: str
    values: Mapping[str, Value] = field(compare=False)
    """Of every switch of the design. An idle one has its default."""
    applied: Mapping[str, Value] = field(compare=False)
    """Of the switches that apply."""
    changed: Mapping[str, Value] = field(compare=False)
    """Of those that apply and are not at their default."""


def _variant_id(design: str, changed: Mapping[str, Value]) -> str:
    settings = sorted((name, value_text(value).lower()) for name, value in changed.items())
    # The letter keeps spreadsheets from reading an id such as 12345678e9 as a number.
    return "v" + hashlib.sha256(json.dumps([design, settings]).encode()).hexdigest()[:_ID_DIGITS]


class Space:
    """`narrowed` limits a switch wherever it applies. Without `vitis`, Vitis-only values are left out."""

    def __init__(
        self,
        instance: Instance,
        operation: str,
        narrowed: Mapping[str, Sequence[Value]] | None = None,
        *,
        vitis: bool = True,
    ) -> None:
        self.instance = instance
        self.operation = operation
        every = instance.design.switches
        self.switches = tuple(switch for switch in every.values() if operation in switch.operations)
        """Those that affect the operation, each after those that it depends on."""
        self._defaults = {name: switch.default for name, switch in every.items()}
        self._fixed = instance.design.fixed(operation)
        self._narrowed = {**(narrowed or {}), **{name: (value,) for name, value in self._fixed.items()}}
        self._vitis = vitis
        self._must_apply: str | None = None
        self._allowed: dict[tuple[object, ...], tuple[Value, ...]] = {}
        self._counts: dict[tuple[object, ...], int] = {}
        self._inputs = {switch.name: sorted(switch.mentions & every.keys()) for switch in self.switches}
        self._still_needed = [
            [
                earlier.name
                for earlier in self.switches[:position]
                if any(earlier.name in self._inputs[later.name] for later in self.switches[position:])
            ]
            for position in range(len(self.switches))
        ]
        known = [*instance.variables(operation), *every]
        for switch in self.switches:
            if switch.when:
                switch.when.check_names(known)
            if switch.allow:
                switch.allow.check_names([*known, "value"])

    def variant(self, values: Mapping[str, Value] | None = None, where: str = "") -> Variant:
        """The variant with these values, narrowed out or not. Values of idle switches are ignored."""
        wanted = self._fixed | self.instance.design.values(values or {}, where)
        for name, value in self._fixed.items():
            if wanted[name] != value:
                raise problem(
                    where,
                    f"{self.operation} is only built with {name}={value_text(value)}. Leave {name} out.",
                )
        chosen: dict[str, Value] = {}
        for switch in self.switches:
            if allowed := self._allowed_values(switch, chosen):
                chosen[switch.name] = wanted.get(switch.name, switch.default)
                if switch.allow and chosen[switch.name] not in allowed:
                    raise problem(
                        where,
                        f"{switch.name}={value_text(chosen[switch.name])} is not allowed for "
                        f"{self.operation} of {self.instance.param_set} with these switches: the rule is "
                        f"'{switch.allow.text}'. Choose from: {', '.join(map(value_text, allowed))}.",
                    )
        return self._finished(chosen)

    def build(self, choose: Callable[[Switch, tuple[Value, ...]], Value]) -> Variant:
        """Asks `choose` about each switch that applies, offering only values that lead to a variant."""
        if not self.count():
            raise problem(
                "",
                f"no variant of {self.operation} is left. Widen 'switches' in the config: its values break "
                "a switch's 'allow' rule, or need Vitis.",
            )
        chosen: dict[str, Value] = {}
        for position, switch in enumerate(self.switches):
            if self._allowed_values(switch, chosen):
                offered = tuple(step[switch.name] for step, _ in self._steps(position, chosen))
                chosen[switch.name] = choose(switch, offered)
                if chosen[switch.name] not in offered:
                    raise ValueError(f"{switch.name}={chosen[switch.name]!r} was not among {offered}")
        return self._finished(chosen)

    def requiring(self, switch: Switch, values: Sequence[Value]) -> Space:
        """The part of this space in which `switch` applies and has one of `values`."""
        part = copy.copy(self)
        part._narrowed = {**self._narrowed, switch.name: [v for v in self.candidates(switch) if v in values]}
        part._must_apply, part._counts = switch.name, {}
        return part

    def plainest(self) -> Variant:
        """The variant that leaves each switch in turn at its default if it can."""
        return self.build(lambda switch, values: switch.default if switch.default in values else values[0])

    def nearest(self, wanted: Mapping[str, Value]) -> Variant:
        """Each switch in turn has its wanted value, or else the closest in its list that is left."""

        def closest(switch: Switch, offered: tuple[Value, ...]) -> Value:
            place = switch.values.index(wanted.get(switch.name, switch.default))
            return min(offered, key=lambda value: abs(switch.values.index(value) - place))

        return self.build(closest)

    def candidates(self, switch: Switch) -> tuple[Value, ...]:
        """The values that the config and the backend leave to a switch, before its `allow` rule."""
        return tuple(
            value
            for value in switch.values
            if value in self._narrowed.get(switch.name, switch.values)
            and (self._vitis or value not in switch.vitis_only)
        )

    def conflicts(self, variant: Variant) -> list[str]:
        """The switches whose values put `variant` outside this space."""
        switches = self.instance.design.switches
        return [
            name for name, value in variant.applied.items() if value not in self.candidates(switches[name])
        ]

    def count(self) -> int:
        return self._count(0, {})

    def at(self, index: int) -> Variant:
        if not 0 <= index < self.count():
            raise IndexError(index)
        chosen: dict[str, Value] = {}
        for position in range(len(self.switches)):
            for chosen_next, count in self._steps(position, chosen):
                if index < count:
                    chosen = chosen_next
                    break
                index -= count
        return self._finished(chosen)

    def sample(self, count: int, seed: int = 0) -> list[Variant]:
        """`count` distinct variants, or all if there are no more. Each switch is drawn evenly."""
        generator = random.Random(seed)
        total = self.count()
        wanted = min(count, total)
        found: dict[Variant, None] = {}
        draws = 0
        while len(found) < wanted:
            draws += 1
            if draws <= wanted * _DRAWS_PER_SAMPLE:
                found[self.build(lambda _, values: generator.choice(values))] = None
            else:  # What is left is too rare for even draws.
                found[self.at(generator.randrange(total))] = None
        return list(found)

    def decisions(self) -> Iterator[list[list[tuple[Value | None, int]]]]:
        """The space as a layered graph, with a path for each variant.

        For each switch: the states that the choices before it can lead to, and from each state the values
        on offer, with the state that follows. An idle switch offers None.
        """
        states: list[dict[str, Value]] = [{}]
        for position, switch in enumerate(self.switches):
            needed = self._still_needed[position + 1] if position + 1 < len(self.switches) else []
            following: dict[tuple[Value, ...], tuple[int, dict[str, Value]]] = {}
            layer = []
            for chosen in states:
                offers = []
                for step, _ in self._steps(position, chosen):
                    key = tuple(step.get(name, self._defaults[name]) for name in needed)
                    offers.append(
                        (step.get(switch.name), following.setdefault(key, (len(following), step))[0])
                    )
                layer.append(offers)
            yield layer
            states = [step for _, step in following.values()]

    def __contains__(self, variant: Variant) -> bool:
        return not self.conflicts(variant)

    def __iter__(self) -> Iterator[Variant]:
        return map(self.at, range(self.count()))

    def _allowed_values(self, switch: Switch, chosen: Mapping[str, Value]) -> tuple[Value, ...]:
        """What the manifest allows after the choices so far: nothing, if the switch is idle."""
        inputs = {name: chosen.get(name, self._defaults[name]) for name in self._inputs[switch.name]}
        key = (switch.name, *inputs.values())
        if key not in self._allowed:
            variables = self.instance.variables(self.operation) | with_words(inputs)
            applies = not switch.when or switch.when.evaluate(variables)
            self._allowed[key] = tuple(
                value
                for value in (switch.values if applies else ())
                if value == switch.default
                or not switch.allow
                or switch.allow.evaluate(variables | with_words({"value": value}))
            )
        return self._allowed[key]

    def _steps(self, position: int, chosen: dict[str, Value]) -> list[tuple[dict[str, Value], int]]:
        """Each way to decide one more switch that leads to any variants, and their number."""
        switch = self.switches[position]
        allowed = self._allowed_values(switch, chosen)
        if not allowed and switch.name == self._must_apply:
            return []
        steps = [chosen | {switch.name: value} for value in self.candidates(switch) if value in allowed]
        counted = [(step, self._count(position + 1, step)) for step in (steps if allowed else [chosen])]
        return [(step, count) for step, count in counted if count]

    def _count(self, position: int, chosen: dict[str, Value]) -> int:
        if position == len(self.switches):
            return 1
        key = (position, *(chosen.get(name, self._defaults[name]) for name in self._still_needed[position]))
        if key not in self._counts:
            self._counts[key] = sum(count for _, count in self._steps(position, chosen))
        return self._counts[key]

    def _finished(self, applied: dict[str, Value]) -> Variant:
        changed = {name: value for name, value in applied.items() if value != self._defaults[name]}
        identity = _variant_id(self.instance.design.name, changed)
        return Variant(identity, self.operation, self._defaults | applied, applied, changed)
