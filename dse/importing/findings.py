"""What an import has found and offered, as plain values for its report."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from dse.errors import unknown_choice
from dse.importing.analysis.program import Program
from dse.importing.offers import Offers, short
from dse.importing.profile import Profile
from dse.importing.reading.interface import ENTRY_PREFIX, Operation

_SHOWN_FUNCTIONS = 8


@dataclass(frozen=True)
class FunctionShare:
    """Without its callees."""

    function: str
    cycles: float
    area: float
    instances: int


@dataclass(frozen=True)
class OperationFindings:
    cycles: float
    area: float
    """Both are the baseline's, by the built-in compiler at stage hls."""
    functions: list[FunctionShare]
    switches: list[str]
    has_secrets: bool
    leak: str | None


@dataclass(frozen=True)
class LoopFindings:
    function: str
    place: str
    shares: dict[str, float]
    """Of each operation's cycles."""
    switches: list[str]
    reasons: list[str]
    """For what it was not offered."""


@dataclass(frozen=True)
class Findings:
    operations: dict[str, OperationFindings]
    switches: dict[str, str]
    """Their descriptions."""
    loops: list[LoopFindings]
    answers: str = ""
    refused: dict[str, str] = field(default_factory=dict)
    """By operation, why it was left out."""
    left_out: list[str] = field(default_factory=list)
    """Files that define main or randombytes."""

    @property
    def warnings(self) -> list[str]:
        leaks = {name: each.leak for name, each in self.operations.items() if each.leak}
        return [
            *(f"{name} is left out: {reason}" for name, reason in self.refused.items()),
            *(f"{name} is not marked constant time: {leak}." for name, leak in leaks.items()),
        ]

    def loops_at(self, where: str) -> list[LoopFindings]:
        """Those of a function, of a file, or at FILE:LINE."""
        wanted = re.sub(r".*/", "", where.strip())
        found = [
            each
            for each in self.loops
            if wanted in (each.function, short(each.function), each.place, each.place.partition(":")[0])
        ]
        if not found:
            own = (each for each in self.loops if not each.function.startswith(ENTRY_PREFIX))
            known = (each.place if ":" in wanted else short(each.function) for each in own)
            raise unknown_choice("place with a loop", wanted, dict.fromkeys(known), "--explain")
        return found


def _operation(operation: Operation, profile: Profile, offers: Offers, own: Set[str]) -> OperationFindings:
    every = [
        FunctionShare(
            name,
            profile.own_cycles[name] / (profile.cycles or 1),
            profile.own_area[name] / (profile.area or 1),
            profile.instances[name],
        )
        for name in profile.instances
        if name in own
    ]
    largest = sorted(every, key=lambda each: -max(each.cycles, each.area))[:_SHOWN_FUNCTIONS]
    switches = [name for name, offer in offers.switches.items() if operation.name in offer.operations]
    return OperationFindings(
        profile.cycles, profile.area, largest, switches, bool(operation.secrets), profile.leak
    )


def findings(
    program: Program, offers: Offers, profiles: Mapping[str, Profile], operations: Sequence[Operation]
) -> Findings:
    loops = [
        LoopFindings(
            loop.function,
            loop.place,
            {
                name: each.loops[loop.key] / each.cycles
                for name, each in profiles.items()
                if each.loops[loop.key]
            },
            offers.by_loop[loop],
            offers.refusals[loop],
        )
        for loop in program.loops
    ]
    return Findings(
        {
            each.name: _operation(each, profiles[each.name], offers, program.functions.keys())
            for each in operations
        },
        {name: offer.description for name, offer in offers.switches.items()},
        loops,
    )
