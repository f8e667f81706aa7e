"""Takes each function that the top reaches through the passes, in their order."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

from dse.hls.design import Design
from dse.hls.frontend.loops import Decisions
from dse.hls.frontend.lower import lower
from dse.hls.frontend.parse import parse
from dse.hls.frontend.program import Program
from dse.hls.interpreter import room_to_work
from dse.hls.ir.regions import Module
from dse.hls.ir.signature import Signature
from dse.hls.passes.auto_pipeline import parents_to_pipeline, pipeline_innermost
from dse.hls.passes.banks import resolve_banks
from dse.hls.passes.bind import bind
from dse.hls.passes.carry import carry_in_registers
from dse.hls.passes.flatten import flatten
from dse.hls.passes.merge import merge_loops
from dse.hls.passes.operators import expand_operators
from dse.hls.passes.parallel import run_calls_in_parallel
from dse.hls.passes.prune import prune
from dse.hls.passes.ranges import narrow_ranges
from dse.hls.passes.schedule import schedule
from dse.hls.passes.simplify import simplify
from dse.hls.passes.specialize import specialize
from dse.hls.passes.widths import drop_unused, infer_widths
from dse.hls.target import Target

Observer = Callable[[Module, str], None]
"""Called with a module and the name of the pass that has just run, to dump or verify it."""


def compile_c(
    sources: Mapping[str, str],
    top: str,
    target: Target,
    *,
    include_folders: Sequence[Path] = (),
    observer: Observer | None = None,
) -> Design:
    """`sources` maps file names to text. Raises `CompileError` for anything outside the subset."""
    with room_to_work():
        program = Program(parse(sources, include_folders), top)
        compiler = _Compiler(program, target, observer)
        compiler.module(top, None)
        return Design(list(compiler.modules.values()), target, program.warnings)


class _Compiler:
    def __init__(self, program: Program, target: Target, observer: Observer | None) -> None:
        self._program, self._target, self._observer = program, target, observer
        self.modules: dict[tuple[str, Signature | None], Module] = {}
        """Callees before their callers."""

    def module(self, function: str, signature: Signature | None) -> Module:
        if (function, signature) not in self.modules:
            module = self._lower(function, signature)
            if self._observer:
                self._observer(module, "lower")
            for name, run in self._passes():
                run(module)
                if self._observer:
                    self._observer(module, name)
            self.modules[function, signature] = module
        return self.modules[function, signature]

    def _lower(self, function: str, signature: Signature | None) -> Module:
        decisions, automatic = Decisions(), self._target.auto_pipeline
        module = lower(self._program, function, signature, decisions, automatic)
        prune(module)
        if automatic:
            decisions.pipelined = parents_to_pipeline(module)
            if decisions.pipelined:
                module = lower(self._program, function, signature, decisions, automatic)
                prune(module)
            pipeline_innermost(module)
        return module

    def _passes(self) -> list[tuple[str, Callable[[Module], None]]]:
        return [
            ("merge", merge_loops),
            ("flatten", flatten),  # After merging, which can make a nest perfect.
            ("ranges", narrow_ranges),
            ("simplify", simplify),
            ("specialize", partial(specialize, compile_callee=self.module)),  # Needs the arguments' ranges.
            ("parallel", run_calls_in_parallel),
            ("prune", prune),
            ("ranges", narrow_ranges),  # Again, now with the callees' results.
            ("carry", carry_in_registers),
            ("banks", resolve_banks),
            ("widths", infer_widths),
            ("operators", expand_operators),  # Chooses by the widths, and adds nodes that need theirs.
            ("widths", infer_widths),
            ("drop_unused", drop_unused),
            ("schedule", partial(schedule, target=self._target)),
            ("bind", bind),
        ]
