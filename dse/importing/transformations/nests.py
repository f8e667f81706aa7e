"""Finds the nests that can be pipelines, and those of them in which the cycles are."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.reader.libclang import evaluated
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast
from dse.importing.analysis.program import Loop, Program
from dse.importing.offers import PIPELINE, Offers, all_of, any_of, only_if, short
from dse.importing.profile import Profile
from dse.importing.transformations.banks import cycles_for_ports
from dse.importing.transformations.text import PIPELINED, lines

_LEAST_SHARE = 0.0025
"""Of an operation's cycles. Once the largest loops are fast, one of this size matters."""
_MOST_HOT = 14
_TINY_TRIPS, _TINY_SPREAD = 8, 16
"""Such loops are unrolled into the pipeline around them, which then shares their multipliers."""
_WIDEST_ROW = 64
_MOST_ADDENDS = 3


@dataclass(eq=False)
class Nest:
    """An innermost loop, or a loop with only such loops inside."""

    root: Loop
    inner: list[Loop]
    outer_fits: bool
    prefers_outer: bool
    lean_limit: int = 0
    """The multipliers that the outer loop is held to at the level `lean`, where it has that level."""
    forms: dict[str, str] = field(default_factory=dict)
    """The text of each but `reference`."""
    promises: str = ""
    form: str = ""
    """This and the rest are the names of its switches, where it has them."""
    level: str = ""
    unroll: str = ""
    independent: str = ""

    @property
    def loops(self) -> list[Loop]:
        return list(dict.fromkeys([self.root, *self.inner]))

    def has_form(self, *forms: str) -> str:
        """A condition, which is empty where it always holds."""
        kept = [each for each in forms if each == "reference" or each in self.forms]
        is_open = self.form and len(kept) < 1 + len(self.forms)
        return any_of(f'{self.form} == "{each}"' for each in kept) if is_open else ""

    def at_level(self, level: str) -> str | None:
        """The condition under which that loop is the pipeline, or None where it never is."""
        if self.level:
            return f'{self.level} {"==" if level == "inner" else "!="} "inner"'
        return "" if (level == "outer") == self.prefers_outer else None

    def pragmas(self, condition: str = "") -> str:
        """Those of an innermost loop that is the pipeline."""
        unrolled = only_if(f"{self.unroll} > 1", f"#pragma HLS UNROLL factor={{{{ {self.unroll} }}}}")
        return only_if(all_of(PIPELINE, condition), lines(PIPELINED, unrolled if self.unroll else ""))


class Hot(NamedTuple):
    """Nests of one shape, the slowest first, which share their switches."""

    nests: list[Nest]
    operations: list[str]
    name: str


def _is_product(program: Program, node: Ast) -> bool:
    """One that takes a multiplier, as a shift or a few additions do not."""
    if not isinstance(node, syntax.Binary | syntax.Assignment) or node.op not in ("*", "*="):
        return False
    constants = [evaluated(program.editor.cursor(side)) for side in node if not summary_of(side).names]
    return len(constants) < 2 and all(
        each is None or abs(each).bit_count() > _MOST_ADDENDS for each in constants
    )


def multiplications(program: Program, loop: Loop) -> int:
    """In the text of its body and of what that calls."""
    called = (call.name for call in summary_of(loop.node.stmt).calls if call.name in program.functions)
    parts = loop.node.stmt, *(program.functions[name].body for name in program.reached(*called))
    return sum(_is_product(program, each) for part in parts for each in syntax.descendants(part))


class Nests:
    def __init__(self, program: Program, offers: Offers) -> None:
        self._program, self._reasons = program, offers.refusals
        self.absorbed: set[Loop] = set()
        """The tiny loops of functions that pipelines call."""
        found = [nest for loop in program.loops if not loop.parent for nest in self._found(loop)]
        self.all = [nest for nest in found if nest.root not in self.absorbed]
        for loop in self.absorbed:
            self._reasons[loop] = ["it is short, so it is unrolled into the pipelines that call it"]

    def _tiny_callees(self, loop: Loop) -> list[Loop] | None:
        """The loops of the functions that it calls, unless a pipeline could not take them in."""
        inside = list(self._program.inner_loops(loop.node.stmt))
        called = [each for each in inside if each and each.function != loop.function]
        if None in inside or any((each.trips or math.inf) > _TINY_TRIPS for each in called):
            return None
        spread = sum(map(self._program.spread, summary_of(loop.node.stmt).calls))
        return called if spread <= _TINY_SPREAD else None

    def _found(self, loop: Loop) -> Iterator[Nest]:
        is_shallow = not any(each.children for each in loop.children)
        if is_shallow and self._program.has_pragma(loop.node, "PIPELINE", "UNROLL"):
            for each in (loop, *loop.children):
                self._reasons[each].append("its nest has pragmas of your own")
        elif is_shallow and (called := self._tiny_callees(loop)) is not None:
            self.absorbed.update(called)
            spread = self._program.spread(loop.node.stmt)
            is_tiny = spread <= _TINY_SPREAD and all(
                (each.trips or 0) <= _TINY_TRIPS for each in loop.children
            )
            fits = bool(loop.children) and spread <= _WIDEST_ROW
            products = sum(multiplications(self._program, each) for each in loop.children)
            # A limit on multipliers holds for the whole function.
            others = (
                each for each in self._program.loops if each.function == loop.function and not each.children
            )
            limit = products if fits and is_tiny and list(others) == loop.children else 0
            yield Nest(loop, loop.children or [loop], fits, fits and is_tiny and limit == products, limit)
        elif loop.children:
            self._reasons[loop].append("the loops inside it have the switches")
            for child in loop.children:
                yield from self._found(child)
        else:
            self._reasons[loop].append("it cannot be a pipeline, as it copies an array or calls a long loop")

    def _shape(self, nest: Nest) -> Hashable:
        """Equal for simple loops that want the same choices."""
        loop, program = nest.root, self._program
        if loop.children or not loop.trips:
            return nest
        writes = sum(each.writes and each.size > 0 for each in loop.sample[0])
        return loop.trips, cycles_for_ports(program, loop.sample), writes, multiplications(program, loop) > 0

    def _name(self, nest: Nest) -> str:
        function = nest.root.function
        has_others = sum(each.function == function for each in self._program.loops) > len(nest.loops)
        return short(function) + f"_{nest.root.place.rpartition(':')[2]}" * has_others

    def hot(self, profiles: Mapping[str, Profile], replaced: Set[str]) -> list[Hot]:
        """The slowest first. The loops of the `replaced` functions need no switches."""
        alike: dict[Hashable, list[Nest]] = defaultdict(list)
        for nest in (each for each in self.all if each.root.function not in replaced):
            alike[self._shape(nest)].append(nest)
        shares: dict[Hashable, dict[str, float]] = defaultdict(dict)
        for operation, profile in profiles.items():
            cycles = {
                key: sum(profile.loops[each.root.key] for each in nests) for key, nests in alike.items()
            }
            for key in sorted(cycles, key=lambda key: -cycles[key])[:_MOST_HOT]:
                if cycles[key] > _LEAST_SHARE * profile.cycles:
                    shares[key][operation] = cycles[key] / profile.cycles
        found = []
        for key in sorted(shares, key=lambda key: -max(shares[key].values())):
            weights = {
                nest: max(profiles[each].loops[nest.root.key] for each in shares[key]) for nest in alike[key]
            }
            nests = sorted(filter(weights.get, weights), key=weights.__getitem__, reverse=True)
            found.append(Hot(nests, list(shares[key]), self._name(nests[0])))
        for nest in (each for each in self.all if not any(each in one.nests for one in found)):
            reason = "it takes too few of the cycles for switches of its own"
            for loop in nest.loops:
                self._reasons[loop].append(
                    "the bundled Keccak can replace it" if loop.function in replaced else reason
                )
        return found
