"""Design-space exploration for post-quantum cryptography in high-level synthesis.

The functions here do what the commands of the same names do, and raise `dse.errors.DseError` where those
exit with an error. Each imports its machinery when it is called, so that `import dse` costs nothing.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["load", "run", "sweep"]


def load(folder: str | Path, *, stale: bool = False) -> pd.DataFrame:
    """A sweep's results, with the columns of `results.csv`. Even a running sweep can be read.

    With `stale`, outdated rows are included, and the column `stale` says why they are.
    """
    from dse.analysis import table

    return table.load(Path(folder).expanduser(), stale=stale)


def sweep(
    config: str | Path,
    *,
    operations: str | Sequence[str] | None = None,
    trials: int | None = None,
    jobs: int | None = None,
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
        seed=seed,
        backend=backend,
        sampler=sampler,
        confirm=confirm,
        stage=stage,
        out=out,
        preset_clocks=clock is None,
        fmax=fmax,
        fmax_tries=fmax_tries,
    )
    with SweepProgress(quiet=quiet) as progress:
        return run_sweep(loaded, options, progress).table


def run(
    config: str | Path,
    operation: str,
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
    from dse.search.options import clock_tries
    from dse.terminal.consoles import notify

    loaded = load_config(config, param_set=param_set, part=part, clock=clock)
    folder = None if from_folder is None else Path(from_folder).expanduser()
    choice = Choice(variant, switches or {}, folder, preset_clock=clock is None)
    tries = clock_tries(fmax, fmax_tries)
    return run_variant(
        loaded, operation, choice, backend=backend, stage=stage, notify=notify, tries=tries
    ).summary()
