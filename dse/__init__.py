"""Design-space exploration for post-quantum cryptography in high-level synthesis.

`init`, `lint`, `sweep`, `run` and `offload` do what those commands do, and the rest read results. Bad input
raises `dse.errors.DseError`. Each imports its machinery when it is called, so `import dse` costs nothing.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from dse.browsing.details import Details
    from dse.browsing.documents import Document
    from dse.browsing.widget import Browser

__all__ = [
    "browse",
    "details",
    "effects",
    "front",
    "init",
    "lint",
    "load",
    "lowest_lap",
    "offload",
    "plot_effects",
    "plot_front",
    "plot_lap",
    "run",
    "show",
    "sweep",
]


def init(folder: str | Path, *, design: str | None = None, from_design: str | None = None) -> Path:
    """Make a working folder, and return the config to sweep: the new design's, else NTRU's.

    `design` names a small design to add or, with `from_design`, the copy of that bundled one.
    """
    from dse.actions.init import init_folder
    from dse.reading.text import with_home
    from dse.terminal.consoles import notify

    path = with_home(folder)
    made = init_folder(path, design, from_design)
    if made.kept:
        notify(f"Yours, left as they are: {', '.join(map(str, made.kept))}")
    return path / made.config


def lint(
    config: str | Path,
    *,
    operations: str | Sequence[str] | None = None,
    switches: str | Sequence[str] = (),
    param_set: str | None = None,
) -> list[str]:
    """The mistakes in a design's templates, switches and presets, each starting with its file and line."""
    from dse.actions import linting
    from dse.config import load_config

    loaded = load_config(config, param_set=param_set)
    named = [switches] if isinstance(switches, str) else switches
    return list(linting.lint(loaded, operations, named))


def load(folder: str | Path, *more: str | Path, stale: bool = False) -> pd.DataFrame:
    """A sweep's results, with the columns of `results.csv`. Even a running sweep can be read.

    Several sweeps, or a folder of them, give one table whose column `sweep` keeps their fronts apart.
    The column `stale` says why a row no longer describes its design. With `stale`, the rows that a sweep
    has set aside for that are included too.
    """
    from dse.analysis import folders, table
    from dse.reading.text import with_home
    from dse.search import edits
    from dse.terminal.consoles import notify

    path = with_home(folder)
    if not more and list(folders.find_results([path]).values()) == [path] and folders.is_sweep(path):
        whole, edited = edits.reviewed(table.load(path, stale=stale), path)
        if edited:
            notify(edited)
        return whole

    from dse.browsing.results import read_results

    results = read_results([folder, *more], stale=stale)
    whole = results.table()
    for notice in results.notices():
        notify(notice)
    return whole


def sweep(
    config: str | Path,
    *,
    operations: str | Sequence[str] | None = None,
    trials: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    seed: int | None = None,
    backend: str | None = None,
    sampler: str | None = None,
    confirm: str = "best",
    stage: str = "cosim",
    out: str | Path | None = None,
    param_set: str | None = None,
    part: str | None = None,
    clock: str | float | Sequence[str | float] | None = None,
    fmax: bool = False,
    fmax_tries: int | None = None,
    directives_only: bool = False,
    screen: int | None = None,
    near_front: float | None = None,
    quiet: bool = False,
) -> pd.DataFrame:
    """Run or resume a sweep, and return what `load` would. None leaves a choice to the config."""
    from dse.config import load_config
    from dse.search.options import sweep_options
    from dse.search.sweep import run_sweep
    from dse.terminal.progress import SweepProgress

    loaded = load_config(config, param_set=param_set, part=part, clock=clock)
    options = sweep_options(
        loaded,
        operation=operations,
        trials=trials,
        jobs=jobs,
        scheduler=scheduler,
        seed=seed,
        backend=backend,
        sampler=sampler,
        confirm=confirm,
        stage=stage,
        out=out,
        preset_clocks=clock is None,
        fmax=fmax,
        fmax_tries=fmax_tries,
        directives_only=directives_only,
        screen=screen,
        near_front=near_front,
    )
    with SweepProgress(quiet=quiet) as progress:
        return run_sweep(loaded, options, progress).table


def run(
    config: str | Path,
    operation: str | None = None,
    *,
    variant: str = "baseline",
    switches: Mapping[str, bool | int | str] | None = None,
    backend: str | None = None,
    stage: str = "hls",
    from_folder: str | Path | None = None,
    param_set: str | None = None,
    part: str | None = None,
    clock: str | float | None = None,
    fmax: bool = False,
    fmax_tries: int | None = None,
) -> dict[str, Any]:
    """Build one variant, and return the row of the last stage reached. Its `status` says how it went."""
    from dse.actions.choice import Choice
    from dse.actions.run import run_variant
    from dse.config import load_config
    from dse.reading.text import with_home
    from dse.search.options import clock_tries
    from dse.terminal.consoles import notify

    loaded = load_config(config, param_set=param_set, part=part, clock=clock)
    folder = None if from_folder is None else with_home(from_folder)
    choice = Choice(variant, switches or {}, folder, preset_clock=clock is None)
    tries = clock_tries(fmax, fmax_tries)
    return run_variant(
        loaded,
        loaded.one_operation(operation),
        choice,
        backend=backend,
        stage=stage,
        notify=notify,
        tries=tries,
    ).summary()


def offload(
    config: str | Path,
    operation: str,
    functions: str | Sequence[str] = (),
    *,
    variant: str = "baseline",
    switches: Mapping[str, bool | int | str] | None = None,
    software: str = "baseline",
    times: str | Path | None = None,
    bus_width: int | None = None,
    bus_clock: str | float | None = None,
    bus_overhead: str | None = None,
    backend: str | None = None,
    stage: str = "hls",
    from_folder: str | Path | None = None,
    param_set: str | None = None,
    part: str | None = None,
    clock: str | float | None = None,
) -> dict[str, Any]:
    """The speed-up from moving `functions` into hardware, as `pqc-dse offload --json` prints it."""
    from dse.actions import offload as action
    from dse.actions.choice import Choice
    from dse.codesign.estimate import parse_bus
    from dse.config import load_config
    from dse.reading.text import with_home
    from dse.terminal.consoles import notify

    folder = None if from_folder is None else with_home(from_folder)
    return action.offload(
        load_config(config, param_set=param_set, part=part, clock=clock),
        operation,
        [functions] if isinstance(functions, str) else functions,
        Choice(software, folder=folder, flag="--software"),
        Choice(variant, switches or {}, folder, preset_clock=clock is None),
        bus=parse_bus(bus_width, bus_clock, bus_overhead),
        times_file=None if times is None else with_home(times),
        backend=backend,
        stage=stage,
        notify=notify,
    )


def front(
    table: pd.DataFrame,
    *,
    x: str = "area",
    y: str = "wall_us",
    limits: Mapping[str, float] | None = None,
    stage: str | None = "hls",
    **where: str,
) -> pd.DataFrame:
    """The rows on each Pareto front over two measures, within `limits` as well as the sweep's own.

    Here and below, `where` chooses among the fronts, as `param_set="kyber768", operation="enc"` does.
    """
    import pandas as pd

    from dse.analysis.measures import parse_limits, parse_measure
    from dse.analysis.selection import select

    axes, most = (parse_measure(x), parse_measure(y)), parse_limits(limits)
    return pd.concat(each.within(most).front_over(*axes) for each in select(table, stage, where))


def plot_front(
    table: pd.DataFrame,
    *,
    x: str = "area",
    y: str = "wall_us",
    limits: Mapping[str, float] | None = None,
    stage: str | None = "hls",
    **where: str,
) -> Figure:
    """One front among its variants, sized for a paper. `savefig("front.pdf")` gives vector output."""
    from dse.analysis.measures import parse_limits, parse_measure
    from dse.analysis.plots import front_plot
    from dse.analysis.selection import only, select

    comparison = only(select(table, stage, where)).within(parse_limits(limits))
    return front_plot(comparison, parse_measure(x), parse_measure(y))


def lowest_lap(table: pd.DataFrame, *, stage: str | None = "hls", **where: str) -> pd.DataFrame:
    """A row per scheme and operation: its feasible variant of the lowest LAP, against its baseline."""
    from dse.analysis.lowest_lap import lowest_lap_table
    from dse.analysis.selection import select

    return lowest_lap_table(select(table, stage, where))


def plot_lap(table: pd.DataFrame, *, stage: str = "hls", **where: str) -> Figure:
    """The lowest LAP of each scheme and operation, beside its presets'."""
    from dse.analysis.lowest_lap_plot import lowest_lap_chart
    from dse.analysis.selection import select

    return lowest_lap_chart(select(table, stage, where))


def effects(
    table: pd.DataFrame, measure: str = "lap", *, stage: str | None = "hls", **where: str
) -> pd.DataFrame:
    """The factor by which each switch value changes a measure: fitted, and where possible measured."""
    from dse.analysis.effects import effects_table
    from dse.analysis.measures import parse_measure
    from dse.analysis.selection import select

    return effects_table(select(table, stage, where), parse_measure(measure))


def plot_effects(table: pd.DataFrame, measure: str = "lap", *, stage: str = "hls", **where: str) -> Figure:
    """The largest of `effects`, with a panel for each front chosen."""
    from dse.analysis.effects_plot import effects_plot
    from dse.analysis.measures import parse_measure
    from dse.analysis.selection import select

    return effects_plot(select(table, stage, where), parse_measure(measure))


def details(
    folder: str | Path, variant: str, *, config: str | Path | None = None, stage: str = "hls", **where: str
) -> Details:
    """A variant's switches, recorded profile, C against the baseline's, and export command."""
    from dse.browsing.details import look_up

    return look_up(folder, variant, config, {"stage": stage, **where})


def browse(folder: str | Path, *more: str | Path, config: str | Path | None = None, **where: str) -> Browser:
    """The interactive fronts, for a notebook. `where` chooses the one that it opens at."""
    from dse.browsing.results import read_results
    from dse.errors import InputError

    try:
        from dse.browsing.widget import Browser
    except ModuleNotFoundError as error:
        raise InputError(
            f"dse.browse needs {error.name}. In the project's folder, run: pip install '.[notebooks]'"
        ) from error
    return Browser(read_results([folder, *more]), config, where)


def show(folder: str | Path, pattern: str = "*") -> Document:
    """For a notebook, the tables and figures that `reproduce` or `thesis` wrote, or those that match."""
    from dse.browsing.documents import read_document
    from dse.reading.text import with_home

    return read_document(with_home(folder), pattern)
