from __future__ import annotations

from typing import Annotated

import typer

from dse.cli import _options as shared

EXAMPLES = (
    "pqc-dse profile ntru --operation enc --clock 100MHz",
    "pqc-dse profile kyber --operation dec --variant paper --loops 20",
)


def command(
    config: shared.Config,
    operation: shared.Operation = None,
    variant: shared.Variant = "baseline",
    settings: shared.Settings = None,
    backend: shared.Backend = None,
    stage: shared.Stage = "hls",
    loops: Annotated[int, typer.Option(metavar="N", min=0, help="How many loops to print.")] = 10,
    source: shared.From = None,
    param_set: shared.ParamSet = None,
    part: shared.Part = None,
    clock: shared.Clock = None,
    as_json: shared.Json = False,
) -> None:
    """Show where one variant's cycles and area go.

    It lists the functions, then the costliest loops, each with its II and what limits it.
    """
    from dataclasses import asdict

    from dse.actions.choice import Choice, parse_settings
    from dse.actions.run import run_variant
    from dse.config import load_config
    from dse.terminal.consoles import console, notify
    from dse.terminal.profile import print_profile
    from dse.terminal.run import print_run

    loaded = load_config(config, param_set=param_set, part=part, clock=clock)
    operation = loaded.one_operation(operation)
    choice = Choice(variant, parse_settings(settings, loaded.design), source, preset_clock=clock is None)
    ran = run_variant(loaded, operation, choice, backend=backend, stage=stage, notify=notify)
    profile = ran.profile()
    if as_json:
        nothing = dict.fromkeys(("area_stage", "functions", "loops"))
        shared.print_json(ran.rows[-1] | (asdict(profile) if profile else nothing))
    else:
        print_run(console(), loaded.design, ran.rows)
        if profile:
            print_profile(console(), profile, loops)
    if ran.has_failed:
        raise typer.Exit(1)
