from __future__ import annotations

from typing import Annotated

import typer

from dse.cli import _completion as complete
from dse.cli import _options as shared

EXAMPLES = ("pqc-dse lint configs/toy.yaml", "pqc-dse lint designs/my_kyber --operation dec --switch matrix")


def command(
    config: shared.Config,
    operation: shared.Operations = None,
    switch: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A switch to check; may be repeated. Default: all.",
            autocompletion=complete.switches,
        ),
    ] = None,
    param_set: shared.ParamSet = None,
    part: shared.Part = None,
    clock: shared.Clock = None,
    as_json: shared.Json = False,
) -> None:
    """Find mistakes in a design, each with its file and line.

    They are misspelt names, switches that change nothing, directives that change the C, and presets that
    break a rule. Nothing is compiled. The exit status is 1 if there is any.
    """
    from dse.config import load_config
    from dse.designs import lint
    from dse.search.options import operations

    loaded = load_config(config, param_set=param_set, part=part, clock=clock)
    names = operations(loaded, operation)
    findings = lint(loaded.instance, names, switch or ())
    if as_json:
        shared.print_json(findings)
    else:
        count = f"{len(findings) or 'no'} mistake{'s' * (len(findings) != 1)}"
        typer.echo("\n".join([*findings, f"{loaded.design.name}, {', '.join(names)}: {count} found."]))
    if findings:
        raise typer.Exit(1)
