"""The files that a sweep's folder derives from its record."""

from __future__ import annotations

import json
import re
from collections import Counter
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from dse.analysis.agreement import AGREEMENT_NAME, agreement
from dse.analysis.fronts import Comparison, comparisons
from dse.analysis.table import write_csv
from dse.store.cache import content_key
from dse.store.files import replace_file
from dse.store.record import Record

STUDY_NAME = "study.log"

_SUFFIXES = [f"-{kind}.{extension}" for kind in ("front", "lap") for extension in ("png", "pdf")]
_DRAWN_COLUMNS = ["variant", "preset", "status", "target_clock_ns", "wall_us", "area"]


def _stems(table: pd.DataFrame) -> dict[str, Comparison]:
    """The file name, less its suffix, of each comparison worth a plot."""
    drawn = [each for each in comparisons(table) if each.basis.stage == "hls" or len(each.rows) > 1]
    short = [f"{each.basis.operation}-{each.basis.backend}-{each.basis.stage}" for each in drawn]
    uses = Counter(short)
    return {
        re.sub(r"[^\w-]", "_", stem if uses[stem] == 1 else f"{stem}-{each.basis.cycles_source}"): each
        for stem, each in zip(short, drawn, strict=True)
    }


def _drawn_before(record: Record) -> dict[str, str]:
    return dict(json.loads(record.note("plots") or "{}"))


def _digests(stems: dict[str, Comparison]) -> dict[str, str]:
    release = version("pqc-dse")
    return {
        stem: content_key(release, each.basis, each.rows[_DRAWN_COLUMNS].to_csv(index=False))
        for stem, each in stems.items()
    }


def remove_outdated_plots(table: pd.DataFrame, folder: Path, record: Record) -> None:
    """Remove the plots that this folder's sweeps drew from other rows than the table's."""
    digests = _digests(_stems(table))
    for stem, digest in _drawn_before(record).items():
        if digests.get(stem) != digest:
            for suffix in _SUFFIXES:
                (folder / Path(stem + suffix).name).unlink(missing_ok=True)


def write_plots(table: pd.DataFrame, folder: Path, record: Record) -> list[Path]:
    """Bring the plots up to date, and list them. Those whose rows did not change are not drawn again."""
    remove_outdated_plots(table, folder, record)
    stems = _stems(table)
    digests, before = _digests(stems), _drawn_before(record)
    written: list[Path] = []
    for stem, comparison in stems.items():
        paths = [folder / (stem + suffix) for suffix in _SUFFIXES]
        written += paths
        if before.get(stem) != digests[stem] or not all(path.exists() for path in paths):
            # Matplotlib takes longer to import than a finished sweep takes to resume.
            from dse.analysis.plots import front_plot, lap_chart, save_figure

            figures = {"front": front_plot(comparison), "lap": lap_chart(comparison)}
            for path in paths:
                save_figure(figures[path.stem.rpartition("-")[2]], path)
    record.set_note("plots", json.dumps(digests))
    return written


def write_study(table: pd.DataFrame, folder: Path, record: Record) -> None:
    digest = content_key(pd.util.hash_pandas_object(table).to_numpy().tobytes())
    if table.empty:
        (folder / STUDY_NAME).unlink(missing_ok=True)
    elif record.note("study") != digest or not (folder / STUDY_NAME).exists():
        # Optuna is slow to import, and a finished sweep has no use for it.
        from dse.analysis.study import journal_text

        replace_file(folder / STUDY_NAME, journal_text(table))
        record.set_note("study", digest)


def write_agreement(table: pd.DataFrame, folder: Path) -> None:
    if table["backend"].nunique() > 1 and not (rows := agreement(table)).empty:
        write_csv(rows, folder / AGREEMENT_NAME)
    else:
        (folder / AGREEMENT_NAME).unlink(missing_ok=True)
