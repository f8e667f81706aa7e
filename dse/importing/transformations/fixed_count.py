"""Makes one loop of a nest whose bounds move but whose total of trips does not, such as a layer of an NTT.

A pipeline then fills once for the nest. Each element that a trip updates in place is read and written once.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from dse.csource import syntax
from dse.csource.ctypes import IntType
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast, descendants
from dse.importing.analysis.order import Group, Groups, Refusal
from dse.importing.analysis.program import Loop, Program
from dse.importing.analysis.walk import Access
from dse.importing.transformations.dependence import Trips, proved_pragmas
from dse.importing.transformations.text import (
    PIPELINED,
    array_of,
    block,
    body,
    changed_in,
    check_plain,
    counter_of,
    header,
    lines,
    plain_name,
    type_name,
    variables,
)

Around = tuple[list[str], list[str]]
"""The statements before and after the inner loop."""


def flat_trips(outer: Loop, inner: Loop) -> list[list[list[Access]]]:
    """For each run of the nest, what each trip of the one loop touches."""
    inner_runs, accesses, runs = iter(inner.runs), outer.walk.accesses, []
    for run in outer.runs:
        runs.append(list[list[Access]]())
        for trip in run.trips:
            cuts = [trip.marks[0], *(each.marks[0] for each in next(inner_runs).trips[1:]), trip.marks[-1]]
            runs[-1] += [accesses[start:end] for start, end in pairwise(cuts)]
    return runs


def check_nest(program: Program, outer: Loop) -> tuple[Loop, int]:
    if len(outer.children) != 1 or outer.children[0].label not in outer.items:
        raise Refusal(f"{outer} does not hold just one loop, run on every trip")
    (inner,) = outer.children
    check_plain(program, outer)
    check_plain(program, inner)
    if not all(run.trips for run in inner.runs):
        raise Refusal(f"{inner} sometimes has no trip")
    if program.spread(inner.node.stmt) or any(
        program.spread(each) for each in outer.items if each is not inner.label
    ):
        raise Refusal("it calls a function that has loops")
    totals = set(map(len, flat_trips(outer, inner)))
    if len(totals) != 1:
        raise Refusal("the nest's total of trips varies")
    before = outer.items[: outer.items.index(inner.label)]
    if outer.trips and inner.trips and not any(summary_of(each).touches_memory for each in before):
        raise Refusal("its counts are fixed already")
    return inner, totals.pop()


def _period(program: Program, outer: Loop, inner: Loop) -> str | None:
    """A constant or a variable that is the inner loop's count, if that is always a power of two."""
    inner_runs = iter(inner.runs)
    counts = [{len(next(inner_runs).trips) for _ in run.trips} for run in outer.runs]
    if any(len(each) != 1 or min(each).bit_count() != 1 for each in counts):
        return None
    if inner.trips:
        return str(inner.trips)
    steady = (each for each in variables(program, outer.node) if each.name not in changed_in(outer.node))
    fitting = (
        each
        for each in steady
        if all({run.known.get(each)} == count for run, count in zip(outer.runs, counts, strict=True))
    )
    return min((each.name for each in fitting), default=None)


def _hoisted(program: Program, items: list[Ast], declared: list[Ast]) -> Iterator[str]:
    """The statements, with an assignment for each declaration, since those move before the loop."""
    editor = program.editor
    for item in items:
        if isinstance(item, syntax.Declarations):
            yield from _hoisted(program, item.decls, declared)
        elif isinstance(item, syntax.Declaration):
            if not isinstance(item.ctype, IntType) or item.ctype.volatile or item.sizes:
                raise Refusal(f"'{item.name}' is declared between the loops, and is no plain integer")
            declared.append(item)
            if item.init:
                value = editor.source(editor.file(item).span(editor.outer_cursor(item.init)))
                yield f"{item.name} = {value};"
        elif item is not None:
            if not editor.has_text(item):
                raise Refusal("there is a pragma between the loops")
            text = editor.source(editor.statement_span(item))
            yield text + ";" * (editor.cursor(item).is_expression and not text.endswith(";"))


def elements(
    program: Program, inner: Loop, group: Group, trips: Trips, groups: Groups
) -> dict[str, list[Access]]:
    """By their text, the accesses of a trip to an array, if two texts are never the same element."""
    own, changing, editor = set(descendants(inner.node.stmt)), changed_in(inner.node.stmt), program.editor
    nodes = {each.node for each in group.accesses}
    if not (group.is_memory and group.is_written and group.is_exact) or not all(
        each in own
        and isinstance(each, syntax.Subscript)
        and isinstance(editor.type_of(each), IntType)
        and not summary_of(each).has_effects
        and not summary_of(each).calls
        and changing.isdisjoint(summary_of(each).names)
        for each in nodes
    ):
        return {}
    texts = {each: " ".join(editor.source(each).split()) for each in nodes}
    found: dict[str, list[Access]] = {}
    for trip in trips:
        by_text: dict[str, list[Access]] = defaultdict(list)
        for access in (each for each in trip if groups.of(each) is group):
            by_text[texts[access.node]].append(access)
        is_whole = {each.node for row in by_text.values() for each in row} == nodes
        offsets = {row[0].offset for row in by_text.values()}
        if (
            not is_whole
            or len(offsets) < len(by_text)
            or not all(row[0].is_certain for row in by_text.values())
        ):
            return {}
        found = by_text
    return found if len(found) > 1 else {}


def _trip(program: Program, inner: Loop) -> str:
    editor, trips = program.editor, [inner.walk.touched(trip) for run in inner.runs for trip in run.trips]
    groups = Groups((access for trip in trips for access in trip), program.pointers)
    loads, stores = [], []
    with editor.draft():
        for group in groups.all:
            for text, accesses in elements(program, inner, group, trips, groups).items():
                first = accesses[0]
                name = editor.fresh(f"{plain_name(array_of(editor, first.node))}_item")
                loads.append(
                    f"{type_name(editor.type_of(first.node))} {name}{'' if first.writes else f' = {text}'};"
                )
                stores += [f"{text} = {name};"] if any(each.writes for each in accesses) else []
                for node in {each.node for each in accesses}:
                    editor.replace(node, name)
        return block("", *loads, body(editor, inner), *stores)


def _ends(program: Program, outer: Loop, inner: Loop) -> tuple[str, str] | None:
    """The tests for the inner loop's first and last trip, where both loops can keep their headers."""
    try:
        counter, _ = counter_of(program, inner), counter_of(program, outer)
    except Refusal:
        return None
    ends = {(run.trips[0].counters[0], run.trips[-1].counters[0]) for run in inner.runs}
    between = [each for each in outer.items if each is not inner.label]
    header_names = {
        each.name for each in variables(program, inner.node.init, inner.node.cond, inner.node.next)
    }
    is_apart = counter not in variables(program, *between) and not any(
        header_names & changed_in(each) for each in between
    )
    if not (outer.trips and inner.trips and is_apart and len(ends) == 1):
        return None
    first, last = ends.pop()
    return (
        (f"{counter.name} == {first}", f"{counter.name} == {last}")
        if isinstance(first, int) and isinstance(last, int)
        else None
    )


def _perfect_nest(
    program: Program, outer: Loop, inner: Loop, ends: tuple[str, str], around: Around, trip: str
) -> str:
    """A tool flattens it, and still sees how its indices move."""
    before, after = (
        block(f"if ({test})", *each) if each else "" for test, each in zip(ends, around, strict=True)
    )
    nested = block(f"{inner.name}: {header(program.editor, inner)}", PIPELINED, before, trip, after)
    return block(f"{outer.name}: {header(program.editor, outer)}", nested)


def _one_loop(
    program: Program, outer: Loop, inner: Loop, total: int, around: Around, work: str, promises: str
) -> str:
    editor, (before, after) = program.editor, around
    trip, flag = editor.fresh("trip"), []
    if period := _period(program, outer, inner):
        is_first, is_last, test = (
            f"({trip} & ({period} - 1)) == 0",
            f"(({trip} + 1) & ({period} - 1)) == 0",
            "",
        )
    else:
        is_first = is_last = editor.fresh("is_between")
        flag, test = [f"int {is_first} = 1;"], f"{is_first} = !({editor.source(inner.node.cond)});"
    loop = block(
        f"{outer.name}: for (unsigned {trip} = 0; {trip} < {total}; {trip}++)",
        PIPELINED,
        promises,
        block(f"if ({is_first})", *before),
        work,
        *_hoisted(program, [inner.node.next], []),
        test,
        block(f"if ({is_last})", *after),
    )
    return lines(*flag, loop)


def in_one_pipeline(program: Program, outer: Loop, trip: str, promises: str) -> str:
    """With `trip` for the inner loop's body."""
    inner, total = check_nest(program, outer)
    at, declared = outer.items.index(inner.label), list[Ast]()
    before, after = (
        list(_hoisted(program, each, declared)) for each in (outer.items[:at], outer.items[at + 1 :])
    )
    if ends := _ends(program, outer, inner):
        text = _perfect_nest(program, outer, inner, ends, (before, after), trip)
    else:
        start = list(_hoisted(program, [outer.node.init], declared))
        before += _hoisted(program, [inner.node.init], declared)
        after += _hoisted(program, [outer.node.next], declared)
        text = lines(*start, _one_loop(program, outer, inner, total, (before, after), trip, promises))
    names = [each.name for each in {*declared, *variables(program, outer.node)}]
    if clash := next((each.name for each in declared if names.count(each.name) > 1), None):
        raise Refusal(f"two variables in it are named '{clash}'")
    return block("", *(f"{type_name(each.ctype)} {each.name} = 0;" for each in declared), text)


def fixed_count(program: Program, outer: Loop) -> str:
    inner, _ = check_nest(program, outer)
    promises = proved_pragmas(program, outer.node.stmt, flat_trips(outer, inner), is_linear=False)
    return in_one_pipeline(program, outer, _trip(program, inner), promises)
