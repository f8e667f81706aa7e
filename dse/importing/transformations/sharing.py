"""Makes one instance serve the calls of a function from many places.

Vitis shares a function only among the calls of one caller, and only if their arrays have equal sizes. So
the functions in between are inlined into the nearest one above them all, and the arrays are padded.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from dse.designs import Value
from dse.importing.analysis.program import Program
from dse.importing.offers import Offer, Offers, all_of, any_of, only_if, short
from dse.importing.profile import Profile
from dse.importing.transformations.padding import Padding
from dse.importing.transformations.text import open_with

_LEAST_SAVING = 250
"""In LUT equivalents."""
_MOST_SHARED = 8
_MOST_COPIES = 100
"""Of calls that inlining may bring into one function."""
_UNITS = (1, 2, 4)
_LEAST_OVERHEAD, _CALL_CYCLES, _MOST_INLINED = 0.005, 3, 3
_FEWEST_DSPS, _MOST_LIMITED = 6, 4
_FRACTIONS = (2, 3, 4, 8)


class _Calls:
    """The calls below one top."""

    def __init__(self, program: Program, top: str) -> None:
        self._program, self.order = program, program.reached(top)
        self.dominators = {top: list[str]()}
        """For each function, those on every path to it, the nearest first."""
        callers: dict[str, list[str]] = defaultdict(list)
        for name in self.order:
            if name != top:
                chains = [[each, *self.dominators[each]] for each in callers[name]]
                self.dominators[name] = [each for each in chains[0] if all(each in chain for chain in chains)]
            for call in program.calls[name]:
                callers[call.name].append(name)
        self._paths = self.paths_from(top)

    def paths_from(self, start: str) -> Counter[str]:
        paths = Counter([start])
        for name in self.order:
            for call in self._program.calls[name]:
                paths[call.name] += paths[name]
        return paths

    def scopes(self, function: str) -> list[str]:
        """Its dominators, up to the first that is there only once."""
        chain = self.dominators[function]
        return chain[: 1 + next(at for at, each in enumerate(chain) if self._paths[each] == 1)]

    def between(self, scope: str, function: str) -> list[str]:
        reached = self._program.reached
        return [each for each in reached(scope)[1:] if each != function and function in reached(each)]


class Sharing:
    def __init__(self, program: Program, offers: Offers, padding: Padding) -> None:
        self._program, self._offers, self._padding = program, offers, padding
        self._calls = {operation: _Calls(program, top) for operation, top in program.tops.items()}
        self._fixed = {name for name, each in program.functions.items() if program.has_pragma(each, "INLINE")}
        self._switches: dict[str, str] = {}
        self._inlined: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        """By function and operation, the conditions under which it is."""
        self._pragmas: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(
            lambda: defaultdict(lambda: defaultdict(list))
        )
        """By function, text and operation."""

    def _named(self, function: str) -> str:
        return f"{short(function)} ({self._program.place(self._program.functions[function])})"

    def _chosen(self, operation: str, profile: Profile) -> list[str]:
        calls, chosen = self._calls[operation], list[str]()
        counts = {name: profile.instances[name] for name in calls.order if profile.instances[name] > 1}
        savings = {name: profile.own_area[name] * (1 - 1 / count) for name, count in counts.items()}

        def forced(function: str) -> set[str]:
            """What sharing it inlines, whichever else is shared."""
            return set(calls.between(calls.scopes(function)[-1], function)) - set(calls.dominators[function])

        for name in sorted(savings, key=lambda name: -savings[name]):
            is_free = name not in self._fixed
            fits = any(calls.paths_from(scope)[name] <= _MOST_COPIES for scope in calls.scopes(name)[:1])
            is_apart = all(name not in forced(each) and each not in forced(name) for each in chosen)
            if (
                savings[name] >= _LEAST_SAVING
                and is_free
                and fits
                and is_apart
                and len(chosen) < _MOST_SHARED
            ):
                chosen.append(name)
        return chosen

    def offer(self, profiles: Mapping[str, Profile], dissolved: set[str]) -> None:
        """The `dissolved` functions are modules in the baseline alone."""
        self._fixed |= dissolved
        chosen = {operation: self._chosen(operation, profile) for operation, profile in profiles.items()}
        limits = {}
        for function in dict.fromkeys(each for found in chosen.values() for each in found):
            operations = [name for name, found in chosen.items() if function in found]
            name = short(function)
            text = f"One instance of {self._named(function)} for all its calls, whose arrays get one size."
            switch = self._offers.add(
                Offer(f"share_{name}", text, "code", operations, [function], suggested=True)
            )
            self._switches[function], limits[function] = switch, "1"
            self._padding.equalize(function, switch)
            if self._runs_side_by_side(function, [profiles[each] for each in operations]):
                text = f"How many calls of {self._named(function)} may run at once."
                units = self._offers.add(
                    Offer(f"{name}_units", text, "directive", operations, [function], _UNITS, switch)
                )
                limits[function] = f"{{{{ {units} }}}}"
        for operation, functions in chosen.items():
            for function in functions:
                self._share(operation, function, functions, limits[function])
        self._weigh_scopes(chosen)
        self._offer_inlining(profiles)
        self._offer_multipliers(profiles)

    def _weigh_scopes(self, chosen: Mapping[str, list[str]]) -> None:
        """Each copy that a shared function still needs has its own instance of what is shared within it."""
        for function, switch in self._switches.items():
            within = [
                each
                for name, found in chosen.items()
                for each in found
                if function in self._calls[name].scopes(each)
            ]
            self._offers.switches[switch] = replace(
                self._offers.switches[switch],
                functions=list(dict.fromkeys([function, *within])),
                suggested=True if not within or self._padding.is_uniform(function) else None,
            )

    def _runs_side_by_side(self, function: str, profiles: list[Profile]) -> bool:
        sites = max(sum(call.name == function for call in calls) for calls in self._program.calls.values())
        return sites > _UNITS[-1] and any(each.widest[function] > _UNITS[-1] for each in profiles)

    def _share(self, operation: str, function: str, shared: list[str], limit: str) -> None:
        """Within the nearest function above it that is shared itself, or that is there only once."""
        calls, condition, done = self._calls[operation], self._switches[function], set[str]()
        scopes = [each for each in calls.scopes(function) if calls.paths_from(each)[function] <= _MOST_COPIES]
        for scope in scopes:
            for name in (each for each in calls.between(scope, function) if each not in done):
                self._inlined[name][operation].append(condition)
                done.add(name)
            pragma = f"#pragma HLS ALLOCATION function instances={function} limit={limit}"
            if scope == scopes[-1]:
                self._pragmas[scope][pragma][operation].append(condition)
            elif scope in shared:
                self._pragmas[scope][pragma][operation].append(all_of(condition, self._switches[scope]))
                condition = all_of(condition, f"not {self._switches[scope]}")

    def _offer_inlining(self, profiles: Mapping[str, Profile]) -> None:
        """For the functions whose calls are many and short."""
        wanted: dict[str, list[str]] = defaultdict(list)
        for operation, profile in profiles.items():
            free = (
                name
                for name, count in profile.calls.most_common()
                if count * _CALL_CYCLES >= _LEAST_OVERHEAD * profile.cycles
                and count > 1
                and name in self._program.functions
                and name not in self._switches
                and name not in self._inlined
                and name not in self._fixed
            )
            for name in list(free)[:_MOST_INLINED]:
                wanted[name].append(operation)
        for function, operations in wanted.items():
            text = f"Inline {self._named(function)}, which saves the cycles of its calls."
            switch = self._offers.add(
                Offer(f"inline_{short(function)}", text, "directive", operations, [function])
            )
            self._inlined[function] |= {each: [switch] for each in self._calls}

    def _offer_multipliers(self, profiles: Mapping[str, Profile]) -> None:
        """A pipeline that waits for its memories needs only a part of its multipliers at once."""
        wanted: dict[str, dict[str, int]] = defaultdict(dict)
        for operation, profile in profiles.items():
            for name, count in profile.own_dsps.most_common(_MOST_LIMITED):
                if count >= _FEWEST_DSPS and name in self._program.functions and name not in self._inlined:
                    wanted[name][operation] = count
        for function, counts in wanted.items():
            limits = dict.fromkeys(-(-max(counts.values()) // each) for each in _FRACTIONS)
            text = f"The most multipliers in {self._named(function)}."
            name, values = f"{short(function)}_multipliers", list[Value](["any", *limits])
            switch = self._offers.add(Offer(name, text, "directive", list(counts), [function], values))
            pragma = f"#pragma HLS ALLOCATION operation instances=mul limit={{{{ {switch} }}}}"
            self._pragmas[function][pragma] |= {each: [f'{switch} != "any"'] for each in self._calls}

    def _condition(self, function: str, by_operation: Mapping[str, list[str]]) -> str:
        reaching = [name for name, calls in self._calls.items() if function in calls.dominators]
        every = dict.fromkeys(each for name in reaching for each in by_operation.get(name, ()))
        parts = []
        for condition in every:
            having = [name for name in reaching if condition in by_operation.get(name, ())]
            # Where a switch is not an operation's, it is off there anyway.
            switch = self._offers.switches[condition.split()[0]]
            is_general = all(name in having for name in reaching if name in switch.operations)
            parts.append(
                all_of(condition, "" if is_general else any_of(f'operation == "{each}"' for each in having))
            )
        return any_of(parts)

    def edit(self) -> None:
        for name, function in self._program.functions.items():
            pragmas = {"#pragma HLS INLINE": self._inlined.get(name, {}), **self._pragmas.get(name, {})}
            if self._program.has_pragma(function, "INLINE"):
                del pragmas["#pragma HLS INLINE"]
            texts = [
                only_if(condition, text)
                for text, each in pragmas.items()
                if (condition := self._condition(name, each))
            ]
            open_with(self._program.editor, function.body, "\n".join(texts))
