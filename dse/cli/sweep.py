from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dse.cli import _completion as complete
from dse.cli import _options as shared

EXAMPLES = (
    "pqc-dse sweep configs/ntru.yaml",
    "pqc-dse sweep ntru --operation enc --trials 100 --clock 3.3 --clock 5",
    "pqc-dse sweep ntru --confirm front --stage netlist",
    "pqc-dse sweep ntru --stage netlist --fmax",
    "pqc-dse sweep ntru --backend vitis --screen 300 --trials 20",
    "pqc-dse sweep ntru --backend vitis --scheduler tls://head:8786",
)


def command(
    config: shared.Config,
    operation: shared.Operations = None,
    trials: Annotated[
        int | None,
        typer.Option(metavar="N", help="Distinct variants per operation, presets and earlier runs included."),
    ] = None,
    jobs: shared.Jobs = None,
    scheduler: shared.Scheduler = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="With one job, it fixes the sweep.")] = None,
    backend: shared.Backend = None,
    sampler: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="guided (the default), tpe, nsga2, random or exhaustive.",
            autocompletion=complete.one_of("guided", "tpe", "nsga2", "random", "exhaustive"),
        ),
    ] = None,
    confirm: Annotated[
        str,
        typer.Option(
            metavar="none|best|front",
            help="Which variants go on to --stage. All but none also check every point of a front.",
            autocompletion=complete.one_of("none", "best", "front"),
        ),
    ] = "best",
    near_front: Annotated[
        float | None,
        typer.Option(
            metavar="PERCENT", help="With --confirm front, variants this near it go too. Default: 10."
        ),
    ] = None,
    screen: Annotated[
        int | None,
        typer.Option(metavar="N", help="Build N variants with the built-in flow first, to choose Vitis's."),
    ] = None,
    stage: shared.Stage = "cosim",
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The sweep's folder. Default: results/<param_set>.")
    ] = None,
    param_set: shared.ParamSet = None,
    part: shared.Part = None,
    clock: Annotated[
        list[str] | None,
        typer.Option(metavar="NS", help="The target clock. Several become part of the search."),
    ] = None,
    fmax: shared.Fmax = False,
    fmax_tries: shared.FmaxTries = None,
    directives_only: Annotated[
        bool, typer.Option("--directives-only", help="Keep the baseline's C, and search its pragmas alone.")
    ] = False,
) -> None:
    """Search for each operation's front of wall time against area.

    Run again, it resumes. A higher --trials extends the sweep.
    """
    from dse.config import load_config
    from dse.search.options import sweep_options
    from dse.search.sweep import run_sweep
    from dse.terminal.consoles import console
    from dse.terminal.progress import SweepProgress
    from dse.terminal.results import print_sweep

    loaded = load_config(config, param_set=param_set, part=part, clock=clock)
    options = sweep_options(
        loaded,
        operation=operation,
        trials=trials,
        jobs=jobs,
        scheduler=scheduler,
        seed=seed,
        backend=backend,
        sampler=sampler,
        confirm=confirm,
        stage=stage,
        out=out,
        preset_clocks=not clock,
        fmax=fmax,
        fmax_tries=fmax_tries,
        directives_only=directives_only,
        screen=screen,
        near_front=near_front,
    )
    with SweepProgress() as progress:
        swept = run_sweep(loaded, options, progress)
    overrides = [word for pair in (("--param-set", param_set), ("--part", part)) if pair[1] for word in pair]
    print_sweep(console(), swept, [config, *map(str, overrides)])
    swept.check()
