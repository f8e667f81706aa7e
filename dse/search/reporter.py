"""How a sweep tells of its progress."""

from __future__ import annotations

from typing import Protocol


class Reporter(Protocol):
    def notice(self, message: str) -> None: ...

    def searching(self, built: int, planned: int) -> None: ...

    def confirming(self, left: int) -> None: ...
