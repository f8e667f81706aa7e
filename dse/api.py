"""The functions of `dse`.

`init`, `import_design`, `lint`, `sweep`, `run` and `offload` do what those commands do, and the rest read
results. Bad input raises `dse.errors.DseError`. Each imports its machinery when it is called, so `import dse`
costs nothing.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dse.options import OVERRIDES, Options, SweepOptions, taking
from dse.reading.text import with_home

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from dse.present.browser.details import Details
    from dse.present.browser.documents import Document
    from dse.present.browser.widget import Browser
    from dse.present.overlay import FrontChoice


def _path(given: str | Path | None) -> Path | None:
    return None if given is None else with_home(given)


def init(folder: str | Path, *, design: str | None = None, from_design: str | None = None) -> Path:
    """Make a working folder, and return the config to sweep: the new design's, else NTRU's.

    `design` names a small design to add or, with `from_design`, the copy of that bundled one.
    """
    from dse.authoring.init import init_folder
    from dse.present.consoles import notify

    path = with_home(folder)
    made = init_folder(path, design, from_design)
    if made.kept:
        notify(f"Yours, left as they are: {', '.join(map(str, made.kept))}")
    return path / made.config


def import_design(
    sources: str | Path | Sequence[str | Path],
    out: str | Path,
    *,
    include_folders: str | Path | Sequence[str | Path] = (),
    defines: str | Sequence[str] = (),
    tops: str | Sequence[str] = (),
    sizes: Mapping[str, int] | None = None,
    ranges: Mapping[str, tuple[int, int]] | None = None,
    operations: str | Sequence[str] = (),
) -> Path:
    """Make a design with switches from C files or folders of them, and return its folder, to sweep.

    The folder's `import.json` has the profile, and what each loop was offered.
    """
    from dse.importing import importer
    from dse.importing.request import request
    from dse.present.consoles import notify

    given = request(sources, out, include_folders, defines, tops, sizes or {}, ranges or {}, operations)
    for warning in importer.import_design(given, lambda _: None).warnings:
        notify(warning)
    return given.out


@taking(Options, "operations", "param_set")
def lint(config: str | Path, *, switches: str | Sequence[str] = (), options: Options) -> list[str]:
    """The mistakes in a design's templates, switches and presets, each starting with its file and line."""
    from dse.authoring import linting
    from dse.config import configure

    named = [switches] if isinstance(switches, str) else switches
    return list(linting.lint(configure(config, options), named))


def load(folder: str | Path, *more: str | Path, stale: bool = False) -> pd.DataFrame:
    """A sweep's results, with the columns of `results.csv`. Even a running sweep can be read.

    Several sweeps, or a folder of them, give one table whose column `sweep` keeps their fronts apart.
    The column `stale` says why a row no longer describes its design. With `stale`, the rows that a sweep
    has set aside for that are included too.
    """
    from dse.present.consoles import notify
    from dse.results import edits, folders, table

    path = with_home(folder)
    if not more and list(folders.find_results([path]).values()) == [path] and folders.is_sweep(path):
        whole, edited = edits.reviewed(table.load(path, stale=stale), path)
        if edited:
            notify(edited)
        return whole

    from dse.present.browser.results import read_results

    results = read_results([folder, *more], stale=stale)
    whole = results.table()
    for notice in results.notices():
        notify(notice)
    return whole


@taking(SweepOptions)
def sweep(config: str | Path, *, quiet: bool = False, options: SweepOptions) -> pd.DataFrame:
    """Run or resume a sweep, and return what `load` would. None leaves a choice to the config."""
    from dse.config import configure
    from dse.present.progress import SweepProgress
    from dse.sweeps.loop import run_sweep

    loaded = configure(config, options)
    with SweepProgress(quiet=quiet) as progress:
        return run_sweep(loaded, options, progress).table


@taking(Options, "backend", "stage", *OVERRIDES, "fmax", "fmax_tries")
def run(
    config: str | Path,
    operation: str | None = None,
    *,
    variant: str = "baseline",
    switches: Mapping[str, bool | int | str] | None = None,
    from_folder: str | Path | None = None,
    options: Options,
) -> dict[str, Any]:
    """Build one variant, and return the row of the last stage reached. Its `status` says how it went."""
    from dse.build.choice import Choice
    from dse.build.run import run_variant
    from dse.config import configure
    from dse.present.consoles import notify

    choice = Choice(variant, switches or {}, _path(from_folder))
    return run_variant(configure(config, options), operation, choice, options, notify).summary()


@taking(Options, "backend", "stage", *OVERRIDES)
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
    from_folder: str | Path | None = None,
    options: Options,
) -> dict[str, Any]:
    """The speed-up from moving `functions` into hardware, as `pqc-dse offload --json` prints it."""
    from dse.build.choice import Choice
    from dse.config import configure
    from dse.deliver.offload import weighing
    from dse.deliver.offload.estimate import parse_bus
    from dse.present.consoles import notify

    return weighing.offload(
        configure(config, options),
        operation,
        [functions] if isinstance(functions, str) else functions,
        Choice(software, folder=_path(from_folder), flag="--software"),
        Choice(variant, switches or {}, _path(from_folder)),
        bus=parse_bus(bus_width, bus_clock, bus_overhead),
        times_file=_path(times),
        stage=options.stage,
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

    from dse.results.measures import parse_limits, parse_measure
    from dse.results.selection import select

    axes, most = (parse_measure(x), parse_measure(y)), parse_limits(limits)
    return pd.concat(each.within(most).front_over(*axes) for each in select(table, stage, where))


def plot_front(
    table: pd.DataFrame,
    *,
    x: str = "area",
    y: str = "wall_us",
    limits: Mapping[str, float] | None = None,
    compare: FrontChoice | Sequence[FrontChoice] = (),
    published: bool = False,
    stage: str | None = "hls",
    **where: str,
) -> Figure:
    """One front among its variants, sized for a paper. `savefig("front.pdf")` gives vector output.

    `compare` adds other fronts, each named by its parameter set or by a dict of what `where` takes.
    `published` marks other people's designs.
    """
    from dse.paper.landmarks import published_landmarks
    from dse.present.overlay import choose_others
    from dse.present.plots.front import front_plot
    from dse.results.measures import parse_limits, parse_measure
    from dse.results.selection import narrow, only, select

    found, most = select(table, None, {}), parse_limits(limits)
    main = only(narrow(found, {"stage": stage, **where}))
    shown = [each.within(most) for each in (main, *choose_others(main, found, compare))]
    landmarks = [one for each in shown if published for one in published_landmarks(each.basis)]
    return front_plot(shown[0], parse_measure(x), parse_measure(y), shown[1:], landmarks)


def lowest_lap(table: pd.DataFrame, *, stage: str | None = "hls", **where: str) -> pd.DataFrame:
    """A row per scheme and operation: its feasible variant of the lowest LAP, against its baseline."""
    from dse.results.analysis.lowest_lap import lowest_lap_table
    from dse.results.selection import select

    return lowest_lap_table(select(table, stage, where))


def plot_lap(table: pd.DataFrame, *, stage: str = "hls", **where: str) -> Figure:
    """The lowest LAP of each scheme and operation, beside its presets'."""
    from dse.present.plots.lowest_lap import lowest_lap_chart
    from dse.results.selection import select

    return lowest_lap_chart(select(table, stage, where))


def effects(
    table: pd.DataFrame, measure: str = "lap", *, stage: str | None = "hls", **where: str
) -> pd.DataFrame:
    """The factor by which each switch value changes a measure: fitted, and where possible measured."""
    from dse.results.analysis.effects import effects_table
    from dse.results.measures import parse_measure
    from dse.results.selection import select

    return effects_table(select(table, stage, where), parse_measure(measure))


def plot_effects(table: pd.DataFrame, measure: str = "lap", *, stage: str = "hls", **where: str) -> Figure:
    """The largest of `effects`, with a panel for each front chosen."""
    from dse.present.plots.effects import effects_plot
    from dse.results.measures import parse_measure
    from dse.results.selection import select

    return effects_plot(select(table, stage, where), parse_measure(measure))


def details(
    folder: str | Path, variant: str, *, config: str | Path | None = None, stage: str = "hls", **where: str
) -> Details:
    """A variant's switches, recorded profile, C against the baseline's, and export command."""
    from dse.present.browser.details import look_up

    return look_up(folder, variant, config, {"stage": stage, **where})


def browse(
    folder: str | Path,
    *more: str | Path,
    config: str | Path | None = None,
    x: str = "area",
    y: str = "wall_us",
    limits: Mapping[str, float] | None = None,
    compare: FrontChoice | Sequence[FrontChoice] = (),
    published: bool = True,
    **where: str,
) -> Browser:
    """The interactive fronts, for a notebook. It opens at the view that `plot_front` would draw."""
    from dse.errors import InputError
    from dse.paper.landmarks import published_landmarks
    from dse.present.browser.results import read_results
    from dse.results.measures import parse_limits, parse_measure

    try:
        from dse.present.browser.widget import Browser
    except ModuleNotFoundError as error:
        raise InputError(
            f"dse.browse needs {error.name}. In the project's folder, run: pip install '.[notebooks]'"
        ) from error
    view = {"x": parse_measure(x), "y": parse_measure(y), "limits": parse_limits(limits)}
    results = read_results([folder, *more])
    return Browser(
        results, config, where, view | {"published": bool(published)}, compare, published_landmarks
    )


def show(folder: str | Path, pattern: str = "*") -> Document:
    """For a notebook, the tables and figures that `reproduce` or `thesis` wrote, or those that match."""
    from dse.present.browser.documents import read_document

    return read_document(with_home(folder), pattern)
