"""The cases of one level of a core that serves commands."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from dse.kernel import Case, CommandCase
from dse.service import PART_BYTES, Command, Held, Level, Part, Service, Status
from dse.verify.oracles.base import Oracle
from dse.verify.requests import Requests, refused

_NOTHING = Case("with both keys", {}, {})


class ServedLevel:
    def __init__(self, service: Service, level: Level, oracle: Oracle) -> None:
        self.service, self.level, self.oracle = service, level, oracle
        self.requests = Requests(service, level, oracle.secrets)

    def calls(self, operation: str, cases: Iterable[Case]) -> list[CommandCase]:
        return [call for case in cases for call in self.requests.of(operation, self._for_core(case))]

    def some_calls(self, operation: str, cases: Iterable[Case]) -> list[CommandCase]:
        """One of each kind will do."""
        return self.calls(operation, cases)

    def gate_calls(self, operation: str) -> list[CommandCase]:
        return self.calls(operation, self.oracle.gate(operation))

    def command_of(self, call: Case) -> Command:
        return next(each for each in self.service.commands.values() if each.code == call.inputs["command"][0])

    def _for_core(self, case: Case) -> Case:
        """A core needs no special `ctxlen` for the internal function."""
        ctxlen = int.from_bytes(case.inputs.get("ctxlen", b""), "little")
        is_internal = ctxlen == self.oracle.instance.constants.get("internal_ctxlen")
        return replace(case, inputs={"formatted": case.inputs["m"], **case.inputs}) if is_internal else case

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
            yield from self.bad_keys(keys)
        yield call("erase", _NOTHING, {}, keys)
        for operation in self.service.operations:
            for each in self.some_calls(operation, self.oracle.samples(operation, 1)):
                yield from self._refusals(each, thorough)

    def bad_keys(self, held: Mapping[str, bytes]) -> Iterator[CommandCase]:
        for number, key in enumerate(self.oracle.call("bad_secret_keys") or ()):
            case = Case(f"bad key {number}", {}, {})
            yield self.requests.call("load_secret_key", case, {"sk": key}, held, status=Status.BAD_KEY)

    def _refusals(self, case: CommandCase, thorough: bool) -> Iterator[CommandCase]:
        service, length = self.service, int.from_bytes(case.inputs["length"], "little")
        command = self.command_of(case)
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
        if length:
            part = Part.HAS_LATER * command.streams
            yield refused(case, "cut short", Status.BAD_LENGTH, length=length - 1, part=part)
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
                calls = self.calls(operation, [Case(f"{length} bytes", {**sample.inputs, **message}, {}, 0)])
                yield from (call for call in calls if self.command_of(call).streams)
