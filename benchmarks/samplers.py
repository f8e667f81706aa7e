"""Replays the default sampler and its peers on the tables in benchmarks/tables.

ADRS is the mean, over the true front's points, of the distance to the nearest variant built. That distance
is the larger of the variant's relative excesses in wall time and in area, or 0 where it has neither.
Every sampler runs with one job, and is charged for distinct variants alone. None is given a preset, and
all see the same axes and the objectives' logarithms.
TPE is multivariate. Each NSGA-II is shown with the population, of 8, 16 and 32, that did best in hindsight.
"""

import argparse
import itertools
import json
import lzma
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import imported_samplers, importing
from benchmarks.replay import optuna_search, pymoo_search, table
from benchmarks.sampler_tables import SPACES, TABLES, known_space
from dse.present.plots.drawing import BLUE, GREEN, GREY, ORANGE, STYLE, VERMILION, Plot, save_figure
from dse.system.cache import content_key

CLOSE_ADRS = 0.01
DEFAULT = "guided"
_DRAWN = 80
_POPULATIONS = (8, 16, 32)
_SEARCHES = {
    (DEFAULT, ""): partial(optuna_search, sampler="guided"),
    ("Optuna TPE", "multivariate"): partial(optuna_search, sampler="tpe"),
    **{
        ("Optuna NSGA-II", f"population {size}"): partial(optuna_search, sampler="nsga2", trials=5 * size)
        for size in _POPULATIONS
    },
    **{
        ("pymoo NSGA-II", f"population {size}"): partial(pymoo_search, population=size)
        for size in _POPULATIONS
    },
    ("random", ""): partial(optuna_search, sampler="random"),
}
_LINES = [(VERMILION, "-"), (BLUE, "--"), (GREEN, "-."), (ORANGE, (0, (5, 1))), (GREY, ":")]


def _replay(space: str, search: tuple[str, str], seed: int) -> dict[str, object]:
    threadpool_limits(1)
    known = table(space)
    variants = _SEARCHES[search](known, seed=seed)
    built = list(itertools.islice(variants, _DRAWN))
    while known.adrs(built)[-1] > CLOSE_ADRS:
        built += itertools.islice(variants, 5)
    return {
        "space": space,
        "sampler": search[0],
        "setting": search[1],
        "seed": seed,
        "syntheses": int(np.argmax(known.adrs(built) <= CLOSE_ADRS)) + 1,
        "built": built[:_DRAWN],
    }


def _replayed(space: str, searches: list[tuple[str, str]], options: argparse.Namespace) -> pd.DataFrame:
    work = itertools.product([space], searches, range(options.seeds))
    with ProcessPoolExecutor(options.jobs) as pool:
        return pd.DataFrame(pool.map(_replay, *zip(*work, strict=True)))


def _peers(space: str, options: argparse.Namespace) -> pd.DataFrame:
    """Their runs are kept, and replayed only for another table or more seeds, or on request."""
    path, known = TABLES / f"{space}-peers.json.xz", table(space)
    header = {"format": 1, "table": content_key(known.points(sorted(known.rows)).tobytes())}
    kept = json.loads(lzma.decompress(path.read_bytes())) if path.exists() else {}
    if options.peers or kept.get("header") != header or kept["seeds"] < options.seeds:
        runs = _at_their_best(_replayed(space, [each for each in _SEARCHES if each[0] != DEFAULT], options))
        kept = {"header": header, "seeds": options.seeds, "runs": runs.to_dict("records")}
        path.write_bytes(lzma.compress(json.dumps(kept).encode()))
    return pd.DataFrame([run for run in kept["runs"] if run["seed"] < options.seeds])


def _at_their_best(runs: pd.DataFrame) -> pd.DataFrame:
    """Each peer with the setting that, in hindsight, suits each space best."""
    medians = runs.groupby(["space", "sampler", "setting"], sort=False)["syntheses"].median()
    best = medians.groupby(["space", "sampler"], sort=False).idxmin()
    return runs[pd.MultiIndex.from_frame(runs[["space", "sampler", "setting"]]).isin(list(best))]


def _plot(runs: pd.DataFrame) -> Plot:
    spaces = list(runs.groupby("space", sort=False))
    with mpl.rc_context(STYLE):
        figure = Plot(max(2.3 * len(spaces), 6), 4.6)
        rows = figure.subplots(2, len(spaces), sharex=True, sharey="row", squeeze=False)
        syntheses = np.arange(1, _DRAWN + 1)
        for (space, own), column in zip(spaces, rows.T, strict=True):
            for (sampler, seeds), (colour, dashes) in zip(
                own.groupby("sampler", sort=False), _LINES, strict=True
            ):
                for axes, measure in zip(column, (table(space).adrs, table(space).hypervolume), strict=True):
                    curves = [measure(built) for built in seeds["built"]]
                    low, middle, high = 100 * np.percentile(curves, [25, 50, 75], axis=0)
                    axes.plot(syntheses, middle, color=colour, linestyle=dashes, linewidth=1.2, label=sampler)
                    axes.fill_between(syntheses, low, high, color=colour, alpha=0.12, linewidth=0)
                    axes.grid(visible=True)
            column[0].set_title(f"{space} {table(space).operation}", loc="left")
            column[0].axhline(100 * CLOSE_ADRS, color="black", linewidth=0.5)
            column[1].set(xlabel="syntheses", xlim=(0, _DRAWN))
        rows[0, 0].set_yscale("symlog", linthresh=1, linscale=0.4)
        rows[0, 0].set(
            ylabel="ADRS (%)", ylim=(-0.1, 300), yticks=[0, 1, 10, 100], yticklabels=[0, 1, 10, 100]
        )
        rows[1, 0].set(ylabel="hypervolume (% of the true front's)", ylim=(40, 101))
        figure.legend(*rows[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=len(_LINES))
        figure.supxlabel(
            f"Median and quartiles of {runs['seed'].nunique()} seeds; builtin backend, hls stage", size=8
        )
    return figure


def _print_summary(runs: pd.DataFrame) -> None:
    for space, own in runs.groupby("space", sort=False):
        known = table(space)
        print(f"\n{space} {known.operation}: {len(known.rows):,} variants, {len(known.front)} on the front")
        counts = own.groupby(["sampler", "setting"], sort=False)["syntheses"]
        for (sampler, setting), each in counts:
            low, middle, high = np.percentile(each, [25, 50, 75])
            print(f"  {sampler:15} {setting:14} {middle:6.1f} syntheses (quartiles {low:.0f} to {high:.0f})")
        medians = counts.median().droplevel("setting")
        print(f"  {DEFAULT} over the best peer: {medians[DEFAULT] / medians.drop(DEFAULT).min():.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spaces", nargs="*", type=known_space, default=SPACES)
    parser.add_argument("--seeds", type=int, help="default: 20, and 1 for imported designs")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, default=Path("results", "samplers"))
    parser.add_argument("--peers", action="store_true", help="replay the peers too, and keep their runs")
    parser.add_argument(
        "--imported", nargs="*", type=importing.known_scheme, help="in place of the tables, imported designs"
    )
    options = parser.parse_args()
    if options.imported is not None:
        imported_samplers.compare(
            options.imported or list(importing.SCHEMES), options.seeds or 1, options.out
        )
        return
    options.seeds = options.seeds or 20
    for space in options.spaces:
        if idle := table(space).idle_switches():
            raise SystemExit(f"These switches change nothing in the space {space}: {', '.join(idle)}")
    runs = pd.concat(
        each
        for space in options.spaces
        for each in (_replayed(space, [(DEFAULT, "")], options), _peers(space, options))
    )
    print(f"Syntheses to an ADRS of {CLOSE_ADRS:.0%}, the median of {options.seeds} seeds")
    _print_summary(runs)
    for suffix in ("pdf", "png"):
        save_figure(_plot(runs), options.out / f"samplers.{suffix}")
    runs.drop(columns="built").to_csv(options.out / "samplers.csv", index=False)
    print(f"\nThe plots and each run's count are in {options.out}")


if __name__ == "__main__":
    main()
