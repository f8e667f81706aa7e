"""Builds the paper's presets for each operation, and writes its Table 5 and Figures 12 and 13."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from dse.actions.folders import check_can_be_folder, write_folder
from dse.analysis import documents
from dse.analysis.metrics import Row
from dse.analysis.paper_plots import latency_area_plot, wall_time_plot
from dse.analysis.plots import figure_bytes
from dse.analysis.reproduction import PRESETS, as_frame, operation_rows
from dse.analysis.sheet import Sheet, describe_basis, make_sheet
from dse.analysis.table import csv_text
from dse.backends.contract import Stage
from dse.config import Config
from dse.errors import DseError, InputError, unknown_choice
from dse.search.dispatch import Dispatcher
from dse.search.fmax import FmaxSearch
from dse.search.options import backend_name
from dse.search.reporter import Reporter
from dse.search.setup import Setup
from dse.search.site import Site, open_site
from dse.store import cache_size
from dse.verify.toolchain import c_compiler

PAPER_CONFIGS = ("saber", "kyber", "dilithium", "ntru")
MANIFEST = "reproduce.json"
_FORMAT = 1


@dataclass(frozen=True)
class Request:
    configs: Sequence[Config]
    operations: Sequence[str]
    """As they were spelt. With none, each config's own."""
    backend: str | None
    stage: Stage
    fmax_tries: int
    jobs: int | None
    preset_clocks: bool
    folder: Path
    force: bool
    command: str
    """Kept with the files."""
    scheduler: str | None = None


@dataclass(frozen=True)
class Reproduced:
    rows: list[Row]
    sheet: Sheet
    files: dict[str, bytes]

    def check(self) -> None:
        if bad := [row for row in self.rows if row["status"] in ("wrong", "failed")]:
            names = ", ".join(f"{row['param_set']} {row['operation']} {row['preset']}" for row in bad)
            raise DseError(f"these rows are wrong or failed, for the reasons in their notes: {names}.")


def _operations(request: Request) -> list[tuple[str, ...]]:
    """For each config, those of the named operations that its design has."""
    words = [word.strip() for text in request.operations for word in text.split(",")]
    if not words:
        return [config.operations for config in request.configs]
    found: list[dict[str, str]] = [{} for _ in request.configs]
    for word in words:
        for own, config in zip(found, request.configs, strict=True):
            with contextlib.suppress(InputError):
                own[word] = config.operation(word)
        if not any(word in own for own in found):
            known = dict.fromkeys(name for config in request.configs for name in config.design.operations)
            raise unknown_choice("operation", word, known, "--operation")
    return [tuple(dict.fromkeys(own.values())) for own in found]


def _set_up(request: Request, site: Site) -> list[Setup]:
    """Checks all that can be checked before anything is built."""
    check_can_be_folder(request.folder)
    c_compiler()
    setups = []
    for config in request.configs:
        backend = site.backend(backend_name(config, request.backend), request.stage, config.vitis)
        setups.append(Setup(config, backend, preset_clocks=request.preset_clocks))
    for what, remedy, values in (
        ("backends", "Choose one with --backend", {each.backend.name for each in setups}),
        ("parts", "Choose one with --part", {each.config.part.name for each in setups}),
        ("area metrics", "Give them the same 'area'", {each.config.area for each in setups}),
    ):
        if len(values) > 1:
            raise InputError(
                f"one table cannot mix the configs' {what}: {', '.join(sorted(values))}. {remedy}."
            )
    schemes = [f"{config.design.name} {config.param_set}" for config in request.configs]
    if twice := [scheme for scheme in schemes if schemes.count(scheme) > 1]:
        raise InputError(f"two of the configs are of {twice[0]}. Leave one out.")
    return setups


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
    clock = "routed" if request.stage == "route" else "not routed"
    basis = f"{describe_basis(rows, request.stage, request.fmax_tries)}, {clock}"
    for stem, plot in (("figure12", wall_time_plot), ("figure13", latency_area_plot)):
        figure = plot(rows, basis)
        files |= {f"{stem}.{kind}": figure_bytes(figure, kind) for kind in ("png", "pdf")}
    return files


def _build(request: Request, site: Site, reporter: Reporter) -> list[tuple[Setup, Mapping[str, FmaxSearch]]]:
    operations, setups = _operations(request), _set_up(request, site)
    groups: list[tuple[Setup, Mapping[str, FmaxSearch]]] = [
        (setup, _searches(setup, operation, request))
        for setup, own in zip(setups, operations, strict=True)
        for operation in own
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
    described = {
        "format": _FORMAT,
        "command": request.command,
        "pqc_dse": version("pqc-dse"),
        "tools": sorted({row["tool_version"] for row in reproduced.rows}),
    }
    write_folder(request.folder, reproduced.files, MANIFEST, described, request.force)
