from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dse.cli import _options as shared

EXAMPLES = (
    "pqc-dse verify ntru --variant paper --rtl",
    "pqc-dse verify ntru --vectors PQCkemKAT_1450.rsp",
)


def command(
    config: shared.Config,
    operation: shared.Operations = None,
    variant: shared.Variant = "baseline",
    settings: shared.Settings = None,
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own known answers: an .rsp or ACVP JSON file.")
    ] = None,
    rtl: Annotated[
        bool, typer.Option("--rtl", help="Simulate the Verilog too, however long it takes.")
    ] = False,
    backend: shared.Backend = None,
    source: shared.From = None,
    param_set: shared.ParamSet = None,
    part: shared.Part = None,
    clock: shared.Clock = None,
    as_json: shared.Json = False,
) -> None:
    """Check a variant against every known answer.

    Its C runs under the address and undefined-behaviour sanitizers. No secret may decide its timing,
    and its pragmas' promises must hold. The exit status is 1 if a check fails.
    """
    from dse.actions.choice import Choice, parse_settings
    from dse.actions.verification import verify
    from dse.config import load_config
    from dse.terminal.consoles import notify

    loaded = load_config(config, param_set=param_set, part=part, clock=clock)
    choice = Choice(variant, parse_settings(settings, loaded.design), source, preset_clock=clock is None)
    findings = []
    for found in verify(
        loaded, choice, operation=operation, vectors=vectors, rtl=rtl, backend=backend, notify=notify
    ):
        findings.append(found)
        if not as_json:
            typer.echo(
                f"{found.operation} {found.variant} {found.level.upper()}: {found.status}: {found.detail}"
            )
    if as_json:
        shared.print_json([vars(found) for found in findings])
    if any(found.is_fault for found in findings):
        raise typer.Exit(1)
