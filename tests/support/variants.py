"""Small sets of variants that between them use every value of every switch, and a quick lint."""

from __future__ import annotations

import random
from collections.abc import Sequence

from dse.designs import Instance
from dse.designs.conditions import dead_conditions
from dse.designs.linting import mistakes_in
from dse.designs.space import Space, Variant
from dse.designs.switches import Switch, Value
from dse.programs.scheduler import drafting


def _parts(space: Space) -> dict[tuple[str, Value], Space]:
    """For each value that some variant can have, the variants that have it."""
    parts = {
        (switch.name, value): space.requiring(switch, [value])
        for switch in space.switches
        for value in switch.values
    }
    return {key: part for key, part in parts.items() if part.count()}


def each_value_alone(space: Space) -> list[Variant]:
    """A variant per value, which changes no other switch unless the value needs that in order to apply."""
    return list(dict.fromkeys([space.plainest(), *(part.plainest() for part in _parts(space).values())]))


def covering(spaces: Sequence[Space], seed: int = 0) -> list[Variant]:
    """Few variants, taken from the spaces in turn, each with as many values not yet used as it can have."""
    generator = random.Random(seed)
    parts = [_parts(space) for space in spaces]
    used: set[tuple[str, Value]] = set()

    def choose(switch: Switch, values: tuple[Value, ...]) -> Value:
        return generator.choice([value for value in values if (switch.name, value) not in used] or values)

    variants: list[Variant] = []
    while not variants or any(options.keys() - used for options in parts):
        is_first_round = not variants
        for space, options in zip(spaces, parts, strict=True):
            unused = [part for entry, part in options.items() if entry not in used]
            if unused or is_first_round:
                variants.append((unused[-1] if unused else space).build(choose))
                used.update(variants[-1].applied.items())
    return variants


def on_the_library(space: Space) -> Space | None:
    """The variants that are programs on the library of units, if the design has any."""
    switch = space.instance.design.switches.get("architecture")
    return space.requiring(switch, ["units"]) if switch and "units" in switch.values else None


def lint(instance: Instance, operations: Sequence[str] = ()) -> list[str]:
    """The findings of `dse.lint` that need no C compiled."""
    spaces = (Space(instance, operation) for operation in operations or instance.design.operations)
    with drafting():
        mistakes = [mistake for space in spaces for mistake in mistakes_in(space, ())]
    return list(dict.fromkeys([*dead_conditions(instance, ()), *mistakes]))
