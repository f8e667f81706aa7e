from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dse.cli import _options as shared
from dse.options import OVERRIDES, Options

EXAMPLES = (
    "pqc-dse profile ntru --operation enc --clock 100MHz",
    "pqc-dse profile kyber --operation dec --variant paper --loops 20",
    "pqc-dse profile ml-kem --operation dec --variant best --timeline dec.svg",
)


@shared.taking("backend", "stage", *OVERRIDES)
def command(
    config: shared.Config,
    operation: shared.Operation = None,
    variant: shared.Variant = "baseline",
    settings: shared.Settings = None,
    loops: Annotated[int, typer.Option(metavar="N", min=0, help="How many loops to print.")] = 10,
    timeline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the timeline there: .svg, .png or .pdf.")
    ] = None,
    force: shared.Force = False,
    source: shared.From = None,
    as_json: shared.Json = False,
    *,
    options: Options,
) -> None:
    """Show where one variant's cycles and area go.

    It lists the functions, then the costliest loops, each with its II and what limits it.
    A timeline shows when each unit works and when it waits.
    """
    from dataclasses import asdict

    from dse.build.choice import Choice, parse_settings
    from dse.build.run import run_variant
    from dse.cli.printing.profile import print_profile
    from dse.cli.printing.run import print_run
    from dse.config import configure
    from dse.present.consoles import console, notify
    from dse.present.timeline_file import check_format, write_timeline

    if timeline:
        check_format(timeline)
    loaded = configure(config, options)
    operation = loaded.one_operation(operation)
    choice = Choice(variant, parse_settings(settings, loaded.design), source)
    ran = run_variant(loaded, operation, choice, options, notify)
    profile = ran.profile()
    if as_json:
        nothing = dict.fromkeys(("area_stage", "functions", "loops", "timeline"))
        shared.print_json(ran.rows[-1] | (asdict(profile) if profile else nothing))
    else:
        print_run(console(), loaded.design, ran.rows)
        if profile:
            print_profile(console(), profile, loops, ran.build.part.name)
    if ran.has_failed:
        raise typer.Exit(1)
    if timeline:
        write_timeline(profile, ran.rows[0], timeline, force=force)
        notify(f"Written: {timeline}")
