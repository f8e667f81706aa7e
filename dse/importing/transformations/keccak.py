"""Finds Keccak-f[1600] by what a function does, and lets the bundled permutation take its place."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence

from dse.csource.ctypes import IntType, PointerType, VoidType, decayed
from dse.csource.prune import prune
from dse.csource.syntax import Ast
from dse.importing.analysis.program import Program
from dse.importing.offers import Offer, Offers, short
from dse.importing.reading.joining import free_name
from dse.importing.reading.preprocessing import WORD
from dse.importing.transformations.banks import Split
from dse.importing.transformations.memories import Memories, Wish
from dse.importing.transformations.text import interior, lines
from dse.kernel import Argument, Case, Kernel
from dse.verify import run_gate

_LANES, _ROOM = 25, 32
"""The words after the lanes must stay as they are."""
_STATES = 16
_MASK = 2**64 - 1
_TEMPLATE = "common/keccak/permutation.c.j2"
_BUNDLED_NAMES = ("keccak_permute", "ROUND_CONSTANTS", "round_constant", "rotate_left")


def _rotated(lane: int, bits: int) -> int:
    return (lane << bits | lane >> (64 - bits)) & _MASK


def permuted(state: Sequence[int]) -> list[int]:
    """FIPS 202, section 3. Lane (x, y) is number x + 5 y."""
    lanes, lfsr = list(state), 1
    for _ in range(24):
        columns = [lanes[x] ^ lanes[x + 5] ^ lanes[x + 10] ^ lanes[x + 15] ^ lanes[x + 20] for x in range(5)]
        lanes = [
            lane ^ columns[(at - 1) % 5] ^ _rotated(columns[(at + 1) % 5], 1) for at, lane in enumerate(lanes)
        ]
        moved, x, y = list(lanes), 1, 0
        for step in range(24):
            source, x, y = x + 5 * y, y, (2 * x + 3 * y) % 5
            moved[x + 5 * y] = _rotated(lanes[source], (step + 1) * (step + 2) // 2 % 64)
        lanes = [
            moved[at] ^ (~moved[at - at % 5 + (at + 1) % 5] & moved[at - at % 5 + (at + 2) % 5])
            for at in range(_LANES)
        ]
        for bit in range(7):
            lanes[0] ^= (lfsr & 1) << (2**bit - 1)
            lfsr = (lfsr << 1 ^ (lfsr >> 7) * 0x71) & 0xFF
    return lanes


def _cases() -> Iterator[Case]:
    generator = random.Random(1600)
    states = [
        [0] * _ROOM,
        [_MASK] * _ROOM,
        *([generator.getrandbits(64) for _ in range(_ROOM)] for _ in range(_STATES)),
    ]
    for number, state in enumerate(states):
        before, after = (
            b"".join(lane.to_bytes(8, "little") for lane in each)
            for each in (state, permuted(state[:_LANES]) + state[_LANES:])
        )
        yield Case(f"state {number}", {"state": before}, {"state": after})


def _state_of(program: Program, function: Ast) -> Ast:
    """Its one parameter that is no constant, if that is always given an array of 25 lanes or a few more."""
    open_ones = [each for each in function.parameters if each not in program.constants]
    if len(open_ones) != 1 or not isinstance(function.result, VoidType):
        return None
    ctype, pointers = decayed(open_ones[0].ctype), program.pointers
    if ctype != PointerType(IntType(64, False)) or function.name in program.habits.change_globals:
        return None
    if any(each.node is None for each in program.walks[function.name].accesses):
        return None
    sizes = [each.size for each in pointers.arrays(pointers.held_by(open_ones[0]))]
    return (
        open_ones[0]
        if sizes and min(sizes) >= _LANES and any(size % _LANES <= _ROOM - _LANES for size in sizes)
        else None
    )


def _behaves_so(program: Program, function: Ast, text: str) -> bool:
    arguments = ", ".join(str(program.constants.get(each, "(void *)state")) for each in function.parameters)
    source = f"{text}\nvoid pqc_dse_probe(uint64_t state[{_ROOM}])\n{{\n{function.name}({arguments});\n}}\n"
    state = Argument("state", "uint64_t", _ROOM, "inout")
    sources = {"probe.c": prune(source, "pqc_dse_probe") or source}
    return run_gate(Kernel("pqc_dse_probe", sources, (state,), "void", tuple(_cases()))).ok


class Keccak:
    def __init__(self, program: Program) -> None:
        self._program = program
        (self._text,) = (each.document.text for each in program.editor.files.values())
        found = [
            name
            for name, function in program.functions.items()
            if name not in program.editor.tops
            and _state_of(program, function)
            and _behaves_so(program, function, self._text)
        ]
        # One that only passes its state on gains when its callee is replaced.
        self.functions = [name for name in found if set(program.reached(name)[1:]).isdisjoint(found)]

    def offer(self, offers: Offers, memories: Memories) -> None:
        program, functions = self._program, self.functions
        if not (operations := program.operations_of(*functions)):
            return
        places = " and ".join(
            f"{short(each)} ({program.place(program.functions[each])})" for each in functions
        )
        text = f"Your {places}, which behaves as Keccak-f[1600], or the bundled permutation."
        offers.add(
            Offer("keccak", text, "code", operations, functions, ["own", "bundled"], suggested="bundled")
        )
        text, when = "The rounds of the bundled permutation that are in hardware.", 'keccak == "bundled"'
        offers.add(Offer("keccak_rounds", text, "code", operations, functions, [2, 1], when, suggested=1))
        states = (_state_of(program, program.functions[each]) for each in functions)
        arrays = program.pointers.arrays(each for state in states for each in program.pointers.held_by(state))
        text = "Whether the state is loaded from RAM and stored again, or is updated in registers."
        offers.add(Offer("keccak_state", text, "code", operations, functions, ["ram", "registers"], when))
        for array in arrays:
            memories.wish(
                array, Wish('"partition"', 'keccak_state == "registers"', Split("complete", array.size))
            )

    def edit(self) -> None:
        editor, taken = self._program.editor, set(WORD.findall(self._text))
        names = {name: free_name(f"bundled_{name}", taken) for name in _BUNDLED_NAMES if name in taken}
        included = f'{{% with streamed = true %}}\n{{% include "{_TEMPLATE}" %}}\n{{% endwith %}}'
        if names:
            filters = " | ".join(f'replace("{old}", "{new}")' for old, new in names.items())
            included = f"{{% filter {filters} %}}\n{included}\n{{% endfilter %}}"
        for function in map(self._program.functions.__getitem__, self.functions):
            inside, test = interior(editor, function.body), '{% if keccak == "bundled" %}'
            permute = names.get(_BUNDLED_NAMES[0], _BUNDLED_NAMES[0])
            call = f"{permute}({_state_of(self._program, function).name});"
            editor.replace(
                inside,
                "\n",
                lines(test, call, "{% else %}", editor.source(inside).strip("\n"), "{% endif %}"),
                "\n",
            )
            editor.insert(editor.with_comment(function), lines(test, included, "", "{% endif %}"), "\n\n")
