"""Pareto fronts over wall time and area, and ratios, within groups of rows that may be compared."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import moocore
import pandas as pd

from dse.measurements import CLAIMS_UNCHECKED
from dse.results.limits import sense, tightened
from dse.stages import STAGES

SWEEP = "sweep"
"""The column that keeps the rows of several folders apart."""
SET_ASIDE = "set_aside"
"""The column that tells which stale rows a sweep has taken off its fronts."""
_SEARCH = ["design", "param_set", "operation", "backend", "part"]
_VARIANT_ON_BACKEND = ["design", "param_set", "operation", "backend", "variant"]


class Basis(NamedTuple):
    """What rows must share to be on one front or in one ratio."""

    design: str
    param_set: str
    operation: str
    backend: str
    stage: str
    cycles_source: str
    part: str
    area_metric: str

    def describe(self) -> str:
        return f"{self.backend} backend, {self.stage} stage, cycles from {self.cycles_source}, {self.part}"


@dataclass(frozen=True)
class Comparison:
    """The rows of one basis that have a wall time and an area, and whose variants were never wrong."""

    basis: Basis
    rows: pd.DataFrame
    searched: pd.DataFrame
    """The same sweep's rows at every stage, of which a later stage has only those that were confirmed."""
    sweep: str | None = None

    @property
    def front(self) -> pd.DataFrame:
        return self.front_over("area", "wall_us")

    def front_over(self, x: str, y: str) -> pd.DataFrame:
        """The feasible rows that none beats, least `x` first. Equal points all stay, presets first."""
        feasible = self.rows[self.rows["status"] == "ok"].dropna(subset=[x, y])
        if not feasible.empty:
            objectives = feasible[[x, y]].to_numpy(dtype=float) * [sense(x), sense(y)]
            feasible = feasible[moocore.is_nondominated(objectives, keep_weakly=True)]
        return feasible.sort_values([x, "preset", "variant"])

    def near_front(self, margin: float) -> pd.DataFrame:
        """The rows off the front that a gain of `margin` in both figures would put on it, nearest first.

        There are no more of them than the front has points. Rows with equal figures count once.
        """
        front, figures = self.front, ["area", "wall_us"]
        feasible = pd.concat([front, self.rows[self.rows["status"] == "ok"]]).drop_duplicates(figures)
        others = feasible.drop(front.index, errors="ignore")
        if others.empty:
            return others
        theirs, leading = (each[figures].to_numpy(dtype=float).clip(min=1e-12) for each in (others, front))
        ratios = theirs[:, None] / leading
        behind = pd.Series(ratios.min(axis=2).max(axis=1) - 1, others.index)
        return others.loc[behind[behind < margin].nsmallest(len(feasible) - len(others)).index]

    def within(self, limits: Mapping[str, float]) -> Comparison:
        """With limits on top of the sweep's own. An unknown figure is not known to meet one."""
        rows = self.rows.copy()
        budgets = {cell: tightened(cell, limits) for cell in rows["limits"].unique()}
        rows["limits"] = rows["limits"].map(budgets).astype("string")
        for name, limit in limits.items():
            rows.loc[~(sense(name) * rows[name].to_numpy(dtype=float) <= sense(name) * limit), "status"] = (
                "infeasible"
            )
        return replace(self, rows=rows)

    @property
    def has_several_targets(self) -> bool:
        """Then a row's switches do not say all of it: a preset can bring its own clock."""
        return self.searched["target_clock_ns"].nunique() > 1

    @property
    def tools(self) -> str:
        return "; ".join(self.rows["tool_version"].dropna().unique())

    @property
    def best(self) -> pd.Series[Any] | None:
        """The feasible row of the lowest LAP."""
        front = self.front
        return None if front.empty else front.iloc[int(front["lap"].to_numpy().argmin())]

    @property
    def presets(self) -> pd.DataFrame:
        """The named rows. Of the targets that gave one variant the same figures, the first stands for all."""
        return self.rows[self.rows["preset"].notna()].drop_duplicates(
            ["variant", "preset", "wall_us", "area"]
        )

    def preset(self, name: str, clock_ns: float | None = None) -> pd.Series[Any] | None:
        """A preset's row, feasible or not: at that target clock if it was built there, else its best."""
        named = self.rows[self.rows["preset"].notna()]
        matches = [row for _, row in named.iterrows() if name in row["preset"].split(";")]
        return min(matches, key=lambda row: (row["target_clock_ns"] != clock_ns, row["lap"]), default=None)


def comparisons(table: pd.DataFrame) -> Iterator[Comparison]:
    """Split a table of results, in the order of its operations and then of the stages."""
    if SET_ASIDE in table:
        table = table[~table[SET_ASIDE].fillna(False).astype(bool)]
    apart = [SWEEP] if SWEEP in table else []
    variants = pd.MultiIndex.from_frame(table[_VARIANT_ON_BACKEND + apart])
    found_wrong = variants.isin(variants[(table["status"] == "wrong").to_numpy(dtype=bool)])
    scored = table[~found_wrong & table["status"].isin(["ok", "infeasible"]) & table["lap"].notna()]
    groups = []
    for _, searched in scored.groupby([*_SEARCH, *apart], dropna=False):
        for key, rows in searched.groupby([*Basis._fields, *apart], dropna=False):
            words = list(map(str, key))
            sweep = words.pop() if apart else None
            groups.append(Comparison(Basis(*words), rows, searched, sweep))
    operations = list(table["operation"].unique())
    stages: list[str] = list(STAGES)
    yield from sorted(
        groups,
        key=lambda group: (
            group.basis.param_set,
            group.sweep or "",
            operations.index(group.basis.operation),
            group.basis.backend,
            stages.index(group.basis.stage),
        ),
    )


def front_rows(table: pd.DataFrame, sizes: Sequence[str] = ("area",)) -> pd.DataFrame:
    """The rows on any front of wall time against one of those measures."""
    fronts = (each.front_over(size, "wall_us") for each in comparisons(table) for size in sizes)
    return table.loc[list(dict.fromkeys(index for front in fronts for index in front.index))]


def awaiting_full_check(rows: pd.DataFrame) -> pd.DataFrame:
    """Those that have not passed it, and could."""
    cannot_pass = rows["warnings"].str.contains(CLAIMS_UNCHECKED, regex=False, na=False)
    return rows[~rows["fully_verified"] & ~cannot_pass]


def mark_fronts(table: pd.DataFrame) -> pd.DataFrame:
    """A copy of the table with `pareto` worked out anew, as is needed after rows are dropped or joined."""
    marked = table.reset_index(drop=True)
    on_front = [index for comparison in comparisons(marked) for index in comparison.front.index]
    return marked.assign(pareto=pd.array(marked.index.isin(on_front), dtype="boolean"))
