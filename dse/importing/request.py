"""What an import is asked to do, from flags or from Python."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dse.backends.builtin.compile_file import read_sizes
from dse.config.loading import operation_words
from dse.errors import InputError
from dse.importing.reading.interface import Interval
from dse.reading.text import with_home

_NUMBER = r"\s*([+-]?(?:0x[0-9a-f]{1,16}|\d{1,20}))\s*"
_RANGE = re.compile(rf"\s*(\w+)\s*={_NUMBER}(?::|\.\.|,){_NUMBER}", re.IGNORECASE)

Paths = str | Path | Sequence[str | Path]
Words = str | Sequence[str]


@dataclass(frozen=True)
class Request:
    sources: Sequence[Path]
    out: Path
    include_folders: Sequence[Path]
    defines: Sequence[str]
    tops: Sequence[str]
    sizes: Mapping[str, int]
    ranges: Mapping[str, Interval]
    operations: Sequence[str]


def _paths(given: Paths) -> list[Path]:
    return [with_home(each) for each in ([given] if isinstance(given, str | Path) else given)]


def _words(given: Words) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _read_ranges(texts: Sequence[str]) -> dict[str, Interval]:
    read: dict[str, Interval] = {}
    for text in texts:
        if not (found := _RANGE.fullmatch(text)):
            raise InputError(f"--range {text}: write ARGUMENT=LOW:HIGH, such as n=0:64.")
        low, high = (int(each, 16 if "x" in each.lower() else 10) for each in found.groups()[1:])
        if read.setdefault(found[1], (low, high)) != (low, high):
            raise InputError(f"--range gives '{found[1]}' two ranges. Keep one.")
    return read


def request(
    sources: Paths,
    out: str | Path,
    include_folders: Paths = (),
    defines: Words = (),
    tops: Words = (),
    sizes: Words | Mapping[str, int] = (),
    ranges: Words | Mapping[str, Sequence[int]] = (),
    operations: Words = (),
) -> Request:
    if isinstance(sizes, Mapping):
        sizes = [f"{name}={size}" for name, size in sizes.items()]
    if isinstance(ranges, Mapping):
        ranges = [f"{name}={':'.join(map(str, ends))}" for name, ends in ranges.items()]
    return Request(
        _paths(sources),
        with_home(out),
        _paths(include_folders),
        _words(defines),
        list(dict.fromkeys(operation_words(tops))),
        read_sizes(_words(sizes)),
        _read_ranges(_words(ranges)),
        operation_words(operations),
    )
