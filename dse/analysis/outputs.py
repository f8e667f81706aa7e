"""The files that a sweep's folder derives from its record."""

from __future__ import annotations

import contextlib
import json
import re
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from dse.analysis.agreement import AGREEMENT_NAME, agreement
from dse.analysis.captions import describe_scope
from dse.analysis.fronts import Comparison, comparisons
from dse.analysis.table import write_csv
from dse.store.cache import content_key
from dse.store.files import replace_file
from dse.store.record import Record

STUDY_NAME = "study.log"

_SUFFIXES = [f"-{kind}.{extension}" for kind in ("front", "lap") for extension in ("png", "pdf")]
_DRAWN_COLUMNS = ["variant", "preset", "status", "part", "target_clock_ns", "wall_us", "area"]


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
        stem: content_key(
            release,
            each.basis,
            each.tools,
            describe_scope(each),
            each.rows[_DRAWN_COLUMNS].to_csv(index=False),
        )
        for stem, each in stems.items()
    }


def remove_outdated_plots(table: pd.DataFrame, folder: Path, record: Record) -> None:
    """Remove the plots that this folder's sweeps drew from other rows than the table's."""
    digests = _digests(_stems(table))
    for stem, digest in _drawn_before(record).items():
        if digests.get(stem) != digest:
            for suffix in _SUFFIXES:
                (folder / Path(stem + suffix).name).unlink(missing_ok=True)


def _drawn(comparison: Comparison) -> dict[str, bytes]:
    """By suffix."""
    # Matplotlib takes longer to import than a finished sweep takes to resume.
    from dse.analysis.drawing import figure_bytes
    from dse.analysis.plots import front_plot, lap_chart

    figures = {"-front": front_plot(comparison), "-lap": lap_chart(comparison)}
    return {suffix: figure_bytes(figures[suffix[:-4]], suffix[-3:]) for suffix in _SUFFIXES}


class Drawings:
    """Draws plots in a thread, so that one operation's are ready while another is still being built."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1)
        self._by_digest: dict[str, Future[dict[str, bytes]]] = {}

    def start(self, table: pd.DataFrame, folder: Path, record: Record) -> dict[str, Future[dict[str, bytes]]]:
        """By stem, those that the folder lacks."""
        stems, before, started = _stems(table), _drawn_before(record), {}
        for stem, digest in _digests(stems).items():
            if before.get(stem) != digest or not all((folder / (stem + each)).exists() for each in _SUFFIXES):
                if digest not in self._by_digest:
                    self._by_digest[digest] = self._thread.submit(_drawn, stems[stem])
                started[stem] = self._by_digest[digest]
        return started

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)


def write_plots(
    table: pd.DataFrame, folder: Path, record: Record, ahead: Drawings | None = None
) -> list[Path]:
    """Bring the plots up to date, and list them. Those whose rows did not change are not drawn again."""
    remove_outdated_plots(table, folder, record)
    with contextlib.closing(ahead or Drawings()) as drawings:
        for stem, files in drawings.start(table, folder, record).items():
            for suffix, content in files.result().items():
                replace_file(folder / (stem + suffix), content)
    digests = _digests(_stems(table))
    record.set_note("plots", json.dumps(digests))
    return [folder / (stem + suffix) for stem in digests for suffix in _SUFFIXES]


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
