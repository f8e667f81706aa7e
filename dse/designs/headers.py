"""Puts a design's own headers into its C, so that a kernel is one file wherever it goes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from dse.csource.lexer import as_utf8, directives
from dse.reading.spelling import problem
from dse.reading.text import read_text

_INCLUDE = re.compile(r"""#\s*include\s*(?:"([^"\n]{1,200})"|<([^>\n]{1,200})>)""")
_ONCE = re.compile(r"#\s*pragma\s+once\b")
_MAX_INCLUSIONS = 5000


class Headers:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders, self._count = folders, 0
        self.paths: dict[Path, int] = {}
        """Those read so far, numbered."""
        self._pieces: list[tuple[str, Path | None, int]] = []
        """Of the result so far, each with its header and its first line there."""

    def inlined(self, text: str, within: tuple[Path, ...], first_line: int = 1) -> str:
        """`within` ends with the file of the text. Conditionals are left to be settled afterwards."""

        def piece(start: int, end: int) -> str:
            header = within[-1] if len(within) > 1 else None
            self._pieces.append((text[start:end], header, first_line + text.count("\n", 0, start)))
            return text[start:end]

        def found(named: re.Match[str]) -> Path | None:
            folders = [within[-1].parent, *self._folders] if named[1] else self._folders
            return next((path for each in folders if (path := each / (named[1] or named[2])).is_file()), None)

        # Most designs have no header, and this is quicker than telling comments from code.
        if not any(map(found, {each[0]: each for each in _INCLUDE.finditer(text)}.values())):
            return piece(0, len(text))
        pieces, done = [], 0
        for directive in directives(text):
            if (named := _INCLUDE.match(directive[0])) and (path := found(named)):
                pieces += [piece(done, directive.start()), self._header(path.resolve(), within)]
                done = directive.end()
        return "".join([*pieces, piece(done, len(text))])

    def origins(self, source: str) -> dict[int, str]:
        """The header and line of each line of `source` that has one. It is what is left of the result."""
        if not self.paths:
            return {}
        lines = [
            (line.split(), header and f"{self._name(header)}:{number}")
            for text, header, first in self._pieces
            for number, line in enumerate(text.split("\n"), first)
            if line.strip()
        ]
        kept = [(line.split(), at) for at, line in enumerate(source.split("\n"), 1) if line.strip()]
        before, after = ([" ".join(words) for words, _ in each] for each in (lines, kept))
        matcher = SequenceMatcher(None, before, after)
        return {
            kept[ours + at][1]: origin
            for theirs, ours, size in matcher.get_matching_blocks()
            for at in range(size)
            if (origin := lines[theirs + at][1])
        }

    def _name(self, header: Path) -> str:
        """From the design's folder, so that it is the same on every machine."""
        homes = (each for each in map(Path.resolve, self._folders) if header.is_relative_to(each))
        return header.relative_to(next(homes, header.parent)).as_posix()

    def _header(self, path: Path, within: tuple[Path, ...]) -> str:
        if path in within:
            return ""  # Its guard would leave it out.
        self._count += 1
        if self._count > _MAX_INCLUSIONS:
            raise problem(str(path), f"headers are included over {_MAX_INCLUSIONS:,} times. Include fewer.")
        text, guard = (
            read_text(path, prepare=as_utf8),
            f"PQC_DSE_ONCE_{self.paths.setdefault(path, len(self.paths))}",
        )
        if once := next((each for each in directives(text) if _ONCE.match(each[0])), None):
            text = f"#ifndef {guard}\n#define {guard}\n{text[: once.start()]}{text[once.end() :]}\n#endif"
        return self.inlined(text, (*within, path), -1 if once else 1)
