"""Gives Vitis HLS the same rewrites that the built-in compiler makes, since it takes no more than that."""

from __future__ import annotations

from dataclasses import replace

from dse.csource.editing.document import documents
from dse.csource.errors import CompileError
from dse.csource.interpreter import room_to_work
from dse.csource.reader.linker import read_program
from dse.csource.reader.preprocess import Search
from dse.csource.rewriting.static import needs_rewriting, rewritten
from dse.kernel import Kernel
from dse.verify.toolchain import is_cxx


def rewritten_kernel(kernel: Kernel) -> tuple[Kernel, list[str]]:
    """And a warning for each place that could not be rewritten, which Vitis is then left to judge."""
    if is_cxx(kernel):
        return kernel, []
    try:
        with room_to_work():
            linked = read_program(kernel.sources, [kernel.top], Search())
            if not needs_rewriting(linked):
                return kernel, []
        tops = [
            kernel.top,
            *(each.function for each in kernel.blackboxes if each.function in linked.definitions),
        ]
        result, refusals = rewritten(documents(kernel.sources, Search()), tops, Search())
    except CompileError:
        return kernel, []  # It may need the vendor's headers.
    if refusals:
        return kernel, [f"{where}: {reason}" for where, reason in refusals.items()]
    return replace(
        kernel, sources={**kernel.sources, **{name: each.marked() for name, each in result.items()}}
    ), []
