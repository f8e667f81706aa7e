from __future__ import annotations

from dse.cli import _options as shared
from dse.options import OVERRIDES, Options

EXAMPLES = ("pqc-dse switches ntru", "pqc-dse switches ml-kem --operation all --json")


@shared.taking("operations", *OVERRIDES)
def command(
    config: shared.Config,
    as_json: shared.Json = False,
    *,
    options: Options,
) -> None:
    """List a design's switches and presets."""
    from dse.cli.printing.switches import describe_switches, print_switches
    from dse.config import configure
    from dse.present.consoles import console

    loaded = configure(config, options)
    if as_json:
        shared.print_json(describe_switches(loaded))
    else:
        print_switches(console(), loaded)
