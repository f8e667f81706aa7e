"""The report of one run, and of an Fmax search."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console

from dse.cli.printing.figures import HEADERS, SPARE, figure_cells, figure_headers
from dse.designs import Design, value_text
from dse.measurements import WIPE_SHOWN
from dse.present.captions import describe_messages, describe_stage
from dse.present.consoles import print_table
from dse.present.numbers import megahertz, readable
from dse.results.metrics import SWITCH_PREFIX, Row, area_unit, describe_settings


def print_clock_search(out: Console, tried: Sequence[Row], winner: Row) -> None:
    title = f"{winner['param_set']} {winner['operation']} {winner['variant']}"
    out.print(f"\nFmax search of {title}, on the {winner['backend']} backend", style="bold")
    figures = {"target_clock_ns": "target ns", "achieved_clock_ns": "achieved ns", "clock_ns": "clock ns"}
    figures |= {name: HEADERS[name] for name in ("cycles", "wall_us", "area")}
    chosen = next(row for row in tried if row["target_clock_ns"] == winner["target_clock_ns"])
    found = chosen["clock_ns"] is not None and winner["status"] != "wrong"
    lines = [
        [
            "*" if found and row is chosen else "",
            row["stage"],
            row["status"],
            {True: "met", False: "missed", None: "-"}[row["timing_met"]],
            *figure_cells(row, figures),
        ]
        for row in tried
    ]
    print_table(out, ["", "stage", "status", "timing", *figures.values()], lines, texts=4, spare=SPARE)
    if not found:
        out.print(f"There is no Fmax: {winner['reason'] or 'the clock achieved is unknown'}")
        return
    kind = "routed" if chosen["stage"] == "route" else f"by the estimate at {chosen['stage']}, not routed"
    out.print(f"Fmax (*) is {readable(megahertz(chosen['clock_ns']))} MHz, {kind}.")
    timed = [row for row in tried if row["wall_us"] and row["status"] == chosen["status"]]
    quickest = min(timed, key=lambda row: row["wall_us"], default=chosen)
    if chosen["wall_us"] and quickest["wall_us"] < chosen["wall_us"]:
        out.print(
            f"The wall time is lowest at a target of {quickest['target_clock_ns']:g} ns, in fewer cycles."
        )


def print_run(out: Console, design: Design, rows: Sequence[Row]) -> None:
    last = rows[-1]
    named = f" ({last['preset']})" if last["preset"] else ""
    out.print(f"{last['param_set']} {last['operation']} {last['variant']}{named}", style="bold")
    out.print(f"{last['backend']} backend, {last['part']}, target clock {last['target_clock_ns']:g} ns")
    if sizes := describe_settings([last["settings"]]):
        out.print(f"Settings: {sizes}")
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
    out.print(f"\nArea is in {area_unit(last['area_metric'], last['part'])}. The RTL is {verified}.")
    if last["wipe_verified"]:
        out.print(f"It wipes its secrets: {WIPE_SHOWN}.")
    if last["throughput"]:
        out.print(
            f"Throughput is {readable(last['throughput'])} operations a second, "
            f"with {readable(last['transfer_cycles'])} more cycles for transfers."
            + " It is a mean: the cycles are for one of each operation."
            * (last["operation"] == "all")
        )
    if messages := describe_messages(last["operation"], [last["message_bytes"]]):
        out.print(messages)
    out.print(describe_stage(last["stage"]))
    for row in rows:
        if row["timing_met"] is False:
            out.print(
                f"{row['stage']}: the target clock is missed, so the wall time is at {row['clock_ns']:g} ns."
            )
        for label, text in (("warning", row["warnings"]), (row["status"], row["reason"])):
            if text:
                out.print(f"{row['stage']}: {label}: {text}")
