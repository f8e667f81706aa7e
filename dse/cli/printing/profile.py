"""A profile's two tables, and its timeline."""

from __future__ import annotations

from collections.abc import Sequence

from rich.console import Console

from dse.present.consoles import print_table
from dse.present.numbers import percent, readable, span
from dse.present.timeline import describe_timeline, text_chart
from dse.results.analysis.profile import FunctionCost, LoopCost, Profile
from dse.results.metrics import resource_headers


def _units(entry: FunctionCost | LoopCost) -> str:
    return readable(entry.instances) + "*" * (entry.side_by_side > 1)


def _print_functions(out: Console, functions: Sequence[FunctionCost], counted: bool, part: str) -> None:
    resources = {
        name: header for name, header in resource_headers(part).items() if name != "uram" or functions[0].uram
    }
    rows = [
        [
            each.name,
            _units(each),
            span(each.latency_min, each.latency_max),
            *([readable(each.calls), readable(each.cycles), percent(each.share)] if counted else []),
            *(readable(getattr(each, name)) for name in resources),
        ]
        for each in functions
    ]
    totals = ["calls", "cycles", "share"] if counted else []
    headers = ["function", "units", "cycles a call", *totals, *resources.values()]
    print_table(out, headers, rows, texts=1, spare=("FF", "calls", "cycles"))


def _print_loops(out: Console, loops: Sequence[LoopCost], counted: bool) -> None:
    rows = [
        [
            str(number),
            each.name,
            each.function,
            _units(each),
            span(each.trips_min, each.trips_max),
            readable(each.ii),
            readable(each.depth),
            *([readable(each.cycles), percent(each.share)] if counted else [readable(each.latency_max)]),
        ]
        for number, each in enumerate(loops, 1)
    ]
    totals = ["cycles", "share"] if counted else ["cycles a run"]
    headers = ["", "loop", "function", "units", "trips", "II", "depth", *totals]
    print_table(out, headers, rows, texts=3, spare=("depth", "trips", "cycles"))
    out.print("\nWhat limits each", style="bold")
    for number, each in enumerate(loops, 1):
        where = f" ({each.location})" if each.location else ""
        out.print(f"{number:>3} {each.name}{where}: {each.limit}")


def print_profile(out: Console, profile: Profile, most_loops: int, part: str) -> None:
    counted = profile.functions[0].calls is not None
    out.print(f"\nFunctions: cycles from hls, resources from {profile.area_stage}", style="bold")
    _print_functions(out, profile.functions, counted, part)
    out.print("Figures include a function's callees, and resources are those of one unit.")
    if not counted:
        out.print("This backend counts no calls, so the order is by the cycles of one call or one run.")
    elif len(profile.functions) > 1:
        out.print(
            "Calls that overlap are each counted, so the shares can add up to more than their caller's."
        )
    if any(each.side_by_side > 1 for each in profile.functions):
        out.print("* Units that work side by side: the cycles and the share are those of one.")
    if loops := profile.loops[:most_loops]:
        out.print(f"\nLoops: the {len(loops)} costliest of {len(profile.loops)}", style="bold")
        _print_loops(out, loops, counted)
    if profile.timeline:
        out.print(f"\n{describe_timeline(profile.timeline)}", style="bold")
        out.print("\n".join(text_chart(profile.timeline, out.width, ascii_only=out.options.ascii_only)))
