"""Turns calls of a core's C into the requests by which a host reaches them through the wrapper.

A call brings its keys with it. A host cannot, so it first repeats a call that left those keys.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from dse.kernel import Case
from dse.service import ERASE, Command, Part, Service, Slot, Status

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


def _number(case: Case, name: str) -> int:
    return int.from_bytes(case.inputs[name], "little")


def _key(service: Service, slot: Slot, held: int, memory: Mapping[str, bytes]) -> _Key | None:
    """None if it is not known."""
    if not (bits := held & _HELD_BITS[slot]):
        return _NO_KEY
    if "key" not in memory:
        return None
    return bits, memory["key"][service.public_at :] if slot == "public" else memory["key"][
        : service.public_at
    ]


def _command(service: Service, code: int) -> Command | None:
    return next((each for each in service.commands.values() if each.code == code), None)


def requests_of(service: Service, cases: Iterable[Case]) -> Iterator[tuple[Request, Case]]:
    """Each with its last call. Parts are joined, and calls that no host can cause are left out."""
    pieces: list[tuple[Part, bytes]] = []
    for case in cases:
        part, length, code = (_number(case, name) for name in ("part", "length", "command"))
        packet = case.inputs["data"][:length].ljust(length, b"\0")
        pieces = [*(pieces if part & Part.HAS_EARLIER else []), (Part(part & 3), packet)]
        command, whole = _command(service, code), b"".join(piece for _, piece in pieces)
        cut = service.parts(whole) if command and command.streams else [(Part.WHOLE, whole)]
        if pieces == cut and part in range(4) and case.returns is not None:
            size = case.returns >> 16
            known = case.expected.get("data", b"")[:size]
            response = known if len(known) == size else None
            yield (
                Request(code, _number(case, "level"), whole, case.name, case.returns & 0xFF, size, response),
                case,
            )


def session(service: Service, cases: Iterable[Case], *, is_whole: bool = False) -> list[Request]:
    """From a reset on. Unless `is_whole`, it has one of each command, level, status and number of parts."""
    requests = list(requests_of(service, cases))
    erase = Request(ERASE.code, 0, name=ERASE.name)
    leaves: dict[Request, dict[Slot, _Key | None]] = {erase: dict.fromkeys(_HELD_BITS, _NO_KEY)}
    for request, case in requests:
        command = _command(service, request.code)
        if command and request.status == Status.OK and (command.fills or command is ERASE):
            slots = [command.fills] if command.fills else list(_HELD_BITS)
            leaves[request] = {
                each: _key(service, each, (case.returns or 0) >> 8, case.expected) for each in slots
            }
    chosen: list[Request] = []
    keys, kinds = dict(leaves[erase]), set()
    for request, case in requests:
        kind = replace(request, packet=b"", name="", response=None), case.inputs["part"]
        command, steps = _command(service, request.code), [request]
        if kind in kinds and not is_whole:
            continue
        if command and (slot := command.needs):
            needed = _key(service, slot, _number(case, "held"), case.inputs)
            if keys[slot] != needed:
                if not (maker := next((each for each in leaves if leaves[each].get(slot) == needed), None)):
                    continue
                steps.insert(0, maker)
        for step in steps:
            keys |= leaves.get(step, {})
        chosen += steps
        kinds.add(kind)
    return chosen
