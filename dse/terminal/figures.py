"""A row's figures as cells of a table, and the report of one run."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console

from dse.analysis.metrics import AREA_UNITS, SWITCH_PREFIX, Row
from dse.analysis.numbers import compact, readable
from dse.designs import Design, value_text
from dse.terminal.consoles import print_table

RESOURCE_HEADERS = {"lut": "LUT", "ff": "FF", "dsp": "DSP", "bram_18k": "BRAM18", "uram": "URAM"}
_HEADERS = {
    "cycles": "cycles",
    "clock_ns": "clock ns",
    "wall_us": "wall us",
    **RESOURCE_HEADERS,
    "area": "area",
    "lap": "LAP",
}
SPARE = ("FF", "clock ns", "cycles", "URAM", "BRAM18", "DSP", "LUT")
"""What a narrow terminal does without, the least missed first."""


def figure_headers(rows: Sequence[Row]) -> dict[str, str]:
    return {
        name: header for name, header in _HEADERS.items() if name != "uram" or any(row[name] for row in rows)
    }


def figure_cells(row: Row, headers: dict[str, str]) -> list[str]:
    return [compact(row[name]) if name == "lap" and row[name] else readable(row[name]) for name in headers]


def print_run(out: Console, design: Design, rows: Sequence[Row]) -> None:
    last = rows[-1]
    named = f" ({last['preset']})" if last["preset"] else ""
    out.print(f"{last['param_set']} {last['operation']} {last['variant']}{named}", style="bold")
    out.print(f"{last['backend']} backend, {last['part']}, target clock {last['target_clock_ns']:g} ns")
    changed = [
        f"{name}={value_text(value)}"
        for name, switch in design.switches.items()
        if (value := last[SWITCH_PREFIX + name]) not in (None, switch.default)
    ]
    out.print(f"Switches: {' '.join(changed) or 'all at their defaults'}\n")

    headers = figure_headers(rows)
    lines = [
        [row["stage"], row["status"], row["cycles_source"] or "-", *figure_cells(row, headers)]
        for row in rows
    ]
    print_table(out, ["stage", "status", "cycles from", *headers.values()], lines, texts=3, spare=SPARE)
    verified = "verified" if last["rtl_verified"] else "unverified"
    out.print(f"\nArea is in {AREA_UNITS[last['area_metric']]}. The RTL is {verified}.")
    for row in rows:
        if row["timing_met"] is False:
            out.print(
                f"{row['stage']}: the target clock is missed, so the wall time is at {row['clock_ns']:g} ns."
            )
        for label, text in (("warning", row["warnings"]), (row["status"], row["reason"])):
            if text:
                out.print(f"{row['stage']}: {label}: {text}")
