"""Co-simulation: `<top>_cosim.rpt`, `lat.rpt` and `result.transaction.rpt`."""

from __future__ import annotations

import re

from dse.reports import text as t
from dse.reports.model import Report, ReportError


def read_cosim_table(text: str) -> Report:
    """The row of the language that was simulated. A failure in either language is a failure."""
    table = t.need(t.find_table(t.tables(text), "rtl", "status"), "table of results")
    rows = {(row.get("status") or "").lower(): row for row in table.rows()}
    row = t.need(rows.get("fail") or rows.get("pass") or rows.get("na"), "row with a status")
    low, mean, high = (
        t.count(t.need(row.get(f"latency.* {end}"), "latency")) for end in ("min", "avg", "max")
    )
    return Report(
        kind="cosim",
        stage="cosim",
        status="fail" if "fail" in rows else "pass" if "pass" in rows else None,
        latency_min=low,
        latency_avg=mean,
        latency_max=high,
    )


def read_latency_variables(text: str) -> Report:
    if not text.rstrip().endswith('"') or text.count('"') % 2 or "$AVER_THROUGHPUT" not in text:
        raise ReportError("it ends before its last figure")
    low, mean, high = (
        t.count(t.need(t.first(rf'^\${name}_LATENCY *= *"(.*)"', text), f"{name}_LATENCY"))
        for name in ("MIN", "AVER", "MAX")
    )
    return Report(kind="cosim", stage="cosim", latency_min=low, latency_avg=mean, latency_max=high)


def read_transactions(text: str) -> Report:
    heading, *lines = text.strip().split("\n")
    calls = []
    for line in filter(str.strip, lines):
        row = re.fullmatch(r"\s*transaction\s+[0-9]+(?::|\s)(.*)", line)
        # Vitis 2023.1 puts no space before the x of an unknown figure.
        cells = row[1].replace("x", " x ").split() if row else []
        if len(cells) != len(heading.split()):
            raise ReportError("a transaction's row does not fit the header")
        calls.append(dict(zip(heading.split(), cells, strict=True)))
    t.need(next(iter(calls), None), "transactions")
    # The Verilog bench, which prints the colons, has no interval after its last call. Old releases
    # repeat the latency of a lone call there.
    lone = len(calls) == 1 and calls[0].get("interval") == calls[0]["latency"]
    if ":" in text and t.count(calls[-1].get("interval")) and not lone:
        raise ReportError("it ends before its last transaction")
    if calls[-1].get("interval") != "x":
        t.need_whole_last_line(text)
    known = [latency for call in calls if (latency := t.count(call["latency"])) is not None]
    latencies = known if len(known) == len(calls) else []
    return Report(
        kind="cosim",
        stage="cosim",
        latency_min=min(latencies, default=None),
        latency_avg=sum(latencies) // len(latencies) if latencies else None,
        latency_max=max(latencies, default=None),
        latencies=tuple(latencies),
        intervals=tuple(t.count(call.get("interval")) for call in calls),
    )
