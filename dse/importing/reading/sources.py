"""The files that an import is given."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dse.csource.outline import find_functions
from dse.errors import InputError
from dse.reading.text import MEGABYTE, read_text

MAX_SOURCE_BYTES = 16 * MEGABYTE
RANDOMBYTES = "randombytes"
_LICENCE = re.compile(r"(?i)(licen[sc]e|copying|copyright|notice|authors)\b")
_CPP_SUFFIXES = (".C", ".cpp", ".cc", ".cxx")


@dataclass(frozen=True)
class Sources:
    units: tuple[Path, ...]
    """The C files, by absolute paths."""
    folders: tuple[Path, ...]
    """Theirs, those that were named as folders first."""
    include_folders: tuple[Path, ...]
    defines: tuple[str, ...]
    left_out: tuple[Path, ...]
    """A folder's test programs and random generators."""

    @property
    def flags(self) -> list[str]:
        folders = (*self.include_folders, *self.folders)
        return [*(f"-I{each}" for each in folders), *(f"-D{each}" for each in self.defines)]

    def beside(self, pattern: str) -> list[Path]:
        return [path for folder in self.folders for path in sorted(folder.glob(pattern)) if path.is_file()]

    def licences(self) -> list[Path]:
        return [path for path in self.beside("*") if _LICENCE.match(path.name)]


def _is_harness(path: Path, tops: Sequence[str]) -> bool:
    names = {each.name for each in find_functions({path.name: read_text(path, MAX_SOURCE_BYTES)})}
    return bool(names & {"main", RANDOMBYTES}) and names.isdisjoint(tops)


def _c_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"there is no file or folder {path}. Name C files, or folders of them.")
    found = sorted(each for each in path.iterdir() if each.is_file()) if path.is_dir() else [path]
    if units := [each for each in found if each.suffix == ".c" and not each.name.startswith("._")]:
        return units
    if any(each.suffix in _CPP_SUFFIXES for each in found):
        raise InputError(f"{path} is C++, and only C can be imported. Write a design for the vitis backend.")
    if path.is_dir():
        below = sorted({str(each.parent) for each in path.glob("*/*.c")})
        remedy = f"Name one of: {', '.join(below[:8])}." if below else "Name the folder that holds them."
        raise InputError(f"{path} holds no .c file. {remedy}")
    raise InputError(f"{path} is not a .c file. Headers are found through -I.")


def find_sources(
    paths: Sequence[Path], include_folders: Sequence[Path], defines: Sequence[str], tops: Sequence[str]
) -> Sources:
    if not paths:
        raise InputError("name at least one C file, or a folder of them.")
    for folder in include_folders:
        if not folder.is_dir():
            raise InputError(f"-I {folder}: there is no such folder.")
    for define in defines:
        if not re.fullmatch(r"[A-Za-z_]\w*(\([\w\s,.]*\))?(=.*)?", define):
            raise InputError(f"-D {define}: write NAME or NAME=VALUE.")
    files = list(dict.fromkeys(each.resolve() for path in paths for each in _c_files(path)))
    if odd := [each for each in files if re.search(r'["\\\n]', str(each))]:
        raise InputError(f"{odd[0]}: C cannot name a path with a quotation mark or a backslash. Rename it.")
    left_out = [each for each in files if _is_harness(each, tops)]
    if len(left_out) == len(files):
        left_out = []
    folders = [*(path.resolve() for path in paths if path.is_dir()), *(each.parent for each in files)]
    return Sources(
        tuple(each for each in files if each not in left_out),
        tuple(dict.fromkeys(folders)),
        tuple(each.resolve() for each in include_folders),
        tuple(defines),
        tuple(left_out),
    )
