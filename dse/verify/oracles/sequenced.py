"""The cases of a core whose signatures come in pieces, in an order that it enforces."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from dse.kernel import Case, CommandCase
from dse.service import IN_MESSAGE, PART_BYTES, Level, Part, Service, Status
from dse.verify.oracles.base import Oracle
from dse.verify.oracles.served_level import ServedLevel
from dse.verify.requests import refused
from dse.verify.sequences import SequenceRequests
from dse.verify.values import flipped

_THREE_PARTS = bytes(range(255)) * (2 * PART_BYTES // 255 + 1)


class SequencedLevel(ServedLevel):
    def __init__(self, service: Service, level: Level, oracle: Oracle) -> None:
        super().__init__(service, level, oracle)
        self.requests = SequenceRequests(service, level, oracle.secrets, partial(oracle.call, "sessions"))

    def some_calls(self, operation: str, cases: Iterable[Case]) -> list[CommandCase]:
        """Of the pieces, only the first and the last of each size."""
        sizes = self.level.pieces
        inner = {at for at in range(1, len(sizes) - 1) if sizes[at - 1] == sizes[at] == sizes[at + 1]}
        return [
            call
            for call in self.calls(operation, cases)
            if not (self.command_of(call).has_piece and self._session(call)[1] in inner)
        ]

    def gate_calls(self, operation: str) -> list[CommandCase]:
        """One signature is made whole, unless that takes seconds."""
        first, *others = self.oracle.gate(operation)
        is_quick = self.oracle.instance.seconds(operation) == 1
        return (self.calls if is_quick else self.some_calls)(operation, [first]) + self.some_calls(
            operation, others
        )

    def groups(self, operation: str, groups: Iterable[Sequence[Case]]) -> list[tuple[Case, ...]]:
        """Mixed keys can sign, but are not loaded. So loading has a group of its own for the true ones."""
        if not self.service.sequence(operation):
            return super().groups(operation, groups)
        columns: list[tuple[CommandCase, ...]] = []
        for group in groups:
            rows = [self.some_calls(operation, [self._with_long_message(case)]) for case in group]
            columns += [each for each in zip(*rows, strict=True) if not self.command_of(each[0]).fills]
            columns.append(
                tuple(self.calls(operation, [each])[0] for each in self.oracle.samples(operation, 2))
            )
            columns.append(tuple(self.bad_keys({})))
        return [column for column in columns if column and column[0].secrets]

    def key_handling(self, thorough: bool) -> Iterator[CommandCase]:
        yield from super().key_handling(thorough)
        calls = [
            call
            for operation in self.service.operations
            for sample in self.oracle.samples(operation, 1)
            for call in self.some_calls(operation, [self._with_long_message(sample)])
        ]
        yield from self._out_of_order(calls)
        yield from self._changed_messages(calls)
        # A new key ends a signature, at the time when its session has the most secrets.
        sessions = (self._session(call) for call in calls if call.inputs["part"][0] == Part.HAS_EARLIER)
        for session, call in product(list(sessions)[:2], calls):
            if self.command_of(call).fills:
                yield replace(self._in_session(call, session), name=f"{call.name}, in a sequence")

    def _out_of_order(self, calls: Sequence[CommandCase]) -> Iterator[CommandCase]:
        """Each call that waits for its turn, in each turn but its own."""
        sessions = {self._session(call)[0]: self._session(call) for call in calls}
        kinds = {(call.inputs["command"], call.inputs["part"]): call for call in calls}
        for call, (turn, session) in product(kinds.values(), sessions.items()):
            command, is_later = self.command_of(call), call.inputs["part"][0] & Part.HAS_EARLIER
            own_turns = {command.code + IN_MESSAGE, *([] if is_later else [command.code])}
            if self.service.waits(command) and turn not in own_turns:
                yield refused(self._in_session(call, session), f"in turn {turn}", Status.OUT_OF_ORDER)

    def _changed_messages(self, calls: Sequence[CommandCase]) -> Iterator[CommandCase]:
        for call in calls:
            is_last = not call.inputs["part"][0] & Part.HAS_LATER
            if is_last and self.command_of(call).refusal == Status.MESSAGE_CHANGED:
                data = call.inputs["data"]
                changed = replace(call, inputs={**call.inputs, "data": flipped(data, len(data) - 1, 0x80)})
                yield refused(changed, "with another bit", Status.MESSAGE_CHANGED)
                yield refused(call, "a byte short", Status.MESSAGE_CHANGED, length=len(data) - 1)

    @staticmethod
    def _with_long_message(case: Case) -> Case:
        """Its signature is then unknown, or else not valid."""
        if "m" not in case.inputs:
            return case
        return Case(case.name, {**case.inputs, "formatted": _THREE_PARTS}, {}, -("sig" in case.inputs))

    def _session(self, call: Case) -> bytes:
        return call.inputs["key"][self.service.session_at :]

    def _in_session(self, call: CommandCase, session: bytes) -> CommandCase:
        key = call.inputs["key"][: self.service.session_at] + session
        return replace(call, inputs={**call.inputs, "key": key})
