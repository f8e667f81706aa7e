from __future__ import annotations

import typer

from dse.cli import _options as shared

EXAMPLES = (
    "pqc-dse run ntru --operation enc --variant paper",
    "pqc-dse run ntru --operation dec --variant paper --set auto_pipeline=true --stage cosim --json",
    "pqc-dse run ntru --operation enc --variant paper --fmax",
)


def command(
    config: shared.Config,
    operation: shared.Operation = None,
    variant: shared.Variant = "baseline",
    settings: shared.Settings = None,
    backend: shared.Backend = None,
    stage: shared.Stage = "hls",
    source: shared.From = None,
    param_set: shared.ParamSet = None,
    part: shared.Part = None,
    clock: shared.Clock = None,
    fmax: shared.Fmax = False,
    fmax_tries: shared.FmaxTries = None,
    as_json: shared.Json = False,
) -> None:
    """Build one variant and print its figures.

    The exit status is 1 if it is wrong or its build fails.
    """
    from dse.actions.choice import Choice, parse_settings
    from dse.actions.run import run_variant
    from dse.config import load_config
    from dse.search.options import clock_tries
    from dse.terminal.consoles import console, notify
    from dse.terminal.run import print_clock_search, print_run

    loaded = load_config(config, param_set=param_set, part=part, clock=clock)
    operation = loaded.one_operation(operation)
    choice = Choice(variant, parse_settings(settings, loaded.design), source, preset_clock=clock is None)
    ran = run_variant(
        loaded,
        operation,
        choice,
        backend=backend,
        stage=stage,
        notify=notify,
        tries=clock_tries(fmax, fmax_tries),
    )
    if as_json:
        shared.print_json(ran.summary())
    else:
        print_run(console(), loaded.design, ran.rows)
        if ran.tried:
            print_clock_search(console(), ran.tried, ran.rows[-1])
    if ran.has_failed:
        raise typer.Exit(1)
