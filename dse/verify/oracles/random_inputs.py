"""Oracles for designs with no official vectors: a Python model or the baseline, on seeded random inputs."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping

from dse.designs import Instance
from dse.designs.python_files import blamed_on
from dse.errors import InputError
from dse.kernel import Case
from dse.verify.oracles.base import Oracle
from dse.verify.values import Given, decode

Inputs = Mapping[str, Mapping[str, Given]]
"""By case name, then by argument."""
_BATCH = 8


class _RandomOracle(Oracle):
    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self._samples: dict[str, list[Case]] = {}

    @abstractmethod
    def answered(self, operation: str, inputs: Inputs) -> list[Case]: ...

    def samples(self, operation: str, count: int) -> list[Case]:
        known = self._samples.setdefault(operation, [])
        if len(known) < count:
            indices = range(len(known), max(count, _BATCH))
            known += self.answered(operation, {f"random {i}": self._random(operation, i) for i in indices})
        return known[:count]

    def corner_cases(self, operation: str, thorough: bool) -> list[Case]:
        if self.call("random_inputs", operation, self.context.random(operation)):
            return []  # The design has rules about its inputs that extremes might break.
        extremes = {
            "lowest inputs": self._drawn(operation, min),
            "highest inputs": self._drawn(operation, max),
        }
        return self.answered(operation, extremes)

    def _random(self, operation: str, index: int) -> dict[str, Given]:
        generator = self.context.random(f"{operation} {index}")
        inputs = self._drawn(operation, generator.randint)
        if self.spec.model:
            with blamed_on(self.spec.model):
                own = self.call("random_inputs", operation, generator) or {}
                inputs |= self.context.case(operation, "", own).inputs
        return inputs

    def _drawn(self, operation: str, draw: Callable[[int, int], int]) -> dict[str, Given]:
        inputs: dict[str, Given] = {}
        for argument in self.instance.arguments(operation):
            if argument.direction != "out":
                lowest, highest = self.value_range(operation, argument)
                inputs[argument.name] = [draw(lowest, highest) for _ in range(argument.length or 1)]
        return inputs


class BaselineOracle(_RandomOracle):
    def description(self) -> str:
        return "the design's own baseline, on seeded random inputs"

    def answered(self, operation: str, inputs: Inputs) -> list[Case]:
        return self.context.baseline_cases(operation, inputs)


class ModelOracle(_RandomOracle):
    def description(self) -> str:
        return "the design's Python model, on seeded random inputs"

    def answered(self, operation: str, inputs: Inputs) -> list[Case]:
        return [self._computed(operation, self.context.case(operation, *entry)) for entry in inputs.items()]

    def _computed(self, operation: str, question: Case) -> Case:
        assert self.spec.model is not None
        if not self.defines("compute"):
            raise InputError(f"{self.spec.model}: define compute(operation, inputs, context).")
        arguments = self.instance.arguments(operation)
        inputs = {a.name: decode(a, question.inputs[a.name]) for a in arguments if a.direction != "out"}
        with blamed_on(self.spec.model):
            outputs = dict(self.call("compute", operation, inputs) or {})
            returns = outputs.pop("return", None)
            case = self.context.case(operation, question.name, question.inputs, outputs, returns)
        missing = [a.name for a in arguments if a.direction != "in" and not case.expected.get(a.name)]
        if missing or (not case.expected and returns is None):
            name = missing[0] if missing else "return"
            raise InputError(
                f"{self.spec.model}: compute gives no '{name}' for {operation}, so it would go unchecked."
            )
        return case
