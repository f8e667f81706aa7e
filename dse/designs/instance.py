"""A design with its parameter set and settings chosen, so that every size is a number."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from dse.designs.design import ArgumentSpec, Design
from dse.designs.expressions import FUNCTIONS, Word, with_words
from dse.designs.presets import BASELINE
from dse.designs.python_files import load_module
from dse.errors import InputError
from dse.kernel import Argument
from dse.reading.spelling import problem
from dse.service import FAMILIES, Level, Service

MAX_ARGUMENT_LENGTH = 1 << 24


@dataclass(frozen=True, eq=False)
class Instance:
    design: Design
    param_set: str
    settings: Mapping[str, int] = field(default_factory=dict)
    """Those that the config sets."""

    @property
    def all_settings(self) -> dict[str, int]:
        """With the defaults, in the manifest's order."""
        return {name: self.settings.get(name, each.default) for name, each in self.design.settings.items()}

    @cached_property
    def constants(self) -> Mapping[str, Any]:
        """The parameter set's constants, the settings and the derived values."""
        values = {**self.design.param_sets[self.param_set], **self.all_settings}
        given = self._given
        for name, expression in self.design.derived.items():
            values[name] = expression.evaluate(given | values)
        return values

    @property
    def changed_settings(self) -> dict[str, int]:
        declared = self.design.settings
        return {name: value for name, value in self.all_settings.items() if value != declared[name].default}

    def variables(self, operation: str) -> dict[str, Any]:
        """All that an expression can name, but for the switches."""
        return {**self._given, **self.constants, "operation": Word(operation)}

    @cached_property
    def members(self) -> tuple[Instance, ...]:
        """One for each level that it can run at."""
        names = self.design.joined_sets.get(self.param_set)
        return tuple(Instance(self.design, name, self.settings) for name in names) if names else (self,)

    @property
    def usual_operations(self) -> tuple[str, ...]:
        """Those meant where none is named. A set that joins others has only its core."""
        is_joined = self.param_set in self.design.joined_sets
        return tuple(name for name, each in self.design.operations.items() if bool(each.serves) == is_joined)

    def presets(self, operation: str) -> list[str]:
        """A core has those that choose the switches which it is built with."""
        fixed = self.design.fixed(operation).items()
        return [
            name
            for name, preset in self.design.presets.items()
            if name == BASELINE or fixed <= preset.values(self.param_set, operation).items()
        ]

    def service(self, operation: str) -> Service | None:
        if not (spec := self.design.operations[operation].serves):
            return None
        every, variables = FAMILIES[spec.family].operations, self.variables(operation)
        served = tuple(name for name in every if variables[f"serves_{name}"])
        if not served:
            raise InputError(
                f"the settings leave '{operation}' nothing to serve. "
                f"Set one of serves_{', serves_'.join(every)} to true."
            )
        levels = tuple(
            Level(
                member.param_set,
                spec.level.integer(member.variables(operation)),
                {name: {each.name: each.size_bytes for each in member.arguments(name)} for name in every},
                tuple(
                    size.integer(member.variables(operation))
                    for count, size in spec.pieces
                    for _ in range(count.integer(member.variables(operation)))
                ),
            )
            for member in self.members
        )
        numbers = [level.number for level in levels]
        if len(set(numbers)) < len(numbers) or not set(numbers) <= set(range(1, 8)):
            raise problem(spec.level.where, f"the levels are {numbers}. Give each set its own, from 1 to 7.")
        sizes = (
            each.integer(variables) for each in (spec.key_hash_bytes, spec.key_hash_at, spec.session_bytes)
        )
        return Service(spec.family, served, levels, spec.key_hash, *sizes)

    def arguments(self, operation: str) -> tuple[Argument, ...]:
        if service := self.service(operation):
            return (
                *(Argument(name, "uint8_t", None, "in") for name in ("command", "level", "held", "part")),
                Argument("length", "uint16_t", None, "in"),
                Argument("data", "uint8_t", service.data_bytes, "inout"),
                Argument("key", "uint8_t", service.key_bytes, "inout"),
            )
        variables = self.variables(operation)
        return tuple(sized(spec, variables) for spec in self.design.operations[operation].arguments)

    def is_sized_by_setting(self, operation: str, argument: str) -> bool:
        """Whether a config could change its length, directly or through a derived value."""
        variable = set(self.design.settings)
        for name, expression in self.design.derived.items():
            if expression.names & variable:
                variable.add(name)
        (spec,) = (each for each in self.design.operations[operation].arguments if each.name == argument)
        return bool(spec.length and spec.length.names & variable)

    def signature(self, operation: str) -> str:
        spec = self.design.operations[operation]
        return declarator(spec.top, spec.return_type, self.arguments(operation))

    def is_constant_time(self, operation: str) -> bool:
        rule = self.design.operations[operation].constant_time
        return bool(rule and rule.evaluate(self.variables(operation)))

    def seconds(self, operation: str) -> int:
        """How long a call of the C may take on this machine. A core's may take as long as its longest."""
        spec, service = self.design.operations[operation], self.service(operation)
        if service:
            return max(map(self.seconds, service.operations))
        return max(1, spec.seconds.integer(self.variables(operation))) if spec.seconds else 1

    def wipes(self, operation: str, switches: Mapping[str, Any]) -> bool:
        """Whether the variant with those switches claims to leave no secret behind."""
        rule = self.design.operations[operation].wipes
        return bool(rule and rule.evaluate(self.variables(operation) | with_words(switches)))

    @cached_property
    def _given(self) -> dict[str, Any]:
        """The helpers run anew for each instance, since they may read files that have changed."""
        helpers = {
            name.lower(): function
            for path in self.design.helpers
            for name, function in inspect.getmembers(load_module(path), callable)
            if not name.startswith("_")
        }
        return {**FUNCTIONS, **helpers, "design": Word(self.design.name), "param_set": Word(self.param_set)}


def sized(spec: ArgumentSpec, variables: Mapping[str, Any]) -> Argument:
    length = None
    if spec.length:
        length = spec.length.integer(variables)
        if not 1 <= length <= MAX_ARGUMENT_LENGTH:
            raise problem(
                spec.length.where,
                f"the length of '{spec.name}' is {length}, not 1 to {MAX_ARGUMENT_LENGTH:,}.",
            )
    return Argument(spec.name, spec.ctype, length, spec.direction)


def declarator(top: str, return_type: str, arguments: tuple[Argument, ...]) -> str:
    def parameter(argument: Argument) -> str:
        if argument.length is None:
            return f"{argument.ctype} {argument.name}"
        const = "const " if argument.direction == "in" else ""
        return f"{const}{argument.ctype} {argument.name}[{argument.length}]"

    return f"{return_type} {top}({', '.join(map(parameter, arguments))})"
