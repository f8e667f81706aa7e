"""The one variant that a command means by --variant, --set and --from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dse.build.candidate import Candidate
from dse.config import Config
from dse.designs import BASELINE, Design, Value, Variant, value_text
from dse.errors import DseError, InputError, unknown_choice
from dse.reading.spelling import find_name
from dse.results import variant_ids
from dse.results.metrics import describe_settings, settings_cell
from dse.results.past_sweeps import PastSweep, named_sweeps, sweeps_at

KNEE = "knee"
_ID = re.compile(r"v[0-9a-f]{10}")


def _single_settings(text: str, design: Design) -> Iterator[str]:
    """A comma that is followed by `NAME=` starts the next, unless it is part of the switch's value."""
    pieces = re.split(r",(?=[^,=]+=)", text)
    while pieces:
        name, _, first = pieces[0].partition("=")
        switch = find_name(name.strip(), design.switches)
        values = {value_text(value).lower() for value in design.switches[switch].values} if switch else set()
        counts = range(len(pieces), 1, -1)
        count = next(
            (each for each in counts if ",".join([first, *pieces[1:each]]).strip().lower() in values), 1
        )
        yield ",".join(pieces[:count])
        pieces = pieces[count:]


def parse_settings(texts: Iterable[str] | None, design: Design) -> dict[str, Value]:
    """Reads each `SWITCH=VALUE` of --set. Commas may join several."""
    values: dict[str, Value] = {}
    for setting in (part for text in texts or () for part in _single_settings(text, design)):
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
    """A preset's name, a variant's id, or `knee`."""
    switches: Mapping[str, Value] = field(default_factory=dict)
    folder: Path | None = None
    """A sweep, one of its files or a folder of sweeps, in which to look the id or the knee up."""
    flag: str = "--variant"
    """What gave the name."""

    def resolve(self, config: Config, operation: str, notify: Callable[[str], None]) -> Candidate:
        return self.resolve_each(config, [operation], notify)[0]

    def resolve_each(
        self, config: Config, operations: Iterable[str], notify: Callable[[str], None]
    ) -> list[Candidate]:
        design, identity = config.design, self.name.strip().lower()
        overrides = design.values(self.switches, "--set")
        is_preset = bool(find_name(self.name, design.presets))
        is_id = bool(_ID.fullmatch(identity)) and not is_preset
        if not (is_preset or is_id or identity == KNEE):
            raise unknown_choice("preset", self.name, dict.fromkeys([*design.presets, KNEE]), self.flag)

        def leave_out(path: Path, error: DseError) -> None:
            notify(f"{path} is left out: {error}")

        if self.folder:
            sweeps = named_sweeps(self.folder, design.name, leave_out)
        else:
            sweeps = [] if is_preset else sweeps_at([config.sweep_folder()], leave_out)
        candidates = []
        for operation in map(config.operation, operations):
            if is_id:
                values, own_clock = self._look_up(config, identity, sweeps), None
            elif not is_preset:
                values, own_clock = self._knee(config, operation, sweeps, notify)
            else:
                preset = config.preset(operation, self.name)
                values = preset.values(config.param_set, operation)
                own_clock = preset.clock_ns(config.param_set, operation)
            origin = design.preset(self.name).where if is_preset else identity
            where = "--set" if overrides else origin
            variant = config.space(operation).variant(values | overrides, where)
            clock_ns = own_clock if config.preset_clocks and own_clock else config.clocks_ns[0]
            candidates.append(Candidate(variant, clock_ns))
        variants: list[Variant] = [candidate.variant for candidate in candidates]
        for name in overrides:
            if not any(name in variant.applied for variant in variants):
                notify(f"--set {name} has no effect: the switch is idle here. See 'pqc-dse switches'.")
        if is_id and not overrides and all(variant.id != identity for variant in variants):
            notify(f"{identity} is {variants[0].id} for {variants[0].operation}, as some switches are idle.")
        return candidates

    def _knee(
        self, config: Config, operation: str, sweeps: list[PastSweep], notify: Callable[[str], None]
    ) -> tuple[dict[str, Value], float]:
        """Its switches and its target clock."""
        from dse.results import edits
        from dse.results.knee import knee  # pandas is slow to import.
        from dse.results.table import load

        source = self.folder or config.sweep_folder()
        if not sweeps:
            raise InputError(
                f"{self.flag} {KNEE} needs a sweep, and {source} holds none. "
                "Run one, or name one with --from DIR."
            )
        own = [each for each in sweeps if (config.design.name, config.param_set) in each.subjects]
        if not own:
            held = ", ".join(sorted({" ".join(subject) for each in sweeps for subject in each.subjects}))
            raise InputError(
                f"{source} holds a sweep of {held}, not of "
                f"{config.design.name} {config.param_set}. Name this config's sweep with --from DIR."
            )
        knees = []
        for sweep in own:
            table, edited = edits.reviewed(load(sweep.path), sweep.path)
            table = table[(table["design"] == config.design.name) & (table["param_set"] == config.param_set)]
            if (found := knee(table, operation)) is not None:
                knees.append((sweep, found, edited))
        if not knees:
            raise InputError(
                f"{source} has no front of {operation}, and so no knee. "
                "Sweep it, or choose another --operation."
            )
        if len(knees) > 1:
            raise InputError(
                f"{source} holds {len(knees)} sweeps with a knee of {operation}. "
                f"Name one with --from: {', '.join(str(sweep.path) for sweep, _, _ in knees)}."
            )
        ((sweep, row, edited),) = knees
        folder = sweep.path
        notify(
            f"The knee of {operation} in {folder} is {row['variant']}, by {row['backend']} at {row['stage']}."
        )
        if edited:
            notify(edited)
        if row["part"] != config.part.name:
            notify(f"It was found for {row['part']}, not for {config.part.name}. Add --part to keep to that.")
        cells = row["settings"], settings_cell(config.instance.changed_settings)
        then, now = (describe_settings([cell]) or "the defaults" for cell in cells)
        if then != now:
            notify(f"It was found with other settings: {then}, not {now}. Its figures there do not apply.")
        return self._look_up(config, row["variant"], [sweep]), float(row["target_clock_ns"])

    def _look_up(self, config: Config, identity: str, sweeps: list[PastSweep]) -> dict[str, Value]:
        design = config.design.name
        for sweep in sweeps:
            if sweep.is_of(design) and (found := sweep.switches(config.design, identity)) is not None:
                return found
        found = variant_ids.find_in_cache(design, identity)
        if found is None:
            searched = f"neither in {self.folder} nor in the cache" if self.folder else "not in the cache"
            raise InputError(
                f"the variant {identity} of {design} is {searched}. "
                "Name the sweep that built it with --from DIR."
            )
        return found
