"""The one variant that a command means by --variant, --set and --from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dse.config import Config
from dse.designs import BASELINE, Value, Variant
from dse.errors import InputError
from dse.reading.spelling import find_name
from dse.search.candidate import Candidate
from dse.search.options import default_folder
from dse.store import variant_ids
from dse.store.record import RECORD_NAME

_ID = re.compile(r"v[0-9a-f]{10}")


def parse_settings(texts: Iterable[str] | None) -> dict[str, Value]:
    """Reads each `SWITCH=VALUE` of --set. Commas may join several."""
    values: dict[str, Value] = {}
    for setting in (part for text in texts or () for part in re.split(r",(?=[^,=]+=)", text)):
        name, equals, value = (word.strip() for word in setting.partition("="))
        if not (name and equals and value):
            raise InputError(
                f"--set takes SWITCH=VALUE, not '{setting}'. 'pqc-dse switches' lists the switches."
            )
        values.pop(name, None)
        values[name] = value
    return values


@dataclass(frozen=True)
class Choice:
    name: str = BASELINE
    """A preset's name or a variant's id."""
    switches: Mapping[str, Value] = field(default_factory=dict)
    folder: Path | None = None
    """A sweep in which to look the id up."""
    preset_clock: bool = True

    def resolve(self, config: Config, operation: str, notify: Callable[[str], None]) -> Candidate:
        return self.resolve_each(config, [operation], notify)[0]

    def resolve_each(
        self, config: Config, operations: Iterable[str], notify: Callable[[str], None]
    ) -> list[Candidate]:
        design, identity = config.design, self.name.strip().lower()
        overrides = {design.switch(name, "--set").name: value for name, value in self.switches.items()}
        is_id = bool(_ID.fullmatch(identity)) and not find_name(self.name, design.presets)
        preset = BASELINE if is_id else design.preset(self.name, "--variant").name
        values = self._look_up(config, identity) if is_id else {}

        candidates = []
        for operation in operations:
            own_clock = config.preset_clock_ns(operation, preset) if self.preset_clock and not is_id else None
            variant = config.variant(operation, preset, values | overrides)
            candidates.append(Candidate(variant, own_clock or config.clocks_ns[0]))
        variants: list[Variant] = [candidate.variant for candidate in candidates]
        for name in overrides:
            if not any(name in variant.applied for variant in variants):
                notify(f"--set {name} has no effect: the switch is idle here. See 'pqc-dse switches'.")
        if is_id and not overrides and all(variant.id != identity for variant in variants):
            notify(f"{identity} is {variants[0].id} for {variants[0].operation}, as some switches are idle.")
        return candidates

    def _look_up(self, config: Config, identity: str) -> dict[str, Value]:
        design, usual = config.design.name, default_folder(config)
        found = variant_ids.find_in_sweep(self.folder, design, identity) if self.folder else None
        if found is None:
            found = variant_ids.find_in_cache(design, identity)
        if found is None and not self.folder and (usual / RECORD_NAME).is_file():
            found = variant_ids.find_in_sweep(usual, design, identity)
        if found is None:
            searched = f"neither in {self.folder} nor in the cache" if self.folder else "not in the cache"
            raise InputError(
                f"the variant {identity} of {design} is {searched}. "
                "Name the sweep that built it with --from DIR."
            )
        return found
