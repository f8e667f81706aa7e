"""Makes cases for an oracle, and for a design's own Python file."""

from __future__ import annotations

import json
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from types import SimpleNamespace

from dse.designs import Instance, Space, render
from dse.designs.origins import template_line
from dse.errors import DseError, InputError
from dse.kernel import Case
from dse.system import cache
from dse.verify import native
from dse.verify.bench import BenchRun
from dse.verify.values import Given, encode
from dse.verify.verdict import Verdict

Record = Mapping[str, bytes]


class WrongBaseline(DseError):
    """The design's baseline cannot supply answers that deserve trust."""

    def __init__(self, reason: str, run: BenchRun | None = None) -> None:
        super().__init__(reason)
        self.verdict = replace(Verdict.of(run), reason=reason) if run else Verdict("wrong", reason)


class Context:
    def __init__(self, instance: Instance, records: Callable[[], Sequence[Record]]) -> None:
        self._instance = instance
        self._records = records
        self.param_set = instance.param_set
        self.constants = SimpleNamespace(**instance.constants)
        self._arguments = {
            operation: {argument.name: argument for argument in instance.arguments(operation)}
            for operation, spec in instance.design.operations.items()
            if not spec.serves
        }

    @property
    def records(self) -> Sequence[Record]:
        return self._records()

    def random(self, label: object) -> random.Random:
        return random.Random(f"{self.param_set} {label}")

    def case(
        self,
        operation: str,
        name: str,
        inputs: Mapping[str, Given],
        expected: Mapping[str, Given] | None = None,
        returns: int | None = None,
    ) -> Case:
        arguments = self._arguments[operation]

        def encoded(values: Mapping[str, Given]) -> dict[str, bytes]:
            if unknown := [key for key in values if key.lower() not in arguments]:
                raise ValueError(f"{operation} has no argument '{unknown[0]}', only {', '.join(arguments)}")
            return {key.lower(): encode(arguments[key.lower()], value) for key, value in values.items()}

        return Case(name, encoded(inputs), encoded(expected or {}), None if returns is None else int(returns))

    def baseline_cases(self, operation: str, inputs: Mapping[str, Mapping[str, Given]]) -> list[Case]:
        cases = [self.case(operation, name, values) for name, values in inputs.items()]
        if not cases:
            return []
        baseline = Space(self._instance, operation).variant()
        kernel = render(self._instance, baseline)
        key = native.behaviour_key(kernel, cases)
        stored = cache.load("baseline", key)
        if stored is None:
            subject = f"the baseline's {operation} for {self.param_set}"
            try:
                run = native.simulate(kernel, cases)
            except native.CompileFailure as error:
                where = template_line(self._instance, baseline, error.source_line)
                raise InputError(f"{where or self._instance.design.folder}: {subject} {error}") from error
            if run.failure:
                raise WrongBaseline(f"{subject} fails: {run.failure}", run)
            outputs = [{name: value.hex() for name, value in each.items()} for each in run.outputs]
            stored = json.dumps(list(zip(outputs, run.returned, strict=True))).encode()
            cache.save("baseline", key, stored)
        return [
            replace(
                case,
                expected={name: bytes.fromhex(digits) for name, digits in answer.items()},
                returns=None if kernel.return_type == "void" else returned,
            )
            for case, (answer, returned) in zip(cases, json.loads(stored), strict=True)
        ]
