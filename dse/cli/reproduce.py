from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dse.cli import _options as shared

EXAMPLES = (
    "pqc-dse reproduce",
    "pqc-dse reproduce kyber ntru --operation enc --stage netlist --fmax --out results/fmax",
)


def command(
    configs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CONFIG]...", help="Default: saber, kyber, dilithium and ntru."),
    ] = None,
    operation: shared.Operations = None,
    backend: shared.Backend = None,
    stage: shared.Stage = "hls",
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")] = Path("results/paper"),
    force: shared.Force = False,
    part: shared.Part = None,
    clock: shared.Clock = None,
    fmax: shared.Fmax = False,
    fmax_tries: shared.FmaxTries = None,
) -> None:
    """Rebuild the paper's Table 5 and Figures 12 and 13.

    It builds the presets baseline and paper, and directives and best where a design has them, and sets the
    printed figures beside them. The exit status is 1 if a row is wrong or its build fails.
    """
    from dse.actions.reproduce import reproduce, write
    from dse.actions.schemes import PAPER_CONFIGS, Request, command_line
    from dse.config import load_config
    from dse.search.options import check_at_least, clock_tries, parse_stage
    from dse.terminal.consoles import console
    from dse.terminal.progress import SweepProgress
    from dse.terminal.sheet import print_sheet

    check_at_least("--jobs", jobs, 1)
    tries = clock_tries(fmax, fmax_tries)
    given: list[tuple[str, object]] = [("--operation", each) for each in operation or ()]
    given += [("--backend", backend), ("--stage", stage), ("--part", part), ("--clock", clock)]
    given += [("--fmax-tries", tries if tries > 1 else None)]
    request = Request(
        configs=[load_config(each, part=part, clock=clock) for each in configs or PAPER_CONFIGS],
        operations=operation or (),
        backend=backend,
        stage=parse_stage(stage),
        fmax_tries=tries,
        jobs=jobs,
        scheduler=scheduler,
        preset_clocks=clock is None,
        folder=out,
        force=force,
        command=command_line("reproduce", configs or (), given),
    )
    with SweepProgress() as progress:
        reproduced = reproduce(request, progress)
    print_sheet(console(), reproduced.sheet)
    write(reproduced, request)
    console().print(f"\nEvery column is in {out}: {', '.join(reproduced.files)}")
    reproduced.check()
