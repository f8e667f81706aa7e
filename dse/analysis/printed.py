"""The paper's own figures and their errata: credited data, which no result of ours depends on."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict

from dse.analysis.metrics import Row

PREFIX = "paper_"


class Note(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    about: str
    preset: str | None = None
    operation: str | None = None
    column: str | None = None
    text: str


def _scheme(row: Row) -> str:
    return f"{row['design']} {row['param_set']}"


class Printed(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1]
    credit: str
    method: str
    columns: tuple[str, ...]
    table: dict[str, dict[str, dict[str, tuple[int | float | None, ...]]]]
    notes: tuple[Note, ...]

    def _figures(self, row: Row) -> tuple[int | float | None, ...] | None:
        return self.table.get(_scheme(row), {}).get(row["preset"], {}).get(row["operation"])

    def notes_on(self, row: Row) -> list[Note]:
        return [
            note
            for note in self.notes
            if note.about == _scheme(row)
            and note.preset in (None, row["preset"])
            and note.operation in (None, row["operation"])
            and self._figures(row)
        ]

    def beside(self, row: Row) -> Row:
        """The `paper_*` columns for one of our rows: all None where the paper has no such design."""
        figures = self._figures(row)
        cells: Row = dict(zip(self.columns, figures or [None] * len(self.columns), strict=True))
        cells["notes"] = " ".join(note.text for note in self.notes_on(row)) or None
        cells["source"] = self.credit if figures else None
        return {PREFIX + name: cell for name, cell in cells.items()}


@cache
def printed() -> Printed:
    return Printed.model_validate(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes()))
