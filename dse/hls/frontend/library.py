"""The library functions that lowering knows itself. The reader has those that can be written in C."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from dse.csource.ctypes import (
    INT,
    IntType,
)
from dse.csource.syntax import Ast
from dse.hls.frontend.objects import Integer, Place, Value
from dse.hls.ir.regions import Module
from dse.hls.ir.values import Node

if TYPE_CHECKING:
    from dse.hls.frontend.copies import Copies
    from dse.hls.frontend.expressions import Expressions
    from dse.hls.frontend.flow import Flow
    from dse.hls.frontend.places import Places
    from dse.hls.frontend.pointers import Pointers
    from dse.hls.frontend.program import Program
    from dse.hls.frontend.statements import Statements


COPIES = ("memcpy", "memset")
_PRINTERS = ("printf", "fprintf", "puts", "fputs", "putchar", "fputc", "putc", "fflush", "perror")
_BITS = re.compile(r"__builtin_(?:(popcount|parity|clz|ctz)(l{0,2})|(bswap)(16|32|64))")
STOPPERS = ("exit", "abort", "_Exit")


def is_built_in(name: str) -> bool:
    return name in (*COPIES, *_PRINTERS, "__points_later") or bool(_BITS.fullmatch(name))


def missing_body(name: str) -> str:
    if name in STOPPERS:
        return f"hardware cannot {name}. Return an error, or make the test an assert."
    if name in ("realloc", "aligned_alloc"):
        return f"{name} is not supported. Use malloc, with a size that is fixed at compile time."
    return f"function '{name}' has no body here. Add the file that defines it, or write it in C."


class Library:
    program: Program
    module: Module
    flow: Flow
    places: Places
    pointers: Pointers
    expressions: Expressions
    copies: Copies
    statements: Statements

    def library_call(self, node: Ast) -> Value:
        name = node.name
        if name in STOPPERS and not self.flow.is_certain and self._is_failure(node):
            self.module.warn(node.where, f"{name} is dropped like an assert, so no run may get here")
            return None
        if not is_built_in(name):
            raise self.flow.error(missing_body(name))
        if name in COPIES:
            return self.copies.copy_or_set(node, is_used=node not in self.statements.discarded)
        if bits := _BITS.fullmatch(name):
            return self._count_bits(bits, self.expressions.integer(node.arguments[0]))
        if name == "__points_later":
            a, b = (
                self.expressions.as_pointer(self.expressions.value(each)).target for each in node.arguments
            )
            return Integer(self.pointers.relation(a, b, self._points_later), INT)
        if name in _PRINTERS:
            self.module.warn(node.where, f"{name} is dropped, since hardware prints nothing")
        for argument in node.arguments:
            if not self.program.can_be_left_out(argument):
                self.expressions.value(argument)
        return None

    def _is_failure(self, call: Ast) -> bool:
        return all(self.expressions.integer(status).node.constant for status in call.arguments)

    def _points_later(self, a: Place, b: Place) -> Node:
        if set(a.storages).isdisjoint(b.storages):
            return self.flow.builder.false
        return self.flow.builder.lt(self.flow.builder.false, self.pointers.distance(a, b, in_bytes=True))

    def _count_bits(self, found: re.Match[str], argument: Integer) -> Integer:
        builder, kind = self.flow.builder, found[1] or found[3]
        ctype = IntType(int(found[4] or (64 if found[2] else 32)), False)
        value, width = self.places.convert(argument, ctype).node, ctype.width
        if kind == "bswap":
            parts = [
                builder.shl(builder.wrap(builder.shr(value, at), 8, False), width - 8 - at)
                for at in range(0, width, 8)
            ]
            return Integer(builder.tree(builder.or_, parts), ctype)
        if kind == "ctz":  # The ones below the lowest one.
            value = builder.and_(builder.plus(value, -1), builder.xor(value, builder.const(-1)))
        elif kind == "clz":  # The zeros that are left once the highest one has spread down.
            for step in range((width - 1).bit_length()):
                value = builder.or_(value, builder.shr(value, 1 << step))
            value = builder.xor(value, builder.const(-1))
        bits = [builder.bit(value, at) for at in range(width)]
        return Integer(builder.tree(builder.xor if kind == "parity" else builder.add, bits), INT)
