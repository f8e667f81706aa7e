"""The arguments and options that several commands take."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

import typer


def _option(flag: str, metavar: str, text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(flag, metavar=metavar, help=text, show_default=False)
    return option


Config = Annotated[
    str, typer.Argument(metavar="CONFIG", help="A YAML file, a bundled config's name or a design's folder.")
]
ParamSet = Annotated[
    str | None, _option("--param-set", "NAME", "The parameter set, in place of the config's.")
]
Part = Annotated[str | None, _option("--part", "PART", "The FPGA part, in place of the config's.")]
Clock = Annotated[str | None, _option("--clock", "NS", "The target clock, such as 3.3 or 300MHz.")]
Backend = Annotated[
    str | None, _option("--backend", "NAME", "auto, builtin or vitis. Default: the config's.")
]
Stage = Annotated[str, typer.Option("--stage", metavar="STAGE", help="hls, cosim, netlist or route.")]
Operation = Annotated[str, _option("--operation", "OP", "The operation, such as enc.")]
Operations = Annotated[
    list[str] | None, _option("--operation", "OP", "An operation; may be repeated. Default: the config's.")
]
Variant = Annotated[str, typer.Option("--variant", metavar="PRESET|ID", help="A preset or a variant's id.")]
Settings = Annotated[list[str] | None, _option("--set", "SWITCH=VALUE", "Change a switch; may be repeated.")]
From = Annotated[Path | None, _option("--from", "DIR", "A sweep's folder in which to look the id up.")]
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
