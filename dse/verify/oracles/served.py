"""The cases of a core that serves commands, made of those of the operations that it serves."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial

from dse.designs import Instance
from dse.kernel import Argument, Case, CommandCase, Kernel, Secret
from dse.service import Service
from dse.verify.oracles.base import ALL_SAMPLES, Oracle
from dse.verify.oracles.sequenced import SequencedLevel
from dse.verify.oracles.served_level import ServedLevel
from dse.verify.values import type_range


class ServedOracle:
    """It answers as an `Oracle` does, for the one operation."""

    def __init__(self, instance: Instance, service: Service, oracles: Sequence[Oracle]) -> None:
        self.instance, self._service = instance, service
        kind = SequencedLevel if service.session_bytes else ServedLevel
        self.levels: list[ServedLevel] = list(map(partial(kind, service), service.levels, oracles))

    def description(self) -> str:
        return f"{self.levels[0].oracle.description()}, as commands"

    def gate(self, operation: str, kernel: Kernel | None = None) -> tuple[Case, ...]:
        return self._gate

    def full(self, operation: str, kernel: Kernel | None = None) -> list[Case]:
        return list(self._cases(thorough=True))

    def workload(self, operation: str) -> tuple[Case, ...]:
        """As many rounds as the longest of the operations' workloads. Each verifies what it has signed."""
        service = self._service
        level = self.levels[service.levels.index(service.measured_level)]
        oracle = level.oracle
        loads = {name: oracle.workload(name) for name in service.operations}
        if "verify" in loads:
            keys = {
                each.expected["sk"]: each.expected["pk"] for each in oracle.samples("keygen", ALL_SAMPLES)
            }
            loads["verify"] = tuple(
                Case(
                    each.name,
                    {key: value for key, value in each.inputs.items() if key != "sk"}
                    | {**each.expected, "pk": keys[each.inputs["sk"]]},
                    {},
                    0,
                )
                for each in oracle.workload("sign")
            )
        count, codes = (
            max(map(len, loads.values())),
            {service.commands[name].code for name in service.measured},
        )
        rounds = zip(
            *(cases if len(cases) == count else oracle.samples(name, count) for name, cases in loads.items()),
            strict=True,
        )
        calls = [
            call
            for each in rounds
            for name, case in zip(loads, each, strict=True)
            for call in level.calls(name, [case])
            if call.inputs["command"][0] in codes
        ]
        assert len(calls) == count * len(service.measured)
        return tuple(calls)

    def constant_time(self, operation: str) -> tuple[tuple[Case, ...], ...]:
        """Where values are declared public, the first group is not timed. So it is left empty."""
        groups = (
            level.groups(name, level.oracle.constant_time(name)[level.oracle.declares_public(name) :])
            for level in self.levels
            for name in self._service.operations
        )
        return ((), *(group for each in groups for group in each))

    def wipe_groups(self, operation: str) -> tuple[tuple[Case, ...], ...]:
        groups = []
        for level in self.levels:
            for name in (each for each in self._service.operations if level.oracle.secrets(each)):
                groups += level.groups(name, level.oracle.wipe_groups(name))
            if "keygen" in self._service.operations:
                keys = level.oracle.samples("keygen", 2)
                groups.append(
                    tuple(
                        level.requests.call(
                            "read_secret_key", each, {}, {"sk": each.expected["sk"]}, is_exportable=True
                        )
                        for each in keys
                    )
                )
        return tuple(groups)

    def secrets(self, operation: str) -> tuple[Secret, ...]:
        """Of any command. Each case has its own."""
        return tuple(dict.fromkeys(each for case in self._gate for each in case.secrets))

    def value_range(self, operation: str, argument: Argument) -> tuple[int, int]:
        return type_range(argument)

    @cached_property
    def _gate(self) -> tuple[CommandCase, ...]:
        return self._cases(thorough=False)

    def _cases(self, thorough: bool) -> tuple[CommandCase, ...]:
        cases: list[CommandCase] = []
        for level in self.levels:
            for name in self._service.operations:
                cases += level.calls(name, level.oracle.full(name)) if thorough else level.gate_calls(name)
            cases += [*level.key_handling(thorough), *level.long_messages(thorough)]
        # Many cases load one key. The parts of a message must stay together.
        distinct = {
            at if case.inputs["part"][0] else tuple(case.inputs.values()): case
            for at, case in enumerate(cases)
        }
        return tuple(distinct.values())
