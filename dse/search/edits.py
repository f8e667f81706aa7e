"""Tells a reader that a sweep's sources have changed since it ran. Only a sweep can say which rows have."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from dse.resources import data_folder
from dse.store.record import RECORD_NAME, Record, read_record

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


def _is_other_compiler(versions: Iterable[str]) -> bool:
    if not (builtin := {version for version in versions if version.startswith("builtin ")}):
        return False
    from dse.backends.builtin.backend import compiler_version

    return builtin != {compiler_version()}


def notice(folder: Path) -> str | None:
    """A file that is absent counts as unchanged, since results are often published without their design."""
    if not (folder / RECORD_NAME).is_file():
        return None
    with read_record(folder) as record:
        digests, versions = json.loads(record.note(_NOTE) or "{}"), record.current_versions()
    changed = []
    for name, digest in digests.items():
        base = data_folder("templates").parent if name.startswith(_BUNDLED) else folder.resolve()
        if _digest(path := base / name.removeprefix(_BUNDLED)) not in (digest, None):
            changed.append(path.name)
    changed = ["the built-in compiler"] * _is_other_compiler(versions) + changed
    if not changed:
        return None
    named = ", ".join(changed[:3]) + f" and {len(changed) - 3} more" * (len(changed) > 3)
    return (
        f"{folder.resolve().name} was swept before a change to {named}, so its results may be outdated. "
        "Run the sweep again to review them."
    )
