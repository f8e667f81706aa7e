"""What a loop may change, which has to be known before its body is lowered."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dse.csource import syntax
from dse.csource.ctypes import ArrayType, IntType, holds_pointer
from dse.csource.summaries import pointer_sources, summary_of
from dse.csource.syntax import Ast
from dse.hls.frontend.objects import Object, PointerVariable
from dse.hls.frontend.pointers import choices_of
from dse.hls.frontend.statements import Exit
from dse.hls.ir.storage import register_variables
from dse.hls.ir.values import Variable

if TYPE_CHECKING:
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.names import Names
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.program import Program
    from dse.hls.frontend.statements import Statements
    from dse.hls.frontend.windows import Windows


def is_plain(condition: Ast) -> bool:
    summary = summary_of(condition)
    return not (summary.calls or summary.has_effects or summary.touches_memory)


def can_leave(node: Ast) -> bool:
    return bool(summary_of(node.stmt).jumps - {syntax.Continue})


class LoopEffects:
    program: Program
    flow: Flow
    names: Names
    windows: Windows
    pointers: Pointers
    expressions: Expressions
    statements: Statements

    def changing(self, node: Ast, leaving: Exit) -> list[Variable]:
        """Every variable that the loop might assign, by name or through a pointer."""
        parts = [summary_of(part) for part in (node.cond, node.stmt, getattr(node, "next", None))]
        assigned = set().union(*(part.assigned for part in parts))
        changing = [leaving.skipping]
        for name in sorted(set().union(*(part.names for part in parts))):
            binding = self.names.find_local(name)
            if isinstance(binding, PointerVariable):
                changing += binding.variables if name in assigned else []
                changing += [] if binding.constant else register_variables(binding.storages)
            elif isinstance(binding, Object) and not binding.constant:
                exposed = name in assigned or not isinstance(binding.place.ctype, IntType)
                changing += register_variables([each.storage for each in binding.place.references if exposed])
        if parts[1].jumps - {syntax.Break, syntax.Continue}:
            changing += [flag for each in self.statements.exits for flag in (each.skipping, each.left)]
            result = self.statements.exits[0].result
            changing += register_variables(result.storages if result else [])
        return changing

    def anticipate_aims(self, node: Ast) -> None:
        """A pointer that the loop turns to another array may point there from the top of the next trip on."""
        if not any(
            isinstance(self.names.find_local(name), PointerVariable) for name in summary_of(node).assigned
        ):
            return
        for name, sources in pointer_sources(node).items():
            pointer = self.names.find_local(name)
            if not isinstance(pointer, PointerVariable) or not pointer.aims:
                continue
            for source in sources:
                binding = self.names.find_local(source) or (
                    self.names.lookup(source) if source in self.program.globals else None
                )
                origin: Ast = syntax.Name(node.where, source)
                if isinstance(binding, PointerVariable):
                    if not binding.aims or holds_pointer(binding.target_type):
                        continue
                elif not isinstance(binding, Object) or holds_pointer(binding.place.ctype):
                    continue
                elif source in summary_of(node).addressed:
                    origin = syntax.Unary(node.where, "&", origin)
                elif not isinstance(binding.place.ctype, ArrayType):
                    continue
                place = self.expressions.as_pointer(self.expressions.value(origin)).target
                for _, choice in choices_of(
                    self.windows.retyped(place, pointer.target_type), self.flow.builder.true
                ):
                    self.pointers.aim_for(pointer, choice)
