"""FPGA parts: the bundled table, and any spelling of a name."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from dse.errors import InputError, unknown_choice

DEFAULT_PART = "xcku5p-ffvb676-2-e"
RESOURCES = ("lut", "ff", "dsp", "bram_18k", "uram")


@dataclass(frozen=True)
class Part:
    name: str
    family: str
    """`xc7` or `xcup`."""
    timing: str
    """A key of `dse.hls.delays.DELAY_TABLES`."""
    lut: int
    ff: int
    dsp: int
    bram_18k: int
    uram: int


@cache
def bundled_parts() -> dict[str, Part]:
    table = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return {name: Part(name=name, **fields) for name, fields in table.items()}


def _squeezed(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower()).removeprefix("xc")


def _ordering_code(part: Part) -> str:
    """As on the chip: `XC7A200T-2FBG676C`. A 7-series name has no temperature grade, so any matches."""
    device, package, speed, *temperature = part.name.split("-")
    return _squeezed(device + speed + package) + "".join(temperature or "[cei]?")


def find_part(name: str, where: str = "") -> Part:
    """The bundled part that `name` spells, whole or by a prefix that only one part has."""
    wanted = _squeezed(name)
    matches = [part for part in bundled_parts().values() if _squeezed(part.name).startswith(wanted)]
    matches += [part for part in bundled_parts().values() if re.fullmatch(_ordering_code(part), wanted)]
    if len(matches) != 1 or len(wanted) < 3:
        raise InputError(
            f"{unknown_choice('part', name, bundled_parts(), where)} Or describe yours in the config, as in "
            "part: {name: xc7a35t-cpg236-1, like: xc7a200t, lut: 20800, ff: 41600, dsp: 90, bram_18k: 100}"
        )
    return matches[0]
