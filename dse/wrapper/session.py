"""Turns calls of a core's C into the requests by which a host reaches them through the wrapper.

A call brings its keys with it. A host cannot, so it first repeats a call that left those keys.
A call of a sequence also brings its turn, and is left out unless the calls before it lead there.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from dse.kernel import Case
from dse.service import ERASE, Part, Service, Slot, Status

_HELD_BITS: dict[Slot, int] = {"public": 0x07, "secret": 0x78}
_Key = tuple[int, bytes]
"""A slot's bits of `held`, and its bytes."""
_NO_KEY: _Key = (0, b"")


@dataclass(frozen=True)
class Request:
    code: int
    level: int
    packet: bytes = b""
    name: str = ""
    status: int = Status.OK
    response_bytes: int = 0
    response: bytes | None = None
    """None if it is not known."""


def _key(service: Service, slot: Slot, held: int, memory: Mapping[str, bytes]) -> _Key | None:
    """None if it is not known."""
    if not (bits := held & _HELD_BITS[slot]):
        return _NO_KEY
    if "key" not in memory:
        return None
    start, end = (service.public_at, service.session_at) if slot == "public" else (0, service.public_at)
    return bits, memory["key"][start:end]


def _turn(service: Service, memory: Mapping[str, bytes]) -> bytes | None:
    """The session in `key`, which is empty if no sequence has begun. None if it is not known."""
    if "key" not in memory:
        return None
    kept = memory["key"][service.session_at :]
    return kept if any(kept[:1]) else b""


def requests_of(service: Service, cases: Iterable[Case]) -> Iterator[tuple[Request, Case]]:
    """Each with its last call, which gets the first one's `key`. Parts are joined, and calls that no host can
    cause are left out."""
    pieces: list[tuple[Part, bytes]] = []
    first_key = b""
    for case in cases:
        part, length, code = (case.number(name) for name in ("part", "length", "command"))
        packet = case.inputs["data"][:length].ljust(length, b"\0")
        first_key = first_key if part & Part.HAS_EARLIER else case.inputs["key"]
        pieces = [*(pieces if part & Part.HAS_EARLIER else []), (Part(part & 3), packet)]
        command, whole = service.command(code), b"".join(piece for _, piece in pieces)
        cut = service.parts(whole) if command and command.streams else [(Part.WHOLE, whole)]
        if pieces == cut and part in range(4) and case.returns is not None:
            size = case.returns >> 16
            known = case.expected.get("data", b"")[:size]
            response = known if len(known) == size else None
            yield (
                Request(code, case.number("level"), whole, case.name, case.returns & 0xFF, size, response),
                replace(case, inputs={**case.inputs, "key": first_key}),
            )


def session(service: Service, cases: Iterable[Case], *, is_whole: bool = False) -> list[Request]:
    """From a reset on. Unless `is_whole`, it has one of each command, level, status and number of parts."""
    requests = list(requests_of(service, cases))
    erase = Request(ERASE.code, 0, name=ERASE.name)
    leaves: dict[Request, dict[Slot, _Key | None]] = {erase: dict.fromkeys(_HELD_BITS, _NO_KEY)}
    turns: dict[Request, bytes | None] = {erase: b""}
    for request, case in requests:
        command = service.command(request.code)
        if command and request.status == Status.OK and (command.needs, command.is_export) != ("secret", True):
            turns[request] = _turn(service, case.expected) if command.needs else b""
        if command and request.status == Status.OK and (command.fills or command is ERASE):
            slots = [command.fills] if command.fills else list(_HELD_BITS)
            leaves[request] = {
                each: _key(service, each, (case.returns or 0) >> 8, case.expected) for each in slots
            }
    chosen: list[Request] = []
    keys, kinds, turn = dict(leaves[erase]), set(), turns[erase]
    openers = {turns[each]: each for each in turns if not service.waits(service.command(each.code))}
    for request, case in requests:
        kind = replace(request, packet=b"", name="", response=None), case.inputs["part"]
        command, steps = service.command(request.code), [request]
        waits = service.waits(command) and request.status not in (Status.BAD_LEVEL, Status.NO_KEY)
        own_turn = _turn(service, case.inputs)
        goes_on = waits and request.status == Status.OK and own_turn == turn
        if kind in kinds and not (is_whole or goes_on):
            continue
        if command and (slot := command.needs):
            needed = _key(service, slot, case.number("held"), case.inputs)
            if keys[slot] != needed:
                if not (maker := next((each for each in leaves if leaves[each].get(slot) == needed), None)):
                    continue
                steps.insert(0, maker)
        if waits and own_turn != (turn if len(steps) == 1 else b""):
            opener = openers.get(own_turn) if own_turn and request.status == Status.OK else None
            if not opener:
                continue
            steps.insert(-1, opener)
        for step in steps:
            keys |= leaves.get(step, {})
            turn = turns.get(step, turn)
        chosen += steps
        kinds.add(kind)
    return chosen
