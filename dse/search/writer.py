"""Records a sweep's builds, and now and then brings the CSV up to date for those who watch a long sweep."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from dse.analysis.outputs import remove_outdated_plots, write_agreement, write_study
from dse.analysis.table import CSV_NAME, results_table, write_csv
from dse.store import cache_size
from dse.store.builds import Build, Context
from dse.store.record import Record

_CHECKPOINT_S = 60


class Writer:
    def __init__(self, record: Record, context: Context, folder: Path) -> None:
        self._record, self._context, self._folder = record, context, folder
        self._table: pd.DataFrame | None = None
        self._due = 0.0

    def save(self, build: Build) -> None:
        self.save_all([build])

    def save_all(self, builds: Sequence[Build]) -> None:
        self._table = None
        self._record.save(builds)
        if time.monotonic() > self._due:
            self.checkpoint()

    def checkpoint(self) -> pd.DataFrame:
        if self._table is None:
            started = time.monotonic()
            table = results_table(self._record.builds(), self._context)
            write_csv(table, self._folder / CSV_NAME)
            write_study(table, self._folder, self._record)
            write_agreement(table, self._folder)
            remove_outdated_plots(table, self._folder, self._record)
            cache_size.enforce_cap()
            now = time.monotonic()
            self._table, self._due = table, now + max(_CHECKPOINT_S, 50 * (now - started))
        return self._table
