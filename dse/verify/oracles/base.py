"""What all oracles share: the workload, the constant-time groups and the design's own additions."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from types import ModuleType
from typing import Any

from dse.designs import Instance, Space, render
from dse.designs.python_files import blamed_on, load_module
from dse.errors import InputError
from dse.kernel import Argument, Case, Kernel, Secret
from dse.reading.spelling import problem
from dse.verify.oracles.context import Context, Record
from dse.verify.values import encode, fits, type_range

GATE_SAMPLES = 3
ALL_SAMPLES = 100
WORKLOAD_SAMPLES = 8
_OTHER_SECRETS = 3


class Oracle(ABC):
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        self.spec = instance.design.oracle
        self.context = Context(instance, self.records)
        self._plain_gates: dict[str, tuple[Case, ...]] = {}

    @abstractmethod
    def description(self) -> str:
        """Where the answers come from, for a user."""

    @abstractmethod
    def samples(self, operation: str, count: int) -> list[Case]:
        """The first `count` ordinary cases."""

    @abstractmethod
    def corner_cases(self, operation: str, thorough: bool) -> list[Case]:
        """Tampered or extreme inputs."""

    def aimed_cases(self, operation: str, kernel: Kernel | None, thorough: bool) -> list[Case]:
        """Inputs at the constants of the baseline's C and of `kernel`'s, where inputs can be chosen."""
        return []

    def records(self) -> Sequence[Record]:
        raise problem(self.spec.where, f"an oracle of kind '{self.spec.kind}' has no NIST records.")

    def same_time_as_first(self, operation: str) -> list[Case]:
        """Cases whose public inputs differ from the first sample's in ways that must not show."""
        return []

    def workload_size(self, operation: str) -> int:
        is_steady = self.instance.is_constant_time(operation) and not self.declares_public(operation)
        return GATE_SAMPLES if is_steady else WORKLOAD_SAMPLES

    def sample_count(self, operation: str, usual: int) -> int:
        """One sample must do where a call takes seconds."""
        return usual if self.instance.seconds(operation) == 1 else 1

    def declares_public(self, operation: str) -> bool:
        """Then its cycles may vary with its secrets."""
        baseline = render(self.instance, Space(self.instance, operation).variant())
        return bool(replace(baseline, secrets=self.secrets(operation)).public)

    def gate(self, operation: str, kernel: Kernel | None = None) -> tuple[Case, ...]:
        if operation not in self._plain_gates:
            cases = self.samples(operation, self.sample_count(operation, GATE_SAMPLES))
            cases += self.corner_cases(operation, thorough=False)
            cases += self._own_cases("gate_cases", operation)
            self._plain_gates[operation] = self._fitting(operation, cases)
        plain, aimed = self._plain_gates[operation], self.aimed_cases(operation, kernel, thorough=False)
        return (*plain[:GATE_SAMPLES], *aimed, *plain[GATE_SAMPLES:])

    def full(self, operation: str, kernel: Kernel | None = None) -> list[Case]:
        """Every case, whether or not it fits the configured sizes."""
        return [
            *self.samples(operation, ALL_SAMPLES),
            *self.aimed_cases(operation, kernel, thorough=True),
            *self.corner_cases(operation, thorough=True),
            *self._own_cases("gate_cases", operation),
            *self._own_cases("full_cases", operation),
        ]

    def workload(self, operation: str) -> tuple[Case, ...]:
        if own := self._own_cases("workload", operation):
            # A chosen workload is a whole: the mean of a part of it would mislead.
            if len(self._fitting(operation, own)) < len(own):
                raise InputError(
                    f"the workload of {operation} does not fit the config's settings. Raise them."
                )
            return tuple(own)
        count = self.sample_count(operation, self.workload_size(operation))
        return self._fitting(operation, self.samples(operation, count))

    def constant_time(self, operation: str) -> tuple[tuple[Case, ...], ...]:
        if not self.instance.is_constant_time(operation):
            return ()
        groups = self.call("constant_time", operation) or ()
        if not isinstance(groups, Iterable):
            raise InputError(f"{self.spec.model}: constant_time must give a list of groups of cases.")
        own = [self._checked("constant_time", group) for group in groups]
        secrets = self._secret_bytes(operation)
        if not secrets and not own:
            where = self.instance.design.operations[operation].where
            raise problem(
                where, f"{operation} is constant_time, but no input is 'secret'. Mark those that are."
            )
        first, *others = self.samples(operation, 1 + _OTHER_SECRETS)
        lowest = {
            argument.name: encode(
                argument, [self.value_range(operation, argument)[0]] * (argument.length or 1)
            )
            for argument in secrets
        }
        usual = [first, *self.same_time_as_first(operation)]
        usual += [
            _with_secrets(first, other, secrets) for other in [*others, Case("the lowest values", lowest, {})]
        ]
        return tuple(self._fitting(operation, group) for group in [*([usual] if secrets else []), *own])

    def wipe_groups(self, operation: str) -> tuple[tuple[Case, ...], ...]:
        """Each group has one public input. Other keys reject a valid ciphertext, and take other numbers of
        attempts to sign."""
        secrets = self._secret_bytes(operation)
        if not secrets:
            where = self.instance.design.operations[operation].where
            raise problem(where, f"{operation} wipes, but no input is 'secret'. Mark those that are.")
        first, *others = self.samples(operation, 1 + _OTHER_SECRETS)
        plans = [(first, others), *((each, others[:1]) for each in self.same_time_as_first(operation)[:1])]
        return tuple(
            self._fitting(operation, [case, *(_with_secrets(case, donor, secrets) for donor in donors)])
            for case, donors in plans
        )

    def secrets(self, operation: str) -> tuple[Secret, ...]:
        parts = self._secret_bytes(operation) if self.instance.is_constant_time(operation) else {}
        return tuple(Secret(each.name, part.start, part.stop) for each in parts for part in parts[each])

    def value_range(self, operation: str, argument: Argument) -> tuple[int, int]:
        spec = next(
            s for s in self.instance.design.operations[operation].arguments if s.name == argument.name
        )
        least, most = type_range(argument)
        if not spec.range:
            return least, most
        lowest, highest = (end.integer(self.instance.variables(operation)) for end in spec.range)
        if not least <= lowest <= highest <= most:
            raise problem(
                spec.range[0].where, f"[{lowest}, {highest}] is not a range within {argument.ctype}."
            )
        return lowest, highest

    @cached_property
    def _model(self) -> ModuleType | None:
        return load_module(self.spec.model) if self.spec.model else None

    def defines(self, function: str) -> bool:
        return self.spec.model is not None and hasattr(self._model, function)

    def call(self, function: str, *arguments: object) -> Any:
        """What that function of the design's Python file gives, or None if there is no such function."""
        if self.spec.model is None or not self.defines(function):
            return None
        with blamed_on(self.spec.model):
            result = getattr(self._model, function)(*arguments, self.context)
            return list(result) if hasattr(result, "__next__") else result

    def _own_cases(self, function: str, operation: str) -> list[Case]:
        return self._checked(function, self.call(function, operation) or ())

    def _checked(self, function: str, cases: object) -> list[Case]:
        if not isinstance(cases, list | tuple) or not all(isinstance(case, Case) for case in cases):
            raise InputError(
                f"{self.spec.model}: {function} must give cases made by context.case(), in a list."
            )
        return list(cases)

    def _fitting(self, operation: str, cases: Iterable[Case]) -> tuple[Case, ...]:
        arguments = self.instance.arguments(operation)
        fitting = tuple(case for case in cases if fits(arguments, case))
        if not fitting:
            raise InputError(f"no test case of {operation} fits the config's settings. Raise them.")
        return fitting

    def _secret_bytes(self, operation: str) -> dict[Argument, list[slice]]:
        variables = self.instance.variables(operation)
        specs = self.instance.design.operations[operation].arguments
        secrets = {}
        for spec, argument in zip(specs, self.instance.arguments(operation), strict=True):
            if not spec.secret or argument.direction == "out":
                continue
            secrets[argument] = [slice(0, argument.size_bytes)] if spec.secret is True else []
            for start, end in () if isinstance(spec.secret, bool) else spec.secret:
                part = slice(start.integer(variables), end.integer(variables))
                if not 0 <= part.start < part.stop <= argument.size_bytes:
                    raise problem(
                        start.where,
                        f"the secret bytes [{part.start}, {part.stop}) are not within the "
                        f"{argument.size_bytes} of {argument.name}.",
                    )
                secrets[argument].append(part)
        return secrets


def _with_secrets(public: Case, donor: Case, secrets: dict[Argument, list[slice]]) -> Case:
    inputs = dict(public.inputs)
    for argument, parts in secrets.items():
        mixed, source = (
            bytearray(case.inputs.get(argument.name, b"").ljust(argument.size_bytes, b"\0"))
            for case in (public, donor)
        )
        for part in parts:
            mixed[part] = source[part]
        inputs[argument.name] = bytes(mixed)
    if inputs == donor.inputs:
        return donor
    return Case(f"{public.name} with the secrets of {donor.name}", inputs, {})
