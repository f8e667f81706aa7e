"""How a sweep tells of its progress."""

from __future__ import annotations

from typing import Protocol


class Reporter(Protocol):
    def notice(self, message: str) -> None: ...

    def counting(self, things: str) -> None:
        """Start a new count, of those things."""

    def searching(self, built: int, planned: int) -> None: ...

    def confirming(self, left: int) -> None: ...
