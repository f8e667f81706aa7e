"""Runs a transform in place on two banks, so that a butterfly takes one cycle and not two.

The indices of a butterfly differ in one bit. So an element goes to the bank that the parity of its index's
bits names, and each bank is then read once and written once per trip.
"""

from __future__ import annotations

from dse.csource import syntax
from dse.csource.ctypes import size_of
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast
from dse.importing.analysis.order import Group, Groups, Refusal, distances
from dse.importing.analysis.program import Loop, Program
from dse.importing.analysis.walk import Access
from dse.importing.transformations.fixed_count import check_nest, elements, flat_trips, in_one_pipeline
from dse.importing.transformations.text import (
    PIPELINED,
    block,
    body,
    changed_in,
    check_plain,
    lines,
    type_name,
)

_MOST_LUT_BYTES = 1024
_FEWEST_LAYERS = 3
"""Fewer would not pay for copying the array in and out."""


def _parity(index: str, bits: int) -> str:
    return f"({' ^ '.join([index, *(f'{index} >> {bit}' for bit in range(1, bits))])}) & 1"


def _pair(program: Program, layers: Loop, outer: Loop, inner: Loop) -> tuple[list[list[Access]], int]:
    """The accesses of a trip to each of its two elements, and the number of elements in all."""
    trips = [inner.walk.touched(trip) for run in inner.runs for trip in run.trips]
    groups = Groups(
        (each for run in layers.runs for trip in run.trips for each in layers.walk.touched(trip)),
        program.pointers,
    )
    found: dict[Group, list[list[Access]]] = {
        each: list(elements(program, inner, each, trips, groups).values()) for each in groups.all
    }
    written = [each for each in groups.all if each.is_memory and each.is_written]
    if (
        len(written) != 1
        or len(pair := found[written[0]]) != 2
        or not all(any(each.writes for each in row) for row in pair)
    ):
        raise Refusal("a trip does not update just two elements of one array")
    (group,), first = written, pair[0][0]
    bases = [each.node.base for row in pair for each in row]
    is_whole = all(
        isinstance(each, syntax.Name) and program.pointers.declaration_of(each) is first.base
        for each in bases
    )
    if not is_whole or first.base.name in summary_of(
        program.functions[outer.function].body
    ).assigned | changed_in(layers.node):
        raise Refusal(f"{group.names[0]} is not indexed from its start")
    touched = [
        {(each.offset or 0) // each.size for each in trip if groups.of(each) is group} for trip in trips
    ]
    if any(min(each) < 0 or (min(each) ^ max(each)).bit_count() % 2 == 0 for each in touched):
        raise Refusal("the indices of a trip do not always differ in one bit")
    count = max(map(max, touched)) + 1
    if count % 2 or any(group in distances(run, groups) for run in flat_trips(outer, inner)):
        raise Refusal("the trips of a layer share elements, or there is an odd number of elements")
    if 2 * len(trips) < _FEWEST_LAYERS * count * len(layers.runs):
        raise Refusal("it goes over its array too few times to pay for a copy")
    return pair, count


def banked(program: Program, outer: Loop) -> str:
    """In place of the loop around `outer`."""
    layers, editor = outer.parent, program.editor
    if layers is None or layers.children != [outer]:
        raise Refusal("it is not the one nest in a loop over layers")
    check_plain(program, layers)
    inner, _ = check_nest(program, outer)
    pair, count = _pair(program, layers, outer, inner)
    nodes: list[Ast] = [row[0].node for row in pair]
    array, element, bits = nodes[0].base.name, type_name(editor.type_of(nodes[0])), (count - 1).bit_length()
    even, odd, a, b = (editor.fresh(f"{array}_{each}") for each in ("even", "odd", "first", "second"))
    at, at_a, at_b, swaps, in_even, in_odd = map(
        editor.fresh, ("at", "at_first", "at_second", "swaps", "in_even", "in_odd")
    )
    of_even, of_odd = map(editor.fresh, ("of_even", "of_odd"))
    indices = [editor.source(editor.file(each).span(editor.outer_cursor(each.index))) for each in nodes]
    with editor.draft():
        for name, row in zip((a, b), pair, strict=True):
            for node in {each.node for each in row}:
                editor.replace(node, name)
        trip = block(
            "",
            f"const unsigned {at_a} = {indices[0]}, {at_b} = {indices[1]}, {swaps} = {_parity(at_a, bits)};",
            f"const unsigned {in_even} = ({swaps} ? {at_b} : {at_a}) >> 1;",
            f"const unsigned {in_odd} = ({swaps} ? {at_a} : {at_b}) >> 1;",
            f"const {element} {of_even} = {even}[{in_even}], {of_odd} = {odd}[{in_odd}];",
            f"{element} {a} = {swaps} ? {of_odd} : {of_even}, {b} = {swaps} ? {of_even} : {of_odd};",
            block("", body(editor, inner)),
            f"{even}[{in_even}] = {swaps} ? {b} : {a};",
            f"{odd}[{in_odd}] = {swaps} ? {a} : {b};",
        )
    promises = lines(
        *(f"#pragma HLS DEPENDENCE variable={each} inter false" for each in (even, odd)),
        "#pragma HLS LOOP_FLATTEN off",
    )
    with editor.draft():
        editor.replace(outer.label, in_one_pipeline(program, outer, trip, promises))
        whole = editor.source(layers.label)

    def copy(suffix: str, *statements: str) -> str:
        head = f"{layers.name}_{suffix}: for (unsigned {at} = 0; {at} < {count // 2}; {at}++)"
        return block(head, PIPELINED, f"const unsigned {swaps} = {_parity(at, bits - 1)};", *statements)

    style = "lutram" if count * size_of(editor.type_of(nodes[0])) <= _MOST_LUT_BYTES else "bram"
    low, high = f"{array}[2 * {at}]", f"{array}[2 * {at} + 1]"
    return block(
        "",
        f"{element} {even}[{count // 2}], {odd}[{count // 2}];",
        *(f"#pragma HLS BIND_STORAGE variable={each} type=ram_s2p impl={style}" for each in (even, odd)),
        copy(
            "in",
            f"const {element} {a} = {low}, {b} = {high};",
            f"{even}[{at}] = {swaps} ? {b} : {a};",
            f"{odd}[{at}] = {swaps} ? {a} : {b};",
        ),
        whole,
        copy(
            "out",
            f"const {element} {a} = {even}[{at}], {b} = {odd}[{at}];",
            f"{low} = {swaps} ? {b} : {a};",
            f"{high} = {swaps} ? {a} : {b};",
        ),
    )
