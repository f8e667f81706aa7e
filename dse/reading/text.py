"""Text files in the encodings that editors save."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path

import chardet

from dse.errors import InputError
from dse.reading.spelling import problem

MEGABYTE = 1 << 20
# Left to choose among all code pages, chardet takes a Western µ for Arabic. Names and numbers are ASCII, so
# reading every code page as Windows-1252 can only touch comments and descriptions.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")


def decode(content: bytes) -> str:
    """`content` as text with LF line ends and no byte-order mark."""
    encoding = None
    if b"\0" in content or not content.isascii():
        encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)[
            "encoding"
        ]
    text = content.decode(encoding or "utf-8", errors="replace")
    return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def read_text(path: Path, max_bytes: int = MEGABYTE, prepare: Callable[[bytes], bytes] = bytes) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    if len(content) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes // MEGABYTE} MB for such a file.")
    if "\0" in (text := decode(prepare(content))):
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}:{line}: this is not a text file: it holds a NUL byte.")
    return text


def with_home(path: str | Path) -> Path:
    """As a shell expands `~`: one that names no home folder stays, where `Path.expanduser` would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def user_path(written: str, base: Path = Path(), where: str = "") -> Path:
    """A path as a user wrote it, with `~` or backslashes, taken from `base`. It need not exist."""
    try:
        path = base / Path(written.replace("\\", "/")).expanduser()
        path.exists()
    except (OSError, RuntimeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "there is no such home folder"
        raise problem(where, f"the path '{written[:200]}' cannot be used: {reason}.") from error
    return path
