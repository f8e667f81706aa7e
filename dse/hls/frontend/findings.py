"""What one lowering of a function finds in its way. It goes on past each, so that it finds them all."""

from __future__ import annotations

from dataclasses import dataclass, field

from dse.csource.errors import CompileError, Location
from dse.csource.syntax import Ast


class TooLarge(CompileError):
    """Past a limit on the work, lowering stops."""


class AlreadyRefused(CompileError):
    """It follows from a statement that was refused, and so is no news."""


@dataclass
class Findings:
    errors: list[CompileError] = field(default_factory=list)
    not_unrollable: dict[Ast, Location] = field(default_factory=dict)
    """Loops and functions that cannot be unrolled or pipelined as asked, with the loop in the way."""

    def note(self, error: CompileError) -> None:
        if not isinstance(error, AlreadyRefused):
            self.errors.append(error)
