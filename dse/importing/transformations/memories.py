"""The pragmas at the declarations of arrays: their banks, their wider words, and what they are made of."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import ArrayType, IntType, StructType, is_const, leaves, size_of
from dse.csource.summaries import summary_of
from dse.importing.analysis.pointers import Array
from dse.importing.analysis.program import Program
from dse.importing.offers import Offer, Offers, all_of, only_if, short
from dse.importing.transformations.banks import Split
from dse.importing.transformations.padding import Padding
from dse.importing.transformations.text import after_declaration, open_with, variables

MACROS_FILE = "memories.j2"
LUTRAM_BITS = 2048
_LUT_TABLES = "lut_tables"
_LEAST_BLOCK, _ROM_BITS = 1024, 8192
"""A smaller table is of LUTs anyway, and a larger one would take more area so."""
_FEWEST_IN_A_MEMORY = 4
_MOST_REGISTERS = 16
MACROS = """\
{# The pragmas of one array. Each wish is (how, kind, factor), and the first that is on holds. #}
{% macro memory(variable, bits, wishes=(), dim=1) %}
{% set on = wishes | selectattr(0, "in", ["partition", "reshape"]) | list %}
{% set how, kind, factor = on[0] if on else ("", "", 1) %}
{% set banks = factor if how == "partition" else 1 %}
{% if kind == "complete" %}
#pragma HLS ARRAY_PARTITION variable={{ variable }} complete dim={{ dim }}
{% elif how %}
#pragma HLS ARRAY_{{ how | upper }} variable={{ variable }} {{ kind }} factor={{ factor }} dim={{ dim }}
{% endif %}
{% if lutram is defined and lutram and kind != "complete" and bits <= LUTRAM_BITS * banks %}
#pragma HLS BIND_STORAGE variable={{ variable }} type=ram_2p impl=lutram
{% endif %}
{% endmacro %}
""".replace("LUTRAM_BITS", str(LUTRAM_BITS))


class Wish(NamedTuple):
    how: str
    """An expression that gives `partition` or `reshape` where it is on."""
    condition: str
    split: Split
    sharing: str = ""
    """For an array that is split only to match another, when the two go to one function."""

    def __str__(self) -> str:
        return f'({all_of(self.condition, self.sharing, self.how)}, "{self.split.kind}", {self.split.factor})'


def _variable(array: Array, suffix: str) -> tuple[str, int]:
    """As a pragma names it, and the number of its last dimension there."""
    text, ctype, rank = array.declaration.name + suffix, array.declaration.ctype, 0
    for member in (*array.leaf.path, None):
        rank = 0
        while isinstance(ctype, ArrayType):
            ctype, rank = ctype.element, rank + 1
        if member:
            assert isinstance(ctype, StructType)
            text, ctype = f"{text}{'[0]' * rank}.{member}", dict(ctype.fields)[member]
    return text, rank


class Memories:
    def __init__(self, program: Program, offers: Offers, padding: Padding, replaced: Set[str]) -> None:
        """The `replaced` functions have bodies that a switch can remove."""
        self._replaced = replaced
        self._program, self._offers, self._padding = program, offers, padding
        self._wishes: dict[Array, dict[Wish, None]] = defaultdict(dict)
        self._arrays = [
            Array(declaration, leaf)
            for declaration in program.owners
            if not is_const(declaration.ctype)
            and not declaration.sizes
            and not self._has_own_pragma(declaration)
            for leaf in leaves(declaration.ctype)
            if leaf.dims
        ]
        self._arrays = [
            each
            for each in self._arrays
            if each.size >= _FEWEST_IN_A_MEMORY and _variable(each, "")[1] and "_Bytes" not in each.leaf.path
        ]
        calls = (call for function in program.functions.values() for call in summary_of(function.body).calls)
        self._passed = {
            storage.declaration
            for call in calls
            for argument in call.arguments
            if program.pointers.is_address(argument)
            for storage in program.pointers.of(argument)
        }

    def _has_own_pragma(self, declaration: syntax.Ast) -> bool:
        function = self._program.functions[self._program.owners[declaration]]
        pragmas = (
            each.text for each in syntax.descendants(function.body) if isinstance(each, syntax.PragmaLine)
        )
        return any(re.search(rf"variable\s*=\s*{declaration.name}\b", each) for each in pragmas)

    def is_small(self, array: Array) -> bool:
        """Whether `registers` applies to it."""
        is_own = array in self._arrays and array.declaration not in self._passed
        return is_own and array.size <= _MOST_REGISTERS and len(array.leaf.dims) == 1

    def takes(self, array: Array) -> bool:
        return array in self._arrays

    def wish(self, array: Array, wish: Wish) -> None:
        """Arrays that are to share a function must be split alike."""
        self._wishes[array][wish] = None
        for other, condition in self._padding.companions(array):
            self._wishes[other].setdefault(wish._replace(sharing=condition))

    def _bits(self, array: Array) -> int:
        return self._padding.size_of(array) * array.leaf.element.width

    def _tables(self) -> Iterator[tuple[str, str]]:
        """Each function that reads a small table of the file's, with the table."""
        for name, function in self._program.functions.items():
            if name in self._replaced:
                continue
            for table in sorted(variables(self._program, function.body), key=lambda each: each.name):
                is_global = self._program.editor.definitions.get(table.name) is table
                is_flat = isinstance(table.ctype, ArrayType) and isinstance(table.ctype.element, IntType)
                if (
                    is_global
                    and is_flat
                    and is_const(table.ctype)
                    and _LEAST_BLOCK <= 8 * size_of(table.ctype) <= _ROM_BITS
                ):
                    yield name, table.name

    def offer(self) -> None:
        def add(name: str, text: str, arrays: list[Array]) -> str:
            functions = list(dict.fromkeys(self._program.owners[each.declaration] for each in arrays))
            operations = self._program.operations_of(*functions)
            return (
                self._offers.add(Offer(name, text, "directive", operations, functions, suggested=True))
                if arrays
                else ""
            )

        small = [each for each in self._arrays if self.is_small(each)]
        names = ", ".join(f"{each.name} in {short(self._program.owners[each.declaration])}" for each in small)
        switch = add("registers", f"Keep the smallest local arrays in registers: {names}.", small)
        for array in small:
            first = Wish('"partition"', switch, Split("complete", array.size))
            self._wishes[array] = {first: None, **self._wishes[array]}
        text = (
            f"Make memories of up to {LUTRAM_BITS:,} bits of LUTs, with one port to write, and no block RAM."
        )
        add("lutram", text, [each for each in self._arrays if self._bits(each) <= LUTRAM_BITS])

        if functions := list(dict.fromkeys(name for name, _ in self._tables())):
            text, operations = (
                f"Make constant tables of up to {_ROM_BITS:,} bits of LUTs.",
                self._program.operations_of(*functions),
            )
            self._offers.add(Offer(_LUT_TABLES, text, "directive", operations, functions, suggested=True))

    def edit(self) -> None:
        editor = self._program.editor
        for name, table in self._tables():
            pragma = f"#pragma HLS BIND_STORAGE variable={table} type=rom_2p impl=lutram"
            open_with(editor, self._program.functions[name].body, only_if(_LUT_TABLES, pragma))
        for array in self._arrays:
            every, bits = self._wishes[array], self._bits(array)
            wishes = [each for each in every if not each.sharing or each._replace(sharing="") not in every]
            if wishes or bits <= LUTRAM_BITS:
                suffix = self._padding.subscript(array.declaration)
                variable, dim = _variable(array, f'" ~ ({suffix}) ~ "' if suffix else "")
                more = f", [{', '.join(map(str, wishes))}]{f', dim={dim}' * (dim > 1)}" * bool(wishes)
                end = after_declaration(editor, array.declaration)
                editor.insert(end, f'\n{{{{ memory("{variable}", {bits}{more}) -}}}}\n')
