"""The rendered C reduced to what tells two variants apart: its names, their digests, and who uses whom."""

from __future__ import annotations

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from dse.csource.lexer import masked
from dse.csource.outline import defined_names, inner_parts
from dse.designs import Instance, Variant
from dse.designs.render import needed_source


class Definition(NamedTuple):
    """Of a function, macro, type or table."""

    text: int
    mentions: int
    """A digest of how many lines elsewhere name it, and of the pragmas among them, such as ALLOCATION."""
    uses: Sequence[str]


CodeSummary = Mapping[str, Definition]

_WORD = re.compile(r"[A-Za-z_]\w*")


def _definitions(code: str) -> Iterator[tuple[str, str]]:
    for part in inner_parts(code):
        own = code[part.start : part.end].strip()
        yield from ((name, own) for name in sorted(defined_names(own)))


def summarize(source: str) -> CodeSummary:
    """It is only a hint to a sampler, so what it cannot name, it leaves out."""
    lines: dict[str, list[str]] = defaultdict(list)
    for name, text in _definitions(masked(source)):
        lines[name] += filter(
            None, ("".join(f" {word}" for word in line.split()) for line in text.split("\n"))
        )
    uses: dict[str, set[str]] = {name: set() for name in lines}
    mentions = dict.fromkeys(lines, 0)
    for user, own in lines.items():
        for line in own:
            for name in (lines.keys() & _WORD.findall(line)) - {user}:
                uses[user].add(name)
                mentions[name] += zlib.crc32(line.encode()) if line.startswith(" #") else 1
    return {
        name: Definition(zlib.crc32("".join(own).encode()), mentions[name], sorted(uses[name]))
        for name, own in lines.items()
    }


def summary_of(instance: Instance, variant: Variant) -> CodeSummary:
    return summarize(needed_source(instance, variant))
