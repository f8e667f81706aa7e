from __future__ import annotations

from typing import Annotated

import typer

from dse.cli import _completion as complete
from dse.cli import _options as shared

EXAMPLES = (
    "pqc-dse diff ntru --operation enc --set pipeline=true",
    "pqc-dse diff ntru --operation enc --variant knee --against paper",
    "pqc-dse diff kyber --operation dec --variant paper --set matrix=streamed --against paper",
)


def command(
    config: shared.Config,
    operation: shared.Operation = None,
    variant: shared.Variant = "baseline",
    settings: shared.Settings = None,
    against: Annotated[
        str,
        typer.Option(
            metavar="PRESET|ID",
            help="The old side, which --set leaves alone.",
            autocompletion=complete.variants,
        ),
    ] = "baseline",
    source: shared.From = None,
    param_set: shared.ParamSet = None,
    part: shared.Part = None,
    clock: shared.Clock = None,
) -> None:
    """Show how two variants' C differs, as a unified diff."""
    from dse.actions.choice import Choice, parse_settings
    from dse.actions.comparison import diff_variants
    from dse.config import load_config
    from dse.terminal.consoles import console, notify
    from dse.terminal.diff import print_diff

    loaded = load_config(config, param_set=param_set, part=part, clock=clock)
    operation = loaded.one_operation(operation)
    before, after = (
        Choice(against, folder=source, flag="--against"),
        Choice(variant, parse_settings(settings, loaded.design), source),
    )
    print_diff(console(), diff_variants(loaded, operation, before, after, notify))
