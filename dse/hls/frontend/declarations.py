"""Gives each declared object its storage and its first value."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from pycparser import c_ast

from dse.hls.errors import MAX_ELEMENTS
from dse.hls.frontend.ctypes import ArrayType, CType, IntType, Leaf, PointerType, StructType, is_const, leaves
from dse.hls.frontend.expressions import Expressions
from dse.hls.frontend.layout import Layout, LayoutReader
from dse.hls.frontend.names import TypeName
from dse.hls.frontend.parse import Ast
from dse.hls.frontend.places import Object, Place, PointerVariable, Reference, scalar_place
from dse.hls.frontend.summaries import summary_of
from dse.hls.ir.storage import WHOLE, Memory, Registers, Storage, flat_index
from dse.hls.ir.values import Facts, MultiplierChoice

_REGISTER_ELEMENTS = 4
"""Vitis HLS keeps a local array of fewer elements in registers."""


class Initial(NamedTuple):
    """The value of an integer, or of a whole struct, within an object."""

    leaf: int
    """The number of its first."""
    indices: tuple[int, ...]
    ctype: CType
    expression: Ast


class Declarations(Expressions):
    @abstractmethod
    def fill_object(self, target: Place, byte: int) -> None: ...

    @abstractmethod
    def assigned_names(self) -> set[str]:
        """In the function that this point is in."""

    def declaration(self, node: Ast, is_global: bool = False) -> None:
        if isinstance(node.type, c_ast.FuncDecl):
            return
        ctype = self.resolve(node)
        if isinstance(node, c_ast.Typedef):
            self.scopes[-1][node.name] = TypeName(ctype)
            return
        if not node.name:
            return
        lasting = is_global or "static" in node.storage or "extern" in node.storage
        if lasting and (not is_const(ctype) or node.init is None or isinstance(ctype, PointerType)):
            raise self.error(
                f"'{node.name}' is a global or static variable, which is not supported. "
                "Make it a const table, a local or an argument."
            )
        if isinstance(ctype, PointerType):
            pointer = PointerVariable(node.name, ctype.target, self.depth, constant=is_const(ctype))
            pointer.moves = node.name in self.assigned_names()
            if node.init is not None:
                self.point(pointer, self.as_pointer(self.evaluate(node.init)))
            self.scopes[-1][node.name] = pointer
        elif isinstance(ctype, IntType) and not lasting:
            self._scalar(node, ctype)
        else:
            self._aggregate(node, ctype, lasting)

    def _scalar(self, node: Ast, ctype: IntType) -> None:
        place = self.new_scalar(node.name, ctype)
        for pragma in self.program.pragmas.get(node, ()):
            if pragma.name != "BIND_OP":
                self.module.warn(
                    pragma.where, f"pragma {pragma.name} is not honoured: '{node.name}' is not an array"
                )
        binding = self.scopes[-1][node.name] = Object(place, is_const(ctype), self._multiplier_for(node))
        if node.init is not None:
            ((*_, expression),) = self._initials(ctype, deque([node.init]), 0, ())
            with self.multiplying_with(binding.multiplier):
                self.assign(place, self.as_integer(self.evaluate(expression)))

    def new_scalar(self, name: str, ctype: IntType) -> Place:
        variable = self.declare(name, ctype.facts)
        self.owned[-1].append(variable)
        return scalar_place(variable, ctype)

    def _multiplier_for(self, node: Ast) -> MultiplierChoice | None:
        choice = None
        for pragma in self.program.pragmas.get(node, ()):
            if pragma.name != "BIND_OP":
                continue
            op, kind = pragma.values.get("op", "").lower(), pragma.values.get("impl", "").lower() or None
            latency = pragma.number("latency", least=-1)
            latency = None if latency == -1 else latency
            if op == "mul" and kind in (None, "dsp", "fabric") and not (latency and kind == "fabric"):
                choice = MultiplierChoice(kind, latency)
            elif op not in ("add", "sub") or kind not in (None, "fabric") or latency:
                self.module.warn(
                    pragma.where,
                    "pragma BIND_OP is not honoured: it can put a mul on dsp, with any latency, or on fabric",
                )
        return choice

    def _aggregate(self, node: Ast, ctype: CType, lasting: bool) -> None:
        listed = isinstance(node.init, c_ast.InitList | c_ast.Constant) or (
            lasting and isinstance(ctype, IntType)
        )
        initials = list(self._initials(ctype, deque([node.init]), 0, ())) if listed else []
        if isinstance(ctype, ArrayType) and ctype.length is None and initials:
            ctype = ArrayType(ctype.element, max(each.indices[0] for each in initials) + 1)
        self.check_size(node.name, ctype)
        is_table = listed and is_const(ctype) and not _names_itself(node)
        tables = self._tables(ctype, initials) if is_table else None
        if lasting and tables is None:
            raise self.error(f"the values of '{node.name}' must be constants that do not name it")
        layouts = LayoutReader(self.program, self.module, self.parameter_type).layouts(node, ctype)
        references = tuple(
            Reference(
                self._storage(
                    "_".join((node.name, *leaf.path)), leaf, layout, tables[number] if tables else ()
                )
            )
            for number, (leaf, layout) in enumerate(zip(leaves(ctype), layouts, strict=True))
        )
        place = Place(ctype, references)
        self.scopes[-1][node.name] = Object(place, is_const(ctype), self._multiplier_for(node))
        if listed and tables is None:
            self._initialize(place, initials)
        elif node.init is not None and not listed:
            source = self.evaluate(node.init)
            if not isinstance(source, Place) or source.ctype != ctype:
                raise self.error(f"'{node.name}' needs a list of values, or a struct of its own type")
            self.copy_object(place, source)

    def check_size(self, name: str, ctype: CType) -> None:
        counts = [math.prod(leaf.dims) for leaf in leaves(ctype)]
        if not counts or 0 in counts:
            raise self.error(f"'{name}' needs an integer type and a fixed size")
        if sum(counts) > MAX_ELEMENTS:
            raise self.error(f"'{name}' has over {MAX_ELEMENTS:,} elements, which no FPGA's memory holds")

    def _storage(self, name: str, leaf: Leaf, layout: Layout, contents: tuple[int, ...]) -> Storage:
        count, facts = math.prod(leaf.dims), leaf.element.facts
        in_registers = layout.is_complete(leaf.dims) or (count < _REGISTER_ELEMENTS and not layout.is_bound)
        if in_registers and not contents:
            self.spend(count)
            variables = [self.declare(f"{name}_{at}" if leaf.dims else name, facts) for at in range(count)]
            self.owned[-1] += variables
            return Registers(name, facts, leaf.dims, variables)
        memory = Memory(name, facts, leaf.dims, tuple(layout.splits), ports=layout.ports, style=layout.style)
        if contents:
            memory.kind, memory.contents = "rom", contents
            memory.stored = Facts.union(Facts(value, value, value) for value in set(contents))
            if in_registers:
                memory.layout, memory.style = (WHOLE,) * len(leaf.dims), "logic"
        self.module.memories.append(memory)
        return memory

    def _tables(self, ctype: CType, initials: list[Initial]) -> list[tuple[int, ...]] | None:
        """Each leaf's contents, if they are all constants."""
        parts = leaves(ctype)
        tables = [[0] * math.prod(leaf.dims) for leaf in parts]
        for number, indices, part, expression in initials:
            if not isinstance(part, IntType):
                return None
            if not isinstance(expression, c_ast.Constant):
                summary = summary_of(expression)
                if summary.calls or summary.has_effects:
                    return None
            value = self.convert(self.integer(expression), parts[number].element).node.constant
            if value is None:
                return None
            tables[number][flat_index(indices, parts[number].dims)] = value
        return [tuple(table) for table in tables]

    def _initialize(self, place: Place, initials: list[Initial]) -> None:
        cleared = sum(_integer_count(each.ctype) for each in initials) < _integer_count(place.ctype)
        if cleared:
            self.fill_object(place, 0)
        for number, indices, ctype, expression in initials:
            value = self.evaluate(expression)
            at = tuple(map(self.builder.const, indices))
            references = place.references[number : number + len(leaves(ctype))]
            part = Place(ctype, tuple(Reference(each.storage, at) for each in references))
            if isinstance(value, Place) and value.ctype == ctype:
                self.copy_object(part, value)
            elif not (cleared and self.as_integer(value).node.constant == 0):
                self.assign(part, self.as_integer(value))

    def _initials(
        self, ctype: CType, items: deque[Ast], leaf: int, indices: tuple[int, ...]
    ) -> Iterator[Initial]:
        """Take one object's values from `items`, where inner braces may be left out."""
        first = items[0]
        if isinstance(first, c_ast.InitList) and len(first.exprs) == 1:
            first = first.exprs[0] if _is_text(ctype, first.exprs[0]) else first
        if _is_text(ctype, first):
            items.popleft()
            codes = [c_ast.Constant("int", str(code)) for code in self.string(first)]
            assert isinstance(ctype, ArrayType)
            yield from self._members(ctype, deque(codes[: ctype.length]), leaf, indices, braced=True)
        elif isinstance(first, c_ast.InitList):
            inner = deque(items.popleft().exprs)
            if isinstance(ctype, IntType):
                yield from self._initials(ctype, inner or deque([c_ast.Constant("int", "0")]), leaf, indices)
            else:
                yield from self._members(ctype, inner, leaf, indices, braced=True)
            if inner:
                raise self.error("this list has more values than the object has elements")
        elif isinstance(ctype, IntType) or (isinstance(ctype, StructType) and self.type_of(first) == ctype):
            yield Initial(leaf, indices, ctype, items.popleft())
        else:
            yield from self._members(ctype, items, leaf, indices, braced=False)

    def _members(
        self, ctype: CType, items: deque[Ast], leaf: int, indices: tuple[int, ...], braced: bool
    ) -> Iterator[Initial]:
        fields = ctype.fields if isinstance(ctype, StructType) else ()
        count = (ctype.length or MAX_ELEMENTS) if isinstance(ctype, ArrayType) else len(fields)
        position, given = 0, set()
        while items:
            if isinstance(items[0], c_ast.NamedInitializer):
                if not braced:
                    return
                designated = items.popleft()
                position = self._designated(designated.name, [name for name, _ in fields])
                items.appendleft(designated.expr)
            if not 0 <= position < count:
                return
            if position in given:
                raise self.error("this list gives one element or member twice")
            given.add(position)
            if isinstance(ctype, ArrayType):
                yield from self._initials(ctype.element, items, leaf, (*indices, position))
            else:
                skipped = sum(len(leaves(field)) for _, field in fields[:position])
                yield from self._initials(fields[position][1], items, leaf + skipped, indices)
            position += 1

    def _designated(self, designators: list[Ast], fields: list[str]) -> int:
        if len(designators) > 1:
            raise self.error("nested designators are not supported. Use nested braces.")
        if not fields:
            index = designators[0]
            is_wrapped = type(index).__name__ == "ArrayDesignator"  # Only in newer versions of pycparser.
            return self.constant(index.expr if is_wrapped else index, "a designator")
        name = getattr(designators[0], "name", None)
        if name not in fields:
            raise self.no_member(name)
        return fields.index(name)


def _names_itself(declaration: Ast) -> bool:
    """Its values are then worked out once it is in scope."""
    pending = [declaration.init]
    while pending:
        node = pending.pop()
        if isinstance(node, c_ast.ID) and node.name == declaration.name:
            return True
        if isinstance(node, c_ast.NamedInitializer | c_ast.StructRef):  # A member may have the same name.
            pending.append(node.name if isinstance(node, c_ast.StructRef) else node.expr)
        else:
            pending.extend(node)
    return False


def _is_text(ctype: CType, value: Ast) -> bool:
    is_string = isinstance(value, c_ast.Constant) and value.type == "string"
    return is_string and isinstance(ctype, ArrayType) and isinstance(ctype.element, IntType)


def _integer_count(ctype: CType) -> int:
    return sum(math.prod(leaf.dims) for leaf in leaves(ctype))
