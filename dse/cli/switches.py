from __future__ import annotations

from dse.cli import _options as shared

EXAMPLES = ("pqc-dse switches ntru", "pqc-dse switches configs/ntru.yaml --json")


def command(
    config: shared.Config,
    param_set: shared.ParamSet = None,
    part: shared.Part = None,
    clock: shared.Clock = None,
    as_json: shared.Json = False,
) -> None:
    """List a design's switches and presets."""
    from dse.config import load_config
    from dse.terminal.consoles import console
    from dse.terminal.switches import describe_switches, print_switches

    loaded = load_config(config, param_set=param_set, part=part, clock=clock)
    if as_json:
        shared.print_json(describe_switches(loaded))
    else:
        print_switches(console(), loaded)
