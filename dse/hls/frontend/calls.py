"""Lowers calls: inlined, or as a region that a later pass gives its module."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from dse.csource import syntax
from dse.csource.ctypes import (
    CType,
    IntType,
    PointerType,
    RefusedType,
    StructType,
    VoidType,
    decayed,
    holds_pointer,
    is_const,
    same_shape,
)
from dse.csource.errors import CompileError
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast
from dse.hls.frontend.findings import AlreadyRefused, Findings
from dse.hls.frontend.library import COPIES
from dse.hls.frontend.objects import (
    Integer,
    Object,
    Place,
    Pointer,
    PointerVariable,
    Reference,
    Value,
    facts_of,
)
from dse.hls.frontend.pragmas import Pragma
from dse.hls.frontend.rows import is_within
from dse.hls.frontend.windows import base_of, bytes_around
from dse.hls.ir.regions import Call, Module, PointerArgument
from dse.hls.ir.storage import Memory, register_variables
from dse.hls.ir.values import Facts, Node, Variable

if TYPE_CHECKING:
    from dse.hls.frontend.declarations import Declarations
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.library import Library
    from dse.hls.frontend.loops import Loops
    from dse.hls.frontend.names import Names
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.program import Program
    from dse.hls.frontend.statements import Statements


_SMALL_FUNCTION = 1000
"""Syntax nodes. A polynomial pass is far below, and a Keccak permutation far above."""


def _needs_caller(function: Ast) -> bool:
    """Whether it takes or gives what no port can carry."""
    types = [decayed(each.ctype) for each in function.parameters]
    targets = [each.target for each in types if isinstance(each, PointerType)]
    return (
        not isinstance(function.result, IntType | VoidType)
        or any(isinstance(each, StructType) for each in types)
        or any(isinstance(each, VoidType) or holds_pointer(each) for each in targets)
    )


class Calls:
    program: Program
    module: Module
    findings: Findings
    flow: Flow
    names: Names
    places: Places
    pointers: Pointers
    expressions: Expressions
    declarations: Declarations
    library: Library
    statements: Statements
    loops: Loops

    def __init__(self, auto_pipeline: bool, is_model: bool) -> None:
        self._auto_pipeline = auto_pipeline
        self._is_model = is_model
        self._inlining_all = self._is_model
        self._nested_calls: set[Ast] = set()
        self._needs_regions: dict[Ast, bool] = {}

    def needs_regions(self, node: Ast) -> bool:
        return node is not None and self.loops.pipelining is None and self._has_regions(node)

    def _has_regions(self, node: Ast) -> bool:
        if node not in self._needs_regions:
            summary = summary_of(node)
            self._needs_regions[node] = (
                summary.fills_array
                or not all(self.loops.is_unrolled(loop) for loop in summary.loops)
                or any(self._call_has_regions(call) for call in summary.calls)
            )
        return self._needs_regions[node]

    def _call_has_regions(self, call: Ast) -> bool:
        name = call.name
        if name not in self.program.functions:
            return name in COPIES
        return self._is_kept(name) or self._has_regions(self.program.functions[name].body)

    def _inline_pragma(self, name: str) -> Pragma | None:
        return self.program.pragma(self.program.functions[name], "INLINE")

    def _is_kept(self, name: str) -> bool:
        """Whether a pragma asks for the function to stay a module."""
        if self._is_model or name in self.program.blackboxes:
            return not self._is_model
        pragma = self._inline_pragma(name)
        return "off" in pragma.words if pragma else name in self.program.allocated

    def note_nested_call(self, node: Ast) -> None:
        """Automatic pipelining sees through a call that alone makes a nest of this loop, as in Vitis."""
        summary = summary_of(node.stmt)
        calls = [call for call in summary.calls if self._call_has_regions(call)]
        if self.loops.decisions.sees_through_calls:
            self._nested_calls.update(self._small_calls(calls))
        if (
            self._auto_pipeline
            and len(calls) == 1
            and not summary.loops
            and calls[0].name in self.program.functions
        ):
            callee = summary_of(self.program.functions[calls[0].name].body)
            is_leaf = not any(self._call_has_regions(call) for call in callee.calls)
            if is_leaf and len(callee.loops) == 1 and callee.size < _SMALL_FUNCTION:
                self._nested_calls.add(calls[0])

    def _small_calls(self, calls: list[Ast]) -> list[Ast]:
        """These and the calls that they lead to, if all could be inlined at little cost. Otherwise none."""
        found, size = list(calls), 0
        for call in found:
            name = call.name
            if name in self.program.functions:
                callee = summary_of(self.program.functions[name].body)
                size += callee.size
                is_large = callee.size >= _SMALL_FUNCTION or size >= 10 * _SMALL_FUNCTION
                if is_large or self._is_kept(name):
                    return []
                found += [each for each in callee.calls if self._call_has_regions(each)]
        return found

    def call(self, node: Ast) -> Value:
        name, where = node.name, node.where
        if name not in self.program.functions:
            self.flow.move_to(where)
            return self.library.library_call(node)
        function = self.program.functions[name]
        arguments = [self.expressions.value(argument) for argument in node.arguments]
        self.flow.move_to(where)
        if len(arguments) != len(function.parameters):
            if isinstance(function.body, syntax.Unsupported):
                self.statements.statement(function.body)
            raise self.flow.error(
                f"'{name}' takes {len(function.parameters)} arguments, not {len(arguments)}"
            )
        for at, parameter in enumerate(function.parameters):
            ctype, argument = self.parameter_type(parameter), arguments[at]
            is_plain = (
                isinstance(argument, Pointer)
                and isinstance(ctype, PointerType)
                and same_shape(ctype.target, argument.target.ctype)
            )
            if not is_plain and (isinstance(argument, Pointer) or isinstance(ctype, PointerType)):
                argument = arguments[at] = self.expressions.as_type(argument, ctype)
            if isinstance(argument, Pointer):
                self._check_layout(parameter, argument)
        needs_caller = _needs_caller(function) or any(
            isinstance(each, Pointer) and not each.target.references for each in arguments
        )
        if name in self.program.blackboxes:
            needs_caller |= any(isinstance(each, Pointer) and not each.target.is_direct for each in arguments)
        if needs_caller and self._is_kept(name):
            reason = f"'{name}' needs more of its caller than integers and plain pointers into one array each"
            if name in self.program.blackboxes:
                raise self.flow.error(f"the blackbox {reason}")
            self.module.warn(where, f"INLINE off or ALLOCATION is not honoured: {reason}")
        if self.loops.pipelining is not None:
            if self._is_kept(name) and name in self.program.blackboxes:
                raise self.flow.error(
                    f"the blackbox '{name}' cannot be called in a pipeline. Move the call out of it."
                )
            if self._is_kept(name):
                self.module.warn(
                    where, f"INLINE off or ALLOCATION is not honoured: a pipeline inlines '{name}'"
                )
        elif not needs_caller and self._is_module(node, function):
            return self._module_call(function, arguments)
        with (
            nullcontext() if self.needs_regions(node) else self.flow.within_block(),
            self.statements.claim_scope(),
        ):
            result = self._inline(function, arguments)
        self.flow.move_to(where)
        return result

    def _is_module(self, node: Ast, function: Ast) -> bool:
        name = function.name
        if self._is_kept(name):
            return True
        is_inlined = self._inline_pragma(name) or self._inlining_all or node in self._nested_calls
        return not is_inlined and self._has_regions(function.body)

    def parameter_type(self, parameter: Ast) -> CType:
        if isinstance(parameter.ctype, RefusedType):
            raise CompileError(parameter.where, parameter.ctype.reason)
        return decayed(parameter.ctype)

    def result_type(self, function: Ast) -> IntType | None:
        ctype = self.places.supported(function.result)
        if not isinstance(ctype, IntType | VoidType):
            raise self.flow.error(
                f"'{function.name}' must return an integer or nothing. Use an output argument."
            )
        return ctype if isinstance(ctype, IntType) else None

    def _inline(self, function: Ast, arguments: list[Value]) -> Value:
        # A struct that it returns outlasts its scope.
        is_object = isinstance(function.result, StructType | PointerType)
        returned = (
            self.declarations.new_object(f"{function.name}_result", function.result) if is_object else None
        )
        with self._own_names(), self.names.scope(), self.expressions.multiplying_with(None):
            places = [each.target if isinstance(each, Pointer) else each for each in arguments]
            reachable = set(
                register_variables(
                    [storage for each in places if isinstance(each, Place) for storage in each.storages]
                )
            )
            for parameter, argument in zip(function.parameters, arguments, strict=True):
                self.bind_parameter(function, parameter, argument)
                if (
                    isinstance(pointer := self.names.scopes[-1][parameter.name], PointerVariable)
                    and not pointer.moves
                ):
                    self.pointers.follow_sources(pointer, reachable)
            return self.run_body(function, returned)

    @contextmanager
    def _own_names(self) -> Iterator[None]:
        names, statements, expressions = self.names, self.statements, self.expressions
        outer = names.scopes, names.spoilt, statements.exits, expressions.hoisted
        names.scopes, names.spoilt, statements.exits, expressions.hoisted = [{}], set(), [], {}
        errors = len(self.findings.errors)
        try:
            yield
        finally:
            names.scopes, names.spoilt, statements.exits, expressions.hoisted = outer
        if len(self.findings.errors) > errors:
            raise AlreadyRefused(self.flow.where, "the call")

    def bind_parameter(self, function: Ast, parameter: Ast, argument: Value) -> None:
        ctype, name = self.parameter_type(parameter), parameter.name
        if isinstance(ctype, StructType):
            copy = self.declarations.new_object(name, ctype)
            with self.flow.within_block():  # The other arguments are values of the open block.
                self.expressions.put(copy, argument)
            self.names.scopes[-1][name] = Object(copy)
        elif isinstance(ctype, PointerType):
            pointer = self.pointers.new_pointer(name, ctype, name in summary_of(function).assigned)
            self.pointers.point(pointer, self.expressions.as_pointer(argument))
            self.names.scopes[-1][name] = pointer
        else:
            place = self.declarations.new_scalar(name, self.scalar_parameter(ctype))
            self.places.assign(place, self.expressions.as_integer(argument))
            self.names.scopes[-1][name] = Object(place, is_const(ctype))

    def scalar_parameter(self, ctype: CType) -> IntType:
        if not isinstance(ctype, IntType):
            raise self.flow.error("the top cannot take a struct by value. Pass a pointer to it.")
        return ctype

    def _check_layout(self, parameter: Ast, pointer: Pointer) -> None:
        """A split asked for on a parameter reaches the array passed, unless that came by an untraced way."""
        for pragma in self.program.pragmas.get(parameter, ()):
            storages = pointer.target.storages
            unsplit = all(
                isinstance(each, Memory) and each.style != "logic" and each.depth == each.size > 1
                for each in storages
            )
            if pragma.name.startswith("ARRAY_") and pragma.values.get("factor") != "1" and unsplit:
                self.module.warn(
                    pragma.where, f"pragma {pragma.name} is not honoured: put it on the array passed"
                )

    def run_body(self, function: Ast, result: Place | None = None) -> Value:
        """With the parameters in scope. `result` takes a struct or a pointer that it returns."""
        name = function.name
        self._read_allocations(function)
        inline = self._inline_pragma(name)
        outer = self._inlining_all, self.loops.pipelining
        self._inlining_all |= inline is not None and "recursive" in inline.words
        if self.loops.pipelining is None and self.loops.is_pipelined(function):
            self.loops.pipelining = function
        if result is None and (ctype := self.result_type(function)):
            result = self.declarations.new_scalar(f"{name}_result", ctype)
        with (
            self.statements.exit_from(function, name) as leaving,
            self.flow.within_block() if self.loops.pipelining else nullcontext(),
        ):
            leaving.result = result
            self.statements.statement(function.body)
        self._inlining_all, self.loops.pipelining = outer
        return self.expressions.read(result) if result else None

    def _read_allocations(self, function: Ast) -> None:
        for owner in (function, *summary_of(function.body).loops):
            for pragma in self.program.pragmas.get(owner, ()):
                if pragma.name == "ALLOCATION":
                    self._allocate(pragma)

    def _allocate(self, pragma: Pragma) -> None:
        name, limit = pragma.values.get("instances", ""), pragma.number("limit")
        refusal = None
        if limit is None:
            refusal = "it needs a limit"
        elif "operation" in pragma.words:
            if name.lower() == "mul":
                self.module.multiplier_limit = min(limit, self.module.multiplier_limit or limit)
            else:
                refusal = "the only operation that can be limited is mul"
        elif name not in self.program.linked.function_names:
            refusal = f"there is no function '{name}'"
        elif name not in self.program.functions:
            return  # Nothing calls it.
        elif not self._is_kept(name):
            refusal = f"'{name}' is inlined"
        else:
            known = self.module.function_limits.get(name)
            self.module.function_limits[name] = min(known or (limit, pragma.where), (limit, pragma.where))
        if refusal:
            self.module.warn(pragma.where, f"pragma ALLOCATION is not honoured: {refusal}")

    def _passed(self, target: Place) -> tuple[Reference, ...]:
        """A callee's indices may be just past their rows, and no further."""
        storage, indices = target.references[0]
        is_near = not indices or is_within(indices[-1], storage.dims[len(indices) - 1] + 1)
        return target.references if is_near else self.places.settled(target)

    def _module_call(self, function: Ast, arguments: list[Value]) -> Integer | None:
        name, result_type = function.name, self.result_type(function)
        types = [self.parameter_type(each) for each in function.parameters]
        nodes: list[Node] = []
        passed: list[int | list[PointerArgument]] = []
        changed: list[Variable] = []
        windows: list[tuple[int, CType]] = []
        offsets: list[Node] = []
        for ctype, argument in zip(types, arguments, strict=True):
            if not isinstance(ctype, PointerType):
                passed.append(len(nodes))
                nodes.append(
                    self.places.convert(
                        self.expressions.as_integer(argument), self.scalar_parameter(ctype)
                    ).node
                )
                continue
            target = self.expressions.as_pointer(argument).target
            self.places.keep_const(target, ctype.target)
            if target.window:
                reach = bytes_around(target)
                windows.append((len(passed), target.window.base))
                offsets.append(self.flow.builder.assume(target.window.offset, Facts.of(-reach, reach)))
            members = []
            for storage, indices in self._passed(base_of(target)):
                members.append(PointerArgument(storage, tuple(range(len(nodes), len(nodes) + len(indices)))))
                nodes += indices
                if isinstance(storage, Memory) and storage.kind != "rom":
                    storage.shared = True
            passed.append(members)
            if not is_const(ctype):
                changed += register_variables([member.storage for member in members])
        passed += range(len(nodes), len(nodes) + len(offsets))
        nodes += offsets
        setup = self.flow.close_block()
        setup.arguments, setup.starts_call = nodes, True
        result = Variable(f"{name}_result", facts_of(result_type)) if result_type else None
        self.flow.regions.append(
            Call(
                name,
                self.flow.where,
                setup,
                passed,
                result,
                self.flow.is_certain,
                windows=tuple(windows),
            )
        )
        self.flow.invalidate(changed)
        for variable in changed:
            variable.shared = True
        return Integer(self.flow.get(result), result_type) if result and result_type else None
