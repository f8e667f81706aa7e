"""Turns a call of one of a scheme's operations into the calls that a core of commands needs for it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from itertools import accumulate

from dse.kernel import Case, CommandCase, Secret
from dse.service import ERASE, MU_BYTES, ORDER_BYTES, Held, Level, Part, Service, Status, reply

_FILLER = b"\xa5"
"""In the key memory wherever no key is, so that a byte which should be overwritten shows."""


class Requests:
    """Each call brings the keys that it needs in `key`, so it does not depend on those before it.

    Besides the operation's arguments, a case may give the message as `mu`, or `formatted` as it is hashed.
    """

    def __init__(self, service: Service, level: Level, secrets: Callable[[str], Iterable[Secret]]) -> None:
        """`secrets` gives those of an operation's arguments."""
        self._service, self._level, self._secrets = service, level, secrets

    def of(self, operation: str, case: Case) -> list[CommandCase]:
        """The last is the operation's own. There are none if only its fixed arrays refuse the case."""
        given, is_refused = dict(case.inputs), bool(case.returns)
        if operation == "keygen":
            return [self.call("keygen", case, {"coins": given["coins"]}, kept=case.expected.get("sk"))]
        keys: dict[str, bytes] = {name: given.pop(name) for name in ("pk", "sk") if name in given}
        ((name, key),) = keys.items()
        load, is_bad = (
            f"load_{'public' if name == 'pk' else 'secret'}_key",
            is_refused and operation != "verify",
        )
        if len(key) != self._level.size(name):
            return [self.call(load, case, keys, status=Status.BAD_LENGTH)]
        calls = [self.call(load, case, keys, kept=key, status=Status.BAD_KEY if is_bad else Status.OK)]
        message = None
        if operation in ("sign", "verify") and "mu" not in given:
            message = _formatted(given, "ctx" in self._level.sizes[operation])
            if message is None:
                return []
        return calls if is_bad else calls + self._with_key(operation, case, keys, message)

    def _with_key(
        self, operation: str, case: Case, keys: Mapping[str, bytes], message: bytes | None
    ) -> list[CommandCase]:
        given, calls = dict(case.inputs), []
        if message is not None:
            tr = self._hash(keys["pk"]) if "pk" in keys else keys["sk"][self._service.key_hash_at :]
            given["mu"] = self._hash(tr[: self._service.key_hash_bytes] + message, MU_BYTES)
            hashed = Case(case.name, {}, {"mu": given["mu"]}, 0)
            calls += [
                self.call(f"mu_to_{operation}", hashed, {"m": piece}, keys, part=part)
                for part, piece in self._service.parts(message)
            ]
        sizes = self._level.request(self._service.commands[operation])
        fields = {name: given.get(name) or bytes(size * (name != "sig")) for name, size in sizes.items()}
        status = Status.BAD_SIGNATURE if case.returns else Status.OK
        status = (
            status if all(len(fields[name]) == size for name, size in sizes.items()) else Status.BAD_LENGTH
        )
        return [*calls, self.call(operation, case, fields, keys, status=status)]

    def call(
        self,
        name: str,
        case: Case,
        fields: Mapping[str, bytes],
        keys: Mapping[str, bytes] | None = None,
        *,
        kept: bytes | None = None,
        status: Status = Status.OK,
        part: Part = Part.WHOLE,
        is_exportable: bool = False,
        session: bytes | None = None,
        piece: int = 0,
    ) -> CommandCase:
        """`keys` are held before it. It keeps `kept`, leaves `session`, and has the answers of `case`."""
        service, command, keys = self._service, self._service.commands[name], dict(keys or {})
        number, request = self._level.number, b"".join(fields.values())
        before = Held(number * ("pk" in keys), number * ("sk" in keys), is_exportable)
        memory = self._memory(keys)
        after, expected, response = before, {"key": memory}, {}
        if status == Status.OK:
            response = {} if Part.HAS_LATER in part else self._level.response(command)
            if "piece" in response:
                response["piece"] = self._level.pieces[piece]
            keys["session"] = session or b""
            if session:
                expected["key"] = self._memory(keys)
            elif command.fills == "public":
                after, expected["key"] = (
                    before._replace(public=number),
                    self._memory(keys | {"pk": kept or b""}),
                )
            elif command.fills == "secret":
                after = before._replace(secret=number, is_exportable=command.is_export)
                expected = {"key": self._memory(keys | {"sk": kept})} if kept else {}
            elif command is ERASE:
                after, expected["key"] = Held(), bytes(len(memory))
        if not response:
            expected["data"] = request[: service.data_bytes]
        elif response.keys() <= case.expected.keys():
            expected["data"] = b"".join(case.expected[field] for field in response)
        scalars = {"command": command.code, "level": number, "held": before.byte, "part": part}
        inputs = {key: bytes([value]) for key, value in scalars.items()}
        inputs |= {
            "length": min(len(request), 0xFFFF).to_bytes(2, "little"),
            "data": request[: service.data_bytes],
            "key": memory,
        }
        places = dict(
            zip(
                fields,
                (("data", at) for at in accumulate(map(len, fields.values()), initial=0)),
                strict=False,
            )
        )
        places |= {"sk": ("key", 0)} if "sk" in keys else {}
        secrets = tuple(
            Secret(places[field][0], places[field][1] + start, places[field][1] + end)
            for field, start, end in (self._secrets(command.operation) if command.operation else ())
            if field in places
        )
        if secrets and command.needs and service.session_bytes:
            secrets += (Secret("key", service.session_at + ORDER_BYTES, service.key_bytes),)
        returns = reply(status, after, sum(response.values()))
        return CommandCase(
            f"{name} of {self._level.param_set}, {case.name}", inputs, expected, returns, secrets
        )

    def _memory(self, keys: Mapping[str, bytes]) -> bytes:
        service = self._service
        secret = keys["sk"].ljust(service.public_at, b"\0") if "sk" in keys else _FILLER * service.public_at
        public = self._hash(keys["pk"]) + keys["pk"] if "pk" in keys else b""
        idle = bytes(ORDER_BYTES).ljust(service.session_bytes, _FILLER)[: service.session_bytes]
        session = keys.get("session", idle).ljust(service.session_bytes, b"\0")
        return (secret + public).ljust(service.session_at, _FILLER) + session

    def _hash(self, content: bytes, length: int = 0) -> bytes:
        if self._service.key_hash == "sha3_256":
            return hashlib.sha3_256(content).digest()
        return hashlib.shake_256(content).digest(length or self._service.key_hash_bytes)


def refused(case: CommandCase, why: str, status: Status, **scalars: int) -> CommandCase:
    """With other scalars, for which the core must change nothing."""
    inputs = {**case.inputs}
    inputs |= {name: value.to_bytes(len(inputs[name]), "little") for name, value in scalars.items()}
    expected = {name: inputs[name] for name in ("data", "key")}
    return replace(
        case,
        name=f"{case.name}, {why}",
        inputs=inputs,
        expected=expected,
        returns=status | inputs["held"][0] << 8,
    )


def _formatted(given: Mapping[str, bytes], has_context: bool) -> bytes | None:
    """None if a length is not that of its bytes."""
    if "formatted" in given:
        return given["formatted"]
    for name, length in (("m", "mlen"), ("ctx", "ctxlen")):
        if int.from_bytes(given.get(length, b""), "little") != len(given.get(name, b"")):
            return None
    context = given.get("ctx", b"")
    return bytes([0, len(context)] if has_context else []) + context + given["m"]
