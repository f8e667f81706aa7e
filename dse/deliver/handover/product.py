"""The facts of one core of commands, from which each of its files is made."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from dse.kernel import Case, Kernel
from dse.service import Command, Level, Service, Status
from dse.verify.oracles.base import Oracle
from dse.verify.oracles.nist import NistOracle
from dse.verify.oracles.served import ServedOracle
from dse.verify.oracles.served_level import ServedLevel
from dse.verify.vector_files import HASH_ARC, PREHASHES, digest_of
from dse.wrapper.session import Request, session

SUPPORT = Path(__file__).with_name("support")
MESSAGE = "message"
"""The last field of a command that streams."""
VARYING = "piece"
"""A field that may be shorter than its size."""
DIGEST_BYTES = {name: len(digest_of(name, b"")) for name in PREHASHES}
IDENTIFIERS = {name: HASH_ARC + bytes([number]) for number, name in enumerate(PREHASHES, 1)}
_RANDOM_FIELDS = ("coins", "rnd")


def identifier(text: str) -> str:
    """For C, and for the names of files and packages."""
    name = re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")
    return name if name[:1].isalpha() and name not in ("api", "pqc_core") else f"core_{name}"


@dataclass(frozen=True)
class Product:
    param_set: str
    kernel: Kernel
    service: Service
    oracle: ServedOracle

    @property
    def name(self) -> str:
        return identifier(self.param_set)

    def draws(self, level: Level, command: Command) -> dict[str, list[int]]:
        """For a random field, the bytes of each call of randombytes."""
        oracle = self.oracle.levels[self.service.levels.index(level)].oracle
        calls = oracle.calls.get(command.operation or "") if isinstance(oracle, NistOracle) else None
        return {
            name: calls or [size] for name, size in level.request(command).items() if name in _RANDOM_FIELDS
        }

    def requests(self, choose: Callable[[Oracle, str], Iterable[Case]]) -> list[Request]:
        """For the chosen cases of each operation at each level, and for the commands that those leave out."""
        return [request for level in self.oracle.levels for request in self._requests(level, choose)]

    def _requests(self, level: ServedLevel, choose: Callable[[Oracle, str], Iterable[Case]]) -> list[Request]:
        calls = [
            call for name in self.service.operations for call in level.calls(name, choose(level.oracle, name))
        ]
        calls += (
            each
            for each in level.key_handling(thorough=False)
            if (each.returns or 0) & 0xFF in (Status.OK, Status.SEALED)
        )
        return session(self.service, calls, is_whole=True)

    @cached_property
    def known_answers(self) -> list[Request]:
        """Of both drivers' self-tests. The last corner case is an altered ciphertext or signature."""
        return self.requests(
            lambda oracle, name: [*oracle.samples(name, 1), *oracle.corner_cases(name, thorough=False)[-1:]]
        )
