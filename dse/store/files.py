"""Writes a file so that a reader, or a kill, finds the old one or the new one."""

from __future__ import annotations

from pathlib import Path

from dse.errors import MachineFault


def replace_file(path: Path, content: str | bytes) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise MachineFault(
            f"cannot write {path}: {error.strerror}. "
            "Check the folder's free space and permissions, then repeat the command."
        ) from error
