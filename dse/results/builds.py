"""What a sweep stores: measurements as the backends gave them, and the context to read them in."""

from __future__ import annotations

from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from dse.designs import Value
from dse.measurements import StageResult, Traffic
from dse.parts import Part


class Point(NamedTuple):
    """What `--trials` counts within an operation."""

    variant: str
    clock_ns: float


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Build(_Stored):
    """One variant at one clock on one backend, through every stage that it reached."""

    operation: str
    variant: str
    switches: dict[str, Value]
    """The values of the switches that apply."""
    settings: dict[str, int] = {}
    """The design's settings that are not at their defaults."""
    part: Part
    target_clock_ns: float
    backend: str
    backend_version: str
    source_hash: str
    """Of the rendered C and the vectors."""
    code_hash: str = ""
    """Of the rendered C alone, which can be checked again without running the oracle."""
    design_hash: str = ""
    """Of a bundled design when `source_hash` was last checked: while it holds, nothing is rendered again."""
    traffic: Traffic | None = None
    results: tuple[StageResult, ...] = ()
    fully_verified: bool = False
    full_hash: str = ""
    """Of the cases on which the full check gave its verdict, if it has given one."""
    confirmation: str | None = None
    """The last request for later stages that was carried out."""
    fmax_from_ns: float | None = None
    """Where an Fmax search chose this target: the clock from which that search set out."""
    stale: str | None = None
    """Why the results no longer describe the sweep, if they do not."""
    check_failure: str | None = Field(default=None, exclude=True)
    """Why the last request could not make the full check. It is told to the user, and not stored."""

    @property
    def point(self) -> Point:
        return Point(self.variant, self.target_clock_ns)

    @property
    def key(self) -> tuple[str, str, float, str, str, str, str]:
        """A record holds one build per key."""
        return (
            self.operation,
            self.variant,
            self.target_clock_ns,
            self.part.name,
            self.backend,
            self.backend_version,
            self.source_hash,
        )

    @property
    def wrong(self) -> bool:
        return any(result.status == "wrong" for result in self.results)

    def without_modules(self) -> Build:
        results = tuple(result.model_copy(update={"modules": ()}) for result in self.results)
        return self.model_copy(update={"results": results})


class NamedPoint(_Stored):
    """A preset, resolved for one operation."""

    name: str
    operation: str
    variant: str
    clock_ns: float | None = None


class Context(_Stored):
    """The last sweep's config, from which area, feasibility and preset names are derived."""

    design: str
    param_set: str
    backend: str
    area_metric: str
    limits: dict[str, int]
    """Of every resource, and of the throughput if the config has one."""
    switches: tuple[str, ...]
    presets: tuple[NamedPoint, ...] = ()
