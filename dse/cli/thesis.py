from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dse.cli import _options as shared

EXAMPLES = (
    "pqc-dse thesis --trials 100",
    "pqc-dse thesis saber --operation enc --backend vitis --stage route --out results/thesis-vitis",
)


def command(
    configs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CONFIG]...", help="Default: saber, kyber, dilithium and ntru."),
    ] = None,
    operation: shared.Operations = None,
    trials: Annotated[
        int | None, typer.Option(metavar="N", help="The budget of each search, per operation.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="N", help="With one job, it fixes the searches.")
    ] = None,
    sampler: Annotated[str | None, typer.Option(metavar="NAME", help="As for sweep.")] = None,
    backend: shared.Backend = None,
    stage: shared.Stage = "hls",
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")] = Path("results/thesis"),
    force: shared.Force = False,
    part: shared.Part = None,
    clock: shared.Clock = None,
) -> None:
    """Set the front of directives alone against the front with code switches.

    Each operation gets two sweeps of the same budget, and the preset paper is built without each of its
    switches in turn. Run again, it resumes. A higher --trials extends both sweeps.
    """
    from dse.actions.schemes import PAPER_CONFIGS, Request, command_line
    from dse.actions.thesis import Budget, examine, write
    from dse.config import load_config
    from dse.search.options import check_at_least, parse_stage
    from dse.terminal.consoles import console
    from dse.terminal.progress import SweepProgress
    from dse.terminal.sheet import print_sheet

    check_at_least("--jobs", jobs, 1)
    given: list[tuple[str, object]] = [("--operation", each) for each in operation or ()]
    given += [("--trials", trials), ("--seed", seed), ("--sampler", sampler), ("--jobs", jobs)]
    given += [("--backend", backend), ("--stage", stage), ("--part", part), ("--clock", clock)]
    request = Request(
        configs=[load_config(each, part=part, clock=clock) for each in configs or PAPER_CONFIGS],
        operations=operation or (),
        backend=backend,
        stage=parse_stage(stage),
        jobs=jobs,
        scheduler=scheduler,
        preset_clocks=clock is None,
        folder=out,
        force=force,
        command=command_line("thesis", configs or (), given),
    )
    with SweepProgress() as progress:
        examined = examine(request, Budget(trials, seed, sampler), progress)
    print_sheet(console(), examined.sheet)
    write(examined, request)
    names = [name for name in examined.files if not name.endswith(".pdf")]
    console().print(f"\nIn {out}, with a PDF of each plot and the sweeps: {', '.join(names)}")
    examined.check()
