"""Builds the paper's presets for each operation, and writes its Table 5 and Figures 12 and 13."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dse.actions.schemes import Request, check_rows, set_up, write_files
from dse.analysis import documents
from dse.analysis.captions import describe_routing
from dse.analysis.drawing import figure_bytes
from dse.analysis.metrics import Row
from dse.analysis.paper_plots import latency_area_plot, wall_time_plot
from dse.analysis.reproduction import PRESETS, as_frame, operation_rows
from dse.analysis.reproduction_sheet import describe_basis, make_sheet
from dse.analysis.sheet import Sheet
from dse.analysis.table import csv_text
from dse.search.dispatch import Dispatcher
from dse.search.fmax import FmaxSearch
from dse.search.reporter import Reporter
from dse.search.setup import Setup
from dse.search.site import Site, open_site
from dse.store import cache_size

MANIFEST = "reproduce.json"


@dataclass(frozen=True)
class Reproduced:
    rows: list[Row]
    sheet: Sheet
    files: dict[str, bytes]

    def check(self) -> None:
        check_rows(self.rows, "preset")


def _searches(setup: Setup, operation: str, request: Request) -> dict[str, FmaxSearch]:
    """By preset. Two that name one variant at one clock share their builds."""
    starts = {name: setup.preset(operation, name) for name in PRESETS if name in setup.config.design.presets}
    searches = {
        start: FmaxSearch(setup, start, request.stage, request.fmax_tries) for start in starts.values()
    }
    return {name: searches[start] for name, start in starts.items()}


def _files(rows: Sequence[Row], tried: Sequence[Row], sheet: Sheet, request: Request) -> dict[str, bytes]:
    texts = {
        "table5.csv": csv_text(as_frame(rows)),
        "table5.md": documents.markdown(sheet),
        "table5.tex": documents.latex(sheet),
    }
    if request.fmax_tries > 1:
        texts["fmax.csv"] = csv_text(as_frame(tried))
    files = {name: text.encode() for name, text in texts.items()}
    basis = f"{describe_basis(rows, request.stage, request.fmax_tries)}, {describe_routing(request.stage)}"
    for stem, plot in (("figure12", wall_time_plot), ("figure13", latency_area_plot)):
        figure = plot(rows, basis)
        files |= {f"{stem}.{kind}": figure_bytes(figure, kind) for kind in ("png", "pdf")}
    return files


def _build(request: Request, site: Site, reporter: Reporter) -> list[tuple[Setup, Mapping[str, FmaxSearch]]]:
    setups = set_up(request, site, MANIFEST)
    groups: list[tuple[Setup, Mapping[str, FmaxSearch]]] = [
        (setup, _searches(setup, operation, request))
        for setup in setups
        for operation in setup.config.operations
    ]
    searches = list(dict.fromkeys(search for _, group in groups for search in group.values()))
    backend = setups[0].backend.name
    with contextlib.closing(site.executor(backend)) as executor:
        reporter.notice(
            f"building to {request.stage} on the {backend} backend, {site.describe(executor)}. "
            "Builds are cached, so the same command resumes."
        )
        reporter.counting("builds")
        Dispatcher(searches, executor, lambda _: None, reporter).run()
    return groups


def reproduce(request: Request, reporter: Reporter) -> Reproduced:
    first = request.configs[0]
    with contextlib.closing(open_site(first, request.scheduler, request.jobs, reporter.notice)) as site:
        groups = _build(request, site, reporter)
    cache_size.enforce_cap()

    rows: list[Row] = []
    for setup, group in groups:
        rows += operation_rows({name: search.winner for name, search in group.items()}, setup.context)
    tried = [row | {"preset": name} for _, group in groups for name in group for row in group[name].tried()]
    sheet = make_sheet(rows, request.stage, request.fmax_tries)
    return Reproduced(rows, sheet, _files(rows, tried, sheet, request))


def write(reproduced: Reproduced, request: Request) -> None:
    write_files(request, reproduced.files, MANIFEST, reproduced.rows)
