"""The small machine that runs cycle models: its instructions, and a program being assembled for it.

Compiling each model as C would cost more than the rest of a variant, so interpreters run them all:
`machine.c` counts cycles, and `flow.c` follows secrets.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from enum import IntEnum
from pathlib import Path

from dse.hls.ir.values import low_mask

ALL_BITS = low_mask(64)
_INSTRUCTION_WORDS = 7

Op = IntEnum(
    "Op",
    """COPY ADD SUB MUL DIV REM AND OR XOR EQ LT LT_SIGNED SHL SHR SHR_SIGNED ROTATE SELECT LOAD
    ADDRESS STORE JUMP JUMP_UNLESS REPEAT CALL RETURN TALLY CHECK_LOAD CHECK_STORE CHECK_PROMISE CHECK_LIMIT
    BLACKBOX BLACKBOX_OUTPUT BEGIN_WORK NAME_WORK END_WORK STOP""",
    start=0,
)
"""`machine.c` gives their meanings. Those before ADDRESS mask their results, and can extend a sign."""

NOW, OVERLAP = 0, 1
"""The paths of a fork run one after another, so the cell NOW never goes back and OVERLAP corrects it."""


def _program(definitions: str, name: str) -> str:
    """A whole C program, which takes the path of a file that `Assembly.image` made."""
    parts = (Path(__file__).with_name(each).read_text(encoding="utf-8") for each in ("image.c", name))
    return "\n".join((definitions, *parts))


def counting_machine() -> str:
    handlers = ", ".join(f"{{&&{op.name}, &&{op.name}{'_EXTENDED' * (op < Op.ADDRESS)}}}" for op in Op)
    return _program(f"enum {{ NOW = {NOW}, OVERLAP = {OVERLAP} }};\n#define HANDLERS {handlers}", "machine.c")


def flow_machine() -> str:
    return _program(f"enum {{ {', '.join(op.name for op in Op)} }};", "flow.c")


class Assembly:
    """Nothing recurses, so every value has a cell of its own and there is no stack."""

    def __init__(self) -> None:
        self._code = array("Q")
        self._cells = OVERLAP + 1
        self._initial = array("Q", [NOW, 1])
        self._constants: dict[int, int] = {}

    @property
    def here(self) -> int:
        return len(self._code) // _INSTRUCTION_WORDS

    def cells(self, count: int = 1, contents: Iterable[int] = ()) -> int:
        """The first of `count` new cells, which start as `contents` and then zeros."""
        first, self._cells = self._cells, self._cells + count
        for at, value in enumerate(contents, first):
            self._initial.extend((at, value & ALL_BITS))
        return first

    def constant(self, value: int) -> int:
        if value not in self._constants:
            self._constants[value] = self.cells(1, [value])
        return self._constants[value]

    def emit(self, op: Op, to: int = 0, a: int = 0, b: int = 0, c: int = 0, number: int = ALL_BITS) -> int:
        self._code.extend((op, to, a, b, c, 0, number))
        return self.here - 1

    def compute(
        self, op: Op, a: int, b: int = 0, c: int = 0, number: int = ALL_BITS, *, sign: int = 0
    ) -> int:
        """A new cell, which gets the result, extended from the bit `sign` if there is one."""
        cell = self.cells()
        self._code.extend((op, cell, a, b, c, sign, number))
        return cell

    def land(self, jump: int) -> None:
        """Make an earlier jump lead here."""
        self._code[(jump + 1) * _INSTRUCTION_WORDS - 1] = self.here

    def join(self, jump: int) -> None:
        """The two ways from an earlier JUMP_UNLESS meet here."""
        self._code[jump * _INSTRUCTION_WORDS + 1] = self.here

    def image(
        self,
        entry: int,
        tallies: int,
        units: int,
        inputs: range,
        cases: Sequence[array[int]],
        cycle_limit: int,
    ) -> bytes:
        """The program and its cases. Each case fills the cells of `inputs`, and runs from `entry`."""
        sizes = [self.here, self._cells, len(self._initial) // 2, tallies, units]
        header = array("Q", [*sizes, entry, inputs.start, len(inputs), len(cases), cycle_limit])
        return b"".join(words.tobytes() for words in (header, self._code, self._initial, *cases))
