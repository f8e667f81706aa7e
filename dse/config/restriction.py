"""Configs for a search that may use directives alone, or start from only some presets."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from dse.config.model import Config
from dse.designs import Preset, value_text
from dse.errors import InputError


def directives_only(config: Config) -> Config:
    """With every code switch pinned to its default, so that all variants have the baseline's C."""
    pins = {name: (each.default,) for name, each in config.design.switches.items() if each.kind == "code"}
    for name, (default,) in pins.items():
        if default not in config.switches.get(name, (default,)):
            raise InputError(
                f"a search of directives alone keeps the code switch {name} at {value_text(default)}, "
                f"which the config's 'switches' rule out. Remove {name} there, or add that value."
            )
    restricted = replace(config, switches={**config.switches, **pins})
    for operation in config.operations:
        if not restricted.space(operation).count():
            raise InputError(
                f"the config's 'switches' leave {operation} no variant of directives alone: with the "
                "baseline's code, their values break a switch's 'allow' rule. Widen them."
            )
    return restricted


def seeded_with(config: Config, presets: Iterable[Preset]) -> Config:
    """As if the design had no other presets. `baseline` must be among them."""
    design = replace(config.design, presets={preset.name: preset for preset in presets})
    return replace(config, instance=replace(config.instance, design=design))


def without_code_presets(config: Config) -> Config:
    """Less the presets that set a code switch in every operation, which a search of directives cannot use."""

    def sets_code(preset: str, operation: str) -> bool:
        changed = config.variant(operation, preset).changed
        return any(config.design.switches[name].kind == "code" for name in changed)

    presets = config.design.presets
    kept = [
        name
        for name in presets
        if not all(sets_code(name, each) for each in config.instance.usual_operations)
    ]
    return seeded_with(config, [presets[name] for name in kept])
