"""The one way in which a command writes where a user keeps files: all or nothing, and only over its own."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import logging
import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from enum import Enum, auto
from pathlib import Path

from dse.errors import InputError, MachineFault

KEPT_FOLDER = "before-upgrade"


class Origin(Enum):
    OURS = auto()
    """Its bytes are those that pqc-dse wrote."""
    UNPROVED = auto()
    """An earlier release wrote it and kept no digest, so an edit cannot be ruled out."""
    USERS = auto()


OriginOf = Callable[[Path, bytes], Origin]
"""Tells whose a file is, from its path and its content."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def check_can_be_folder(folder: Path) -> None:
    for path in (folder, *folder.parents):
        if os.path.lexists(path) and not path.is_dir():
            raise InputError(
                f"{folder} cannot be a folder, since the file {path} is in the way. "
                "Move it, or choose another place."
            )


class Output:
    """Where a command writes. `remedy` closes the refusal of a file that is the user's."""

    def __init__(self, origin_of: OriginOf, remedy: str, *, force: bool = False) -> None:
        self._origin_of, self._remedy, self._force = origin_of, remedy, force

    def is_taken(self, path: Path) -> bool:
        return os.path.lexists(path) and not self._force and self._origin(path) is Origin.USERS

    def check(self, *paths: Path) -> None:
        """Refuses paths that could not be written, for a command to say so before its work."""
        for path in paths:
            check_can_be_folder(path.parent)
            if path.is_dir():
                raise InputError(
                    f"{path} is a folder, where a file is to go. Move it, or choose another --out."
                )
        if refused := [str(path) for path in paths if self.is_taken(path)]:
            raise InputError(
                f"{', '.join(refused)} would be overwritten, and pqc-dse cannot show "
                f"{'them' if len(refused) > 1 else 'it'} to be its own and unedited. {self._remedy}"
            )

    def write(self, files: Mapping[Path, bytes | None]) -> None:
        """None removes a file, unless it is the user's. An unproved one is kept in `KEPT_FOLDER`."""
        changes: dict[Path, bytes | None] = {}
        for path, content in files.items():
            if content is None:
                if os.path.lexists(path) and self._origin(path) is not Origin.USERS:
                    changes[path] = None
            elif not (path.is_file() and path.read_bytes() == content):
                changes[path] = content
        self.check(*(path for path, content in changes.items() if content is not None))
        unproved = [path for path in changes if self._origin(path) is Origin.UNPROVED]
        kept = {_free_name(path): path.read_bytes() for path in unproved}
        _commit(kept | changes)
        for folder in dict.fromkeys(path.parent for path in kept):
            # With no handler set, this goes to standard error, whichever command or notebook is writing.
            logging.getLogger(__name__).warning(
                "moved to %s, since an earlier release kept no digest to show them unedited: %s. "
                "Delete that folder if you had edited none.",
                folder,
                ", ".join(path.name for path in kept if path.parent == folder),
            )

    def _origin(self, path: Path) -> Origin:
        is_plain = path.is_file() and not path.is_symlink()
        return self._origin_of(path, path.read_bytes()) if is_plain else Origin.USERS


def _free_name(path: Path) -> Path:
    folders = (KEPT_FOLDER + f"-{count}" * (count > 1) for count in itertools.count(1))
    return next(
        folder / path.name
        for folder in map(path.with_name, folders)
        if not os.path.lexists(folder) or (folder.is_dir() and not os.path.lexists(folder / path.name))
    )


def _commit(changes: Mapping[Path, bytes | None]) -> None:
    """Whatever takes room is done first, under other names. Renames follow, which a failure takes back."""
    new, old = dict[Path, Path](), dict[Path, Path]()
    try:
        with contextlib.ExitStack() as undo:
            with contextlib.ExitStack() as tidy:

                def spare_name(beside: Path) -> Path:
                    spare = beside.with_name(f".pqc-dse-{secrets.token_hex(8)}.partial")
                    tidy.callback(spare.unlink, missing_ok=True)
                    return spare

                for path, content in changes.items():
                    for folder in reversed([each for each in path.parents if not each.exists()]):
                        folder.mkdir(exist_ok=True)
                        undo.callback(_remove_if_empty, folder)
                    if os.path.lexists(path):
                        old[path] = spare_name(path)
                        shutil.copy2(path, old[path], follow_symlinks=False)
                    if content is not None:
                        new[path] = spare_name(path)
                        new[path].write_bytes(content)
                with contextlib.ExitStack() as restore:
                    for path in changes:
                        restore.callback(_put, old.get(path), path)
                        _put(new.get(path), path)
                    restore.pop_all()
            undo.pop_all()
    except OSError as error:
        raise MachineFault(
            f"cannot write {path}: {error.strerror}. Nothing was changed. "
            "Check the folder's free space and permissions, then repeat the command."
        ) from error


def _put(source: Path | None, path: Path) -> None:
    if source is None:
        path.unlink(missing_ok=True)
    else:
        source.replace(path)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
