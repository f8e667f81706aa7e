"""A struct's padding has no storage, nor have the upper bits of a `_Bool`. They read as zeros.

That is right unless other bytes are written there and read again, which lowering therefore notes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from dse.csource.ctypes import BOOL, ArrayType, CType, Padding, StructType
from dse.csource.errors import CompileError
from dse.hls.ir.regions import Module

UPPER_BITS = Padding(1, ())


def paddings_in(ctype: CType) -> Iterator[Padding]:
    if isinstance(ctype, ArrayType):
        yield from paddings_in(ctype.element)
    elif isinstance(ctype, StructType):
        yield from (each for _, member in ctype.fields for each in paddings_in(member))
        yield from [ctype.padding] if ctype.padding.gaps else ()
    elif ctype == BOOL:
        yield UPPER_BITS


def padding_to_store(modules: Sequence[Module]) -> frozenset[Padding]:
    read = {each: where for module in modules for each, where in module.padding_reads.items()}
    written = {each: where for module in modules for each, where in module.padding_writes.items()}
    if UPPER_BITS in (both := frozenset(read.keys() & written.keys())):
        raise CompileError(
            written[UPPER_BITS],
            f"this may write a byte over a _Bool, which keeps one bit, and {read[UPPER_BITS]} may read that "
            "byte. Make the _Bool a uint8_t.",
        )
    return both
