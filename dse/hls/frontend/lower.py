"""Lowers one function, for one signature, to a module. The parts that do so are put together here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from dse.csource.errors import CompileError
from dse.hls.frontend.bit_fields import BitFields
from dse.hls.frontend.calls import Calls
from dse.hls.frontend.choices import Choices
from dse.hls.frontend.copies import Copies
from dse.hls.frontend.counted_loops import CountedLoops
from dse.hls.frontend.declarations import Declarations
from dse.hls.frontend.expressions import Expressions
from dse.hls.frontend.findings import Findings, TooLarge
from dse.hls.frontend.flow import Flow
from dse.hls.frontend.library import Library
from dse.hls.frontend.loop_effects import LoopEffects
from dse.hls.frontend.loops import Decisions, Loops
from dse.hls.frontend.names import Names
from dse.hls.frontend.operators import Operators
from dse.hls.frontend.places import Places
from dse.hls.frontend.pointers import Pointers
from dse.hls.frontend.ports import Ports
from dse.hls.frontend.program import Program
from dse.hls.frontend.statements import Statements
from dse.hls.frontend.windows import Windows
from dse.hls.ir.regions import Module
from dse.hls.ir.signature import Signature


class _Options(NamedTuple):
    auto_pipeline: bool
    sizes: Mapping[str, int]
    inlines_all: bool = False


def lower(
    program: Program,
    name: str,
    signature: Signature | None,
    decisions: Decisions,
    auto_pipeline: bool,
    sizes: Mapping[str, int],
) -> Module:
    """The top function has no signature: its declaration gives its ports."""
    module, findings = _settled(program, name, signature, decisions, _Options(auto_pipeline, sizes))
    if findings.errors:
        raise CompileError(None, "\n".join(map(str, findings.errors)))
    for owner, culprit in decisions.refused.items():
        if pragma := program.pragma(owner, "UNROLL" if owner.where == culprit else "PIPELINE"):
            reason = f"the loop at {culprit} has no constant trip count, so it cannot be unrolled"
            module.warn(pragma.where, f"pragma {pragma.name} is not honoured: {reason}")
    return module


def refusals_in_callees(program: Program, top: str, sizes: Mapping[str, int]) -> list[CompileError]:
    """A callee is compiled only after a sound caller. With every call inlined, all are seen at once."""
    _, findings = _settled(program, top, None, Decisions(), _Options(False, sizes, inlines_all=True))
    return [each for each in findings.errors if not isinstance(each, TooLarge)]


def _settled(
    program: Program, name: str, signature: Signature | None, decisions: Decisions, options: _Options
) -> tuple[Module, Findings]:
    """Whether a trip count is constant shows only in unrolling, when what encloses the loop is built.

    So a function is lowered anew if some of its loops turn out to have none.
    """
    function = program.functions[name]
    while True:
        module, findings = Module(name, function.where, is_top=signature is None), Findings()
        try:
            _assembled(program, module, decisions, findings, options).lower(function, signature)
        except CompileError as error:
            findings.note(error)
        if not findings.not_unrollable:
            return module, findings
        decisions.refused |= findings.not_unrollable


def _assembled(
    program: Program, module: Module, decisions: Decisions, findings: Findings, options: _Options
) -> Ports:
    """C's grammar is recursive, so the parts call each other. Each is given those that its class declares."""
    ports = Ports(options.sizes)
    parts = {
        "flow": Flow(module.where),
        "names": Names(),
        "places": Places(),
        "bit_fields": BitFields(),
        "windows": Windows(),
        "pointers": Pointers(),
        "expressions": Expressions(),
        "operators": Operators(),
        "choices": Choices(),
        "declarations": Declarations(),
        "copies": Copies(),
        "library": Library(),
        "statements": Statements(),
        "loops": Loops(decisions),
        "counted_loops": CountedLoops(),
        "loop_effects": LoopEffects(),
        "calls": Calls(
            options.auto_pipeline, is_model=options.inlines_all or module.function in program.blackboxes
        ),
        "ports": ports,
    }
    offered = parts | {"program": program, "module": module, "findings": findings}
    for part in parts.values():
        for name in type(part).__annotations__:
            setattr(part, name, offered[name])
    return ports
