"""Finds a core that reads an `out` argument. The caller's memory is then its scratch space, and uncounted."""

from __future__ import annotations

import re

from dse.csource.lexer import masked
from dse.csource.outline import find_functions
from dse.csource.pragmas import find_pragmas
from dse.kernel import Kernel

_INPUT = re.compile(r"\binput\b\s*(?:wire\b)?\s*(?:\[[^\]]*\])?\s*(\w+)")
# A memory's data, or the input half of a register. Vitis appends _r to a name that Verilog reserves.
_READ_PORT = r"(?:_r)?(?:_\d+)*_(?:q\d+|i)"


def read_output(kernel: Kernel, verilog: str, top: str) -> str | None:
    """Why the module `top` of `verilog`, which Vitis made of the kernel, is refused, if it is."""
    module = re.search(rf"(?s)\bmodule\s+{re.escape(top)}\b(.*?)\bendmodule\b", masked(verilog))
    code = module[1] if module else ""
    ports = _INPUT.findall(code)
    if any(any(find_pragmas(text, "DATAFLOW")) for text in kernel.sources.values()):
        # Such a top may declare every port of a memory. An idle one is in the header and its declaration.
        ports = [port for port in ports if len(re.findall(rf"(?<![.\w]){port}\b", code)) > 2]
    names = [argument.name for argument in kernel.arguments]
    for function in find_functions(kernel.sources):
        if function.name == kernel.top and len(function.parameters) == len(names):
            names = function.parameter_names
    by_name = dict(zip(names, kernel.arguments, strict=True))
    for port in ports:
        owners = [name for name in names if re.fullmatch(f"{name}(?:{_READ_PORT}|(?:_\\d+)*)", port)]
        if owners and (argument := by_name[max(owners, key=len)]).direction == "out":
            return (
                f"the core reads the 'out' argument {argument.name} (port {port}), which hides a memory "
                "from its area. Declare it inout, or work in a local array."
            )
    return None
