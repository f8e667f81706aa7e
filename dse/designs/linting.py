"""Finds switches that do not do what their manifest says, by rendering variants that differ in one alone."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator
from itertools import combinations, islice, zip_longest

from dse.csource.lexer import behaviour, without_comments
from dse.designs.origins import lines_naming, template_line
from dse.designs.render import blackboxes, needed_source
from dse.designs.space import Space, Variant
from dse.designs.switches import AUTO_PIPELINE, Switch, Value, value_text
from dse.errors import InputError

_SURROUNDINGS = 24
"""Settings of the other switches that are tried before a value is said to change nothing."""
_DIRECTIVE_SURROUNDINGS = 3


class _Linter:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._code: dict[Variant, str] = {}

    def findings(self, switch: Switch) -> Iterator[str]:
        if not (same := self._identical_values(switch)):
            if switch.kind == "directive":
                yield from islice(self._changes_to_c(switch), 1)
            return
        (first, second), variant = next(iter(same.items()))
        uses = lines_naming(self._space.instance, variant, switch.name)
        yield (
            f"{switch.where}: the switch '{switch.name}' changes nothing in {self._space.operation} of "
            f"{self._space.instance.param_set} from {value_text(first)} to {value_text(second)}. "
            + (f"It is used at {', '.join(uses[:4])}. " if uses else "No template uses it. ")
            + "Use it in code that the top reaches, or limit it with 'operations', 'when' or 'allow'."
        )

    def _identical_values(self, switch: Switch) -> dict[tuple[Value, Value], Variant]:
        same: dict[tuple[Value, Value], Variant] = {}
        for pair in combinations(switch.values, 2):
            for first, second in self._pairs(switch, pair, _SURROUNDINGS):
                if self._rendered(first) != self._rendered(second):
                    same.pop(pair, None)
                    break
                same[pair] = second
        return same

    def _changes_to_c(self, switch: Switch) -> Iterator[str]:
        instance = self._space.instance
        for value in (value for value in switch.values if value != switch.default):
            for first, second in self._pairs(switch, (switch.default, value), _DIRECTIVE_SURROUNDINGS):
                if {**first.values, switch.name: value} != second.values:
                    continue  # It has woken another switch, whose changes are that one's.
                before, after = (behaviour(self._rendered(each)).split("\n") for each in (first, second))
                if before == after:
                    continue
                old, new = next(
                    lines for lines in zip_longest(before, after, fillvalue="") if len(set(lines)) > 1
                )
                variant, line = (first, old) if old not in after else (second, new)
                uses = lines_naming(instance, second, switch.name)
                where = template_line(instance, variant, line) or ""
                # A line of mostly tags can fit by chance, in a file that has nothing to do with the switch.
                if not any(use.rpartition(":")[0] == where.rpartition(":")[0] for use in uses):
                    where = next(iter(uses), switch.where)
                yield (
                    f"{where}: the switch '{switch.name}' is a directive, but {value_text(value)} changes "
                    f"the C of {self._space.operation}: '{old}' becomes '{new}'. Change pragmas only, or "
                    f"make its kind 'code' ({switch.where})."
                )

    def _pairs(
        self, switch: Switch, values: tuple[Value, Value], count: int
    ) -> Iterator[tuple[Variant, Variant]]:
        """Variants that differ in `switch` and in what that makes idle, the plainest first."""
        parts = [self._space.requiring(switch, [value]) for value in values]
        if not all(part.count() for part in parts):
            return
        for index in range(count):
            part = parts[1 - index % 2]
            around = part.sample(1, seed=index)[0] if index else part.plainest()
            # Another switch's value may be allowed with only one of the two.
            with contextlib.suppress(InputError):
                first, second = (
                    self._space.variant({**around.applied, switch.name: each}) for each in values
                )
                yield first, second

    def _rendered(self, variant: Variant) -> str:
        if variant not in self._code:
            source = needed_source(self._space.instance, variant)
            bound = [f"\n{each.verilog}" for each in blackboxes(self._space.instance, variant, source)]
            self._code[variant] = without_comments(source + "".join(bound))
        return self._code[variant]


def mistakes_in(space: Space, switches: Collection[str]) -> Iterator[str]:
    instance, linter = space.instance, _Linter(space)
    try:
        needed_source(instance, space.variant())
    except InputError as error:
        yield str(error)
        return
    for switch in space.switches:
        if switch.name != AUTO_PIPELINE and (not switches or switch.name in switches):
            try:
                yield from linter.findings(switch)
            except InputError as error:
                yield str(error)
    for preset in map(instance.design.preset, instance.presets(space.operation)):
        try:
            space.variant(preset.values(instance.param_set, space.operation), preset.where)
        except InputError as error:
            yield str(error)
