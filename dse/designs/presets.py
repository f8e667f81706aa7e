"""Presets: named variants, with overrides per operation and parameter set."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dse.designs.retired import Retired
from dse.designs.switches import Switch, Value
from dse.errors import InputError
from dse.reading.spelling import (
    find_name,
    match_operation,
    operation_synonyms,
    parse_clock_ns,
    problem,
    refuse_alike,
)
from dse.reading.yaml_file import NOTHING, Node, read_fields

BASELINE = "baseline"


class _NarrowedOutError(Exception):
    """A base's preset needs a value that this design does not offer, and so is not one of its presets."""


@dataclass(frozen=True)
class _Level:
    param_set: str | None
    operation: str | None
    values: Mapping[str, Value]
    clock_ns: float | None


@dataclass(frozen=True)
class Preset:
    name: str
    description: str
    levels: tuple[_Level, ...] = ()
    """Later ones win."""
    where: str = ""

    @classmethod
    def of_operations(cls, name: str, values: Mapping[str, Mapping[str, Value]]) -> Preset:
        return cls(name, "", tuple(_Level(None, operation, own, None) for operation, own in values.items()))

    def values(self, param_set: str, operation: str) -> dict[str, Value]:
        levels = self._levels(param_set, operation)
        return {name: value for level in levels for name, value in level.values.items()}

    def clock_ns(self, param_set: str, operation: str) -> float | None:
        clocks = [level.clock_ns for level in self._levels(param_set, operation) if level.clock_ns]
        return clocks[-1] if clocks else None

    def _levels(self, param_set: str, operation: str) -> list[_Level]:
        return [
            level
            for level in self.levels
            if level.param_set in (None, param_set) and level.operation in (None, operation)
        ]


@dataclass(frozen=True)
class PresetReader:
    switches: Mapping[str, Switch]
    operations: Sequence[str]
    param_sets: Sequence[str]
    inherited: bool
    """The file is that of a design that this one extends, so it may name what this one lacks."""
    retired: Retired

    def read(self, path: Path | None) -> dict[str, Preset]:
        presets = {BASELINE: Preset(BASELINE, "Every switch at its default.")}
        entries = read_fields(path, "presets").get("presets", NOTHING).entries() if path else {}
        for key, node in entries.items():
            if ";" in key:
                raise node.error("a preset's name cannot hold ';', which joins names in results. Rename it.")
            with suppress(_NarrowedOutError):
                presets[key.lower()] = self._preset(key.lower(), node)
        refuse_alike((name, preset.where) for name, preset in presets.items())
        for level in presets[BASELINE].levels:
            if changed := [
                name for name, value in level.values.items() if value != self.switches[name].default
            ]:
                raise problem(
                    presets[BASELINE].where,
                    f"'baseline' is every switch at its default, but sets {changed[0]}. "
                    "Give it another name.",
                )
        return presets

    def _preset(self, name: str, node: Node) -> Preset:
        fields = node.fields("description", "switches", "clock_ns", "operations", "param_sets")
        levels = list(self._levels(fields, None))
        for param_set, entry in self._named(
            "parameter set", fields.get("param_sets"), self.param_sets
        ).items():
            levels += self._levels(entry.fields("switches", "clock_ns", "operations"), param_set)
        description = fields["description"].text() if "description" in fields else ""
        return Preset(name, description, tuple(levels), node.where)

    def _levels(self, fields: Mapping[str, Node], param_set: str | None) -> Iterator[_Level]:
        yield self._level(fields, param_set, None)
        for operation, entry in self._named("operation", fields.get("operations"), self.operations).items():
            yield self._level(entry.fields("switches", "clock_ns"), param_set, operation)

    def _level(self, fields: Mapping[str, Node], param_set: str | None, operation: str | None) -> _Level:
        entries = self._named(
            "switch", self.retired.values(fields.get("switches", NOTHING)), list(self.switches)
        )
        texts = {name: (node.text(), node.where) for name, node in entries.items()}
        try:
            values = {name: self.switches[name].parse(*given) for name, given in texts.items()}
        except InputError as error:
            if self.inherited:
                raise _NarrowedOutError from error
            raise
        clock = fields.get("clock_ns")
        return _Level(
            param_set, operation, values, parse_clock_ns(clock.text(), clock.where) if clock else None
        )

    def _named(self, kind: str, node: Node | None, names: Sequence[str]) -> dict[str, Node]:
        node = node or NOTHING
        is_operation = kind == "operation"

        def is_known(key: str) -> bool:
            synonyms = operation_synonyms(key) if is_operation else ()
            return any(find_name(each, names) for each in (key, *synonyms))

        if self.inherited:
            node = Node({key: entry for key, entry in node.entries().items() if is_known(key)}, node.where)
        if is_operation:
            return node.matched(lambda key, where: match_operation(key, names, where))
        return node.named(kind, names)
