"""A core that serves all of a scheme's operations as commands: the contract of docs/core.md.

The C, its test cases, the wrapper, the drivers and the datasheet are all made from this one description.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import Any, Literal, NamedTuple

Slot = Literal["public", "secret"]
MU_BYTES = 64
PART_BYTES = 15 * 136
"""Of a message, in one call of the C: whole blocks of SHAKE256 that fit half of `data`."""
HALF_BYTES = 2048
ORDER_BYTES = 8
"""They open a session: the code of the command whose turn it is, and then the number of the next piece."""
IN_MESSAGE = 16
"""Added to that code once the command has taken a part of its message."""


class Status(IntEnum):
    OK = 0
    BAD_COMMAND = 1
    BAD_LEVEL = 2
    BAD_LENGTH = 3
    NO_KEY = 4
    BAD_KEY = 5
    SEALED = 6
    BAD_SIGNATURE = 7
    BAD_PACKET = 8
    """Only the wrapper gives it."""
    OUT_OF_ORDER = 9
    MESSAGE_CHANGED = 10


class Part(IntFlag):
    """Which part of a message a call has."""

    WHOLE = 0
    HAS_EARLIER = 1
    HAS_LATER = 2


class Held(NamedTuple):
    """The level of the key in each slot, or 0."""

    public: int = 0
    secret: int = 0
    is_exportable: bool = False

    @property
    def byte(self) -> int:
        return self.public | self.secret << 3 | self.is_exportable << 6


def reply(status: Status, held: Held, response_bytes: int = 0) -> int:
    """What the C returns."""
    return status | held.byte << 8 | response_bytes << 16


@dataclass(frozen=True)
class Command:
    name: str
    code: int
    description: str
    operation: str | None
    """It is built if that one is served, and its fields are sized like that one's arguments."""
    takes: tuple[str, ...] = ()
    gives: tuple[str, ...] = ()
    needs: Slot | None = None
    fills: Slot | None = None
    is_export: bool = False
    """It makes a secret key that may be read, or it reads one."""
    refusal: Status = Status.OK
    """If one of its checks fails."""
    streams: bool = False
    """It takes a message of any length, in parts."""
    then: str | None = None
    """The next command of its sequence, which is served at no other time."""

    @property
    def has_piece(self) -> bool:
        """Then it comes once for each of the signature's pieces."""
        return "piece" in (*self.takes, *self.gives)


ERASE = Command("erase", 1, "Erases both keys, and everything inside the core.", None)


def _key_commands(uses_public: str, uses_secret: str) -> tuple[Command, ...]:
    made = "Makes a key pair, and keeps its secret key,"
    return (
        ERASE,
        Command(
            "keygen",
            2,
            f"{made} which may be read.",
            "keygen",
            ("coins",),
            ("pk",),
            fills="secret",
            is_export=True,
        ),
        Command(
            "keygen_sealed",
            3,
            f"{made} which no command reads.",
            "keygen",
            ("coins",),
            ("pk",),
            fills="secret",
        ),
        Command(
            "read_secret_key",
            4,
            "Gives the secret key that keygen made.",
            "keygen",
            (),
            ("sk",),
            "secret",
            is_export=True,
        ),
        Command(
            "load_public_key",
            5,
            "Checks and keeps a public key.",
            uses_public,
            ("pk",),
            fills="public",
            refusal=Status.BAD_KEY,
        ),
        Command(
            "load_secret_key",
            6,
            "Checks and keeps a secret key, which no command reads.",
            uses_secret,
            ("sk",),
            fills="secret",
            refusal=Status.BAD_KEY,
        ),
    )


def _sequence(operation: str, needs: Slot, *steps: tuple[str, int, str, dict[str, Any]]) -> list[Command]:
    later = [*(name for name, *_ in steps[1:]), None]
    return [
        Command(name, code, description, operation, needs=needs, then=then, **fields)
        for (name, code, description, fields), then in zip(steps, later, strict=True)
    ]


_SIGNING = _sequence(
    "sign",
    "secret",
    ("begin_signing", 7, "Begins a signature.", {"takes": ("rnd",)}),
    ("randomize", 8, "Hashes a message into the signature's randomizer.", {"streams": True}),
    (
        "digest_to_sign",
        9,
        "Hashes the same message again, and gives the signature's first bytes.",
        {"streams": True, "gives": ("randomizer",), "refusal": Status.MESSAGE_CHANGED},
    ),
    ("sign_piece", 10, "Gives the signature's next piece.", {"gives": ("piece",)}),
)
_VERIFYING = _sequence(
    "verify",
    "public",
    ("begin_verifying", 11, "Takes a signature's first bytes.", {"takes": ("randomizer",)}),
    ("digest_to_verify", 12, "Hashes the signed message.", {"streams": True}),
    ("verify_piece", 13, "Takes the signature's next piece, and gives no verdict.", {"takes": ("piece",)}),
    ("verify", 14, "Says whether the signature is valid.", {"refusal": Status.BAD_SIGNATURE}),
)


class Family(NamedTuple):
    operations: tuple[str, ...]
    commands: tuple[Command, ...]
    measured: tuple[str, ...]
    """The commands whose cycles add up to a row's."""


FAMILIES = {
    "kem": Family(
        ("keygen", "enc", "dec"),
        (
            *_key_commands("enc", "dec"),
            Command("enc", 7, "Encapsulates to the public key.", "enc", ("coins",), ("ct", "ss"), "public"),
            Command("dec", 8, "Decapsulates with the secret key.", "dec", ("ct",), ("ss",), "secret"),
        ),
        ("keygen", "load_public_key", "enc", "dec"),
    ),
    "signature": Family(
        ("keygen", "sign", "verify"),
        (
            *_key_commands("verify", "sign"),
            Command(
                "mu_to_sign",
                7,
                "Hashes a message with the secret key's tr.",
                "sign",
                (),
                ("mu",),
                "secret",
                streams=True,
            ),
            Command("sign", 8, "Signs mu with the secret key.", "sign", ("mu", "rnd"), ("sig",), "secret"),
            Command(
                "mu_to_verify",
                9,
                "Hashes a message with the public key's tr.",
                "verify",
                (),
                ("mu",),
                "public",
                streams=True,
            ),
            Command(
                "verify",
                10,
                "Verifies a signature of mu with the public key.",
                "verify",
                ("mu", "sig"),
                (),
                "public",
                refusal=Status.BAD_SIGNATURE,
            ),
        ),
        ("keygen", "mu_to_sign", "sign", "load_public_key", "mu_to_verify", "verify"),
    ),
    "signature_in_pieces": Family(
        ("keygen", "sign", "verify"),
        (*_key_commands("verify", "sign"), *_SIGNING, *_VERIFYING),
        ("keygen", *(each.name for each in _SIGNING), "load_public_key", *(each.name for each in _VERIFYING)),
    ),
}


@dataclass(frozen=True)
class Level:
    param_set: str
    number: int
    """NIST's security category, by which a request names it."""
    sizes: Mapping[str, Mapping[str, int]]
    """By operation, the bytes of each argument."""
    pieces: tuple[int, ...] = ()
    """The bytes of each, if a signature is its randomizer and then pieces. As a field, the longest counts."""

    def size(self, field: str) -> int:
        """Of a key, a ciphertext or a signature."""
        return next(sizes[field] for sizes in self.sizes.values() if field in sizes)

    def request(self, command: Command) -> dict[str, int]:
        """The bytes of each field, in their order. Nothing lies between them."""
        return self._fields(command, command.takes)

    def response(self, command: Command) -> dict[str, int]:
        return self._fields(command, command.gives)

    def _fields(self, command: Command, names: tuple[str, ...]) -> dict[str, int]:
        sizes = {"mu": MU_BYTES, **self.sizes.get(command.operation or "", {})}
        if self.pieces:
            sizes |= {"randomizer": self.size("sig") - sum(self.pieces), "piece": max(self.pieces)}
        return {name: sizes[name] for name in names if name in sizes}


@dataclass(frozen=True)
class Service:
    """The memory `key` holds the secret key, the public key's hash, the public key, and then the session."""

    family: str
    operations: tuple[str, ...]
    """Those that it serves."""
    levels: tuple[Level, ...]
    key_hash: str
    """hashlib's name for the hash of a public key, which is that of a message too."""
    key_hash_bytes: int
    key_hash_at: int
    """In a secret key, if messages are hashed with it."""
    session_bytes: int = 0
    """Of what one command of a sequence leaves for the next, with its `ORDER_BYTES`."""

    @property
    def commands(self) -> dict[str, Command]:
        every = FAMILIES[self.family].commands
        return {each.name: each for each in every if each.operation in (None, *self.operations)}

    def command(self, code: int) -> Command | None:
        return next((each for each in self.commands.values() if each.code == code), None)

    @property
    def measured(self) -> tuple[str, ...]:
        """A name for each call."""
        commands, pieces = self.commands, len(self.measured_level.pieces)
        names = (name for name in FAMILIES[self.family].measured if name in commands)
        return tuple(name for name in names for _ in range(pieces if commands[name].has_piece else 1))

    @property
    def measured_level(self) -> Level:
        return self.levels[len(self.levels) // 2]

    @property
    def streams(self) -> bool:
        return any(each.streams for each in self.commands.values())

    @property
    def public_at(self) -> int:
        """Where the public slot begins, which is the size of the secret one."""
        return self._largest("secret", "sk")

    @property
    def session_at(self) -> int:
        largest = self._largest("public", "pk")
        return self.public_at + largest + self.key_hash_bytes * bool(largest)

    @property
    def key_bytes(self) -> int:
        return self.session_at + self.session_bytes

    @property
    def data_bytes(self) -> int:
        """A message's next part arrives in one half while the core reads the other."""
        packets = (
            sum(fields.values())
            for level in self.levels
            for each in self.commands.values()
            for fields in (level.request(each), level.response(each))
        )
        return -(-max(*packets, 2 * HALF_BYTES * self.streams) // 8) * 8

    def sequence(self, operation: str) -> list[Command]:
        """The operation's commands in their order, if the core enforces one."""
        own = (each for each in self.commands.values() if each.operation == operation)
        return [each for each in own if each.then or self.waits(each)]

    def waits(self, command: Command | None) -> bool:
        """Whether it is served only in its turn."""
        return any(command and each.then == command.name for each in FAMILIES[self.family].commands)

    def part_bytes(self, part: Part) -> int:
        """Just so many if it has a later one, and else at most. The first is hashed after the key's hash."""
        return PART_BYTES - self.key_hash_bytes * (not part & Part.HAS_EARLIER)

    def parts(self, message: bytes) -> list[tuple[Part, bytes]]:
        starts = [0, *range(self.part_bytes(Part.WHOLE), len(message), PART_BYTES)]
        return [
            (Part((start > 0) | (end < len(message)) << 1), message[start:end])
            for start, end in zip(starts, [*starts[1:], len(message)], strict=True)
        ]

    def _largest(self, slot: Slot, field: str) -> int:
        is_used = any(each.fills == slot for each in self.commands.values())
        return max(level.size(field) for level in self.levels) * is_used
