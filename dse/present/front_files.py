"""Reads fronts from finished sweeps, and writes them as plots and tables for a paper."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from dse.errors import InputError
from dse.present.tables import formats
from dse.present.tables.front import front_tables
from dse.present.tables.model import Tables
from dse.results.fronts import Comparison
from dse.results.limits import tightest
from dse.results.measures import parse_limit, parse_measure
from dse.results.selection import only
from dse.results.table import csv_text
from dse.system import cache
from dse.system.output import Origin, Output
from dse.system.seals import SEALED_SUFFIXES, is_sealed, sealed

_PLOTS = (".pdf", ".svg", ".png")
_TABLES = (".tex", ".md", ".csv")
_WRITTEN = "written-file"


def _unknown_format(path: Path) -> InputError:
    return InputError(f"--out: {path} must end in one of {', '.join(_PLOTS + _TABLES)}.")


def check_formats(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.suffix.lower() not in _PLOTS + _TABLES:
            raise _unknown_format(path)


def parse_limit_flags(texts: Iterable[str] | None) -> dict[str, float]:
    limits: dict[str, float] = {}
    for text in texts or ():
        name, equals, most = text.partition("=")
        if not equals:
            raise InputError(f"--limit takes MEASURE=MOST, such as lut=20k, not '{text}'.")
        measure = parse_measure(name.strip(), "--limit")
        limit = parse_limit(measure, most.strip(), "--limit")
        limits[measure] = tightest(measure, limit, limits.get(measure, limit))
    return limits


@dataclass(frozen=True)
class Fronts:
    found: Sequence[Comparison]
    x: str
    y: str
    limits: Mapping[str, float]

    @property
    def limited(self) -> list[Comparison]:
        return [each.within(self.limits) for each in self.found]

    def points(self) -> pd.DataFrame:
        """The rows that are shown as on a front, or named as its knee or its fastest."""
        return pd.concat(
            rows
            for each in self.limited
            for rows in (
                each.front_over(self.x, self.y),
                *(each.front.nsmallest(1, name) for name in ("lap", "wall_us")),
            )
        )

    def tables(self) -> Tables:
        return front_tables(self.limited, self.x, self.y)

    def _content(self, path: Path) -> bytes:
        match path.suffix.lower():
            case ".tex":
                return formats.latex_tables(self.tables()).encode()
            case ".md":
                return formats.markdown(self.tables()).encode()
            case ".csv":
                return csv_text(pd.concat(each.front_over(self.x, self.y) for each in self.limited)).encode()
            case suffix if suffix in _PLOTS:
                from dse.present.plots.drawing import figure_bytes
                from dse.present.plots.front import front_plot

                return figure_bytes(front_plot(only(self.limited, as_flags=True), self.x, self.y), suffix[1:])
        raise _unknown_format(path)

    def write(self, paths: Iterable[Path], *, force: bool) -> None:
        """All or none. A file that is as an earlier call left it is replaced."""
        write_with_proof({path: self._content(path) for path in paths}, "--out", force=force)


def write_with_proof(contents: Mapping[Path, bytes], flag: str, *, force: bool) -> None:
    files = {path: _with_proof(content, path.suffix.lower()) for path, content in contents.items()}
    Output(_origin_of, f"Choose another name with {flag}, or add --force.", force=force).write(files)


def _with_proof(content: bytes, suffix: str) -> bytes:
    if suffix in SEALED_SUFFIXES:
        return sealed(content, suffix)
    # A CSV file has no comments, so the cache remembers it.
    cache.save(_WRITTEN, cache.content_key(content), b"")
    return content


def _origin_of(path: Path, content: bytes) -> Origin:
    suffix = path.suffix.lower()
    if suffix in SEALED_SUFFIXES and is_sealed(content, suffix):
        return Origin.OURS
    return Origin.USERS if cache.load(_WRITTEN, cache.content_key(content)) is None else Origin.OURS
