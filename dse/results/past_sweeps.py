"""The sweeps of a design that --from names, or that lie in the working folder."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dse.designs import Design, Value
from dse.errors import DseError, InputError
from dse.results.builds import Build
from dse.results.record import CSV_NAME, RECORD_NAME, begins_as_record, has_record, read_record

_COLUMNS = (b"param_set", b"operation", b"variant")

OnDamage = Callable[[Path, DseError], None]
"""Is told of a sweep of ours that cannot be read."""


@dataclass(frozen=True)
class PastSweep:
    path: Path
    subjects: frozenset[tuple[str, str]]
    """Each design with its parameter set. Only a CSV file can have several."""
    builds: Sequence[Build] = ()
    rows: Sequence[dict[Any, Any]] = ()
    """Those of its CSV file, where there is no record."""

    def is_of(self, design: str) -> bool:
        return any(name == design for name, _ in self.subjects)

    def switches(self, design: Design, identity: str) -> dict[str, Value] | None:
        for build in self.builds:
            if build.variant == identity:
                return build.switches
        for row in self.rows:
            if (row["design"], row["variant"]) == (design.name, identity):
                cells = {name: row.get(f"switch.{name}") for name in design.switches}
                return design.values(
                    {name: cell for name, cell in cells.items() if cell is not None}, str(self.path)
                )
        return None


def _start(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(4096)


def _is_ours(path: Path) -> bool:
    """By the first bytes of either file, since other programs use these names too."""
    header = _start(path if path.is_file() else path / CSV_NAME).partition(b"\n")[0]
    return all(each in header for each in _COLUMNS) or begins_as_record(_start(path / RECORD_NAME))


def _read(path: Path) -> PastSweep | None:
    """None where it has no results yet."""
    if path.name == CSV_NAME and has_record(path.parent):
        with contextlib.suppress(DseError):  # The record knows more, but the file that was named will do.
            return _read(path.parent)
    if has_record(path):
        with read_record(path) as record:
            context, builds = record.context(), record.builds()
        return PastSweep(path, frozenset({(context.design, context.param_set)}), builds) if context else None
    from dse.results.table import load  # pandas is slow to import.

    table = load(path)
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return PastSweep(path, frozenset((row["design"], row["param_set"]) for row in rows), rows=rows)


def sweeps_at(paths: Sequence[Path], on_damage: OnDamage) -> list[PastSweep]:
    """A path that holds nothing of ours is passed over."""
    found = []
    for path in paths:
        try:
            if _is_ours(path) and (sweep := _read(path)):
                found.append(sweep)
        except OSError as error:
            on_damage(path, InputError(f"cannot read {error.filename}: {error.strerror}."))
        except DseError as error:
            on_damage(path, error)
    return found


def named_sweeps(source: Path, design: str, on_damage: OnDamage) -> list[PastSweep]:
    """`source` is whatever `front` takes. It must hold a sweep of the design."""
    from dse.results.folders import find_results, is_sweep  # pandas is slow to import.

    try:
        paths = list(filter(is_sweep, find_results([source]).values()))
    except InputError as error:
        raise InputError(f"--from: {error}") from error
    sweeps = sweeps_at(paths, on_damage)
    if own := [each for each in sweeps if each.is_of(design)]:
        return own
    others = ", ".join(sorted({name for each in sweeps for name, _ in each.subjects}))
    held = f"a sweep of {others}, not of {design}" if others else "no sweep with results that can be read"
    raise InputError(f"--from: {source} holds {held}. Give the --out folder of this design's sweep.")
