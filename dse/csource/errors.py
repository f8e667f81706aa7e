"""Places in C, and the error that names them."""

from __future__ import annotations

from typing import NamedTuple


class Location(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class CompileError(Exception):
    """The program is outside the subset that can be made hardware."""

    def __init__(self, where: Location | None, reason: str) -> None:
        super().__init__(f"{where}: {reason}" if where else reason)
