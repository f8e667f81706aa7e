"""The arguments and options that several commands take."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from dse.cli import _completion as complete


def _option(
    flag: str,
    metavar: str,
    text: str,
    offers: Callable[..., list[str]] | None = None,
    *,
    show_default: bool = False,
) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        flag, metavar=metavar, help=text, show_default=show_default, autocompletion=offers
    )
    return option


Config = Annotated[
    str,
    typer.Argument(
        metavar="CONFIG",
        help="A YAML file, a bundled config's name or a design's folder.",
        autocompletion=complete.configs,
    ),
]
ParamSet = Annotated[
    str | None,
    _option("--param-set", "NAME", "The parameter set, in place of the config's.", complete.param_sets),
]
Part = Annotated[
    str | None, _option("--part", "PART", "The FPGA part, in place of the config's.", complete.parts)
]
Clock = Annotated[str | None, _option("--clock", "NS", "The target clock, such as 3.3 or 300MHz.")]
Backend = Annotated[
    str | None,
    _option(
        "--backend",
        "NAME",
        "auto, builtin or vitis. Default: the config's.",
        complete.one_of("auto", "builtin", "vitis"),
    ),
]
Stage = Annotated[
    str,
    _option(
        "--stage",
        "STAGE",
        "hls, cosim, netlist or route.",
        complete.one_of("hls", "cosim", "netlist", "route"),
        show_default=True,
    ),
]
Operation = Annotated[
    str | None,
    _option(
        "--operation", "OP", "Such as enc. Default: the config's, if it has one only.", complete.operations
    ),
]
Operations = Annotated[
    list[str] | None,
    _option(
        "--operation", "OP", "An operation; may be repeated. Default: the config's.", complete.operations
    ),
]
Variant = Annotated[
    str,
    _option(
        "--variant",
        "PRESET|ID",
        "A preset, a variant's id, or knee: a sweep's lowest LAP.",
        complete.variants,
        show_default=True,
    ),
]
Settings = Annotated[
    list[str] | None, _option("--set", "SWITCH=VALUE", "Change a switch; may be repeated.", complete.settings)
]
From = Annotated[
    Path | None, _option("--from", "DIR", "A sweep's folder in which to look up the id or the knee.")
]
Jobs = Annotated[int | None, _option("--jobs", "N", "Builds at once. Default: by the cores and memory.")]
Scheduler = Annotated[
    str | None,
    _option("--scheduler", "ADDRESS", "Build on this Dask scheduler's workers; 'local' for this machine."),
]
Fmax = Annotated[bool, typer.Option("--fmax", help="Search for the fastest clock, judged at --stage.")]
FmaxTries = Annotated[
    int | None, _option("--fmax-tries", "N", "The most targets that --fmax tries. Default: 8.")
]
Force = Annotated[bool, typer.Option("--force", help="Overwrite files that were edited or added.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]


def print_json(value: object) -> None:
    typer.echo(json.dumps(value, indent=2, allow_nan=False))
