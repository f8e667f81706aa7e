"""Text files in the encodings that editors save."""

from __future__ import annotations

import codecs
import os
import re
from pathlib import Path

from dse.errors import InputError
from dse.reading.spelling import problem

# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
MEGABYTE = 1 << 20


def _encoding(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    if len(content) >= 2 and content[:2].count(0) == 1:
        return "utf-16-be" if content[0] == 0 else "utf-16-le"
    return "utf-8"


def decode(content: bytes, name: str) -> str:
    """`content` as text with LF line ends and no byte-order mark."""
    encoding = _encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8":
            raise InputError(f"{name}: broken {encoding.upper()} text. Save the file as UTF-8.") from error
        # Names and numbers are ASCII, so a legacy code page can only touch comments and descriptions.
        text = content.decode("cp1252", errors="replace")
    text = re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name}:{line}: this is not a text file: it holds a NUL byte.")
    return text


def read_text(path: Path, max_bytes: int = MEGABYTE) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    if len(content) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes // MEGABYTE} MB for such a file.")
    return decode(content, str(path))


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
