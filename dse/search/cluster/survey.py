"""The questions that a worker is asked before it builds."""

from __future__ import annotations

from dataclasses import dataclass

from dse.backends.contract import Backend, Stage
from dse.backends.vitis import discovery
from dse.backends.vitis.settings import VitisSettings
from dse.errors import InputError
from dse.search.work import Tools, find_tools
from dse.verify.toolchain import c_compiler


@dataclass(frozen=True)
class Survey:
    backend: Backend
    stage: Stage
    settings: VitisSettings

    def __call__(self) -> Tools:
        c_compiler()
        return find_tools(self.backend, self.stage, self.settings)


@dataclass(frozen=True)
class HasVitis:
    settings: VitisSettings

    def __call__(self) -> bool:
        """A broken install counts, so that its fault is reported and not stepped around."""
        try:
            return discovery.find_any_hls(self.settings) is not None
        except InputError:
            return True
