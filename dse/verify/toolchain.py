"""Finds this machine's C and C++ compilers, and the headers that a C++ design may need."""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from dse.errors import InputError
from dse.kernel import Kernel

_INSTALL = "Install one (apt install build-essential, dnf install gcc-c++, or xcode-select --install)"


def _find(language: str, variable: str, names: tuple[str, ...]) -> str:
    """An absolute path, since a compiler runs in a scratch folder."""
    if chosen := os.environ.get(variable, "").strip():
        if found := shutil.which(chosen):
            return str(Path(found).absolute())
        raise InputError(
            f"{variable} is set to '{chosen}', which is not a program that can be run. "
            f"Set it to the path of a {language} compiler, with no arguments, or unset it."
        )
    for name in names:
        if found := shutil.which(name):
            return str(Path(found).absolute())
    raise InputError(
        f"no {language} compiler was found: none of {', '.join(names)} is on PATH. "
        f"{_INSTALL}, or set {variable} to its path."
    )


def c_compiler() -> str:
    return _find("C", "CC", ("cc", "gcc", "clang"))


def cxx_compiler() -> str:
    return _find("C++", "CXX", ("c++", "g++", "clang++"))


def is_cxx(kernel: Kernel) -> bool:
    return any(name.endswith(".cpp") for name in kernel.sources)


def compiler_for(kernel: Kernel) -> str:
    return cxx_compiler() if is_cxx(kernel) else c_compiler()


def vendor_headers() -> list[Path]:
    """Where AMD's set-up script says that `ap_int.h` and the like are."""
    homes = filter(None, map(os.environ.get, ("XILINX_HLS", "XILINX_VITIS")))
    return [Path(home).absolute() / "include" for home in homes]
