"""The limits past which the compiler refuses a program."""

from __future__ import annotations

from dse.csource.errors import CompileError, Location

MAX_UNROLLED_TRIPS = 4096
MAX_UNROLLED_STEPS = 400_000
"""Operations, statements and variables of one function after inlining and unrolling."""
MAX_CALL_DEPTH = 64
MAX_PARTS = 4096
MAX_ELEMENTS = 1 << 22


def too_deep(where: Location, function: str) -> CompileError:
    return CompileError(
        where,
        f"the recursion of '{function}' does not end within {MAX_CALL_DEPTH} calls at compile time. "
        "Give it a depth that constants decide, or write it as a loop.",
    )
