"""Turns clang's cursors for expressions and declarations into trees."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import chain

from dse.csource import syntax
from dse.csource.ctypes import (
    BYTE,
    CHAR,
    FUNCTION_POINTER,
    VARIABLE_ROWS,
    VOID,
    ArrayType,
    CType,
    IntType,
    PointerType,
    RefusedType,
    StructType,
    decayed,
    qualified,
)
from dse.csource.errors import Location
from dse.csource.reader.initializers import Item, initializer
from dse.csource.reader.libclang import Cursor, Kind, children, clang, evaluated, spelling
from dse.csource.reader.literals import read_number, string_bytes
from dse.csource.reader.types import NO_FLOATS
from dse.csource.reader.unit import TranslationUnit
from dse.csource.summaries import STEPS, summary_of
from dse.csource.syntax import Ast

# In the order of CXBinaryOperatorKind and CXUnaryOperatorKind.
_BINARY = "? .* ->* * / % + - << >> <=> < > <= >= == != & ^ | && ||".split()  # noqa: SIM905
_BINARY += "= *= /= %= += -= <<= >>= &= ^= |= ,".split()  # noqa: SIM905
_UNARY = "? p++ p-- ++ -- & * + - ~ ! __real__ __imag__ __extension__".split()  # noqa: SIM905
_TOKEN = re.compile(rb"[\w$\x80-\xff]+")
_FORMATTERS = ("printf", "fprintf")
_MATH = re.compile(r"(?:sqrt|cbrt|pow|exp2?|log(?:2|10)?|fabs|floor|ceil|round|trunc|fmin|fmax|fmod)[fl]?")
_COMPUTING = (
    *(Kind.FLOAT, Kind.NAME, Kind.CAST, Kind.UNARY, Kind.BINARY),
    *(Kind.CONDITIONAL, Kind.SUBSCRIPT, Kind.MEMBER),
)
_CONSTANT_BUILTINS = (b"__builtin_offsetof", b"__builtin_types_compatible_p")


class ExpressionReader:
    def __init__(self, unit: TranslationUnit, read_block: Callable[[Cursor], Ast]) -> None:
        self._unit, self._parsed, self._types, self._read_block = unit, unit.parsed, unit.types, read_block
        self.mentioned: set[str] = set()
        """The functions and the variables that the trees name."""
        self.declared: set[str] = set()
        self._readers: dict[int, Callable[[Cursor, Location], Ast]] = {
            Kind.UNEXPOSED: self._unexposed,
            Kind.MEMBER: self._member,
            Kind.CALL: self._call,
            Kind.FLOAT: lambda _, where: syntax.Unsupported(where, NO_FLOATS),
            Kind.STRING: self._string,
            Kind.CHARACTER: self._constant,
            Kind.UNARY: self._unary,
            Kind.SUBSCRIPT: lambda cursor, where: syntax.Subscript(where, *self._operands(cursor)),
            Kind.BINARY: self._binary,
            Kind.COMPOUND_ASSIGNMENT: self._binary,
            Kind.CONDITIONAL: self._conditional,
            Kind.CAST: self._cast,
            Kind.COMPOUND_LITERAL: self._compound_literal,
            Kind.BLOCK_VALUE: self._block_value,
            Kind.SIZEOF: self._sizeof,
        }

    def expression(self, outer: Cursor) -> Ast:
        cursor, offset = self._bare(outer)
        return self._unit.noted(self._bare_expression(cursor, offset), cursor, outer)

    def _bare_expression(self, cursor: Cursor, offset: int) -> Ast:
        kind, where = cursor.kind, self._unit.location(offset)
        if kind == Kind.INTEGER:
            number = read_number(self._token(offset))
            return syntax.Constant(where, *number) if number else self._constant(cursor, where)
        if kind == Kind.NAME:
            if (named := clang.getCursorReferenced(cursor).kind) == Kind.ENUMERATOR:
                return self._constant(cursor, where)
            self.mentioned.add(name := self._unit.linked(self._token(offset)))
            is_function = named == Kind.FUNCTION
            return (
                syntax.Unsupported(where, FUNCTION_POINTER.reason)
                if is_function
                else syntax.Name(where, name)
            )
        return self._readers.get(kind, self._refused)(cursor, where)

    def _bare(self, cursor: Cursor) -> tuple[Cursor, int]:
        """Without parentheses and implicit conversions, which lowering makes for itself."""
        offset = self._parsed.offset(cursor)
        while (kind := cursor.kind) in (Kind.UNEXPOSED, Kind.PARENTHESES):
            inner = children(cursor)
            if len(inner) != 1:
                break
            start = self._parsed.offset(inner[0])
            if kind == Kind.UNEXPOSED and start != offset:
                break
            cursor, offset = inner[0], start
        return cursor, offset

    def _token(self, offset: int) -> str:
        found = _TOKEN.match(self._parsed.text, offset)
        return found[0].decode() if found else ""

    def _operands(self, cursor: Cursor) -> list[Ast]:
        return [self.expression(each) for each in children(cursor)]

    def _refused(self, cursor: Cursor, where: Location) -> Ast:
        text = " ".join(self._parsed.source(cursor).decode().split())
        return syntax.Unsupported(where, f"this kind of expression is not supported: {text[:40]}")

    def _constant(self, cursor: Cursor, where: Location) -> Ast:
        value, ctype = evaluated(cursor), self._types.of(cursor)
        if value is None or not isinstance(ctype, IntType):
            return self._refused(cursor, where)
        return syntax.Constant(where, (value - ctype.lo) % (1 << ctype.width) + ctype.lo, ctype)

    def _unexposed(self, cursor: Cursor, where: Location) -> Ast:
        # clang gives `x ?: y` the parts x, x, x and y.
        spans = [self._parsed.span(each) for each in children(cursor)]
        if len(spans) == 4 and spans[0] == spans[1] == spans[2]:
            return self._conditional(cursor, where)
        is_constant = self._parsed.source(cursor).startswith(_CONSTANT_BUILTINS)
        return (self._constant if is_constant else self._refused)(cursor, where)

    def _sizeof(self, cursor: Cursor, where: Location) -> Ast:
        if evaluated(cursor) is not None:
            return self._constant(cursor, where)
        return syntax.Unsupported(where, VARIABLE_ROWS.reason)

    def _member(self, cursor: Cursor, where: Location) -> Ast:
        (base,) = children(cursor)
        through_pointer = isinstance(self._types.of(base), PointerType | ArrayType)
        return syntax.Member(where, self.expression(base), spelling(cursor), through_pointer)

    def _call(self, cursor: Cursor, where: Location) -> Ast:
        first, *rest = children(cursor)
        callee, offset = self._bare(first)
        if self._token(offset) in _FORMATTERS:
            arguments = [part for each in rest for part in self._without_floats(each)]
        else:
            arguments = [self.expression(each) for each in rest]
        if callee.kind != Kind.NAME or clang.getCursorReferenced(callee).kind != Kind.FUNCTION:
            self.expression(first)  # For the names that it mentions.
            return syntax.Unsupported(where, FUNCTION_POINTER.reason)
        self.mentioned.add(name := self._unit.linked(self._token(offset)))
        return arguments[0] if name == "__builtin_expect" else syntax.Call(where, name, arguments)

    def _without_floats(self, outer: Cursor) -> list[Ast]:
        """The parts that are left to evaluate of a value that nothing uses."""
        cursor, _ = self._bare(outer)
        kind, parts = cursor.kind, [each for each in children(cursor) if each.is_expression]
        if all(self._types.of(each) != RefusedType(NO_FLOATS) for each in (cursor, *parts)):
            return [self.expression(outer)]
        op = _BINARY[clang.getCursorBinaryOperatorKind(cursor)] if kind == Kind.BINARY else ""
        op = _UNARY[clang.getCursorUnaryOperatorKind(cursor)] if kind == Kind.UNARY else op
        if kind == Kind.CALL and _MATH.fullmatch(name := spelling(cursor)):
            only_computes, parts = name not in self._unit.definitions, parts[1:]
        else:
            only_computes = kind in _COMPUTING and op != "=" and op not in STEPS
        if not only_computes:
            return [self.expression(outer)]
        left = [self._without_floats(each) for each in parts]
        # What acts in only some runs cannot be taken out of its condition.
        guarded = left[1:] if kind == Kind.CONDITIONAL or op in ("&&", "||") else []
        if any(summary_of(each).has_effects or summary_of(each).calls for each in chain(*guarded)):
            return [self.expression(outer)]
        return list(chain(*left))

    def _unary(self, cursor: Cursor, where: Location) -> Ast:
        op, (inner,) = _UNARY[clang.getCursorUnaryOperatorKind(cursor)], children(cursor)
        operand = self.expression(inner)
        if op in ("++", "--", "p++", "p--") and self._types.of(cursor) == PointerType(VOID):
            return syntax.Unsupported(where, "a void pointer cannot be stepped in place. Use a char pointer.")
        return operand if op == "__extension__" else syntax.Unary(where, op, operand)

    def _binary(self, cursor: Cursor, where: Location) -> Ast:
        op, parts = _BINARY[clang.getCursorBinaryOperatorKind(cursor)], children(cursor)
        left, right = self.expression(parts[0]), self.expression(parts[1])
        if op == ",":
            return syntax.Comma(where, [*(left.exprs if isinstance(left, syntax.Comma) else [left]), right])
        if op in ("+", "-", "+=", "-="):
            is_void = [self._types.of(each) == PointerType(VOID) for each in parts]
            if is_void[0] and len(op) == 2:
                return syntax.Unsupported(
                    where, "a void pointer cannot be stepped in place. Use a char pointer."
                )
            left, right = (
                syntax.Cast(where, PointerType(BYTE), each) if steps_by_bytes else each
                for each, steps_by_bytes in zip((left, right), is_void, strict=True)
            )
        is_assignment = op == "=" or cursor.kind == Kind.COMPOUND_ASSIGNMENT
        return (syntax.Assignment if is_assignment else syntax.Binary)(where, op, left, right)

    def _conditional(self, cursor: Cursor, where: Location) -> Ast:
        # libclang gives the pointer that an array parameter is the type that was written.
        ctype, (condition, *arms) = decayed(self._types.of(cursor)), children(cursor)
        operands = [
            self.expression(condition),
            self.expression(arms[0]) if len(arms) == 2 else syntax.Tested(where),
            self.expression(arms[-1]),
        ]
        if isinstance(ctype, RefusedType):
            return syntax.Unsupported(where, ctype.reason)
        return syntax.Conditional(where, ctype, *operands)

    def _cast(self, cursor: Cursor, where: Location) -> Ast:
        ctype, operand = self._types.of(cursor), self.expression(children(cursor)[-1])
        if isinstance(ctype, RefusedType):
            return syntax.Unsupported(where, ctype.reason)
        return syntax.Cast(where, ctype, operand)

    def _block_value(self, cursor: Cursor, where: Location) -> Ast:
        items = self._read_block(children(cursor)[0]).items
        if self._types.of(cursor) == VOID:
            return syntax.BlockValue(where, items, None)
        return syntax.BlockValue(where, items[:-1], items[-1])

    def _string(self, cursor: Cursor, where: Location) -> Ast:
        text = self._item(cursor, where).value
        return self._string_object(text, where) if isinstance(text, bytes) else text

    def _string_object(self, text: bytes, where: Location) -> Ast:
        ctype = ArrayType(qualified(CHAR, const=True, volatile=False), len(text))
        values = self._initializer(where, ctype, Item((), text, lambda: ctype))
        return syntax.Literal(
            where, syntax.Declaration(where, "string", ctype, [], values, is_static=True, is_read_only=True)
        )

    def _compound_literal(self, cursor: Cursor, where: Location) -> Ast:
        ctype, item = self._types.of(cursor), self._item(children(cursor)[-1], where)
        if isinstance(ctype, RefusedType):
            return syntax.Unsupported(where, ctype.reason)
        values = self._initializer(where, ctype, item)
        return syntax.Literal(where, syntax.Declaration(where, "literal", ctype, [], values))

    def _initializer(self, where: Location, ctype: CType, item: Item) -> Ast:
        return initializer(where, ctype, item, lambda text: self._string_object(text, where))

    def _item(self, outer: Cursor, where: Location) -> Item:
        cursor, offset = self._bare(outer)
        value: object
        if cursor.kind == Kind.UNEXPOSED and self._parsed.text[offset] in b".[":
            *designators, last = children(cursor)
            if b"..." not in self._parsed.text[offset : self._parsed.span(last)[0]]:
                path = [
                    evaluated(each) or 0 if each.is_expression else spelling(each) for each in designators
                ]
                return self._item(last, where)._replace(designators=tuple(path))
        if cursor.kind == Kind.LIST:
            value = [self._item(each, where) for each in children(cursor)]
        elif cursor.kind != Kind.STRING:
            value = self._unit.noted(self._bare_expression(cursor, offset), cursor, outer)
        elif (text := spelling(cursor)).startswith(('"', 'u8"')):
            value = string_bytes(text) + b"\0"
        else:
            value = syntax.Unsupported(where, "wide strings are not supported. List the numbers.")
        return Item((), value, lambda: self._types.of(cursor))

    def sizes(self, declaration: Cursor, end: int | None = None) -> list[Ast]:
        """What stands in the square brackets of a declarator, outermost first."""
        start = self._parsed.offset(declaration)
        found = {self._parsed.span(each)[0]: each for each in children(declaration) if each.is_expression}
        return [
            self.expression(found[at]) for at in sorted(found) if at > start and (end is None or at < end)
        ]

    def declaration(self, cursor: Cursor) -> Ast:
        """Of a variable, or of a typedef of a variable-length array."""
        where, parts = self._unit.location(self._parsed.offset(cursor)), children(cursor)
        node = syntax.Declaration(where, self._unit.linked(spelling(cursor)), self._types.of(cursor), [])
        self.declared.add(node.name)
        self._unit.noted(node, cursor, cursor)
        node.is_static = clang.Cursor_hasVarDeclGlobalStorage(cursor) == 1
        node.is_read_only = node.is_static and bool(
            clang.isConstQualifiedType(clang.getCanonicalType(clang.getCursorType(cursor)))
        )
        for part in parts:
            if part.kind >= Kind.FIRST_ATTRIBUTE and b"cleanup" in self._parsed.source(part):
                reason = "attribute cleanup is not supported. Call the function where the scope ends."
                node.ctype = RefusedType(reason)
                return node
        init = clang.Cursor_getVarDeclInitializer(cursor)
        if node.ctype == VARIABLE_ROWS:
            node.sizes = self.sizes(cursor, self._parsed.span(init)[0] if init.is_expression else None)
        if init.is_expression:
            item = self._item(init, where)
            if isinstance(item.value, syntax.Syntax) and not (
                node.is_static and isinstance(node.ctype, IntType)
            ):
                node.init = item.value
            elif not isinstance(node.ctype, RefusedType):
                node.init = self._initializer(where, node.ctype, item)
                if (
                    isinstance(node.init, syntax.Initializer)
                    and not (node.is_static and isinstance(node.ctype, IntType))
                    and not isinstance(node.ctype, ArrayType | StructType)
                ):
                    node.init = next(iter(node.init.values), syntax.Constant(where, 0, CHAR))
        return node
