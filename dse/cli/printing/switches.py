"""A design's switches, for people and for scripts."""

from __future__ import annotations

import textwrap
from typing import Any

from rich.console import Console

from dse.config import Config
from dse.designs import BASELINE, Space, value_text
from dse.designs.switches import Switch


def _switches(config: Config) -> list[Switch]:
    """A core of commands fixes some switches, which leaves many others idle in every variant."""
    if not all(map(config.design.fixed, config.operations)):
        return list(config.design.switches.values())
    spaces = [Space(config.instance, name) for name in config.operations]
    return [
        switch
        for switch in config.design.switches.values()
        if any(
            switch in space.switches
            and switch.name not in config.design.fixed(space.operation)
            and space.requiring(switch, switch.values).count()
            for space in spaces
        )
    ]


def describe_switches(config: Config) -> list[dict[str, Any]]:
    return [
        {
            "name": switch.name,
            "kind": switch.kind,
            "values": list(switch.values),
            "description": switch.description,
            "default": switch.default,
            "operations": list(switch.operations),
            "when": switch.when.text if switch.when else None,
            "allow": switch.allow.text if switch.allow else None,
            "vitis_only": list(switch.vitis_only),
            "searched": list(config.switches.get(switch.name, switch.values)),
        }
        for switch in _switches(config)
    ]


def print_switches(out: Console, config: Config) -> None:
    def indented(text: str) -> None:
        out.print(textwrap.indent(textwrap.fill(text, max(out.width, 40) - 4), "    "))

    for switch in _switches(config):
        values = (value_text(value) + "*" * (value == switch.default) for value in switch.values)
        out.print(switch.name, style="bold", end="")
        out.print(f" = {' | '.join(values)}    ({switch.kind}; {', '.join(switch.operations)})")
        indented(switch.description)
        remarks = {
            "Applies when": switch.when and switch.when.text,
            "Allows": switch.allow and switch.allow.text,
            "Needs Vitis": ", ".join(map(value_text, switch.vitis_only)),
            "This config searches": ", ".join(map(value_text, config.switches.get(switch.name, ()))),
        }
        for label, text in remarks.items():
            if text:
                indented(f"{label}: {text}")
    out.print("\n* is the default, which the baseline has.\n\nPresets")
    presets = {name for each in config.operations for name in config.instance.presets(each)}
    fixed = [config.design.fixed(each) for each in config.operations]
    for preset in config.design.presets.values():
        description = preset.description
        if preset.name == BASELINE and all(fixed):
            settled = " ".join(f"{name}={value_text(value)}" for name, value in fixed[0].items())
            description = f"The defaults above, with {settled}."
        if preset.name in presets:
            indented(f"{preset.name}: {description}".removesuffix(": "))
    if config.design.settings:
        out.print("\nSettings")
    for name, setting in config.design.settings.items():
        indented(f"{name} = {config.instance.settings.get(name, setting.default)}: {setting.description}")
    counts = (f"{name} {config.space(name).count():,}" for name in config.operations)
    out.print(f"\nVariants of {config.param_set}: {'; '.join(counts)}.")
