"""A kernel: one operation of one variant, as plain values that any backend on any machine can build."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from dse.csource.pragmas import find_pragmas
from dse.service import Service

Direction = Literal["in", "out", "inout"]
_PROMISE = re.compile(r"\b(?:dependence|skip_exit_check)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Argument:
    """One argument of the top function. `ctype` is a `stdint.h` name; a scalar has no `length`."""

    name: str
    ctype: str
    length: int | None
    direction: Direction

    @property
    def element_bytes(self) -> int:
        return int(self.ctype.removeprefix("u").removeprefix("int").removesuffix("_t")) // 8

    @property
    def size_bytes(self) -> int:
        return self.element_bytes * (self.length or 1)


@dataclass(frozen=True)
class Case:
    """One call of the top function. Values are little-endian bytes, scalars included.

    A short input is padded with zeros. Only the given bytes of an expected output are compared, an
    output that is absent is not compared, and neither is a `returns` of None.
    """

    name: str
    inputs: Mapping[str, bytes]
    expected: Mapping[str, bytes]
    returns: int | None = None

    def number(self, argument: str) -> int:
        """An unsigned scalar input."""
        return int.from_bytes(self.inputs.get(argument, b""), "little")


class Secret(NamedTuple):
    """The bytes of an argument from `start` up to `end`."""

    argument: str
    start: int
    end: int


@dataclass(frozen=True)
class CommandCase(Case):
    """Of a core that serves commands, whose arguments hold other things for each."""

    secrets: tuple[Secret, ...] = ()


@dataclass(frozen=True)
class Blackbox:
    """A function of the sources whose hardware is the Verilog module of its name. The C is its model."""

    function: str
    verilog: str
    latency: int
    arguments: tuple[Argument, ...]
    ports: tuple[int, ...]
    """For each argument, its memory ports."""
    return_type: str
    resources: Mapping[str, int]
    """As declared."""


@dataclass(frozen=True)
class Kernel:
    top: str
    sources: Mapping[str, str]
    """File name to text. `.c` and `.cpp` files are compiled; the rest are there to be included."""
    arguments: tuple[Argument, ...]
    return_type: str = "int"
    """`int`, `void` or a `stdint.h` name."""
    gate: tuple[Case, ...] = ()
    """The known answers that the C, and the RTL, must give."""
    workload: tuple[Case, ...] = ()
    """The fixed inputs over which cycles are averaged."""
    constant_time: tuple[tuple[Case, ...], ...] = ()
    """Groups of cases that differ in secrets alone: within a group the cycles must be equal. The first
    varies the `secrets`, if there are any."""
    secrets: tuple[Secret, ...] = ()
    """None of these may decide a cycle."""
    auto_pipeline: bool = False
    vitis_only: tuple[str, ...] = ()
    """Why the built-in flow cannot take this kernel, if it cannot."""
    blackboxes: tuple[Blackbox, ...] = ()
    wipes: tuple[tuple[Case, ...], ...] = ()
    """Groups of cases that differ in secrets alone: within a group the RTL must leave the same state."""
    service: Service | None = None
    """If it serves commands. Then the workload is rounds of the measured ones."""
    extra_seconds: int = 0
    """What a call of the C may take beyond the usual second."""
    header_lines: Mapping[int, str] = field(default_factory=dict)
    """For each line of a rendered source that a design's own header gave, its file and line there."""

    @property
    def round_calls(self) -> int:
        return len(self.service.measured) if self.service else 1

    def round_cycles(self, cycles: Sequence[int]) -> list[int]:
        """From the cycles of the workload's cases, those whose mean a row gives."""
        count = self.round_calls
        return [sum(cycles[start : start + count]) for start in range(0, len(cycles), count)]

    def secrets_of(self, case: Case) -> tuple[Secret, ...]:
        return case.secrets if isinstance(case, CommandCase) else self.secrets

    def located(self, message: str) -> str:
        """With the user's header in the place of the rendered C, wherever that is where a line came from."""
        for name in self.sources if self.header_lines else ():
            place = re.compile(rf"(?<![\w./]){re.escape(name)}:(\d+)")
            message = place.sub(lambda found: self.header_lines.get(int(found[1]), found[0]), message)
        return message

    @property
    def timed_cases(self) -> tuple[Case, ...]:
        """The workload, or what stands in for one that is not given."""
        return self.workload or self.gate or (Case("zeros", {}, {}),)

    @property
    def makes_claims(self) -> bool:
        """Whether it has secrets to keep out of its timing, or a pragma that promises something."""
        return bool(self.secrets) or any(map(_PROMISE.search, self.sources.values()))

    @property
    def public(self) -> tuple[str, ...]:
        """Where the C declares a value public though it comes from the `secrets`, and why."""
        found = []
        for name, text in self.sources.items() if self.secrets else ():
            for pragma in find_pragmas(text, "PUBLIC", tool="DSE"):
                line, why = text.count("\n", 0, pragma.start) + 1, text[pragma.end :].partition("\n")[0]
                why = why.strip()[2:].removesuffix("*/").strip()
                found.append(": ".join(filter(None, (f"{name}:{line}", pragma.rest.strip(), why))))
        return tuple(found)

    @property
    def same_time_groups(self) -> tuple[tuple[Case, ...], ...]:
        """Other secrets give other `public` values, which may take other cycles."""
        return self.constant_time[1:] if self.public else self.constant_time
