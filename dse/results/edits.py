"""Tells a reader which of a sweep's rows have become stale since it ran, as far as a reader can know."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from dse.backends.select import newer_version
from dse.config import Config
from dse.designs import Variant, render
from dse.errors import InputError
from dse.results import origin, staleness
from dse.results.builds import Build
from dse.results.hashes import code_hash, design_hash
from dse.results.record import Record, has_record, read_record
from dse.system import cache
from dse.system.bundled import data_folder

_Key = tuple[str, ...]
"""The operation, the variant and the source hash."""
_UNKNOWN = "its design's files have changed, and its C cannot be rendered here"
_UNTOLD = (
    "could not tell whether its rows are stale, since its design cannot be loaded from where the record "
    "says, or was not swept from there with this cache. Run the sweep again to review them."
)
_RENDERED = "code-hash"
_NOTE = "sources"
_BUNDLED = "bundled:"
_SUFFIXES = (".j2", ".yaml", ".yml", ".py", ".c", ".cpp", ".h", ".hpp", ".v")
_LARGEST_BYTES = 1_000_000


def _digest(path: Path) -> str | None:
    try:
        is_source = path.is_file() and path.stat().st_size <= _LARGEST_BYTES
        return hashlib.sha256(path.read_bytes()).hexdigest()[:16] if is_source else None
    except (OSError, ValueError):
        return None


def remember(files: Iterable[Path], record: Record, folder: Path) -> None:
    """Paths are kept relative to the sweep or to the bundled folders, so that both can move."""
    bundled, digests = data_folder("templates").parent, {}
    for path in (each.resolve() for each in files if each.suffix in _SUFFIXES):
        is_bundled = any(path.is_relative_to(data_folder(name)) for name in ("templates", "configs"))
        name = (
            f"{_BUNDLED}{path.relative_to(bundled)}"
            if is_bundled
            else os.path.relpath(path, folder.resolve())
        )
        digests[name] = _digest(path)
    record.set_note(_NOTE, json.dumps(digests))


def _changed_files(record: Record, folder: Path) -> list[str]:
    """An absent file is not among them, since results are often published without their design."""
    changed = []
    for name, digest in json.loads(record.note(_NOTE) or "{}").items():
        base = data_folder("templates").parent if name.startswith(_BUNDLED) else folder.resolve()
        if _digest(path := base / name.removeprefix(_BUNDLED)) not in (digest, None):
            changed.append(path.name)
    return changed


def _todays_code_hash(config: Config, variant: Variant, design: str) -> str:
    """Under a `design_hash` that is not empty, the cache keeps it."""
    key = cache.content_key(design, variant.operation, variant.id)
    if design and (known := cache.load(_RENDERED, key)):
        return known.decode()
    rendered = code_hash(render(config.instance, variant))
    if design:
        with cache.deferred_faults():
            cache.save(_RENDERED, key, rendered.encode())
    return rendered


def _key(build: Build) -> _Key:
    return build.operation, build.variant, build.source_hash


def _rendered_otherwise(builds: Iterable[Build], config: Config) -> dict[_Key, str | None]:
    """For each variant that can be told, why it is stale or else None."""
    design, space_of = design_hash(config), functools.cache(config.space)
    reasons: dict[_Key, str | None] = {}
    for build in builds:
        key = _key(build)
        if key in reasons or not build.code_hash:
            continue
        if design and build.design_hash == design:
            reasons[key] = None
        elif (variant := staleness.variant_of(build, config, space_of)) is None:
            reasons[key] = staleness.GONE
        else:
            try:
                is_same = _todays_code_hash(config, variant, design) == build.code_hash
            except InputError:
                is_same = False
            reasons[key] = None if is_same else staleness.SOURCES
    return reasons


def _samples_render_alike(builds: Iterable[Build], config: Config) -> bool:
    """With a bundled design's files unchanged, only our own code can have changed its C. A variant can take
    seconds to render, so each operation's last one stands for the rest."""
    last = {build.operation: build for build in builds if build.code_hash}
    return bool(last and design_hash(config)) and not any(_rendered_otherwise(last.values(), config).values())


def _review_sources(folder: Path) -> tuple[list[str], dict[_Key, str | None]]:
    """The files that have changed, and the verdict on each variant that can be given one."""
    with read_record(folder) as record:
        changed, config = _changed_files(record, folder), origin.trusted_config(record, folder)
        builds = [each for each in record.builds() if not (each.stale or newer_version(each.backend_version))]
    reasons: dict[_Key, str | None] = {_key(build): _UNKNOWN for build in builds if changed}
    if config:
        with contextlib.suppress(InputError):
            is_alike = not changed and _samples_render_alike(builds, config)
            reasons |= dict.fromkeys(map(_key, builds)) if is_alike else _rendered_otherwise(builds, config)
    return changed, reasons


def reviewed(table: pd.DataFrame, folder: Path) -> tuple[pd.DataFrame, str | None]:
    """The table of that sweep with its column `stale` as of today, and a notice unless all is current."""
    changed, reasons = _review_sources(folder) if has_record(folder) else ([], {})
    old_tools = {each for each in table["tool_version"].dropna().unique() if newer_version(each)}
    current = table.loc[table["stale"].isna(), ["tool_version", "operation", "variant", "source_hash"]]
    found = {
        index: reason
        for index, tool, *key in current.itertuples()
        if (reason := reasons.get(tuple(key)) or (staleness.TOOL if tool in old_tools else None))
    }
    changed = ["the built-in compiler"] * bool(current["tool_version"].isin(old_tools).any()) + changed
    if not changed and not found:
        keys = current.drop(columns="tool_version").itertuples(index=False, name=None)
        is_untold = has_record(folder) and any(key not in reasons for key in keys)
        return table, f"{folder.resolve().name}: {_UNTOLD}" if is_untold else None
    named = ", ".join(changed[:3]) + f" and {len(changed) - 3} more" * (len(changed) > 3)
    effect = f"{len(found)} of its {len(current)} rows are stale" if found else "its results may be outdated"
    notice = (
        f"{folder.resolve().name} was swept before a change to {named or 'what its design renders'}, "
        f"so {effect}. Run the sweep again to review them."
    )
    return table.assign(stale=table["stale"].fillna(pd.Series(found, dtype="string"))), notice
