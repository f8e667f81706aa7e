"""What `reproduce` and `thesis` share: several configs on one backend, and one folder for their files."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from dse.build.setup import Setup
from dse.config import Config, configure
from dse.config.loading import operation_words
from dse.errors import DseError, InputError, unknown_choice
from dse.execute.site import Site
from dse.options import Options
from dse.results.metrics import Row
from dse.system.compilers import c_compiler
from dse.system.generated_folder import check_folder, write_folder

PAPER_CONFIGS = ("saber", "kyber", "dilithium", "ntru")
_FORMAT = 1


@dataclass(frozen=True)
class Schemes:
    configs: Sequence[Config]
    options: Options
    folder: Path
    force: bool
    command: str
    """Kept with the files."""


def load_schemes(
    command: str, sources: Sequence[str], options: Options, recorded: Sequence[str], folder: Path, force: bool
) -> Schemes:
    """`recorded` names the options that the folder's manifest repeats after `command`."""
    configs = [configure(each, replace(options, operations=None)) for each in sources or PAPER_CONFIGS]
    line = shlex.join(["pqc-dse", command, *sources, *options.command_words(*recorded)])
    return Schemes(configs, options, folder, force, line)


def _operations(schemes: Schemes) -> list[tuple[str, ...]]:
    """For each config, those of the named operations that its design has."""
    words = operation_words(schemes.options.operations)
    if not words:
        return [config.operations for config in schemes.configs]
    found: list[dict[str, str]] = [{} for _ in schemes.configs]
    for word in words:
        for own, config in zip(found, schemes.configs, strict=True):
            with contextlib.suppress(InputError):
                own[word] = config.operation(word)
        if not any(word in own for own in found):
            known = dict.fromkeys(
                name for config in schemes.configs for name in config.instance.usual_operations
            )
            raise unknown_choice("operation", word, known, "--operation")
    return [tuple(dict.fromkeys(own.values())) for own in found]


def set_up(schemes: Schemes, site: Site, manifest: str) -> list[Setup]:
    """Checks all that can be checked before anything is built. Each config keeps the requested operations."""
    operations = _operations(schemes)
    if other := next((each.part for each in schemes.configs if not each.part.is_amd), None):
        raise InputError(
            f"the published figures are for AMD's parts, and those of {other.name} cannot stand beside them. "
            "Choose another --part, or use sweep."
        )
    check_folder(schemes.folder, manifest, schemes.force)
    c_compiler()
    setups = []
    for config, own in zip(schemes.configs, operations, strict=True):
        backend = site.backend(config.backend, schemes.options.stage, config.part, config.vitis)
        setups.append(Setup(replace(config, operations=own), backend))
    for what, remedy, values in (
        ("backends", "Choose one with --backend", {each.backend.name for each in setups}),
        ("parts", "Choose one with --part", {each.config.part.name for each in setups}),
        ("area metrics", "Give them the same 'area'", {each.config.area for each in setups}),
    ):
        if len(values) > 1:
            raise InputError(
                f"one table cannot mix the configs' {what}: {', '.join(sorted(values))}. {remedy}."
            )
    names = [f"{config.design.name} {config.param_set}" for config in schemes.configs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two of the configs are of {twice[0]}. Leave one out.")
    return [each for each in setups if each.config.operations]


def check_rows(rows: Iterable[Row], named_by: str) -> None:
    """`named_by` is the column that tells an operation's rows apart."""
    if bad := [row for row in rows if row["status"] in ("wrong", "failed")]:
        names = ", ".join(f"{row['param_set']} {row['operation']} {row[named_by]}" for row in bad)
        raise DseError(f"these rows are wrong or failed, for the reasons in their notes: {names}.")


def write_files(schemes: Schemes, files: Mapping[str, bytes], manifest: str, rows: Iterable[Row]) -> None:
    described = {
        "format": _FORMAT,
        "command": schemes.command,
        "pqc_dse": version("pqc-dse"),
        "tools": sorted({row["tool_version"] for row in rows}),
    }
    write_folder(schemes.folder, files, manifest, described, schemes.force)
