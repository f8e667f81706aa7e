"""The table of results: built from a record, written as CSV, and read back."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from dse.errors import InputError
from dse.results import metrics
from dse.results.builds import Build, Context
from dse.results.fronts import SET_ASIDE, SWEEP, mark_fronts
from dse.results.limits import limits_in, read_limits
from dse.results.measures import HEADERS
from dse.results.record import CSV_NAME, has_record, read_record
from dse.stages import STAGES

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def _switch_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name.startswith(metrics.SWITCH_PREFIX)]


def switch_names(table: pd.DataFrame) -> list[str]:
    return [name.removeprefix(metrics.SWITCH_PREFIX) for name in _switch_columns(table)]


def typed(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype(metrics.COLUMN_TYPES).assign(
        **{name: table[name].convert_dtypes() for name in _switch_columns(table)}
    )


def joined(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """One table, in which the column `sweep` keeps each one's fronts apart."""
    parts = [
        table.astype(dict.fromkeys(_switch_columns(table), object)).assign(**{SWEEP: name})
        for name, table in tables.items()
    ]
    whole = pd.concat(parts, ignore_index=True)
    order = dict.fromkeys([SWEEP, *metrics.columns(switch_names(whole)), *whole.columns])
    return typed(whole[list(order)]).astype({SWEEP: "string"})


def results_table(builds: Iterable[Build], context: Context, *, stale: bool = False) -> pd.DataFrame:
    """A row per build and stage. With `stale`, those that a sweep has set aside are kept, off the fronts."""
    shown = [build for build in builds if stale or build.stale is None]
    # A stale row may have switches that the design has lost since.
    switches = dict.fromkeys([*context.switches, *(name for build in shown for name in build.switches)])
    context = context.model_copy(update={"switches": tuple(switches)})
    rows = [
        row | {SET_ASIDE: build.stale is not None} for build in shown for row in metrics.rows(build, context)
    ]
    columns = metrics.columns(context.switches) + ([SET_ASIDE] if stale else [])
    return mark_fronts(typed(pd.DataFrame(rows, columns=columns, dtype=object)))


def _defused(cell: object) -> object:
    """A spreadsheet takes what follows an apostrophe as text, never as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def csv_text(table: pd.DataFrame) -> str:
    texts = [name for name, kind in table.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]
    safe = table.assign(**{str(name): table[name].astype(object).map(_defused) for name in texts})
    return safe.to_csv(index=False, float_format="%.12g", lineterminator="\n")


def _check_rows(table: pd.DataFrame) -> None:
    """Refuses a file that was cut short, or edited into what no backend gives."""
    figures = table[[name for name, kind in metrics.COLUMN_TYPES.items() if kind == "float64"]]
    always = table[["design", "param_set", "operation", "variant", "status", "target_clock_ns", "pareto"]]
    if (
        always.isna().any(axis=None)
        or not table["stage"].isin(STAGES).all()
        or not table["area_metric"].isin(list(metrics.AREA_UNITS)).all()
        or not all(read_limits(cell).keys() <= HEADERS.keys() for cell in table["limits"].unique())
        or ((figures < 0) | (figures == math.inf)).any(axis=None)
        or figures.dropna(subset="lap")[["wall_us", "area"]].isna().any(axis=None)
    ):
        raise ValueError("a row is incomplete")


def _switch_values(cells: pd.Series[str]) -> pd.Series[Any]:
    """Only what was written from a truth value or an integer is one: `007` and `inf` are words."""
    texts = set(cells.dropna())
    values: dict[str, object] = {
        text: int(text) if re.fullmatch(r"0|-?[1-9][0-9]*", text) else text for text in texts
    }
    if texts <= {"True", "False"}:
        values = {"True": True, "False": False}
    return pd.Series([values.get(cell) for cell in cells], cells.index, dtype=object)


def read_csv(path: Path) -> pd.DataFrame:
    texts = [name for name, kind in metrics.COLUMN_TYPES.items() if kind == "string"]
    try:
        # A switch's value may be the word "none" or "null", so only an empty cell is unknown.
        texts += _switch_columns(pd.read_csv(path, nrows=0))
        table = pd.read_csv(path, dtype=dict.fromkeys(texts, "string"), keep_default_na=False, na_values=[""])
        table = table.replace(r"^'", "", regex=True)
        table = table.assign(**{name: _switch_values(table[name]) for name in _switch_columns(table)})
        table = table if "limits" in table else table.assign(limits=limits_in(table["reason"].dropna()))
        table = table if "settings" in table else table.assign(settings=None)
        table = table if "stale" in table else table.assign(stale=None)
        table = table if "wipe_verified" in table else table.assign(wipe_verified=False)
        table = table.copy().assign(**{name: None for name in metrics.TRAFFIC_COLUMNS if name not in table})
        if "rtl_simulated" not in table:
            stages = table.groupby(
                ["design", "param_set", "operation", "backend", "variant", "target_clock_ns"]
            )
            table = table.assign(rtl_simulated=stages["rtl_verified"].transform("any"))
        # The ablation of `thesis` is written without its fronts.
        table = typed(table) if "pareto" in table else mark_fronts(typed(table.assign(pareto=None)))
        _check_rows(table)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise InputError(f"{path} is not a table of results that pqc-dse wrote, or is cut short.") from error
    return table


def load(source: Path, *, stale: bool = False) -> pd.DataFrame:
    """The results in a sweep's folder: from its record, or from its CSV where only that was kept."""
    if source.is_file() and source.suffix == ".csv":
        return read_csv(source)
    if not has_record(source) and (source / CSV_NAME).is_file():
        return read_csv(source / CSV_NAME)
    with read_record(source) as record:
        context = record.context()
        if context is None:
            raise InputError(f"the sweep in {source} has no results yet. Run it again.")
        return results_table(record.builds(), context, stale=stale)
