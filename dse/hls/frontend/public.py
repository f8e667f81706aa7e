"""Applies `#pragma DSE PUBLIC`, by which a design says that a variable holds no secret."""

from __future__ import annotations

import math

from dse.csource.ctypes import leaves
from dse.csource.errors import CompileError
from dse.hls.frontend.objects import Object
from dse.hls.frontend.pragmas import Pragma
from dse.hls.ir.storage import Memory


def declare_public(pragma: Pragma, binding: object) -> None:
    name, path = pragma.values["variable"], pragma.variable[1:]
    if "[" in name:
        raise CompileError(
            pragma.where, f"'{name}' has a subscript. Name the array, and add first=N count=N."
        )
    members = (
        zip(leaves(binding.place.ctype), binding.place.references, strict=True)
        if isinstance(binding, Object)
        else ()
    )
    storages = [reference.storage for leaf, reference in members if leaf.path[: len(path)] == path]
    if not storages:
        raise CompileError(
            pragma.where,
            f"'{name}' cannot be declared public: it is no scalar, local array or member of one. "
            "Name the local array that it points into, or copy the value into a local.",
        )
    for storage in storages:
        size, first = math.prod(storage.dims), pragma.number("first", least=0) or 0
        elements = range(first, first + (pragma.number("count") or size - first))
        if not elements or elements.stop > size:
            raise CompileError(pragma.where, f"'{name}' has only {size} elements. Lower first or count.")
        if isinstance(storage, Memory):
            storage.public |= frozenset(elements)
        else:
            for at in elements:
                storage.variables[at].public = True
