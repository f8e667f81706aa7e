"""The pieces that the text reports share: numbers, `key: value` lines and ruled tables."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypedDict, TypeVar

from dse.reports.model import ReportError

_T = TypeVar("_T")

_UNKNOWN = frozenset({"", "?", "-", "x", "na", "n/a", "undef", "inf"})
_NANOSECONDS = {"": 1.0, "ps": 1e-3, "ns": 1.0, "us": 1e3, "ms": 1e6, "sec": 1e9}
_RULE = re.compile(r"\+[-+]+\+")
_RESOURCE_NAMES = {
    "lut": "lut",
    "ff": "ff",
    "dsp": r"dsp(?:48e?\d?|58)?",
    "bram_18k": "bram(?:_18k)?",
    "uram": "uram",
}


class ResourceCounts(TypedDict):
    lut: int | None
    ff: int | None
    dsp: int | None
    bram_18k: int | None
    uram: int | None


def need(found: _T | None, what: str) -> _T:
    if found is None:
        raise ReportError(f"it has no {what}")
    return found


def count(text: str | None) -> int | None:
    """A whole number; None for the tools' many ways to say unknown, which include an overflow's minus."""
    text = (text or "").strip()
    if text.lower() in _UNKNOWN or re.fullmatch(r"-[0-9]+", text):
        return None
    if not re.fullmatch(r"[0-9]{1,30}", text):
        raise ReportError(f"'{text[:40]}' stands where a whole number belongs")
    return int(text)


def span(text: str | None) -> tuple[int | None, int | None]:
    """The ends of `a ~ b`, or one number twice. A loop's figure may also be prose, which is unknown."""
    ends = [end.strip() for end in (text or "").split("~")]
    low, high = (count(end) if end.isdigit() else None for end in (ends[0], ends[-1]))
    return low, high


def nanoseconds(text: str | None, unit: str | None = None) -> float | None:
    text = (text or "").strip()
    if text.lower() in _UNKNOWN:
        return None
    match = re.fullmatch(r"(-?[0-9]{1,12}(?:\.[0-9]*)?)\s*([a-z]*)", text)
    scale = _NANOSECONDS.get(match[2] or unit or "") if match else None
    if match is None or scale is None:
        raise ReportError(f"'{text[:40]}' stands where a time belongs")
    return round(float(match[1]) * scale, 6)


def first(pattern: str, text: str) -> str | None:
    """Group 1 of the first match, with `^` and `$` at every line."""
    match = re.search(pattern, text, re.MULTILINE)
    return match[1].strip() if match else None


def field(name: str, text: str) -> str | None:
    """The value of the first `name: value` line; `name` is a pattern."""
    return first(rf"^[ \t*|]*(?:{name})[ \t]*:[ \t]*(\S.*)$", text)


def release(text: str | None) -> str | None:
    return first(r"(?<![0-9.])(20[0-9]{2}\.[0-9](?:\.[0-9]+)?)(?![0-9])", text or "") or first(
        r"v\.(20[0-9]{2}\.[0-9](?:\.[0-9]+)?)", text or ""
    )


def resource_counts(lookup: Callable[[str], str | None]) -> ResourceCounts:
    """`lookup` gives the text under a name's pattern. Tables print a dash, or nothing, for none."""

    def used(name: str) -> int | None:
        text = lookup(_RESOURCE_NAMES[name])
        if text is None:
            return None
        number = text.partition("(")[0].strip()
        return 0 if number in ("", "-") else count(number)

    return ResourceCounts(
        lut=used("lut"), ff=used("ff"), dsp=used("dsp"), bram_18k=used("bram_18k"), uram=used("uram")
    )


def need_totals(counts: ResourceCounts) -> ResourceCounts:
    need(counts["lut"], "LUT count")
    need(counts["ff"], "flip-flop count")
    return counts


@dataclass(frozen=True)
class Row:
    headers: tuple[str, ...]
    cells: tuple[str, ...]
    """With their padding, which shows nesting."""

    def raw(self, header: str) -> str | None:
        """The cell under the first header that the pattern `header` matches whole."""
        cells = (
            cell for name, cell in zip(self.headers, self.cells, strict=True) if re.fullmatch(header, name)
        )
        return next(cells, None)

    def get(self, header: str) -> str | None:
        cell = self.raw(header)
        return None if cell is None else cell.strip()


@dataclass(frozen=True)
class Table:
    headers: tuple[str, ...]
    """In lower case. A heading that spans columns is part of each, as in `latency (cycles) min`."""
    lines: tuple[str, ...]

    def has(self, *headers: str) -> bool:
        return all(any(re.fullmatch(wanted, name) for name in self.headers) for wanted in headers)

    def rows(self) -> list[Row]:
        rows = [Row(self.headers, tuple(line[1:-1].split("|"))) for line in self.lines]
        if any(len(row.cells) != len(self.headers) for row in rows):
            raise ReportError("a table's row does not fit its header")
        return rows


def _header_cells(line: str) -> Iterator[tuple[int, int, str]]:
    edges = [match.start() for match in re.finditer(r"\|" if line[0] == "|" else r"[|+]", line)]
    for start, end in itertools.pairwise(edges):
        yield start, end, line[start + 1 : end].strip(" -")


def _table(block: list[str]) -> Table:
    heading = list(itertools.takewhile(lambda line: not _RULE.fullmatch(line), block[1:]))
    above = [cell for line in heading for cell in _header_cells(line)]
    headers = [
        " ".join(text for left, right, text in above if left <= (start + end) // 2 < right)
        for start, end, _ in (_header_cells(heading[-1]) if heading else ())
    ]
    body = [line for line in block[len(heading) + 1 :] if not _RULE.fullmatch(line)]
    return Table(tuple(" ".join(header.lower().split()) for header in headers), tuple(body))


def tables(text: str) -> list[Table]:
    """Every table ruled with `+---+`. One that the text leaves open is an error."""

    def ruled(line: str) -> bool:
        return len(line) > 2 and line[0] in "|+" and line[-1] in "|+"

    lines = [line.strip() for line in text.split("\n")]
    found = []
    for is_table, group in itertools.groupby(enumerate(lines), lambda item: ruled(item[1])):
        numbers, block = zip(*group, strict=True)
        if not (is_table and _RULE.fullmatch(block[0])):
            continue
        following = lines[numbers[-1] + 1 :]
        broken_row = bool(following) and re.match(r"\||\+-|\+$", following[0]) is not None
        if _RULE.fullmatch(block[-1]) and len(block) > 2 and not broken_row:
            found.append(_table(list(block)))
        elif not any(following[1:]):
            raise ReportError("it ends inside a table")
    return found


def find_table(candidates: list[Table], *headers: str) -> Table | None:
    return next((table for table in candidates if table.has(*headers)), None)


def need_whole_last_line(text: str) -> None:
    """The tools end every line, so a last line left open was cut, unless it closes a table."""
    before, _, last = text.rpartition("\n")
    if last and not (_RULE.fullmatch(last.strip()) and f"\n{last}\n" in before):
        raise ReportError("it ends in the middle of a line")


def indent(cell: str) -> int:
    return len(cell) - len(cell.lstrip())
