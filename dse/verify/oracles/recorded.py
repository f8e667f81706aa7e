"""Answers that `pqc-dse import` took from the user's untouched code, and the file that holds them."""

from __future__ import annotations

import gzip
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from dse.errors import InputError
from dse.kernel import Case
from dse.reading.spelling import problem
from dse.verify.oracles.base import Oracle

_FORMAT = 1
_GROUPS = ("samples", "gate", "full", "same_time")


@dataclass
class Recorded:
    """One operation's cases."""

    samples: list[Case]
    gate: list[Case] = field(default_factory=list)
    """Tampered or extreme inputs."""
    full: list[Case] = field(default_factory=list)
    """More of them, for the full check alone."""
    same_time: list[Case] = field(default_factory=list)
    """Their public inputs differ from the first sample's in ways that must not show."""
    workload: int | None = None
    """The samples over which cycles are averaged, if not the usual number."""


def answers_file(operations: Mapping[str, Recorded], source: str) -> bytes:
    """A value is stored once, since most keys are in several cases."""
    values: dict[bytes, int] = {}

    def plain(case: Case) -> list[object]:
        parts = (
            {name: values.setdefault(value, len(values)) for name, value in each.items()}
            for each in (case.inputs, case.expected)
        )
        return [case.name, *parts, case.returns]

    cases = {
        name: {
            "workload": each.workload,
            **{group: list(map(plain, getattr(each, group))) for group in _GROUPS},
        }
        for name, each in operations.items()
    }
    content = {
        "format": _FORMAT,
        "source": source,
        "operations": cases,
        "values": [each.hex() for each in values],
    }
    return gzip.compress(json.dumps(content).encode(), compresslevel=4, mtime=0)


def _read(path: Path) -> tuple[dict[str, Recorded], str]:
    try:
        content = json.loads(gzip.decompress(path.read_bytes()))
        if content["format"] != _FORMAT:
            raise InputError(f"{path} has format {content['format']}, which needs a later pqc-dse. Upgrade.")
        values = [bytes.fromhex(each) for each in content["values"]]

        def case(name: str, inputs: dict[str, int], expected: dict[str, int], returns: int | None) -> Case:
            given, wanted = ({key: values[at] for key, at in each.items()} for each in (inputs, expected))
            return Case(name, given, wanted, returns)

        return {
            name: Recorded(
                **{group: [case(*one) for one in each[group]] for group in _GROUPS}, workload=each["workload"]
            )
            for name, each in content["operations"].items()
        }, str(content["source"])
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{path} is damaged. Import the C into a new folder, and copy that file here."
        ) from None


class RecordedOracle(Oracle):
    @cached_property
    def _content(self) -> tuple[dict[str, Recorded], str]:
        assert self.spec.answers is not None
        return _read(self.spec.answers)

    def _of(self, operation: str) -> Recorded:
        if operation not in self._content[0]:
            raise problem(
                self.spec.where, f"{self.spec.answers} has no answers for {operation}. Import it too."
            )
        return self._content[0][operation]

    def description(self) -> str:
        return self._content[1]

    def samples(self, operation: str, count: int) -> list[Case]:
        return self._of(operation).samples[:count]

    def corner_cases(self, operation: str, thorough: bool) -> list[Case]:
        recorded = self._of(operation)
        return recorded.gate + recorded.full * thorough

    def same_time_as_first(self, operation: str) -> list[Case]:
        return self._of(operation).same_time

    def workload_size(self, operation: str) -> int:
        return self._of(operation).workload or super().workload_size(operation)
