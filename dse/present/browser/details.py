"""One point looked into: its profile, its C against the baseline's, and how far either can be trusted."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from dse.backends.select import newer_version
from dse.designs.differences import kernel_files, source_diff
from dse.errors import DseError
from dse.kernel import Kernel
from dse.parts import RESOURCES
from dse.present.browser.fronts import Front, find_fronts, matching, switch_text
from dse.present.browser.markup import fill
from dse.present.browser.results import read_results
from dse.present.checks import checks_cell, stale_notes
from dse.present.numbers import percent, readable, span
from dse.present.timeline import colours, describe_timeline, text_chart, with_parts_joined
from dse.results.analysis.profile import Profile, make_profile
from dse.results.analysis.timeline import Timeline
from dse.results.hashes import code_hash
from dse.results.measures import HEADERS, measure_headers
from dse.results.metrics import Row
from dse.results.selection import only

_MOST_LOOPS = 10
_CHART_COLUMNS = 100
CHANGED = (
    "Today's templates no longer render the C that was measured. "
    "The diff and the export command give today's C, to which these figures do not apply."
)


def _table(title: str, headers: list[str], rows: list[list[str]], texts: list[int]) -> dict[str, Any]:
    """`texts` are the columns that hold no figures."""
    return {"title": title, "headers": headers, "rows": rows, "texts": texts}


def _profile_tables(profile: Profile, part: str) -> list[dict[str, Any]]:
    resources = [name for name in RESOURCES if name != "uram" or profile.functions[0].uram]
    functions = [
        [
            each.name,
            readable(each.instances) + "*" * (each.side_by_side > 1),
            span(each.latency_min, each.latency_max),
            *(readable(each.calls), readable(each.cycles), percent(each.share)),
            *(readable(getattr(each, name)) for name in resources),
        ]
        for each in profile.functions
    ]
    loops = [
        [
            *(each.name, each.function, span(each.trips_min, each.trips_max)),
            *(
                readable(each.ii),
                readable(each.depth),
                readable(each.cycles),
                percent(each.share),
                each.limit,
            ),
        ]
        for each in profile.loops[:_MOST_LOOPS]
    ]
    title = f"Functions, callees included: cycles from hls, one unit's resources from {profile.area_stage}."
    if any(each.side_by_side > 1 for each in profile.functions):
        title += " * Units that work side by side: the cycles and the share are those of one."
    headers = ["Function", "Units", "Cycles a call", "Calls", "Cycles", "Share"]
    return [
        _table(title, headers + [measure_headers(part)[name] for name in resources], functions, [0]),
        _table(
            f"The {len(loops)} costliest of {len(profile.loops)} loops.",
            ["Loop", "Function", "Trips", "II", "Depth", "Cycles", "Share", "Limited by"],
            loops,
            [0, 1, 7],
        ),
    ]


def _timeline(timeline: Timeline) -> dict[str, Any]:
    units = []
    for unit in map(with_parts_joined, timeline.units):
        jobs = colours(unit)
        places = {name: at for at, name in enumerate(jobs)}
        stretches = [(each.start, each.end, places[each.name]) for each in unit.stretches]
        units.append(
            {"name": unit.name, "share": percent(unit.share), "jobs": [*jobs.items()], "stretches": stretches}
        )
    return {"title": describe_timeline(timeline), "cycles": timeline.shown_cycles, "units": units}


@dataclass(frozen=True, repr=False)
class Details:
    """One variant at one clock and stage. A notebook shows all of it."""

    row: Mapping[str, Any]
    """With the columns of `results.csv`."""
    switches: pd.DataFrame
    export_command: str
    as_measured: bool | None
    """Whether today's templates render the C that was measured. None where that cannot be told."""
    profile: Profile | None
    notes: list[str]
    _caption: str
    _kernels: tuple[Kernel, Kernel] | None
    """The baseline's and its own."""

    @property
    def diff(self) -> str | None:
        """A unified diff from the baseline's C, by today's templates. None where they cannot render it."""
        return source_diff(*self._kernels, "baseline", self.row["variant"]) if self._kernels else None

    def _findings(self) -> dict[str, Any]:
        tables = _profile_tables(self.profile, self.row["part"]) if self.profile else []
        timeline = _timeline(self.profile.timeline) if self.profile and self.profile.timeline else None
        return {"notes": self.notes, "as_measured": self.as_measured, "profile": tables, "timeline": timeline}

    def __repr__(self) -> str:
        title = " ".join(self.row[name] for name in ("param_set", "operation", "variant"))
        return "\n".join([f"{title}: {self._caption}", *self.notes, self.export_command])

    def _repr_html_(self) -> str:
        cells = [checks_cell(self.row), *(readable(self.row[name]) for name in HEADERS)]
        figures = _table(
            self._caption, ["Checked", *measure_headers(self.row["part"]).values()], [cells], [0]
        )
        settings = self.switches.reset_index().fillna("-")
        headers = [name.capitalize() for name in settings.columns]
        switches = _table("", headers, settings.to_numpy().tolist(), list(range(len(headers))))
        timeline = self.profile and self.profile.timeline
        chart = text_chart(timeline, _CHART_COLUMNS) if timeline else []
        return fill(
            "details.html", details=self, figures=figures, switches=switches, chart=chart, **self._findings()
        )


@lru_cache(maxsize=4)
def _baseline_kernel(front: Front) -> Kernel:
    return front.templates.kernel(front.comparison.basis.operation, {})


def _is_as_measured(front: Front, point: Row | None, kernel: Kernel) -> bool | None:
    build = front.build(point) if point else None
    return code_hash(kernel) == build.code_hash if build and build.code_hash else None


def _notes_on_code(front: Front, point: Row, as_measured: bool | None) -> list[str]:
    notes = [front.templates.caveat] if front.templates.caveat else []
    if as_measured is None:
        notes.append("The folder has no hash of the C, so today's may differ from what was measured.")
    elif not as_measured:
        notes.append(CHANGED)
    elif _is_as_measured(front, front.baseline, _baseline_kernel(front)) is False:
        notes.append("The baseline's C has changed since the sweep, and the diff is against today's.")
    build = front.build(point)
    if build and (today := newer_version(build.backend_version)):
        notes.append(
            f"The compiler has changed from {build.backend_version} to {today}, "
            "so the Verilog that is exported today may differ in cycles and area."
        )
    return notes


def look_into(front: Front, position: int) -> Details:
    """Builds nothing: the profile is the recorded one."""
    point = front.points[position]
    sources: Mapping[str, str] = {}
    try:
        kernel = front.templates.kernel(point["operation"], front.changes(point))
        kernels = _baseline_kernel(front), kernel
    except DseError as error:
        kernels, as_measured = None, None if front.templates.config is None else False
        notes = [f"The C cannot be rendered today, so the export command will not work as it is: {error}"]
    else:
        as_measured = _is_as_measured(front, point, kernel)
        notes = _notes_on_code(front, point, as_measured)
        sources = kernel.sources if as_measured else {}

    notes += stale_notes(point)
    profile = None
    if build := front.build(point):
        try:
            profile = make_profile(front.sweep.stages(build, point["stage"]), sources)
        except DseError as error:
            notes.append(f"There is no profile: {error}")
    else:
        notes.append("There is no profile, since the folder has no sweep.sqlite.")
    if profile and not sources:
        notes.append("Without the measured C, a loop that calls a function is listed with its cycles too.")

    applied = [
        (each.name, value, each.baseline, each.kind, each.description)
        for each in front.switches
        if (value := switch_text(point, each.name)) is not None
    ]
    switches = pd.DataFrame(applied, columns=["switch", "value", "baseline", "kind", "description"])
    command = front.export_command(point)
    return Details(
        point, switches.set_index("switch"), command, as_measured, profile, notes, front.caption, kernels
    )


def bundle(looked: Mapping[str, Details]) -> dict[str, Any]:
    """Points of one front, by their keys, as `details.js` takes them. Their files share one list of lines."""
    lines: dict[str, int] = {}

    def numbered(kernel: Kernel) -> dict[str, list[int]]:
        return {
            name: [lines.setdefault(line, len(lines)) for line in text.splitlines()]
            for name, text in kernel_files(kernel).items()
        }

    points = {
        key: {**each._findings(), "files": each._kernels and numbered(each._kernels[1])}
        for key, each in looked.items()
    }
    baseline = next((numbered(each._kernels[0]) for each in looked.values() if each._kernels), None)
    return {"lines": list(lines), "baseline": baseline, "points": points}


def look_up(folder: str | Path, variant: str, config: str | Path | None, where: Mapping[str, str]) -> Details:
    fronts = matching(find_fronts(read_results([folder]), config), where)
    only([each.comparison for each in fronts])
    return look_into(fronts[0], fronts[0].find(variant))
