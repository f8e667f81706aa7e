"""An operation's arguments, and the top function that hands them to the user's code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dse.designs.instance import declarator
from dse.kernel import Argument

COINS = "coins"
ENTRY_PREFIX = "pqc_dse_top_"
LENGTH = "length"
"""The variable in a top that is told the length of a signature or a message."""
TOPS_FILE = Path("/pqc-dse/tops.c")
"""Where the tops seem to be, unless they must follow the file that has their functions."""

Interval = tuple[int, int]


@dataclass(frozen=True)
class Operation:
    name: str
    function: str
    """The user's, as it is called."""
    wanted_top: str
    arguments: tuple[Argument, ...]
    body: str
    """The top's statements."""
    return_type: str = "int"
    host: Path | None = None
    """The file after which the top is compiled, as the function may be static."""
    ranges: Mapping[str, Interval] = field(default_factory=dict)
    secrets: Mapping[str, Sequence[Interval]] = field(default_factory=dict)
    """By argument, ranges of bytes."""
    coins: str | None = None
    """The argument that stands for randombytes."""
    measured: str | None = None
    """The output of which only the first `LENGTH` elements count."""

    @property
    def entry(self) -> str:
        """The top's name until the templates are written."""
        return ENTRY_PREFIX + self.name

    @property
    def definition(self) -> str:
        return f"{declarator(self.entry, self.return_type, self.arguments)}\n{{\n{self.body}\n}}\n"

    def argument(self, name: str) -> Argument | None:
        return next((each for each in self.arguments if each.name == name), None)


def with_tops(
    units: Sequence[Path], operations: Sequence[Operation], header: Path | None
) -> tuple[list[Path], dict[Path, str]]:
    """The units to compile, and the text of those that stand in for the user's or follow them."""
    added: dict[Path, str] = {}
    paths = list(units)
    for number, host in enumerate(dict.fromkeys(each.host for each in operations)):
        path = TOPS_FILE.parent / str(number) / host.name if host else TOPS_FILE
        definitions = "\n".join(each.definition for each in operations if each.host == host)
        added[path] = (
            f'#include <stddef.h>\n#include <stdint.h>\n#include "{host or header}"\n\n{definitions}'
        )
        paths = [path if each == host else each for each in paths] if host else [*paths, path]
    return paths, added
