"""What the templates of the units call."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import jinja2
from jinja2.runtime import Context

from dse.programs.commands import Entries
from dse.programs.core import Core, Listing
from dse.programs.program import Program, Write
from dse.programs.ring import Ring
from dse.programs.scheduler import is_draft
from dse.programs.shape import Machine, Shape
from dse.programs.units.ports import Bytes

_MOST_KEPT = 64
_scheduled: dict[object, Core] = {}


class _Names:
    """The design's constants and switches, as attributes. It notes those that are asked for."""

    def __init__(self, context: Context, constants: Mapping[str, Any]) -> None:
        self._context, self._constants, self.asked = context, constants, dict[str, Any]()

    def __getattr__(self, name: str) -> Any:
        return self.asked.setdefault(
            name, self._constants[name] if name in self._constants else self._context[name]
        )


@jinja2.pass_context
def scheduled(context: Context, ring: Ring, scheme: Mapping[str, Write]) -> Core:
    """`scheme` has a function for each operation, and for each command that loads a key."""
    levels, service, operation = (
        [_Names(context, each) for each in context["levels"]],
        context["service"],
        context["operation"],
    )
    machine = Machine(ring, Shape(*(getattr(levels[0], each.name) for each in fields(Shape))))
    entries = Entries(machine, service, scheme, levels) if service else None
    if entries:
        programs = list(entries.titles)
    elif operation not in scheme:
        raise ValueError(
            f"the operation '{operation}' needs a function of its name, beside {', '.join(scheme)}"
        )
    else:
        programs = [
            Program(machine, {name: Bytes(name, size) for name, size in context["argument_sizes"].items()})
        ]
        scheme[operation](programs[0], levels[0])
    asked = repr((operation, service, context["argument_sizes"], [each.asked for each in levels]))
    if (key := (ring, *scheme.values(), asked, is_draft.get())) not in _scheduled:
        if len(_scheduled) == _MOST_KEPT:
            del _scheduled[next(iter(_scheduled))]
        _scheduled[key] = Core(programs, entries)
    return _scheduled[key]


def grain(strides: Iterable[int]) -> int:
    """The largest power of two that divides them all."""
    return math.gcd(64, *strides)


def signed_powers(odd: int) -> list[int]:
    """Powers of two that add up to it, the largest first: a difference of two, if there is one."""
    if odd & odd + 1 == 0:
        return [odd + 1, -1]
    return [1 << bit for bit in reversed(range(odd.bit_length())) if odd >> bit & 1]


def inbox_lanes(listing: Listing) -> int:
    """The most lanes of a block that a sponge's jobs fill."""
    rows = (row for row, _ in listing.lines if "in_lanes" in row)
    return max(min(int(row["rate"]), int(row.get("position", 0)) + int(row["in_lanes"])) for row in rows)


def multiplexer(index: str, options: Sequence[str], bit: int = 1) -> str:
    """Option `index` as a C expression. A level for each bit of the index takes the fewest LUTs."""
    if len(options) == 1:
        return options[0] if re.fullmatch(r"[\w\[\]]+", options[0]) else f"({options[0]})"
    odd, even = (multiplexer(index, options[first::2], 2 * bit) for first in (1, 0))
    return f"({index} & {bit} ? {odd} : {even})"


def suffixed(code: str, suffix: object, names: str) -> str:
    """So that a core of several levels can have the code once for each."""
    return re.sub(rf"\b({'|'.join(names.split())})\b", rf"\1_{suffix}", code)
