"""Puts a design's own headers into its C, so that a kernel is one file wherever it goes."""

from __future__ import annotations

import re
from collections.abc import Sequence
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

    def inlined(self, text: str, within: tuple[Path, ...]) -> str:
        """`within` ends with the file of the text. Conditionals are left to be settled afterwards."""

        def found(named: re.Match[str]) -> Path | None:
            folders = [within[-1].parent, *self._folders] if named[1] else self._folders
            return next((path for each in folders if (path := each / (named[1] or named[2])).is_file()), None)

        # Most designs have no header, and this is quicker than telling comments from code.
        if not any(map(found, {each[0]: each for each in _INCLUDE.finditer(text)}.values())):
            return text
        pieces, done = [], 0
        for directive in directives(text):
            if (named := _INCLUDE.match(directive[0])) and (path := found(named)):
                pieces += [text[done : directive.start()], self._header(path.resolve(), within)]
                done = directive.end()
        return "".join([*pieces, text[done:]])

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
        return self.inlined(text, (*within, path))
