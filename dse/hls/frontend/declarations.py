"""Gives each declared object its storage and its first value."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dse.csource import syntax
from dse.csource.ctypes import (
    ArrayType,
    BitField,
    CType,
    IntType,
    Leaf,
    PointerType,
    StructType,
    bit_offset,
    holds_pointer,
    is_const,
    leaves,
    part_type,
    stored_at,
)
from dse.csource.summaries import summary_of
from dse.csource.syntax import Ast, Path
from dse.hls.frontend.layout import Layout, LayoutReader
from dse.hls.frontend.objects import (
    Integer,
    Object,
    Place,
    PointerCells,
    Reference,
    facts_of,
    scalar_place,
)
from dse.hls.ir.regions import Module
from dse.hls.ir.storage import WHOLE, Memory, Registers, Storage, flat_index
from dse.hls.ir.values import Facts, MultiplierChoice
from dse.hls.limits import MAX_ELEMENTS

if TYPE_CHECKING:
    from dse.hls.frontend.copies import Copies
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.names import Names
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.program import Program
    from dse.hls.frontend.statements import Statements


_REGISTER_ELEMENTS = 4
"""Vitis HLS keeps a local array of fewer elements in registers."""


class Declarations:
    program: Program
    module: Module
    flow: Flow
    names: Names
    places: Places
    pointers: Pointers
    expressions: Expressions
    copies: Copies
    statements: Statements

    def declaration(self, node: Ast, is_skipped: bool = False) -> None:
        """`is_skipped`: a jump passes over it, so its name comes into scope without its value."""
        ctype, init = (
            self.places.supported(node.ctype),
            None if is_skipped and not node.is_static else node.init,
        )
        if isinstance(ctype, PointerType):
            pointer = self.pointers.new_pointer(
                node.name, ctype, node.name in self.statements.assigned_names()
            )
            self.names.scopes[-1][node.name] = pointer
            if init is not None:
                self.pointers.point(pointer, self.expressions.as_pointer(self.expressions.evaluate(init)))
        elif isinstance(ctype, IntType) and not node.is_static:
            self._scalar(node, ctype, init)
        else:
            place, is_filled = self._aggregate(node, ctype, init)
            self.names.scopes[-1][node.name] = Object(place, is_const(ctype), self._multiplier_for(node))
            if not is_filled:
                self._initialize(place, init)

    def lasting(self, node: Ast) -> None:
        """Declares a variable that keeps its value between calls, and so needs a first one."""
        self.check_size(node.name, node.ctype)
        if isinstance(node.init, syntax.Unsupported):
            self.expressions.value(node.init)
        init = node.init or syntax.Initializer(node.where, (), [], True)
        if not isinstance(init, syntax.Initializer) or (tables := self._tables(node.ctype, init)) is None:
            raise self.flow.error(f"the values of '{node.name}' must be constants")
        place = self._stored(
            node.name, node.ctype, LayoutReader(self.program, self.module).layouts(node, node.ctype)
        )
        self.names.scopes[-1][node.name] = Object(place, False, self._multiplier_for(node))
        for storage, contents in zip(place.storages, tables, strict=True):
            if isinstance(storage, Memory):
                storage.contents = contents
                continue
            for variable, value in zip(storage.variables, contents, strict=True):
                variable.first = value
            self.flow.invalidate(storage.variables)
            self.module.lasting += storage.variables

    def unnamed_object(self, node: Ast) -> Place:
        place, is_filled = self._aggregate(node, node.ctype, node.init)
        if not is_filled:
            self._initialize(place, node.init)
        return place

    def _scalar(self, node: Ast, ctype: IntType, init: Ast) -> None:
        place = self.new_scalar(node.name, ctype)
        for pragma in self.program.pragmas.get(node, ()):
            if pragma.name != "BIND_OP":
                self.module.warn(
                    pragma.where, f"pragma {pragma.name} is not honoured: '{node.name}' is not an array"
                )
        binding = self.names.scopes[-1][node.name] = Object(
            place, is_const(ctype), self._multiplier_for(node)
        )
        if init is not None:
            with self.expressions.multiplying_with(binding.multiplier):
                self.expressions.put(place, self.expressions.evaluate(init))

    def new_scalar(self, name: str, ctype: IntType) -> Place:
        variable = self.flow.declare(name, facts_of(ctype))
        self.names.owned[-1].append(variable)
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

    def _aggregate(self, node: Ast, ctype: CType, init: Ast) -> tuple[Place, bool]:
        """And whether it is a table, which has its values already."""
        self.check_size(node.name, ctype)
        if isinstance(init, syntax.Unsupported):
            self.expressions.value(init)
        is_table = (
            isinstance(init, syntax.Initializer)
            and is_const(ctype)
            and node.name not in summary_of(init).names
        )
        tables = self._tables(ctype, init) if is_table else None
        if node.is_static and tables is None and not holds_pointer(ctype):
            raise self.flow.error(f"the values of '{node.name}' must be constants that do not name it")
        layouts = LayoutReader(self.program, self.module).layouts(node, ctype)
        return self._stored(node.name, ctype, layouts, tables), tables is not None

    def new_object(self, name: str, ctype: CType) -> Place:
        """One that no pragma can name."""
        self.check_size(name, ctype)
        return self._stored(name, ctype, [Layout([WHOLE] * len(leaf.dims)) for leaf in leaves(ctype)])

    def _stored(
        self, name: str, ctype: CType, layouts: list[Layout], tables: list[tuple[int, ...]] | None = None
    ) -> Place:
        references = []
        for number, (leaf, layout) in enumerate(zip(leaves(ctype), layouts, strict=True)):
            leaf_name = "_".join((name, *leaf.path))
            if holds_pointer(ctype) and isinstance(part := _leaf_type(ctype, leaf.path), PointerType):
                self.flow.spend(count := math.prod(leaf.dims))
                cells = [self.pointers.new_pointer(leaf_name, part, moves=True) for _ in range(count)]
                references.append(Reference(PointerCells(leaf_name, cells, leaf.dims)))
            else:
                references.append(
                    Reference(self._storage(leaf_name, leaf, layout, tables[number] if tables else ()))
                )
        return Place(ctype, tuple(references))

    def check_size(self, name: str, ctype: CType) -> None:
        counts = [math.prod(leaf.dims) for leaf in leaves(ctype)]
        if not counts or 0 in counts:
            raise self.flow.error(f"'{name}' needs an integer type and a fixed size")
        if sum(counts) > MAX_ELEMENTS:
            raise self.flow.error(
                f"'{name}' has over {MAX_ELEMENTS:,} elements, which no FPGA's memory holds"
            )

    def _storage(self, name: str, leaf: Leaf, layout: Layout, contents: tuple[int, ...]) -> Storage:
        count, facts = math.prod(leaf.dims), facts_of(leaf.element)
        in_registers = layout.is_complete(leaf.dims) or (count < _REGISTER_ELEMENTS and not layout.is_bound)
        if in_registers and not contents:
            self.flow.spend(count)
            variables = [
                self.flow.declare(f"{name}_{at}" if leaf.dims else name, facts) for at in range(count)
            ]
            self.names.owned[-1] += variables
            return Registers(name, facts, leaf.dims, variables)
        memory = Memory(name, facts, leaf.dims, tuple(layout.splits), ports=layout.ports, style=layout.style)
        if contents:
            memory.kind, memory.contents = "rom", contents
            memory.may_be_copied = not layout.is_bound
            memory.stored = Facts.union(Facts(value, value, value) for value in set(contents))
            if in_registers:
                memory.layout, memory.style = (WHOLE,) * len(leaf.dims), "logic"
        elif layout.style == "distributed" and memory.depth > (self.program.deepest_lut_ram or math.inf):
            memory.style = "block"
        self.module.memories.append(memory)
        return memory

    def _tables(self, ctype: CType, init: Ast) -> list[tuple[int, ...]] | None:
        """Each leaf's contents, if they are all constants."""
        parts = leaves(ctype)
        numbers = {leaf.path: number for number, leaf in enumerate(parts)}
        tables = [[0] * math.prod(leaf.dims) for leaf in parts]
        for path, expression in zip(init.paths, init.values, strict=True):
            if isinstance(expression, syntax.Constant) and not expression.value:
                continue
            if isinstance(expression, syntax.Unsupported):
                self.expressions.value(expression)
            if not isinstance(part := part_type(ctype, path), IntType | BitField):
                return None
            if not isinstance(expression, syntax.Constant):
                summary = summary_of(expression)
                if summary.calls or summary.has_effects:
                    return None
            element = part.base if isinstance(part, BitField) else part
            if (
                value := self.places.convert(self.expressions.integer(expression), element).node.constant
            ) is None:
                return None
            is_stored = _members(path) in numbers
            for stored, bits in [(path, value)] if is_stored else _scattered(ctype, path, value, part.width):
                number = numbers[_members(stored)]
                at = flat_index([step for step in stored if isinstance(step, int)], parts[number].dims)
                tables[number][at] |= bits
        return [tuple(table) for table in tables]

    def _initialize(self, place: Place, init: Ast) -> None:
        if not isinstance(init, syntax.Initializer):
            if init is not None:
                self.expressions.put(place, self.expressions.evaluate(init))
            return
        given = sum(_bit_count(part_type(place.ctype, path)) for path in init.paths)
        if cleared := given < _bit_count(place.ctype):
            self.copies.fill_object(place, 0)
        for path, expression in zip(init.paths, init.values, strict=True):
            value = self.expressions.evaluate(expression)
            if not (cleared and isinstance(value, Integer) and value.node.constant == 0):
                self.expressions.put(self.places.part(place, path), value)


def _members(path: Path) -> tuple[str, ...]:
    return tuple(step for step in path if isinstance(step, str))


def _scattered(ctype: CType, path: Path, value: int, width: int) -> Iterator[tuple[Path, int]]:
    """A bit-field or a union's member has no storage of its own, so its bits go to the integers that have."""
    first, skipped = divmod(bit_offset(ctype, path), 8)
    content = (value % (1 << width) << skipped).to_bytes((skipped + width + 7) // 8, "little")
    for at, byte in enumerate(content, first):
        stored, within = stored_at(ctype, at)
        holder = _leaf_type(ctype, _members(stored))
        assert isinstance(holder, IntType)
        yield stored, ((byte << 8 * within) - holder.lo) % (1 << holder.width) + holder.lo


def _leaf_type(ctype: CType, path: tuple[str, ...]) -> CType:
    if isinstance(ctype, ArrayType):
        return _leaf_type(ctype.element, path)
    return _leaf_type(dict(ctype.fields)[path[0]], path[1:]) if isinstance(ctype, StructType) else ctype


def _bit_count(ctype: CType) -> int:
    if isinstance(ctype, BitField):
        return ctype.width
    return sum(math.prod(leaf.dims) * leaf.element.width for leaf in leaves(ctype))
