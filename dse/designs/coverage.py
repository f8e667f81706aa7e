"""Small sets of variants that between them use every value of every switch."""

from __future__ import annotations

import random

from dse.designs.space import Space, Variant
from dse.designs.switches import Switch, Value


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


def covering(space: Space, seed: int = 0) -> list[Variant]:
    """Few variants, each with as many values not yet used as it can take."""
    generator = random.Random(seed)
    unused = _parts(space)

    def choose(switch: Switch, values: tuple[Value, ...]) -> Value:
        return generator.choice([value for value in values if (switch.name, value) in unused] or values)

    variants = [] if unused else [space.plainest()]
    while unused:
        variants.append(next(reversed(unused.values())).build(choose))
        for entry in variants[-1].applied.items():
            unused.pop(entry, None)
    return variants
