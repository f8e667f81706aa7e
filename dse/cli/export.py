from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from dse.backends import kinds
from dse.cli import _completion as complete
from dse.cli import _options as shared
from dse.options import OVERRIDES, Options

EXAMPLES = (
    "pqc-dse export ntru --operation enc --variant paper --out export/enc",
    "pqc-dse export ntru --operation dec --variant v0123456789 --from results/ntruhrss701 --out export/dec",
    "pqc-dse export kyber --operation enc --variant best --board zcu104 --out export/zcu104",
    "pqc-dse export ml-kem --operation all --variant best --out export/core",
)


@shared.taking(*OVERRIDES)
def command(
    config: shared.Config,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.", show_default=False)],
    operation: shared.Operation = None,
    variant: shared.Variant = "baseline",
    settings: shared.Settings = None,
    source: shared.From = None,
    interface: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="ap_memory, or axis: add buffers and AXI ports. Default: axis only for the operation all.",
        ),
    ] = None,
    board: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="pynq-z2, kv260, zcu104, zcu102 or ulx3s: "
            "add axis, a driver, and a block design or a bitstream.",
        ),
    ] = None,
    backend: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Whose Verilog axis wraps: auto, builtin or vitis. Default: the config's.",
            autocompletion=complete.one_of(*kinds.CHOICES),
        ),
    ] = None,
    force: shared.Force = False,
    *,
    options: Options,
) -> None:
    """Write a variant's C, test bench, Verilog and Vitis script.

    The operation all also gets its AXI wrapper, drivers in C and Python, packaging and a datasheet.
    It runs the full check and simulates the Verilog first, and writes nothing of a variant that fails.
    """
    from dse.build.choice import Choice, parse_settings
    from dse.config import configure
    from dse.deliver.export import export_variant
    from dse.deliver.wrapping import parse_wrapping
    from dse.present.consoles import notify

    wrapping = parse_wrapping(interface, board, backend)
    loaded = configure(config, replace(options, part=wrapping.part(options.part), backend=backend))
    operation = loaded.one_operation(operation)
    choice = Choice(variant, parse_settings(settings, loaded.design), source)
    candidate, files = export_variant(
        loaded, operation, choice, out, force=force, notify=notify, wrapping=wrapping
    )
    tops = dict.fromkeys("".join(name.partition("/")[:2]) for name in files)
    exported = f"{loaded.param_set} {candidate.variant.operation} {candidate.variant.id}"
    typer.echo(f"{exported} at {candidate.clock_ns:g} ns is in {out}: {', '.join(tops)}")
