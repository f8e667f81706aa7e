"""Offers the other forms of a nest, each of which has a file of its own, and writes them beside the first."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from dse.importing.analysis.order import Refusal
from dse.importing.analysis.program import Loop, Program
from dse.importing.offers import Offer, Offers, short
from dse.importing.transformations.banks import cycles_for_ports
from dse.importing.transformations.fission import split
from dse.importing.transformations.fixed_count import fixed_count
from dse.importing.transformations.fusion import fused, fusible
from dse.importing.transformations.interchange import interchanged
from dse.importing.transformations.nests import Hot, Nest, multiplications
from dse.importing.transformations.parity_banks import banked
from dse.importing.transformations.text import lines, on_own_lines
from dse.importing.transformations.window import windowed

_MOST_MULTIPLIERS = 64
"""In a window that is suggested."""
_PRAGMAS = "#pragma of the nest"
"""Holds their place in a form, which is made before the switches that they name."""
_FORMS = {
    "fixed_count": "as one pipeline of a fixed count",
    "banked": "so, on a copy of its array in two banks",
    "window": "with a row per trip, on elements in registers",
    "interchanged": "with its loops swapped",
    "split": "as two loops",
}


class Forms:
    def __init__(self, program: Program, offers: Offers, nests: Sequence[Nest]) -> None:
        self._program, self._offers, self._nests = program, offers, nests
        self._fusions: list[tuple[str, Nest, list[Loop], str]] = []

    def _makers(self, nest: Nest) -> dict[str, Callable[[], str]]:
        program, root = self._program, nest.root

        def halves() -> str:
            if cycles_for_ports(program, root.sample) == 1:
                raise Refusal("the memories have all the ports that a trip needs")
            return split(program, root, _PRAGMAS)

        if not root.children:
            return {"split": halves}
        swapped = {"interchanged": lambda: interchanged(program, root, _PRAGMAS)}
        whole = {
            "fixed_count": lambda: fixed_count(program, root),
            "banked": lambda: banked(program, root),
            "window": lambda: windowed(program, root),
        }
        return swapped if nest.prefers_outer else whole | swapped

    def offer(self, hot: Hot) -> None:
        """A form is one nest's alone, so nests that share their switches are only fused."""
        if len(hot.nests) == 1:
            self._offer_forms(hot.nests[0], hot)
        for nest in (each for each in hot.nests if not each.root.children):
            self._offer_fusion(nest, hot.operations)

    def _offer_forms(self, nest: Nest, hot: Hot) -> None:
        program, root = self._program, nest.root
        for form, make in self._makers(nest).items():
            try:
                nest.forms[form] = make()
            except Refusal as refusal:
                self._offers.refusals[root].append(f"no form {form}: {refusal}")
        if nest.forms:
            counts = [(multiplications(program, each), each.trips or math.inf) for each in nest.inner]
            is_modest = 0 < sum(count * trips for count, trips in counts if count) <= _MOST_MULTIPLIERS
            likely = [
                each for each in ["window"] * is_modest + ["banked", "fixed_count"] if each in nest.forms
            ]
            others = ", or ".join(_FORMS[each] for each in nest.forms)
            text = f"The loop of {short(root.function)} at {root.place} as written, or {others}."
            values, suggested = ["reference", *nest.forms], next(iter(likely), None)
            offer = Offer(
                f"{hot.name}_form", text, "code", hot.operations, [root.function], values, "", suggested
            )
            nest.form = self._offers.add(offer, nest.loops)

    def _offer_fusion(self, nest: Nest, operations: list[str]) -> None:
        root, taken = nest.root, {loop for *_, loops, _ in self._fusions for loop in loops}
        try:
            loops = fusible(self._program, root)
        except Refusal as refusal:
            self._offers.refusals[root].append(f"no fusion: {refusal}")
            return
        if taken.isdisjoint(loops):
            name = f"{short(root.function)}_{root.place.rpartition(':')[2]}_fused"
            places = " and ".join(each.place for each in loops)
            text = f"One loop for those of {short(root.function)} at {places}."
            reaching = [each for each in operations if root.function in self._program.reach[each]]
            switch = self._offers.add(Offer(name, text, "code", reaching, [root.function]), loops)
            self._fusions.append((switch, nest, loops, fused(self._program, loops, _PRAGMAS)))

    def edit(self) -> None:
        for nest in self._nests:
            arms = {f'{nest.form} == "{form}"': text for form, text in nest.forms.items()}
            around = arms.pop(test := f'{nest.form} == "banked"', None)
            self._choose(nest, nest.root, nest.root, arms)
            if around and nest.root.parent:
                self._choose(nest, nest.root.parent, nest.root.parent, {test: around})
        for switch, nest, loops, text in self._fusions:
            self._choose(nest, loops[0], loops[-1], {switch: text})

    def _choose(self, nest: Nest, first: Loop, last: Loop, arms: dict[str, str]) -> None:
        if arms:
            editor = self._program.editor
            span = editor.span(first.label).through(editor.span(last.label))
            tests = (
                f"{{% {'elif' if number else 'if'} {test} %}}\n{text.replace(_PRAGMAS, nest.pragmas())}"
                for number, (test, text) in enumerate(arms.items())
            )
            text = lines(*tests, "{% else %}", editor.source(span), "{% endif %}")
            editor.replace(span, on_own_lines(editor, span, text))
