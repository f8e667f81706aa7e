"""The cases of a core that serves commands, made of those of the operations that it serves."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial

from dse.designs import Instance
from dse.kernel import Argument, Case, CommandCase, Kernel, Secret
from dse.service import PART_BYTES, Held, Level, Part, Service, Status
from dse.verify.oracles.base import ALL_SAMPLES, Oracle
from dse.verify.requests import Requests, refused
from dse.verify.values import type_range

_NOTHING = Case("with both keys", {}, {})


class ServedLevel:
    def __init__(self, service: Service, level: Level, oracle: Oracle) -> None:
        self.service, self.level, self.oracle = service, level, oracle
        self.requests = Requests(service, level, oracle.secrets)

    def calls(self, operation: str, cases: Iterable[Case]) -> list[CommandCase]:
        return [call for case in cases for call in self.requests.of(operation, case)]

    def groups(self, operation: str, groups: Iterable[Sequence[Case]]) -> list[tuple[Case, ...]]:
        """A group for each command that has secrets."""
        columns = (
            zip(*(self.requests.of(operation, case) for case in group), strict=True) for group in groups
        )
        return [
            column
            for each in columns
            for column in each
            if column[0].secrets and column[0].inputs["part"] == b"\0"
        ]

    def key_handling(self, thorough: bool) -> Iterator[CommandCase]:
        """What no single operation has: sealing, reading and erasing keys, and requests that are refused."""
        commands, call = self.service.commands, self.requests.call
        (made,) = self.oracle.samples("keygen", 1)
        slots = {each.fills for each in commands.values()}
        keys = {
            name: made.expected[name] for name, slot in (("pk", "public"), ("sk", "secret")) if slot in slots
        }
        if "keygen" in commands:
            yield call("keygen_sealed", made, made.inputs, keys, kept=keys["sk"], is_exportable=True)
            yield (read := call("read_secret_key", made, {}, keys, is_exportable=True))
            yield refused(read, "sealed", Status.SEALED, held=Held(secret=self.level.number).byte)
        if "load_secret_key" in commands:
            for number, key in enumerate(self.oracle.call("bad_secret_keys") or ()):
                yield call(
                    "load_secret_key",
                    Case(f"bad key {number}", {}, {}),
                    {"sk": key},
                    keys,
                    status=Status.BAD_KEY,
                )
        yield call("erase", _NOTHING, {}, keys)
        for operation in self.service.operations:
            for each in self.calls(operation, self.oracle.samples(operation, 1)):
                yield from self._refusals(each, thorough)

    def _refusals(self, case: CommandCase, thorough: bool) -> Iterator[CommandCase]:
        service, length = self.service, int.from_bytes(case.inputs["length"], "little")
        command = next(each for each in service.commands.values() if each.code == case.inputs["command"][0])
        codes, numbers = (
            {each.code for each in service.commands.values()},
            {each.number for each in service.levels},
        )
        longer = service.part_bytes(Part.WHOLE) + 1 if command.streams else length + 1
        yield refused(case, "too long", Status.BAD_LENGTH, length=longer)
        if command.needs:
            yield refused(case, "with no key", Status.NO_KEY, held=0)
        if not (thorough or command.name == service.operations[-1]):
            return
        yield refused(
            case, "cut short", Status.BAD_LENGTH, length=length - 1, part=Part.HAS_LATER * command.streams
        )
        yield refused(case, "as a part", Status.BAD_LENGTH, part=4 if command.streams else 1)
        for code in sorted({0, max(codes) + 1, command.code + 16, *(range(16) if thorough else ())} - codes):
            yield refused(case, f"as command {code}", Status.BAD_COMMAND, command=code)
        for number in sorted({0, self.level.number + 8, *(range(8) if thorough else ())} - numbers):
            yield refused(case, f"at level {number}", Status.BAD_LEVEL, level=number)
        for number in sorted(numbers - {self.level.number}) if command.needs else ():
            yield refused(case, f"with keys of level {number}", Status.NO_KEY, held=Held(number, number).byte)

    def long_messages(self, thorough: bool) -> Iterator[CommandCase]:
        """They end around the ends of words, blocks and parts."""
        first = self.service.part_bytes(Part.WHOLE)
        lengths = [first + PART_BYTES + 135]
        if thorough:
            ends = (first % 136, first, first + 136, first + 2 * PART_BYTES)
            lengths += [*range(10), *(end + more for end in ends for more in (-1, 0, 1))]
        for operation in (each for each in ("sign", "verify") if each in self.service.operations):
            (sample,) = self.oracle.samples(operation, 1)
            for length in lengths:
                message = {"formatted": self.oracle.context.random(length).randbytes(length)}
                yield from self.calls(
                    operation, [Case(f"{length} bytes", {**sample.inputs, **message}, {}, 0)]
                )[1:-1]


class ServedOracle:
    """It answers as an `Oracle` does, for the one operation."""

    def __init__(self, instance: Instance, service: Service, oracles: Sequence[Oracle]) -> None:
        self.instance, self._service = instance, service
        self.levels = list(map(partial(ServedLevel, service), service.levels, oracles))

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
        assert len(calls) == count * len(codes)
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
                cases += level.calls(name, level.oracle.full(name) if thorough else level.oracle.gate(name))
            cases += [*level.key_handling(thorough), *level.long_messages(thorough)]
        # Many cases load one key. The parts of a message must stay together.
        distinct = {
            at if case.inputs["part"][0] else tuple(case.inputs.values()): case
            for at, case in enumerate(cases)
        }
        return tuple(distinct.values())
