"""Writes a folder of generated files, replacing an earlier run's and sparing what a user has changed."""

from __future__ import annotations

import contextlib
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from dse.errors import InputError
from dse.store.files import replace_file


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def check_can_be_folder(folder: Path) -> None:
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise InputError(
            f"{folder} cannot be a folder, since a file is in the way. Choose another with --out."
        )


def _untouched(folder: Path, manifest: str) -> set[Path]:
    """The files of an earlier run that are still as it wrote them."""
    untouched = set()
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        for name, digest in json.loads((folder / manifest).read_bytes())["sha256"].items():
            path = folder / name
            inside = path.resolve().is_relative_to(folder.resolve())
            if inside and path.is_file() and _digest(path.read_bytes()) == digest:
                untouched.add(path)
        untouched.add(folder / manifest)
    return untouched


def write_folder(
    folder: Path, files: Mapping[str, bytes], manifest: str, described: Mapping[str, object], force: bool
) -> None:
    """The file `manifest` gets `described`, and the digests by which the next run knows these files."""
    digests = {name: _digest(content) for name, content in sorted(files.items())}
    listing = json.dumps({**described, "sha256": digests}, indent=2).encode() + b"\n"
    wanted = {folder / name: content for name, content in {**files, manifest: listing}.items()}
    untouched = _untouched(folder, manifest)
    for path, content in wanted.items():
        if not force and path.is_file() and path not in untouched and path.read_bytes() != content:
            raise InputError(
                f"{path} would be overwritten, and it is not as pqc-dse left it. "
                "Choose another folder with --out, or add --force."
            )
    # Another design's modules would be compiled along with rtl/*.v.
    for path in untouched - wanted.keys():
        path.unlink()
    for path, content in wanted.items():
        replace_file(path, content)
