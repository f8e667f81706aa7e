"""Enlarges arrays that go to one function until their sizes agree, since Vitis builds it once for each size.

Only room is added, after all that the code touches. An array whose size the code can see is left alone.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from dse.csource.ctypes import ArrayType, CType, PointerType, StructType, leaves
from dse.csource.editing.editor import Span
from dse.csource.lexer import masked
from dse.csource.reader.libclang import Cursor, clang, fields, spelling
from dse.csource.syntax import Ast, Declaration, Name, descendants
from dse.importing.analysis.pointers import Array
from dse.importing.analysis.program import Program
from dse.importing.offers import any_of
from dse.importing.reading.preprocessing import WORD
from dse.importing.transformations.text import shifted, up_to

_MOST_ADDED_BLOCKS = 2
_BLOCK_SHAPES = ((1, 16384), (2, 8192), (4, 4096), (9, 2048), (18, 1024), (36, 512))
_SIZEOF = re.compile(
    r"\b(?:sizeof|_Alignof|offsetof|typeof|__typeof__)\b\s*(\((?:[^()]|\([^()]*\))*\)|[^,;)]*)"
)
_BASIC = re.compile(r"(un)?signed|char|short|int|long|size_t|u?int\d+_t|const")


def _blocks(size: int, width: int) -> int:
    return min(-(-width // bits) * -(-size // depth) for bits, depth in _BLOCK_SHAPES)


def _structs(ctype: CType) -> Iterator[StructType]:
    if isinstance(ctype, ArrayType | PointerType):
        yield from _structs(ctype.element if isinstance(ctype, ArrayType) else ctype.target)
    elif isinstance(ctype, StructType):
        yield ctype
        for _, member in ctype.members:
            yield from _structs(member)


@dataclass(eq=False)
class _Class:
    """Arrays that get one size wherever one of `switches` is on."""

    arrays: list[Array]
    switches: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return max(each.size for each in self.arrays)


class Padding:
    def __init__(self, program: Program) -> None:
        self._program, self._editor = program, program.editor
        self._classes: dict[Array, _Class] = {}
        self._variables = [
            each
            for function in program.functions.values()
            for each in descendants(function)
            if isinstance(each, Declaration)
        ]
        (file,) = self._editor.files.values()
        measured = {
            word for operand in _SIZEOF.findall(masked(file.document.text)) for word in WORD.findall(operand)
        }
        known = {each.name for each in self._variables}
        self._measures_types = any(word not in known and not _BASIC.fullmatch(word) for word in measured)
        self._measured_structs = {
            struct for each in self._variables if each.name in measured for struct in _structs(each.ctype)
        }
        self._measured_structs |= {
            struct for each in program.pointers.punned if each for struct in _structs(each.ctype)
        }

    def _is_measured(self, declaration: Ast) -> bool:
        text = masked(self._editor.source(self._program.functions[self._program.owners[declaration]]))
        return any(declaration.name in WORD.findall(operand) for operand in _SIZEOF.findall(text))

    def may_change_or_see(self, declaration: Ast) -> bool:
        """Whether padding changes its size, or the code asks for that."""
        return self._is_measured(declaration) or any(
            each.declaration is declaration for each, *_ in self._growing()
        )

    def _way(self, array: Array, size: int) -> tuple[int | None, int] | None:
        """What grows, as a place in the path or None for the variable, and its new length."""
        declaration, ctype = array.declaration, array.declaration.ctype
        if declaration not in self._program.owners or declaration.sizes:
            return None
        count = ctype.length or 1 if isinstance(ctype, ArrayType) else 1
        is_simple = len(leaves(ctype)) == 1 and (isinstance(ctype, ArrayType) or not declaration.init)
        if size % (array.size // count) == 0 and is_simple and not self._is_measured(declaration):
            return None, size // (array.size // count)
        for step, name in enumerate(array.leaf.path):
            while isinstance(ctype, ArrayType):
                ctype = ctype.element
            assert isinstance(ctype, StructType)
            if (
                self._measures_types
                or ctype in self._measured_structs
                or ctype.overlays
                or self._is_initialized(ctype)
            ):
                return None
            ctype = dict(ctype.fields)[name]
            if isinstance(ctype, ArrayType) and ctype.length and size % (array.size // ctype.length) == 0:
                return step, size // (array.size // ctype.length)
        return None

    def _is_initialized(self, struct: StructType) -> bool:
        """A list without its inner braces would fill the added room with the next member's values."""
        every = (*self._variables, *self._editor.definitions.values())
        return any(
            isinstance(each, Declaration)
            and len(getattr(each.init, "values", ())) > 1
            and struct in _structs(each.ctype)
            for each in every
        )

    def _can_join(self, arrays: list[Array]) -> bool:
        size = max(each.size for each in arrays)
        return len({each.leaf.element for each in arrays}) == 1 and all(
            each.size == size
            or (
                self._way(each, size)
                and _blocks(size, width) - _blocks(each.size, width) <= _MOST_ADDED_BLOCKS
            )
            for each in arrays
            for width in [each.leaf.element.width]
        )

    def equalize(self, function: str, switch: str) -> None:
        pointers = self._program.pointers
        for parameter in filter(pointers.is_pointer, self._program.functions[function].parameters):
            arrays = [
                each
                for each in pointers.arrays(pointers.held_by(parameter))
                if each.declaration in self._program.owners
            ]
            joined: list[_Class] = []
            for array in sorted(arrays, key=lambda each: -each.size):
                own = self._classes.setdefault(array, _Class([array]))
                if own not in joined:
                    fitting = (each for each in joined if self._can_join([*each.arrays, *own.arrays]))
                    if target := next(fitting, None):
                        target.arrays += own.arrays
                        target.switches += own.switches
                        self._classes |= dict.fromkeys(own.arrays, target)
                    else:
                        joined.append(own)
            for each in joined:
                each.switches.append(switch)

    def is_uniform(self, function: str) -> bool:
        """Whether all its calls surely get arrays of one size, that are apart from each other."""
        pointers = self._program.pointers
        held = [
            pointers.held_by(each)
            for each in self._program.functions[function].parameters
            if pointers.is_pointer(each)
        ]
        is_even = all(len(set(map(self.size_of, pointers.arrays(each)))) <= 1 for each in held)
        return is_even and not any(pointers.may_overlap(a, b) for a, b in combinations(held, 2))

    def size_of(self, array: Array) -> int:
        return self._classes[array].size if array in self._classes else array.size

    def companions(self, array: Array) -> list[tuple[Array, str]]:
        """The others of its class, with the condition under which they are."""
        own = self._classes.get(array)
        return [(each, any_of(own.switches)) for each in own.arrays if each != array] if own else []

    def _growing(self) -> Iterator[tuple[Array, int | None, int, str]]:
        for array, own in self._classes.items():
            if array.size < own.size and (way := self._way(array, own.size)):
                yield array, *way, any_of(own.switches)

    def subscript(self, declaration: Ast) -> str:
        """For a struct that becomes the first of an array, the expression of what then follows its name."""
        conditions = (
            each
            for array, step, _, each in self._growing()
            if array.declaration is declaration and step is None
        )
        condition = None if isinstance(declaration.ctype, ArrayType) else next(conditions, None)
        return f'"[0]" if {condition} else ""' if condition else ""

    def _field(self, array: Array, step: int) -> Cursor:
        cursor = self._editor.cursor(array.declaration)
        for name in array.leaf.path[: step + 1]:
            type_ = clang.getCanonicalType(clang.getCursorType(cursor))
            while clang.getArraySize(type_) > 0:
                type_ = clang.getCanonicalType(clang.getArrayElementType(type_))
            cursor = next(each for each in fields(type_) if spelling(each) == name)
        return cursor

    def _lengthen(self, name: Span, length: int, condition: str) -> None:
        """A typedef's length is left, and the array with it."""
        editor = self._editor
        if opening := re.match(r"\s*\[", editor.files[name.file].document.text[name.end.offset :]):
            span = up_to(editor, shifted(name, 0, opening.end()), "]")
            text = f"{{% if {condition} %}}{length}{{% else %}}{editor.source(span).strip()}{{% endif %}}]"
            editor.replace(shifted(span, 0, 1), text)

    def edit(self) -> None:
        editor, done = self._editor, set()
        for array, step, length, condition in self._growing():
            declaration = array.declaration
            name = editor.file(declaration).name_span(
                editor.cursor(declaration) if step is None else self._field(array, step)
            )
            if name in done:
                continue
            done.add(name)
            if step is not None or isinstance(declaration.ctype, ArrayType):
                self._lengthen(name, length, condition)
                continue
            editor.replace(name, f'{declaration.name}{{{{ "[{length}]" if {condition} }}}}')
            for node in descendants(self._program.functions[self._program.owners[declaration]].body):
                if isinstance(node, Name) and self._program.pointers.declaration_of(node) is declaration:
                    editor.replace(node, f'{declaration.name}{{{{ "[0]" if {condition} }}}}')
