"""What `reproduce` and `thesis` share: several configs on one backend, and one folder for their files."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from dse.actions.folders import check_folder, write_folder
from dse.analysis.metrics import Row
from dse.backends.contract import Stage
from dse.config import Config
from dse.errors import DseError, InputError, unknown_choice
from dse.search.options import backend_name
from dse.search.setup import Setup
from dse.search.site import Site
from dse.verify.toolchain import c_compiler

PAPER_CONFIGS = ("saber", "kyber", "dilithium", "ntru")
_FORMAT = 1


@dataclass(frozen=True)
class Request:
    configs: Sequence[Config]
    operations: Sequence[str]
    """As they were spelt. With none, each config's own."""
    backend: str | None
    stage: Stage
    jobs: int | None
    preset_clocks: bool
    folder: Path
    force: bool
    command: str
    """Kept with the files."""
    scheduler: str | None = None
    fmax_tries: int = 1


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


def set_up(request: Request, site: Site, manifest: str) -> list[Setup]:
    """Checks all that can be checked before anything is built. Each config keeps the requested operations."""
    operations = _operations(request)
    check_folder(request.folder, manifest, request.force)
    c_compiler()
    setups = []
    for config, own in zip(request.configs, operations, strict=True):
        backend = site.backend(backend_name(config, request.backend), request.stage, config.vitis)
        setups.append(Setup(replace(config, operations=own), backend, preset_clocks=request.preset_clocks))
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
    return [each for each in setups if each.config.operations]


def check_rows(rows: Iterable[Row], named_by: str) -> None:
    """`named_by` is the column that tells an operation's rows apart."""
    if bad := [row for row in rows if row["status"] in ("wrong", "failed")]:
        names = ", ".join(f"{row['param_set']} {row['operation']} {row[named_by]}" for row in bad)
        raise DseError(f"these rows are wrong or failed, for the reasons in their notes: {names}.")


def write_files(request: Request, files: Mapping[str, bytes], manifest: str, rows: Iterable[Row]) -> None:
    described = {
        "format": _FORMAT,
        "command": request.command,
        "pqc_dse": version("pqc-dse"),
        "tools": sorted({row["tool_version"] for row in rows}),
    }
    write_folder(request.folder, files, manifest, described, request.force)


def command_line(name: str, configs: Sequence[str], flags: Sequence[tuple[str, object]]) -> str:
    """For a folder's manifest. A flag that was not given is left out."""
    given = [str(word) for pair in flags if pair[1] not in (None, "") for word in pair]
    return shlex.join(["pqc-dse", name, *configs, *given])
