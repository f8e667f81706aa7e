"""The programs behind the commands of a core that serves them all (dse/service.py)."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from dse.programs.program import Program, Write
from dse.programs.shape import Machine
from dse.programs.units.ports import Bytes
from dse.programs.units.sponge import SHAKE256
from dse.service import ERASE, MU_BYTES, Command, Level, Part, Service


class Entries:
    """The scheme writes its operations and what it checks of a key. The rest is the same for all."""

    def __init__(
        self, machine: Machine, service: Service, scheme: Mapping[str, Write], names: list[Any]
    ) -> None:
        """`names` has the constants and switches of each level."""
        self._machine, self._service, self._scheme = machine, service, scheme
        self._names = dict(zip((level.number for level in service.levels), names, strict=True))
        self._data, self._key = Bytes("data", service.data_bytes), Bytes("key", service.key_bytes)
        self._written: dict[str, Program] = {}
        self.rows = [
            (command, level, part, self._program(command, level, part))
            for command in sorted(service.commands.values(), key=lambda each: each is ERASE)
            for level in (service.levels if command.operation and not command.streams else service.levels[:1])
            for part in map(Part, range(4 if command.streams else 1))
        ]
        """A command has one for each level, or for each part of a message."""
        self.titles = {program: title for title, program in self._written.items()}

    def _program(self, command: Command, level: Level, part: Part) -> Program:
        if command.streams:
            ends = ("the whole message", "its last part", "its first part", "a middle part")[part]
            title = f"{'mu' if Part.HAS_EARLIER in part else command.name}, {ends}"
        else:
            title = command.name.removesuffix("_sealed")
            title += f" of {level.param_set}" * (len(self._service.levels) > 1 and command is not ERASE)
        if title not in self._written:
            program = self._written[title] = Program(self._machine, self._arguments(command, level), True)
            self._write(program, command, level, part)
        return self._written[title]

    def _arguments(self, command: Command, level: Level) -> dict[str, Bytes]:
        """A field is in `data`. What a command keeps of it is in `key`, as is a key that is no field."""
        service = self._service
        key_hash, pk = (self._key[service.public_at + at :] for at in (0, service.key_hash_bytes))
        kept = {
            "sk": self._key[: level.size("sk")],
            "pk": pk[: level.size("pk")],
            "key_hash": key_hash[: service.key_hash_bytes],
        }
        fields = {
            name: self._data[end - size : end]
            for packet in (level.request(command), level.response(command))
            for (name, size), end in zip(packet.items(), accumulate(packet.values()), strict=True)
        }
        return kept | fields | {f"kept_{name}": place for name, place in kept.items()}

    def _write(self, p: Program, command: Command, level: Level, part: Part) -> None:
        given = p.arguments
        if command is ERASE:
            p.wipes_all = True
            p.clear("Erase the keys", self._key)
        elif command.streams:
            self._hash_message(p, command, part)
        elif command.name == "read_secret_key":
            p.copy("sk", given["kept_sk"], given["sk"])
        else:
            self._scheme[command.name.removesuffix("_sealed")](p, self._names[level.number])
        if command.fills == "secret":
            p.clear("The rest of a longer key", self._key[given["kept_sk"].length : self._service.public_at])

    def _hash_message(self, p: Program, command: Command, part: Part) -> None:
        """The sponge keeps its state from one part to the next."""
        service, hashing = self._service, p.begin("mu = H(tr, M)", SHAKE256)
        at = service.key_hash_at if command.needs == "secret" else service.public_at
        tr = None if Part.HAS_EARLIER in part else self._key[at : at + service.key_hash_bytes]
        p.has_secrets = False
        if not tr:
            hashing.resume()
        if Part.HAS_LATER in part:
            hashing.absorb(*[tr] if tr else [], self._data[: service.part_bytes(part)])
        else:
            p.copy("mu", hashing.absorb_rest(tr, self._data).digest(MU_BYTES), p.arguments["mu"])
