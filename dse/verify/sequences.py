"""Turns a call of signing or verification into a sequence of commands, for a signature in pieces."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from dse.errors import InputError
from dse.kernel import Case, CommandCase, Secret
from dse.service import IN_MESSAGE, ORDER_BYTES, Command, Level, Part, Service, Status
from dse.verify.requests import Requests

Sessions = Callable[[Mapping[str, bytes], list[bytes], list[bytes]], Iterable[bytes] | None]
"""From the key and the first command's fields, the message's parts and the pieces: what each call leaves."""


class _Step(NamedTuple):
    command: Command
    fields: Mapping[str, bytes]
    gives: Mapping[str, bytes]
    part: Part = Part.WHOLE
    piece: int = 0

    @property
    def order(self) -> bytes:
        """What says that it is this one's turn."""
        code = self.command.code + IN_MESSAGE * (Part.HAS_EARLIER in self.part)
        return bytes([code, self.piece]).ljust(ORDER_BYTES, b"\0")


class SequenceRequests(Requests):
    """Each call also brings its session, which the design's model gives."""

    def __init__(
        self, service: Service, level: Level, secrets: Callable[[str], Iterable[Secret]], sessions: Sessions
    ) -> None:
        super().__init__(service, level, secrets)
        self._sessions = sessions

    def _with_key(
        self, operation: str, case: Case, keys: Mapping[str, bytes], message: bytes | None
    ) -> list[CommandCase]:
        """A piece of a wrong length is refused, and is the last."""
        assert message is not None
        signature = case.inputs.get("sig", case.expected.get("sig"))
        sizes = [self._level.size("sig") - sum(self._level.pieces), *self._level.pieces]
        cuts = [0, *accumulate(sizes[:-1]), None]
        whole = bytes(sum(sizes)) if signature is None else signature
        randomizer, *pieces = (whole[start:end] for start, end in pairwise(cuts))
        first = self._service.sequence(operation)[0]
        given = {
            name: case.inputs.get(name, b"").ljust(size, b"\0") if name != "randomizer" else randomizer
            for name, size in self._level.request(first).items()
        }
        steps = list(self._steps(operation, given | {"randomizer": randomizer}, message, pieces))
        parts = [content for _, content in self._service.parts(message)]
        if (kept := self._sessions({**keys, **given}, parts, pieces)) is None:
            raise InputError("a core with signatures in pieces needs the function 'sessions' in its oracle.")
        calls, before, left, sessions = [], None, b"", iter(kept)
        for step, later in pairwise([*steps, None]):
            assert step
            command, status = step.command, Status.OK
            wanted = (
                sizes[1 + step.piece] if command.has_piece else sum(self._level.request(command).values())
            )
            if command.takes and sum(map(len, step.fields.values())) != wanted:
                status = Status.BAD_LENGTH
            elif case.returns and not later:
                status = command.refusal
            else:
                left = next(sessions, left)
            after = (later.order if later else bytes(ORDER_BYTES)) + left
            name = f"{case.name}, piece {step.piece}" if command.has_piece else case.name
            call = self.call(
                command.name,
                Case(name, {}, {} if signature is None else step.gives),
                step.fields,
                {**keys, **({"session": before} if before else {})},
                status=status,
                part=step.part,
                session=after,
                piece=step.piece,
            )
            if signature is None and command.has_piece:
                call = replace(call, expected={})
            calls.append(call)
            if status == Status.BAD_LENGTH:
                break
            before = after
        return calls

    def _steps(
        self, operation: str, given: Mapping[str, bytes], message: bytes, pieces: list[bytes]
    ) -> Iterator[_Step]:
        for command in self._service.sequence(operation):
            if command.has_piece:
                for number, piece in enumerate(pieces):
                    yield _Step(command, dict.fromkeys(command.takes, piece), {"piece": piece}, piece=number)
            elif command.streams:
                for part, content in self._service.parts(message):
                    yield _Step(command, {"m": content}, given, part)
            else:
                yield _Step(command, {name: given[name] for name in command.takes}, {})
