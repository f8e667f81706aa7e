"""The few functions of libclang's C interface that the reader calls.

The package's own binding takes several times as long for each node, and cannot name an operator.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import POINTER, c_char_p, c_int, c_longlong, c_uint, c_ulong, c_void_p
from enum import IntEnum
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from dse.csource.errors import CompileError

_FILE = b"unit.c"
# One target, so that the hardware does not depend on the machine that compiles it.
_OPTIONS = b"-target x86_64-linux-gnu -std=gnu11 -undef -nostdinc -Wno-everything -ferror-limit=0"
_OPTIONS += b" -fno-spell-checking -fbracket-depth=1024"
_SEVERITY_ERROR = 3


class Kind(IntEnum):
    STRUCT, UNION, ENUM, FUNCTION, VARIABLE, PARAMETER, ENUMERATOR, TYPEDEF = 2, 3, 5, 8, 9, 10, 7, 20
    FIELD, TYPE_REFERENCE, MEMBER_REFERENCE = 6, 43, 47
    UNEXPOSED, NAME, MEMBER, CALL, INTEGER, FLOAT, STRING, CHARACTER = 100, 101, 102, 103, 106, 107, 109, 110
    PARENTHESES, UNARY, SUBSCRIPT, BINARY, COMPOUND_ASSIGNMENT, CONDITIONAL = 111, 112, 113, 114, 115, 116
    CAST, COMPOUND_LITERAL, LIST, BLOCK_VALUE, SIZEOF = 117, 118, 119, 121, 136
    ATTRIBUTED, LABEL, BLOCK, CASE, DEFAULT, IF, SWITCH, WHILE, DO, FOR = range(200, 210)
    GOTO, CONTINUE, BREAK, RETURN, ASM, EMPTY, DECLARATIONS = 210, 212, 213, 214, 215, 230, 231
    FIRST_ATTRIBUTE = 400


class TypeKind(IntEnum):
    VOID, BOOL, POINTER, RECORD, ENUM, OLD_FUNCTION, FUNCTION = 2, 3, 101, 105, 106, 110, 111
    ARRAY, UNSIZED_ARRAY, VARIABLE_ARRAY = 112, 114, 115


class Cursor(ctypes.Structure):
    _fields_ = (("kind", c_int), ("xdata", c_int), ("a", c_void_p), ("b", c_void_p), ("c", c_void_p))

    @property
    def is_expression(self) -> bool:
        return bool(Kind.UNEXPOSED <= self.kind < Kind.ATTRIBUTED)


class Type(ctypes.Structure):
    _fields_ = (("kind", c_int), ("identity", c_void_p), ("unit", c_void_p))


class _Place(ctypes.Structure):
    _fields_ = (("a", c_void_p), ("b", c_void_p), ("position", c_uint))


class _Range(ctypes.Structure):
    _fields_ = (("a", c_void_p), ("b", c_void_p), ("start", c_uint), ("end", c_uint))


class _String(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


class _Unsaved(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("contents", c_char_p), ("length", c_ulong))


_ChildVisitor = ctypes.CFUNCTYPE(c_int, Cursor, Cursor, ctypes.py_object)
_FieldVisitor = ctypes.CFUNCTYPE(c_int, Cursor, ctypes.py_object)
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "createIndex": (c_void_p, c_int, c_int),
    "disposeIndex": (None, c_void_p),
    "toggleCrashRecovery": (None, c_uint),
    "parseTranslationUnit": (
        *(c_void_p, c_void_p, c_char_p, POINTER(c_char_p), c_int, POINTER(_Unsaved), c_uint, c_uint),
    ),
    "disposeTranslationUnit": (None, c_void_p),
    "getTranslationUnitCursor": (Cursor, c_void_p),
    "getFile": (c_void_p, c_void_p, c_char_p),
    "getLocationForOffset": (_Place, c_void_p, c_void_p, c_uint),
    "getNumDiagnostics": (c_uint, c_void_p),
    "getDiagnostic": (c_void_p, c_void_p, c_uint),
    "getDiagnosticSeverity": (c_int, c_void_p),
    "getDiagnosticLocation": (_Place, c_void_p),
    "getDiagnosticSpelling": (_String, c_void_p),
    "getCString": (c_char_p, _String),
    "disposeString": (None, _String),
    "visitChildren": (c_uint, Cursor, _ChildVisitor, ctypes.py_object),
    "getCursorLocation": (_Place, Cursor),
    "getCursorExtent": (_Range, Cursor),
    "getCursorSpelling": (_String, Cursor),
    "getCursorReferenced": (Cursor, Cursor),
    "getCursorLinkage": (c_int, Cursor),
    "getCursorType": (Type, Cursor),
    "getCursorResultType": (Type, Cursor),
    "getCursorBinaryOperatorKind": (c_int, Cursor),
    "getCursorUnaryOperatorKind": (c_int, Cursor),
    "isCursorDefinition": (c_uint, Cursor),
    "Cursor_isVariadic": (c_uint, Cursor),
    "Cursor_isFunctionInlined": (c_uint, Cursor),
    "Cursor_isBitField": (c_uint, Cursor),
    "getFieldDeclBitWidth": (c_int, Cursor),
    "Cursor_getOffsetOfField": (c_longlong, Cursor),
    "Cursor_getVarDeclInitializer": (Cursor, Cursor),
    "Cursor_hasVarDeclGlobalStorage": (c_int, Cursor),
    "Cursor_hasVarDeclExternalStorage": (c_int, Cursor),
    "Cursor_Evaluate": (c_void_p, Cursor),
    "EvalResult_getKind": (c_int, c_void_p),
    "EvalResult_getAsLongLong": (c_longlong, c_void_p),
    "EvalResult_dispose": (None, c_void_p),
    "Cursor_getStorageClass": (c_int, Cursor),
    "getTypedefDeclUnderlyingType": (Type, Cursor),
    "getTypeSpelling": (_String, Type),
    "getUnqualifiedType": (Type, Type),
    "getResultType": (Type, Type),
    "getNumArgTypes": (c_int, Type),
    "getArgType": (Type, Type, c_uint),
    "getCanonicalType": (Type, Type),
    "getPointeeType": (Type, Type),
    "getArrayElementType": (Type, Type),
    "getArraySize": (c_longlong, Type),
    "getTypeDeclaration": (Cursor, Type),
    "getEnumDeclIntegerType": (Type, Cursor),
    "isConstQualifiedType": (c_uint, Type),
    "isVolatileQualifiedType": (c_uint, Type),
    "Type_getSizeOf": (c_longlong, Type),
    "Type_visitFields": (c_uint, Type, _FieldVisitor, ctypes.py_object),
}


class _Library:
    """`clang.name` is the function `clang_name`. The library is loaded when one is first used."""

    def __getattr__(self, name: str) -> Any:
        function = getattr(_loaded(), f"clang_{name}")
        function.restype, *arguments = _SIGNATURES[name]
        function.argtypes = arguments
        setattr(self, name, function)
        return function


@cache
def _loaded() -> ctypes.CDLL:
    (library,) = (each for each in (files("clang") / "native").iterdir() if each.name.startswith("libclang"))
    return ctypes.CDLL(str(library))


clang = _Library()


def _collect(cursor: Cursor, *rest: Any) -> int:
    rest[-1].append(cursor)
    return 1


_COLLECT_CHILD, _COLLECT_FIELD = _ChildVisitor(_collect), _FieldVisitor(_collect)


def children(cursor: Cursor) -> list[Cursor]:
    found: list[Cursor] = []
    clang.visitChildren(cursor, _COLLECT_CHILD, found)
    return found


def fields(record: Type) -> list[Cursor]:
    found: list[Cursor] = []
    clang.Type_visitFields(record, _COLLECT_FIELD, found)
    return found


def _taken(string: _String) -> str:
    text: bytes = clang.getCString(string) or b""
    clang.disposeString(string)
    return text.decode(errors="replace")


def spelling(cursor: Cursor) -> str:
    return _taken(clang.getCursorSpelling(cursor))


def type_spelling(type_: Type) -> str:
    return _taken(clang.getTypeSpelling(type_))


def evaluated(cursor: Cursor) -> int | None:
    """A constant expression's low 64 bits, as a signed number."""
    if not (result := clang.Cursor_Evaluate(cursor)):
        return None
    value = clang.EvalResult_getAsLongLong(result) if clang.EvalResult_getKind(result) == 1 else None
    clang.EvalResult_dispose(result)
    return value


class Parsed(NamedTuple):
    """A translation unit. Offsets count the bytes of `text`."""

    handle: int
    text: bytes
    origin: int

    def offset(self, cursor: Cursor) -> int:
        return int(clang.getCursorLocation(cursor).position - self.origin)

    def span(self, cursor: Cursor) -> tuple[int, int]:
        extent = clang.getCursorExtent(cursor)
        return extent.start - self.origin, extent.end - self.origin

    def source(self, cursor: Cursor) -> bytes:
        return self.text[slice(*self.span(cursor))]

    def declarations(self) -> list[Cursor]:
        return children(clang.getTranslationUnitCursor(self.handle))

    def errors(self) -> Iterator[tuple[int, str]]:
        for number in range(clang.getNumDiagnostics(self.handle)):
            found = clang.getDiagnostic(self.handle, number)
            if clang.getDiagnosticSeverity(found) >= _SEVERITY_ERROR:
                offset = clang.getDiagnosticLocation(found).position - self.origin
                yield offset, _taken(clang.getDiagnosticSpelling(found))


@contextmanager
def parsed(text: bytes) -> Iterator[Parsed]:
    """`text` has been preprocessed."""
    index, options = clang.createIndex(0, 0), _OPTIONS.split()
    clang.toggleCrashRecovery(0)  # It would take over this process's signals.
    arguments = (c_char_p * len(options))(*options)
    handle = clang.parseTranslationUnit(
        index, _FILE, arguments, len(options), _Unsaved(_FILE, text, len(text)), 1, 0
    )
    try:
        if not handle:
            raise CompileError(None, "libclang could not read the program")
        yield Parsed(
            handle, text, clang.getLocationForOffset(handle, clang.getFile(handle, _FILE), 0).position
        )
    finally:
        clang.disposeTranslationUnit(handle)
        clang.disposeIndex(index)
