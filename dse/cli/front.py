from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from dse.cli import _options as shared
from dse.options import Options

EXAMPLES = (
    "pqc-dse front results/ntruhrss701 --operation enc",
    "pqc-dse front results/ntruhrss701 --operation enc --stage cosim --out front.pdf --out front.tex",
    "pqc-dse front results/reference --param-set kyber768 --x lut --y cycles --limit dsp=16",
)


@shared.taking("stage")
def command(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A sweep's folder, or a folder of such folders.")
    ],
    operation: Annotated[str | None, typer.Option(metavar="OP", help="Only this operation's.")] = None,
    param_set: Annotated[str | None, typer.Option(metavar="NAME", help="Only this parameter set's.")] = None,
    backend: Annotated[str | None, typer.Option(metavar="NAME", help="Only this backend's.")] = None,
    cycles_source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only those of schedule, tripcount or simulation.")
    ] = None,
    x: Annotated[
        str, typer.Option("--x", metavar="MEASURE", help="Also lut, ff, dsp, bram_18k, uram and any of --y.")
    ] = "area",
    y: Annotated[
        str,
        typer.Option("--y", metavar="MEASURE", help="Also cycles, clock_ns, lap, throughput and any of --x."),
    ] = "wall_us",
    limit: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MEASURE=MOST",
            help="A limit beyond the sweep's own, and on throughput the least; may be repeated.",
        ),
    ] = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", help="A plot (.pdf, .svg, .png) or table (.tex, .md, .csv); may be repeated."
        ),
    ] = None,
    force: shared.Force = False,
    *,
    options: Options,
) -> None:
    """Give a sweep's fronts as text, a plot or a LaTeX table.

    It searches nothing, and gives the full check to any point of a front that lacks it.
    """
    import dse
    from dse.cli.printing.fronts import print_fronts
    from dse.present.consoles import console
    from dse.present.front_files import Fronts, check_formats, parse_limit_flags
    from dse.present.progress import SweepProgress
    from dse.results.measures import parse_measure
    from dse.results.selection import select
    from dse.sweeps.checked_fronts import checked_fronts

    axes, limits = (parse_measure(x, "--x"), parse_measure(y, "--y")), parse_limit_flags(limit)
    named = {
        "operation": operation,
        "param_set": param_set,
        "backend": backend,
        "cycles_source": cycles_source,
    }
    where = {name: value for name, value in named.items() if value is not None}
    table, last = dse.load(folder), options.stage
    check_formats(out or ())
    with SweepProgress() as progress:
        fronts = checked_fronts(
            table, folder, lambda rows: Fronts(select(rows, last, where), *axes, limits), progress
        )
    fronts.write(out or (), force=force)
    print_fronts(console(), fronts)
    if out:
        typer.echo(f"Written: {', '.join(map(str, out))}")
