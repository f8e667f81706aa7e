"""Takes each function that the top reaches through the passes, in their order."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from dse.csource.ctypes import Padding
from dse.csource.editing.document import documents
from dse.csource.errors import CompileError
from dse.csource.interpreter import room_to_work
from dse.csource.reader.linker import Linked, read_program
from dse.csource.reader.preprocess import Search
from dse.csource.rewriting.static import needs_rewriting, rewritten
from dse.hls.blackbox import Blackbox
from dse.hls.cycles.job_tables import find_job_tables
from dse.hls.design import Design
from dse.hls.frontend.fingerprints import Fingerprints
from dse.hls.frontend.loops import Decisions
from dse.hls.frontend.lower import lower, refusals_in_callees
from dse.hls.frontend.padding import padding_to_store
from dse.hls.frontend.program import Program
from dse.hls.ir.regions import Module
from dse.hls.ir.signature import Signature
from dse.hls.ir.storage import Memory
from dse.hls.memo import ModuleMemo
from dse.hls.passes.auto_pipeline import (
    can_pipeline,
    loops_with_calls,
    parents_to_pipeline,
    pipeline_innermost,
)
from dse.hls.passes.balance import balance_sums
from dse.hls.passes.banks import resolve_banks
from dse.hls.passes.bind import bind
from dse.hls.passes.blackbox import connect_blackbox
from dse.hls.passes.carry import carry_in_registers
from dse.hls.passes.flatten import flatten
from dse.hls.passes.hoist import hoist_loads
from dse.hls.passes.merge import merge_loops
from dse.hls.passes.operators import expand_operators
from dse.hls.passes.outputs import forget_register_outputs, mirror_memory_outputs
from dse.hls.passes.parallel import run_in_parallel
from dse.hls.passes.promote import promote_elements
from dse.hls.passes.prune import drop_unused, prune
from dse.hls.passes.ranges import narrow_ranges
from dse.hls.passes.schedule import schedule
from dse.hls.passes.simplify import simplify
from dse.hls.passes.specialize import specialize
from dse.hls.passes.trips import count_trips
from dse.hls.passes.widths import infer_widths
from dse.hls.target import Target

Observer = Callable[[Module, str], None]
"""Called with a module and the name of the pass that has just run, to dump or verify it."""

_MEMO = ModuleMemo()


def compile_c(
    sources: Mapping[str, str],
    top: str,
    target: Target,
    *,
    search: Search | None = None,
    sizes: Mapping[str, int] | None = None,
    observer: Observer | None = None,
    blackboxes: Sequence[Blackbox] = (),
    outputs: Sequence[int] = (),
) -> Design:
    """`sources` maps file names to text, and `outputs` has the positions of the top's `out` arguments.

    `sizes` gives the top's pointer arguments their numbers of elements.
    Raises `CompileError` for anything outside the subset.
    """

    def compiled(stored_padding: frozenset[Padding]) -> Design:
        tops = [top, *(each.function for each in blackboxes)]
        linked, refusals = _read(sources, tops, search or Search(), stored_padding)
        # An observer must see every pass run, and a fingerprint does not tell of padding.
        memo = ModuleMemo() if observer or stored_padding else _MEMO
        program, modules = None, []
        try:
            program = Program(linked, top, blackboxes, target.technology.deepest_lut_ram)
            refusals += map(str, program.errors)
            compiler = _Compiler(
                program, Fingerprints(program, top), target, tuple(outputs), dict(sizes or {}), memo, observer
            )
            modules = _callees_first(compiler.module(top, None), {})
            lost = padding_to_store(modules)
        except CompileError as error:
            refusals += str(error).split("\n")
            if program:
                refusals += (f"{where}: {reason}" for where, reason in program.obstacles)
                refusals += map(str, refusals_in_callees(program, top, sizes or {}))
        if refusals or program is None:
            raise CompileError(
                None, "\n".join(_one_for_each_line(map(linked.source_map.message, dict.fromkeys(refusals))))
            )
        if lost:
            return compiled(stored_padding | lost)
        memo.keep(modules)
        return Design(modules, target, program.warnings, linked.source_map, find_job_tables(sources.values()))

    with room_to_work():
        return compiled(frozenset())


def _read(
    sources: Mapping[str, str], tops: list[str], search: Search, stored_padding: frozenset[Padding]
) -> tuple[Linked, list[str]]:
    """The program after any rewrites, and what those refused. All tops but the first are blackboxes."""
    linked = read_program(sources, tops[:1], search, stored_padding)
    if not needs_rewriting(linked):
        return linked, []
    result, refusals = rewritten(
        documents(sources, search), [each for each in tops if each in linked.definitions], search
    )
    sources = {name: each.marked() for name, each in result.items()}
    return read_program(sources, tops[:1], search, stored_padding), [
        f"{where}: {reason}" for where, reason in refusals.items()
    ]


def _one_for_each_line(refusals: Iterable[str]) -> list[str]:
    """In order of file and line. An unrolled loop would repeat its own, with other numbers."""
    found: dict[tuple[str, int], str] = {}
    for each in refusals:
        place = re.match(r"(.*?):(\d+): ", each)
        found.setdefault((place[1], int(place[2])) if place else ("", len(found)), each)
    return [found[place] for place in sorted(found)]


def _callees_first(module: Module, found: dict[Module, None]) -> list[Module]:
    for callee in module.callees:
        if callee not in found:
            _callees_first(callee, found)
    found[module] = None
    return list(found)


@dataclass
class _Compiler:
    _program: Program
    _fingerprints: Fingerprints
    _target: Target
    _outputs: tuple[int, ...]
    _sizes: dict[str, int]
    _memo: ModuleMemo
    _observer: Observer | None

    def module(self, function: str, signature: Signature | None) -> Module:
        outputs, sizes = (self._outputs, frozenset(self._sizes.items())) if signature is None else ((), None)
        key = function, signature, outputs, sizes, self._target, self._fingerprints.of(function)
        module = self._memo.modules.get(key)
        if module is None:
            module = self._lower(function, signature)
            for parameter in module.parameters:
                if isinstance(parameter.target, Memory):
                    parameter.target.is_slow = not self._target.technology.small_arguments
            if self._observer:
                self._observer(module, "lower")
            for name, run in self._passes(outputs):
                run(module)
                if self._observer:
                    self._observer(module, name)
            if signature and (blackbox := self._program.blackboxes.get(function)):
                connect_blackbox(module, signature, blackbox)
            self._memo.modules[key] = module
        return module

    def _lower(self, function: str, signature: Signature | None) -> Module:
        def lowered(decisions: Decisions) -> Module:
            module = lower(self._program, function, signature, decisions, automatic, self._sizes)
            count_trips(module)
            prune(module)
            return module

        decisions, automatic = Decisions(), self._target.auto_pipeline
        module = lowered(decisions)
        if automatic:
            decisions.pipelined = parents_to_pipeline(module)
            if callers := loops_with_calls(module):
                with suppress(CompileError):  # Too large to inline is too large to unroll.
                    inlined = lowered(Decisions(sees_through_calls=True))
                    decisions.pipelined |= {
                        each.source for each in inlined.loops() if can_pipeline(each)
                    } & callers
            if decisions.pipelined:
                module = lowered(decisions)
            pipeline_innermost(module)
        return module

    def _passes(self, outputs: tuple[int, ...]) -> list[tuple[str, Callable[[Module], None]]]:
        return [
            ("forget_outputs", partial(forget_register_outputs, outputs=outputs)),
            ("merge", merge_loops),
            ("promote", promote_elements),
            ("flatten", flatten),  # After merging, which can make a nest perfect.
            ("ranges", narrow_ranges),
            ("simplify", simplify),
            ("hoist", hoist_loads),  # After flattening, which a load before the inner loop would stop.
            ("specialize", partial(specialize, compile_callee=self.module)),  # Needs the arguments' ranges.
            ("parallel", run_in_parallel),
            ("prune", prune),
            ("ranges", narrow_ranges),  # Again, now with the callees' results.
            ("carry", carry_in_registers),
            ("banks", resolve_banks),
            ("balance", balance_sums),  # After the passes that read indices as sums.
            ("widths", infer_widths),
            # It chooses by the widths, and adds nodes that need theirs.
            ("operators", partial(expand_operators, technology=self._target.technology)),
            ("widths", infer_widths),
            ("drop_unused", drop_unused),
            ("schedule", partial(schedule, target=self._target)),
            ("bind", bind),
            ("mirror_outputs", partial(mirror_memory_outputs, outputs=outputs)),
        ]
