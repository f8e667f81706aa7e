"""Keeps the modules of recent programs, so that a variant pays only for the functions that it changes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from weakref import WeakValueDictionary

from dse.hls.ir.regions import Module

_KEPT_OPERATIONS = 250_000
"""Of all kept modules together. An operation takes about 1 kB."""


class ModuleMemo:
    """A module is never changed once compiled. Whatever a kept module calls can be found too."""

    def __init__(self) -> None:
        self.modules: WeakValueDictionary[Hashable, Module] = WeakValueDictionary()
        self._sizes: dict[Module, int] = {}
        """The least recently used first."""
        self._total = 0

    def keep(self, modules: Sequence[Module]) -> None:
        """`modules` has callees first. They are dropped last, since their callers hold them anyway."""
        for module in reversed(modules):
            size = self._sizes.pop(module, None)
            if size is None:
                size = sum(len(block.nodes()) + 10 for block in module.blocks())
                self._total += size
            self._sizes[module] = size
        while self._total > _KEPT_OPERATIONS:
            self._total -= self._sizes.pop(next(iter(self._sizes)))
