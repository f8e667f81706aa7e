"""Offers the pragmas of a nest: which loop is the pipeline, its unrolling, its promises and its banks."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from dse.csource import syntax
from dse.designs import Value
from dse.importing.analysis.order import Refusal
from dse.importing.analysis.program import Program
from dse.importing.offers import PIPELINE, Offer, Offers, all_of, any_of, only_if, short
from dse.importing.transformations.banks import Need, needs
from dse.importing.transformations.dependence import dependence_pragmas
from dse.importing.transformations.fixed_count import flat_trips
from dse.importing.transformations.memories import Memories, Wish
from dse.importing.transformations.nests import Hot, Nest, Nests, multiplications
from dse.importing.transformations.text import PIPELINED, lines, open_with

_FACTORS = (1, 2, 4, 8)


def _gain(found: Sequence[Need]) -> float:
    return max(each.cycles_whole for each in found) / max(each.cycles_split for each in found)


class Directives:
    def __init__(self, program: Program, offers: Offers, memories: Memories, nests: Nests) -> None:
        self._program, self._offers, self._memories, self._nests = program, offers, memories, nests

    def _add(
        self, hot: Hot, suffix: str, text: str, values: Sequence[Value], when: str, suggested: Value | None
    ) -> str:
        where = " and ".join(f"{short(each.root.function)} ({each.root.place})" for each in hot.nests)
        functions = list(dict.fromkeys(each.root.function for each in hot.nests))
        offer = Offer(f"{hot.name}_{suffix}", f"{text} In {where}.", "directive", hot.operations, functions)
        offer = replace(offer, values=values, when=all_of(PIPELINE, when), suggested=suggested)
        return self._offers.add(offer, (loop for nest in hot.nests for loop in nest.loops))

    def offer(self, hot: Hot) -> None:
        self._offer_level(hot)
        factors = self._offer_unrolling(hot)
        self._offer_promises(hot)
        self._offer_banks(hot, factors)

    def _offer_level(self, hot: Hot) -> None:
        if not (nest := hot.nests[0]).outer_fits:
            return
        # A whole row is cheap where it has no product, and needs no more ports than there are.
        is_cheap = not multiplications(self._program, nest.root) and all(
            each.cycles_whole == 1 or self._memories.is_small(each.array)
            for each in needs(self._program, nest.root.sample, 1)
        )
        levels = ["outer", "inner"] if nest.prefers_outer else ["inner", "outer"]
        text = "Which loop is the pipeline. The outer one unrolls those inside it."
        if nest.lean_limit:
            levels, text = ["lean", *levels], f"{text} Lean is that, with the multipliers of one trip."
        nest.level = self._add(
            hot, "pipeline", text, levels, nest.has_form("reference"), "outer" if is_cheap else None
        )

    def _offer_unrolling(self, hot: Hot) -> list[int]:
        first, loops = hot.nests[0], [loop for nest in hot.nests for loop in nest.inner]
        factors = [each for each in _FACTORS if each < min(loop.trips or math.inf for loop in loops)]
        if len(factors) < 2 or not all(isinstance(loop.node, syntax.For) for loop in loops):
            self._offers.refusals[first.root].append("no unrolling: it is no for loop, or has too few trips")
            return [1]
        when = all_of(first.has_form("reference", "interchanged", "split"), first.at_level("inner") or "")
        switch = self._add(
            hot, "unroll", "The trips of the innermost loop that run side by side.", factors, when, None
        )
        for nest in hot.nests:
            nest.unroll = switch
        return factors

    def _offer_promises(self, hot: Hot) -> None:
        nest = hot.nests[0]
        if len(hot.nests) > 1 or len(nest.inner) > 1:
            return
        try:
            nest.promises = dependence_pragmas(self._program, nest.inner[0])
        except Refusal as refusal:
            self._offers.refusals[nest.inner[0]].append(f"no DEPENDENCE: {refusal}")
            return
        # Unrolling would shorten a distance that a promise states.
        rolled = f"{nest.unroll} == 1" if nest.unroll and "distance" in nest.promises else ""
        when = all_of(nest.has_form("reference"), nest.at_level("inner") or "", rolled)
        text = "State how far apart the trips that share an element are, which the import has proved."
        nest.independent = self._add(hot, "independent", text, (False, True), when, True)

    def _needs(self, nest: Nest, factors: list[int]) -> Iterator[tuple[str, list[Need]]]:
        """Under each choice of its switches."""
        if (outer := nest.at_level("outer")) is not None:
            yield outer, needs(self._program, nest.root.sample, 1)
        if (inner := nest.at_level("inner")) is None:
            return
        if "fixed_count" in nest.forms:
            # What suits one run of a nest whose bounds move does not suit the next.
            runs = flat_trips(nest.root, nest.inner[0])
            yield nest.has_form("fixed_count"), needs(self._program, runs[0], 1) if len(runs) == 1 else []
            inner = all_of(inner, f'{nest.form} != "fixed_count"')
        for factor in factors:
            found = [each for loop in nest.inner for each in needs(self._program, loop.sample, factor)]
            yield all_of(inner, f"{nest.unroll} == {factor}" if nest.unroll else ""), found

    def _offer_banks(self, hot: Hot, factors: list[int]) -> None:
        first = hot.nests[0]
        wished = [each for nest in hot.nests for each in self._needs(nest, factors)]
        useful = [
            (condition, need, _gain(found))
            for condition, found in wished
            for need in found
            if self._memories.takes(need.array)
            and need.cycles_whole > max(each.cycles_split for each in found)
        ]
        if not useful:
            self._offers.refusals[first.root].append("no partition: banks would not give a trip more ports")
            return
        conditions = [condition for condition, *_ in useful]
        is_always = "" in conditions or set(conditions) == {condition for condition, _ in wished}
        forms = first.has_form("reference", "fixed_count", "interchanged", "split")
        pays = any(
            gain >= 2
            for condition, _, gain in useful
            if condition and condition == first.has_form("fixed_count")
        )
        text = "Split the arrays into the banks, or join their elements into the words, that a trip needs."
        values, when = (
            ["whole", "partition", "reshape"],
            all_of(forms, "" if is_always else any_of(conditions)),
        )
        switch = self._add(hot, "memory", text, values, when, "partition" if pays else None)
        for condition, need, _ in useful:
            assert need.split
            self._memories.wish(need.array, Wish(switch, condition, need.split))

    def edit(self) -> None:
        editor = self._program.editor
        for loop in (each for each in self._program.loops if each in self._nests.absorbed):
            if not self._program.has_pragma(loop.node, "PIPELINE", "UNROLL"):
                open_with(editor, loop.node.stmt, only_if(PIPELINE, "#pragma HLS UNROLL"))
        for nest in self._nests.all:
            if (outer := nest.at_level("outer")) is not None:
                limit = f"#pragma HLS ALLOCATION operation instances=mul limit={nest.lean_limit}"
                lean = only_if(nest.level and f'{nest.level} == "lean"', limit) if nest.lean_limit else ""
                open_with(
                    editor, nest.root.node.stmt, only_if(all_of(PIPELINE, outer), lines(PIPELINED, lean))
                )
            if (inner := nest.at_level("inner")) is not None:
                promises = only_if(nest.independent, nest.promises) if nest.independent else ""
                for loop in nest.inner:
                    open_with(editor, loop.node.stmt, lines(nest.pragmas(inner), promises))
