"""Runs a design's Python files, and reports their mistakes by file and line."""

from __future__ import annotations

import contextlib
import hashlib
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from dse.errors import DseError, InputError
from dse.reading.text import read_text


@contextlib.contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except DseError:
        raise
    except Exception as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
        ]
        line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else None
        where = f"{path}:{line}" if line else str(path)
        raise InputError(f"{where}: {type(error).__name__}: {error}") from error


def load_module(path: Path) -> ModuleType:
    source = read_text(path)
    module = ModuleType("pqc_dse_design_" + hashlib.sha256(f"{path}{source}".encode()).hexdigest()[:12])
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # Dataclasses look their module up there.
    with blamed_on(path):
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module
