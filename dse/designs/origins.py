"""Finds where in the templates a line of rendered C, or a switch, comes from."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dse.designs.instance import Instance
from dse.designs.render import expand
from dse.designs.space import Variant
from dse.reading.text import read_text

_JINJA_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}")
_BRANCH_TAG = re.compile(r"\{%[-+]?\s*(?:if|elif|else|endif)\b.*?%\}")
_LEAST_EVIDENCE = 4


def _lines(instance: Instance, variant: Variant) -> Iterator[tuple[str, str]]:
    for path in dict.fromkeys(expand(instance, variant)[1]):
        for number, line in enumerate(read_text(path).split("\n"), 1):
            yield f"{path}:{number}", line.strip()


def _could_give(pieces: list[str], rendered: str) -> bool:
    position = 0
    for piece in pieces:
        if (position := rendered.find(piece, position)) < 0:
            return False
        position += len(piece)
    return rendered.startswith(pieces[0]) and rendered.endswith(pieces[-1])


def _readings(line: str) -> set[str]:
    """The line, and what is left of it in each branch of an `if` within it."""
    first, *rest = _BRANCH_TAG.split(line)
    return {line, *(first + branch + rest[-1] for branch in rest[:-1])}


def template_line(instance: Instance, variant: Variant, rendered: str | None) -> str | None:
    """The `file:line` whose literal text best matches a rendered line, if there is exactly one."""
    if not rendered:
        return None
    by_evidence: dict[int, set[str]] = {}
    for where, line in _lines(instance, variant):
        for reading in _readings(re.split(r"/\*|//(?![^{]*[}%]\})", line)[0]):
            pieces = [piece.strip() for piece in _JINJA_TAG.split(reading)]
            if _could_give(pieces, re.split(r"/\*|//", rendered)[0].strip()):
                by_evidence.setdefault(sum(map(len, pieces)), set()).add(where)
    most = max(by_evidence, default=0)
    return min(by_evidence[most]) if most >= _LEAST_EVIDENCE and len(by_evidence[most]) == 1 else None


def lines_naming(instance: Instance, variant: Variant, name: str) -> list[str]:
    """Each `file:line` with a Jinja tag that uses `name`."""
    word = re.compile(rf"\b{name}\b", re.IGNORECASE)
    return [
        where for where, line in _lines(instance, variant) if any(map(word.search, _JINJA_TAG.findall(line)))
    ]
