"""The default sampler after 50 trials against Optuna's after 200, on the imported designs.

Their spaces are too large for a table, so every trial is built. All samplers run with one job, and all start
from the presets `baseline` and `suggested`, which count. The hypervolume is on logarithmic axes, as a share
of that of the front of all the runs together.
"""

from collections.abc import Sequence
from pathlib import Path

import moocore
import numpy as np
import pandas as pd

import dse
from benchmarks.importing import TRIALS, imported, swept

_REFERENCE_MARGIN = 2
_BUDGETS = {"guided": TRIALS // 4, "tpe": TRIALS, "nsga2": TRIALS}


def _hypervolumes(scheme: str, seeds: int, out: Path) -> dict[str, float]:
    """The median of each sampler's runs."""
    design, fronts = imported(scheme, out), {}
    for sampler, trials in _BUDGETS.items():
        for seed in range(seeds):
            folder = out / "sweeps" / f"{scheme}-{sampler}-{seed}"
            table = swept(design, folder, sampler=sampler, trials=trials, seed=seed, jobs=1, confirm="none")
            fronts[sampler, seed] = np.log(dse.front(table)[["wall_us", "area"]].to_numpy(float))
    whole = moocore.filter_dominated(np.vstack(list(fronts.values())))
    reference = whole.max(axis=0) + np.log(_REFERENCE_MARGIN)
    volumes = pd.Series(
        {run: moocore.hypervolume(np.minimum(each, reference), ref=reference) for run, each in fronts.items()}
    )
    return dict(volumes.groupby(level=0, sort=False).median() / moocore.hypervolume(whole, ref=reference))


def compare(schemes: Sequence[str], seeds: int, out: Path) -> None:
    rows = {}
    for scheme in schemes:
        rows[scheme] = _hypervolumes(scheme, seeds, out)
        shares = (f"{name} {share:.1%} after {_BUDGETS[name]}" for name, share in rows[scheme].items())
        print(f"{scheme}: {', '.join(shares)}", flush=True)
        pd.DataFrame(rows).T.to_csv(out / "imported.csv", index_label="scheme")
