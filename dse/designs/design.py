"""A design as its manifest describes it, before a parameter set is chosen."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dse.designs.expressions import Expression
from dse.designs.presets import Preset
from dse.designs.retired import Retired
from dse.designs.switches import Switch, Value, value_text
from dse.kernel import Direction
from dse.reading.spelling import match_name, match_operation, problem
from dse.reading.text import user_path
from dse.reading.yaml_file import Node

Interval = tuple[Expression, Expression]


@dataclass(frozen=True)
class ArgumentSpec:
    name: str
    ctype: str
    length: Expression | None
    direction: Direction
    range: Interval | None
    secret: bool | tuple[Interval, ...]


@dataclass(frozen=True)
class ServiceSpec:
    """The fields of a `Service` that the other operations do not give."""

    family: str
    level: Expression
    key_hash: str
    key_hash_bytes: Expression
    key_hash_at: Expression
    session_bytes: Expression
    pieces: tuple[Interval, ...]
    """Runs of a signature's pieces: how many, and the bytes of each."""
    switches: Mapping[str, str]
    """Those that it is built with, and no search may change."""


@dataclass(frozen=True)
class Operation:
    name: str
    top: str
    template: str
    return_type: str
    arguments: tuple[ArgumentSpec, ...]
    constant_time: Expression | None
    wipes: Expression | None
    where: str
    serves: ServiceSpec | None = None
    seconds: Expression | None = None


@dataclass(frozen=True)
class BlackboxSpec:
    function: str
    verilog: tuple[Path, ...]
    latency: Expression
    arguments: tuple[ArgumentSpec, ...]
    ports: tuple[int, ...]
    return_type: str
    resources: Mapping[str, Expression]
    when: Expression | None
    where: str


@dataclass(frozen=True)
class Setting:
    description: str
    default: int
    lowest: int
    highest: int


@dataclass(frozen=True)
class OracleSpec:
    kind: str
    model: Path | None
    digests: Path | None
    randombytes: Mapping[str, tuple[Expression, ...]]
    where: str
    answers: Path | None = None


@dataclass(frozen=True)
class Design:
    name: str
    description: str
    language: str
    folders: tuple[Path, ...]
    """Where its files are sought: its own folder, those that it extends, then the bundled templates."""
    param_sets: Mapping[str, Mapping[str, Any]]
    default_param_set: str
    settings: Mapping[str, Setting]
    derived: Mapping[str, Expression]
    helpers: tuple[Path, ...]
    operations: Mapping[str, Operation]
    switches: Mapping[str, Switch]
    """Each comes after those that it depends on."""
    presets: Mapping[str, Preset]
    oracle: OracleSpec
    blackboxes: tuple[BlackboxSpec, ...] = ()
    retired: Retired = field(default_factory=Retired)
    joined_sets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The parameter sets that choose among others at run time. Each has the constants of its last."""

    @property
    def folder(self) -> Path:
        return self.folders[0]

    @property
    def highest_settings(self) -> dict[str, int]:
        return {name: setting.highest for name, setting in self.settings.items()}

    def operation(self, spelt: str) -> Operation:
        return self.operations[match_operation(spelt, self.operations)]

    def fixed(self, operation: str) -> dict[str, Value]:
        spec = self.operations[operation]
        return self.values(spec.serves.switches, spec.where) if spec.serves else {}

    def switch(self, spelt: str, where: str = "") -> Switch:
        self.retired.refuse(spelt, None, where)
        return self.switches[match_name("switch", spelt, self.switches, where)]

    def values(self, spelt: Mapping[str, Value], where: str = "") -> dict[str, Value]:
        """Switches and their values, from any spelling."""
        values = {}
        for name, value in spelt.items():
            self.retired.refuse(name, value_text(value), where)
            switch = self.switch(name, where)
            values[switch.name] = switch.parse(value, where)
        return values

    def preset(self, spelt: str, where: str = "") -> Preset:
        return self.presets[match_name("preset", spelt, self.presets, where)]


def find_file(node: Node, folders: Sequence[Path]) -> Path:
    name = node.text()
    for folder in folders:
        if (path := user_path(name, folder, node.where)).is_file():
            return path
    raise problem(node.where, f"there is no file '{name}' in {' or '.join(map(str, folders))}.")
