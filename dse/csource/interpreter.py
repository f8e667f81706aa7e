"""The settings of Python that compiling needs."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from dse.csource.errors import CompileError

_RECURSION_LIMIT = 20_000
_ALLOCATIONS_PER_COLLECTION = 200_000


@contextmanager
def room_to_work() -> Iterator[None]:
    """Deep recursion, and few collections: they are slow in a growing graph, and find nothing."""
    limit, thresholds = sys.getrecursionlimit(), gc.get_threshold()
    sys.setrecursionlimit(max(limit, _RECURSION_LIMIT))
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    try:
        yield
    except RecursionError:
        raise CompileError(None, "the program is nested too deeply. Split its largest expression.") from None
    finally:
        sys.setrecursionlimit(limit)
        gc.set_threshold(*thresholds)
