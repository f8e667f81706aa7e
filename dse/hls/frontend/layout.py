"""Applies ARRAY_PARTITION, ARRAY_RESHAPE and BIND_STORAGE to a declaration."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from dse.csource.ctypes import ArrayType, CType, Leaf, PointerType, StructType, decayed, leaves
from dse.csource.errors import CompileError
from dse.csource.syntax import Ast
from dse.hls.frontend.pragmas import Pragma
from dse.hls.frontend.program import Program
from dse.hls.ir.regions import Module
from dse.hls.ir.storage import TRUE_DUAL_PORT, WHOLE, Ports, Split
from dse.hls.limits import MAX_PARTS

_PORTS = {
    "ram_1p": Ports((0,), (0,)),
    "ram_2p": Ports((1, 0), (0,)),
    "ram_s2p": Ports((1,), (0,)),
    "ram_t2p": TRUE_DUAL_PORT,
    "rom_1p": Ports((0,), (0,)),
    "rom_2p": TRUE_DUAL_PORT,
}
_STYLES = {"bram": "block", "lutram": "distributed", "uram": "ultra", "auto": None}


@dataclass
class Layout:
    splits: list[Split]
    ports: Ports = TRUE_DUAL_PORT
    style: str | None = None
    is_bound: bool = False

    def is_complete(self, dims: tuple[int, ...]) -> bool:
        return all(
            split.factor == size and not split.reshape for split, size in zip(self.splits, dims, strict=True)
        )


def _member_type(ctype: CType, path: tuple[str, ...]) -> CType | None:
    for name in path:
        while isinstance(ctype, ArrayType):
            ctype = ctype.element
        fields = dict(ctype.fields) if isinstance(ctype, StructType) else {}
        if name not in fields:
            return None
        ctype = fields[name]
    return ctype


class LayoutReader:
    """A pragma on a parameter or a pointer also lays out the arrays that are passed to it, as in Vitis."""

    def __init__(self, program: Program, module: Module) -> None:
        self._program = program
        self._module = module

    def layouts(self, declaration: Ast, ctype: CType) -> list[Layout]:
        """One for each leaf of `ctype`."""
        layouts = [Layout([WHOLE] * len(leaf.dims)) for leaf in leaves(ctype)]
        for pragma, owner_type, prefix in self._pragmas(declaration, ctype, (), set()):
            path = pragma.variable[1:]
            member = _member_type(owner_type, path)
            matched = False
            for inner in leaves(member) if member else ():
                for leaf, layout in zip(leaves(ctype), layouts, strict=True):
                    if leaf.dims and leaf.path == (*prefix, *path, *inner.path):
                        matched = True
                        if pragma.name == "BIND_STORAGE":
                            self._bind(pragma, layout)
                        else:
                            self._split(pragma, layout, leaf, len(inner.dims))
            if not matched and owner_type is ctype:
                self._refuse(pragma, f"'{pragma.values['variable']}' is not an array")
        for leaf, layout in zip(leaves(ctype), layouts, strict=True):
            if math.prod(split.factor for split in layout.splits) > MAX_PARTS:
                where = next(self._pragmas(declaration, ctype, (), set()))[0].where
                name = ".".join((declaration.name, *leaf.path))
                raise CompileError(
                    where, f"'{name}' would have over {MAX_PARTS:,} parts. Use a smaller factor."
                )
        return layouts

    def _pragmas(
        self,
        declaration: Ast,
        ctype: CType | None,
        prefix: tuple[str, ...],
        seen: set[tuple[Ast, tuple[str, ...]]],
    ) -> Iterator[tuple[Pragma, CType, tuple[str, ...]]]:
        for pragma in self._program.pragmas.get(declaration, ()):
            if pragma.name != "BIND_OP":
                yield pragma, ctype or self._as_array(declaration), prefix
        for receiver, path in self._program.passed_to.get(declaration, ()):
            if (receiver, prefix + path) not in seen:
                seen.add((receiver, prefix + path))
                yield from self._pragmas(receiver, None, prefix + path, seen)

    def _as_array(self, declaration: Ast) -> CType:
        ctype = decayed(declaration.ctype)
        if not isinstance(ctype, PointerType):
            return ctype
        return ctype.target if isinstance(ctype.target, StructType) else ArrayType(ctype.target, 1)

    def _refuse(self, pragma: Pragma, reason: str) -> None:
        self._module.warn(pragma.where, f"pragma {pragma.name} is not honoured: {reason}")

    def _split(self, pragma: Pragma, layout: Layout, leaf: Leaf, rank: int) -> None:
        """The pragma counts dimensions within the last `rank` of the leaf's."""
        dim, factor = pragma.number("dim", least=0), pragma.number("factor")
        complete = not pragma.words & {"cyclic", "block"}
        if (dim or 1) > rank:
            self._refuse(pragma, f"'{pragma.values['variable']}' has no dimension {dim}")
            return
        if not complete and factor is None:
            self._refuse(pragma, "a cyclic or block split needs a factor")
            return
        first = len(leaf.dims) - rank
        for position in range(max(first, 0), len(leaf.dims)) if dim == 0 else [first + (dim or 1) - 1]:
            if position < 0:
                continue
            size = leaf.dims[position]
            parts = size if complete or factor is None else min(factor, size)
            cyclic = "block" not in pragma.words or parts == size
            split = Split(cyclic, parts, pragma.name == "ARRAY_RESHAPE") if parts > 1 else WHOLE
            if layout.splits[position] not in (WHOLE, split):
                self._refuse(pragma, "another pragma already splits that dimension in another way")
            else:
                layout.splits[position] = split

    def _bind(self, pragma: Pragma, layout: Layout) -> None:
        kind, style = pragma.values.get("type", "ram_t2p").lower(), pragma.values.get("impl", "auto").lower()
        if kind not in _PORTS or style not in _STYLES:
            self._refuse(pragma, f"the types are {', '.join(_PORTS)}; the impls are {', '.join(_STYLES)}")
            return
        if pragma.number("latency", least=-1) not in (None, -1, 1):
            self._refuse(pragma, "its latency, since a read always takes one cycle")
        layout.ports, layout.style, layout.is_bound = _PORTS[kind], _STYLES[style], True
        if layout.style == "distributed":
            layout.ports = layout.ports._replace(writes=(0,))
