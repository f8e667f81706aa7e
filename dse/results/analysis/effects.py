"""What each switch value does to a measure: fitted over a sweep, and measured where the sweep allows.

A search changes many switches at once and favours good values together, so comparing the averages with
and without a value would credit it with its companions' gains. The fit weighs all values at once.

An architecture is a switch that idles most of the others. What those do under one of its values says nothing
of another, so each value has a fit of its own, and the architectures are compared by their best variants.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dse.designs import BASELINE, value_text
from dse.results.fronts import Comparison
from dse.results.limits import sense
from dse.results.metrics import SWITCH_PREFIX
from dse.results.selection import key_of
from dse.results.table import switch_names

Floats = NDArray[np.float64]

COLUMNS = (
    *("switch", "value", "against", "within", "variants", "method", "factor", "low", "high"),
    *("pairs", "pair_factor", "r2"),
)
FITTED, MEASURED, BEST_OF_EACH = "fit", "pairs", "best of each"
FEWEST_VARIANTS = 6
_IDLE = ""
_PENALTIES = np.geomspace(1e-3, 1e2, 41)
_Z_90 = 1.645
_SLACK = 0.01
"""How far a measurement may lie outside an interval, in logarithms, and not contradict it."""


class _Fit(NamedTuple):
    weights: Floats
    deviations: Floats
    r2: float


def _fit(features: Floats, target: Floats) -> _Fit:
    """Bayesian ridge regression, with the penalty of the highest evidence. R² is by leaving one out."""
    count = len(target)
    x, y = features - features.mean(axis=0), target - target.mean()
    if not np.ptp(target):
        return _Fit(np.zeros(x.shape[1]), np.zeros(x.shape[1]), np.nan)
    spectrum, vectors = np.linalg.eigh(x.T @ x)
    spectrum, moments = spectrum.clip(min=0), vectors.T @ (x.T @ y)

    def noise(penalty: float) -> float:
        return float(y @ y - (moments**2 / (spectrum + penalty)).sum()) / (count - 1)

    penalty = min(_PENALTIES, key=lambda p: (count - 1) * np.log(noise(p)) + np.log1p(spectrum / p).sum())
    inverse = (vectors / (spectrum + penalty)) @ vectors.T
    weights = inverse @ (x.T @ y)
    leverage = ((x @ inverse) * x).sum(axis=1) + 1 / count
    misses = (y - x @ weights) / (1 - leverage)
    return _Fit(weights, np.sqrt(noise(penalty) * inverse.diagonal()), float(1 - misses @ misses / (y @ y)))


def _values(rows: pd.DataFrame) -> pd.DataFrame:
    """Each switch's values as text."""
    columns = {name: rows[SWITCH_PREFIX + name].astype(object) for name in switch_names(rows)}
    texts = {name: each.map(value_text, na_action="ignore").fillna(_IDLE) for name, each in columns.items()}
    return pd.DataFrame(texts, index=rows.index)


def _contrasts(values: pd.DataFrame, baseline: pd.Series[Any] | None) -> Iterator[tuple[str, str, str]]:
    """(switch, value, against): against the baseline's value, or the commonest where it has none."""
    for name in values.columns:
        seen = [str(each) for each in values[name].value_counts().sort_index().index if each != _IDLE]
        own = None if baseline is None else baseline[SWITCH_PREFIX + name]
        if own is not None and not pd.isna(own) and value_text(own) in seen:
            against = value_text(own)
        else:
            against = max(seen, key=lambda each: (values[name] == each).sum(), default=_IDLE)
        yield from ((name, value, against) for value in seen if value != against)


def _paired(points: pd.DataFrame, logs: pd.Series[float], name: str) -> pd.DataFrame:
    """A row per set of builds that agree in all but that switch, and a column per value."""
    rest = points.groupby([each for each in points.columns if each != name], sort=False).ngroup()
    return logs.groupby([rest, points[name]]).mean().unstack()


def _architecture(values: pd.DataFrame) -> str | None:
    """The switch, if any, that always applies, and whose value alone decides whether most others ever do."""
    applies = values.loc[:, (values != _IDLE).any()] != _IDLE
    always = [str(name) for name in applies.columns if applies[name].all()]
    common = {name: values.groupby(name).filter(lambda rows: len(rows) > 1).index for name in always}
    idled = {
        name: int((~applies.loc[rows].groupby(values[name]).any()).any().sum())
        for name, rows in common.items()
    }
    deciding = (name for name in always if idled[name] > max((applies.shape[1] - 1) / 2, 1))
    return max(deciding, key=idled.__getitem__, default=None)


def _between(
    name: str,
    rows: pd.DataFrame,
    values: pd.DataFrame,
    logs: pd.Series[float],
    baseline: pd.Series[Any] | None,
    measure: str,
) -> Iterator[dict[str, Any]]:
    """Each architecture's best and worst variant, over the best of the one that it is set against."""
    best = min if sense(measure) > 0 else max
    for _, value, against in _contrasts(values[[name]], baseline):
        ratios = np.exp(logs[values[name] == value] - best(logs[values[name] == against]))
        yield {
            "switch": name,
            "value": value,
            "against": against,
            "method": BEST_OF_EACH,
            "variants": rows.loc[values[name] == value, "variant"].nunique(),
            "factor": best(ratios),
            "low": ratios.min(),
            "high": ratios.max(),
            "pairs": 0,
        }


def _within(
    rows: pd.DataFrame, values: pd.DataFrame, logs: pd.Series[float], baseline: pd.Series[Any] | None
) -> Iterator[dict[str, Any]]:
    """A fit is given only if it predicts better than the mean does, and the pairs agree with it."""
    contrasts, clocks = list(_contrasts(values, baseline)), rows["target_clock_ns"]
    fit = None
    if contrasts and rows["variant"].nunique() >= FEWEST_VARIANTS:
        features = [(values[name] == value).to_numpy(dtype=float) for name, value, _ in contrasts]
        fit = _fit(np.column_stack([*features, np.log2(clocks)]), np.asarray(logs, dtype=np.float64))
    points = values.assign(**{"target clock": clocks})
    pairs = {name: _paired(points, logs, name) for name in dict.fromkeys(each[0] for each in contrasts)}
    for at, (name, value, against) in enumerate(contrasts):
        measured = (pairs[name][value] - pairs[name][against]).dropna()
        effect = {
            "switch": name,
            "value": value,
            "against": against,
            "variants": rows.loc[values[name] == value, "variant"].nunique(),
            "pairs": len(measured),
            "pair_factor": np.exp(measured.mean()),
        }
        if fit is not None and fit.r2 > 0:
            weight, reach = fit.weights[at], _Z_90 * fit.deviations[at]
            if measured.empty or abs(measured.mean() - weight) <= reach + _SLACK:
                low, factor, high = np.exp([weight - reach, weight, weight + reach])
                yield effect | {"method": FITTED, "factor": factor, "low": low, "high": high, "r2": fit.r2}
                continue
        if not measured.empty:
            low, factor, high = np.exp([measured.min(), measured.mean(), measured.max()])
            yield effect | {"method": MEASURED, "factor": factor, "low": low, "high": high}


def switch_effects(comparison: Comparison, measure: str) -> list[dict[str, Any]]:
    """A row per switch value of which the sweep can tell something, the largest effect first."""
    rows = comparison.rows[comparison.rows[measure].to_numpy(dtype=float) > 0]
    values, baseline = _values(rows), comparison.preset(BASELINE)
    logs = pd.Series(np.log(rows[measure].to_numpy(dtype=float)), index=rows.index)
    if (name := _architecture(values)) is None:
        effects = list(_within(rows, values, logs, baseline))
    else:
        effects = list(_between(name, rows, values, logs, baseline, measure))
        for value, own in values.groupby(name):
            found = _within(rows.loc[own.index], own, logs[own.index], baseline)
            effects += [each | {"within": f"{name}={value}"} for each in found]
    blank = {**key_of(comparison), "measure": measure, **dict.fromkeys(COLUMNS, np.nan), "within": ""}
    return sorted((blank | each for each in effects), key=lambda effect: -abs(np.log(effect["factor"])))


def effects_table(found: Sequence[Comparison], measure: str) -> pd.DataFrame:
    rows = [effect for comparison in found for effect in switch_effects(comparison, measure)]
    return pd.DataFrame(rows, columns=[*key_of(found[0]), "measure", *COLUMNS])
