"""Finds the part of an object that each value of an initializer is for."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from dse.csource import syntax
from dse.csource.ctypes import INT, ArrayType, CType, IntType, StructType, part_type
from dse.csource.errors import Location
from dse.csource.syntax import Ast, Path


class Item(NamedTuple):
    """As written between two commas."""

    designators: Path
    value: list[Item] | bytes | Ast
    """Braces, a string or an expression."""
    ctype: Callable[[], CType]


class _Twice(Exception):
    pass


def initializer(where: Location, ctype: CType, item: Item, string: Callable[[bytes], Ast]) -> Ast:
    """`string` makes the object that a pointer is given."""
    filler = _Filler(where, ctype, string)
    try:
        filler.place((), item)
    except _Twice:
        return syntax.Unsupported(where, "this list gives one element or member twice")
    values = filler.values
    return syntax.Initializer(where, tuple(values), list(values.values()), isinstance(item.value, list))


def _is_text(ctype: CType, item: Item) -> bool:
    return (
        isinstance(item.value, bytes) and isinstance(ctype, ArrayType) and isinstance(ctype.element, IntType)
    )


class _Filler:
    def __init__(self, where: Location, whole: CType, string: Callable[[bytes], Ast]) -> None:
        self._where, self._whole, self._string = where, whole, string
        self.values: dict[Path, Ast] = {}
        self._given: set[Path] = set()
        self._entered: dict[Path, int | str] = {}

    def place(self, path: Path, item: Item) -> Path:
        """Gives the path that took the item, which is longer where braces were left out."""
        ctype, value = part_type(self._whole, path), item.value
        if isinstance(value, list):
            if len(value) == 1 and _is_text(ctype, value[0]):
                return self.place(path, value[0])
            self._claim(path)
            self._braces(path, ctype, value)
        elif _is_text(ctype, item):
            assert isinstance(ctype, ArrayType)
            self._claim(path)
            for at, code in enumerate(value[: ctype.length]):
                self.values[(*path, at)] = syntax.Constant(self._where, code, INT)
        elif isinstance(ctype, ArrayType):
            return self.place((*path, 0), item)
        elif isinstance(ctype, StructType) and item.ctype() != ctype:
            return self.place((*path, ctype.members[0][0]), item)
        else:
            self._claim(path)
            self.values[path] = self._string(value) if isinstance(value, bytes) else value
            self._given.add(path)
        return path

    def _claim(self, path: Path) -> None:
        if path in self._entered or path in self._given:
            raise _Twice
        for depth, step in enumerate(path):
            outer = path[:depth]
            is_other = self._entered.setdefault(outer, step) != step and isinstance(step, str)
            whole = part_type(self._whole, outer)
            if outer in self._given or (is_other and isinstance(whole, StructType) and whole.overlays):
                raise _Twice

    def _braces(self, path: Path, ctype: CType, items: list[Item]) -> None:
        if not isinstance(ctype, ArrayType | StructType):
            for item in items[:1]:
                self.place(path, item)
            return
        position: Path | None = (*path, 0 if isinstance(ctype, ArrayType) else ctype.members[0][0])
        for item in items:
            position = (*path, *item.designators) if item.designators else position
            if position is None:
                self.values[path] = syntax.Unsupported(
                    self._where, "this list has more values than the object has elements"
                )
                return
            position = self._after(self.place(position, item), len(path))

    def _after(self, path: Path, floor: int) -> Path | None:
        while len(path) > floor:
            path, step = path[:-1], path[-1]
            outer = part_type(self._whole, path)
            if isinstance(outer, ArrayType) and int(step) + 1 < (outer.length or 0):
                return (*path, int(step) + 1)
            if isinstance(outer, StructType) and not outer.overlays:
                names = [name for name, _ in outer.members]
                if step != names[-1]:
                    return (*path, names[names.index(str(step)) + 1])
        return None
