"""Binds a function's parameters to its module's ports, and lowers its body between them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from dse.csource.ctypes import (
    BYTE,
    ArrayType,
    CType,
    IntType,
    PointerType,
    VoidType,
    holds_pointer,
    integers_in,
    is_const,
    leaves,
    qualified,
)
from dse.csource.errors import CompileError
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast
from dse.hls.blackbox import Blackbox
from dse.hls.frontend.layout import LayoutReader
from dse.hls.frontend.objects import (
    Affine,
    Aim,
    Integer,
    Object,
    Place,
    Pointer,
    Reference,
    facts_of,
    scalar_place,
)
from dse.hls.frontend.rows import join_indices
from dse.hls.ir.regions import Module, Parameter
from dse.hls.ir.signature import Member, Number, Signature, View
from dse.hls.ir.storage import Memory, Registers, Storage
from dse.hls.ir.values import Facts, Variable

if TYPE_CHECKING:
    from dse.hls.frontend.calls import Calls
    from dse.hls.frontend.declarations import Declarations
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.loops import Loops
    from dse.hls.frontend.names import Names
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.program import Program


class Ports:
    program: Program
    module: Module
    flow: Flow
    names: Names
    places: Places
    pointers: Pointers
    declarations: Declarations
    loops: Loops
    calls: Calls

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self._sizes = sizes

    def lower(self, function: Ast, signature: Signature | None) -> None:
        outputs: dict[Variable, Variable] = {}
        if signature is None:
            names = [parameter.name for parameter in function.parameters]
            for name in sorted(self._sizes.keys() - set(names)):
                raise CompileError(
                    None,
                    f"--size names '{name}', but the arguments of '{function.name}' are: "
                    f"{', '.join(names) or 'none'}.",
                )
            if self.loops.is_pipelined(function):
                self.module.warn(
                    function.where,
                    "PIPELINE on the top unrolls its loops, but successive calls do not overlap",
                )
            for parameter in function.parameters:
                self._top_parameter(function, parameter, outputs)
            for variable in self.program.owned:
                self._own(variable)
        else:
            if blackbox := self.program.blackboxes.get(function.name):
                self._check_declaration(function, blackbox)
            self._specialized_parameters(function, signature)
        result = self.calls.run_body(function)
        if isinstance(result, Integer):
            self.module.result = self.flow.declare("result", facts_of(result.ctype), result.node)
        for output, shadow in outputs.items():
            self.flow.set(output, self.flow.get(shadow))
        self.flow.close_block()
        self.module.body = self.flow.regions
        if any(
            isinstance(each, Memory) and each.is_flat for each in (*self.module.memories, *self.module.views)
        ):
            join_indices(self.module)

    def _own(self, node: Ast) -> None:
        self.flow.move_to(node.where)
        if isinstance(node.ctype, PointerType) and not node.is_read_only:
            pointer = self.names.scopes[-1][node.name] = self.pointers.new_pointer(
                node.name, node.ctype, moves=True
            )
            pointer.is_global = True
        elif holds_pointer(node.ctype):
            self.declarations.declaration(node)
        else:
            self.declarations.lasting(node)

    def _check_declaration(self, function: Ast, blackbox: Blackbox) -> None:
        def shape(parameter: Ast) -> tuple[str, int, bool]:
            ctype = self.calls.parameter_type(parameter)
            element = ctype.target if isinstance(ctype, PointerType) else ctype
            return parameter.name, element.width if isinstance(element, IntType) else 0, element is ctype

        result = self.calls.result_type(function)
        declared = [(each.name, each.width, each.length is None) for each in blackbox.arguments]
        if declared != list(map(shape, function.parameters)) or blackbox.return_width != (
            result.width if result else 0
        ):
            raise CompileError(
                function.where,
                f"the blackbox '{blackbox.function}' is declared with other arguments, or another result, "
                "than its C. Make their order, names and types the same.",
            )

    def _input(self, name: str, facts: Facts) -> Variable:
        self.module.inputs.append(Variable(name, facts, "input"))
        return self.module.inputs[-1]

    def _bind_scalar(self, function: Ast, parameter: Ast, ctype: IntType, source: Variable | int) -> None:
        """The caller holds an input steady, so it needs a copy only if the function changes it."""
        if isinstance(source, Variable) and parameter.name not in summary_of(function).assigned:
            self.names.scopes[-1][parameter.name] = Object(scalar_place(source, ctype), constant=True)
        else:
            node = self.flow.get(source) if isinstance(source, Variable) else self.flow.builder.const(source)
            self.calls.bind_parameter(function, parameter, Integer(node, ctype))

    def _specialized_parameters(self, function: Ast, signature: Signature) -> None:
        storages: dict[int, Storage] = {}
        count = len(function.parameters)
        offset_inputs: list[Variable] = []
        windows = {
            at: (base, offset)
            for (at, base), offset in zip(signature.windows, signature.arguments[count:], strict=True)
        }
        for at, (parameter, argument) in enumerate(
            zip(function.parameters, signature.arguments[:count], strict=True)
        ):
            ctype, name = self.calls.parameter_type(parameter), parameter.name
            if isinstance(argument, Number):
                source = self._input(name, argument.facts) if argument.stride else argument.offset
                self._bind_scalar(function, parameter, self.calls.scalar_parameter(ctype), source)
                continue
            assert isinstance(ctype, PointerType)
            base, offset = windows.get(at, (ctype.target, None))
            for leaf, member in zip(leaves(base), argument, strict=True):
                if member.view not in storages:
                    storages[member.view] = _view("_".join((name, *leaf.path)), signature.views[member.view])
            pointer = self.pointers.new_pointer(name, ctype, moves=False)
            held = tuple(storages[member.view] for member in argument)
            pointer.aims = [Aim(ctype.target, held, [self._indices(name, member) for member in argument])]
            if isinstance(offset, Number):
                held_in = Variable(f"{name}_byte", offset.facts, "input") if offset.stride else None
                offset_inputs += [held_in] if held_in else []
                byte = Affine(held_in, 1, offset.offset)
                pointer.aims[0].base, pointer.aims[0].byte = base, byte
            if name in summary_of(function).assigned:
                self.calls.bind_parameter(function, parameter, self.pointers.pointer_in(pointer))
            else:
                self.names.scopes[-1][name] = pointer
        self.module.inputs += offset_inputs  # Callers give them last.
        self.module.views = [storages[number] for number in range(len(signature.views))]

    def _indices(self, name: str, member: Member) -> list[Affine]:
        return [
            Affine(
                self._input(f"{name}_offset", index.facts) if index.stride else None,
                index.stride,
                index.offset,
            )
            for index in member.indices
        ]

    def _sized(self, parameter: Ast) -> CType:
        ctype, size = self.places.supported(parameter.ctype), self._sizes.get(parameter.name)
        if size is None:
            return ctype
        if not isinstance(pointer := self.calls.parameter_type(parameter), PointerType):
            raise self.flow.error(f"--size names '{parameter.name}', which is no array or pointer")
        if isinstance(ctype, ArrayType) and ctype.length not in (None, size):
            raise self.flow.error(
                f"'{parameter.name}' is declared with {ctype.length} elements, but --size gives {size}"
            )
        is_void = isinstance(pointer.target, VoidType)
        return ArrayType(qualified(BYTE, is_const(pointer), False) if is_void else pointer.target, size)

    def _top_parameter(self, function: Ast, parameter: Ast, outputs: dict[Variable, Variable]) -> None:
        self.flow.move_to(parameter.where)
        ctype, name = self._sized(parameter), parameter.name
        if not isinstance(ctype, ArrayType | PointerType):
            scalar = self.calls.scalar_parameter(ctype)
            variable = self._input(name, facts_of(scalar))
            self.module.parameters.append(Parameter(name, scalar.width, variable))
            self._bind_scalar(function, parameter, scalar, variable)
            return
        sized = isinstance(ctype, ArrayType) and ctype.length is not None
        whole: CType = ctype if sized else ctype.target if isinstance(ctype, PointerType) else ctype.element
        if holds_pointer(whole):
            raise self.flow.error(
                f"'{name}' holds a pointer, which no port can carry. Pass the array itself."
            )
        if isinstance(whole, VoidType):
            raise self.flow.error(f"'{name}' points at void. Give its bytes, as in --size {name}=32.")
        self.declarations.check_size(name, whole)
        layouts = LayoutReader(self.program, self.module).layouts(parameter, whole)
        references = []
        for leaf, element, layout in zip(leaves(whole), integers_in(whole), layouts, strict=True):
            leaf_name, facts = "_".join((name, *leaf.path)), facts_of(leaf.element)
            port: Storage
            if not leaf.dims or (math.prod(leaf.dims) > 1 and layout.is_complete(leaf.dims)):
                if element.volatile:
                    raise self.flow.error(
                        f"'{leaf_name}' is volatile, but its port is read and written only once in a call. "
                        "Drop the volatile, or make it an array that is not completely partitioned."
                    )
                port = _view(leaf_name, View(facts, facts, leaf.dims, None, None, False, not sized))
                references.append(Reference(self._shadow(port, outputs, is_const(whole))))
            else:
                port = Memory(
                    leaf_name, facts, leaf.dims, tuple(layout.splits), "argument", ports=layout.ports
                )
                references.append(Reference(port))
            self.module.views.append(port)
            self.module.parameters.append(Parameter(leaf_name, leaf.element.width, port))
        place = Place(whole, tuple(references))
        self.calls.bind_parameter(function, parameter, self.places.decay(place) if sized else Pointer(place))

    def _shadow(self, port: Storage, outputs: dict[Variable, Variable], constant: bool) -> Storage:
        """What the top writes to a port does not come back to it, so it works on a copy."""
        assert isinstance(port, Registers)
        if constant:
            return port
        shadows = [
            self.flow.declare(each.name, each.declared, self.flow.get(each)) for each in port.variables
        ]
        outputs.update(zip(port.variables, shadows, strict=True))
        return Registers(port.name, port.declared, port.dims, shadows, port.unsized)


def _view(name: str, view: View) -> Storage:
    if view.layout is None or view.ports is None:
        count = math.prod(view.dims)
        variables = [
            Variable(f"{name}_{at}" if count > 1 else name, view.declared, "external") for at in range(count)
        ]
        return Registers(name, view.declared, view.dims, variables, view.unsized)
    style = "distributed" if view.small else "block"
    memory = Memory(name, view.declared, view.dims, view.layout, "argument", (), view.ports, style)
    memory.stored, memory.may_be_copied = view.stored, view.may_be_copied
    return memory
