"""What a worker is sent, and what it sends back."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import NamedTuple

from dse.backends import select
from dse.backends.contract import Backend, Job, Stage, StageResult
from dse.backends.evaluate import Evaluated, Evaluation
from dse.backends.vitis.settings import VitisSettings
from dse.errors import MachineFault
from dse.store import cache


class Done(NamedTuple):
    evaluated: Evaluated
    fault: MachineFault | None = None
    """The result is good, but the machine cannot go on."""


@dataclass(frozen=True)
class Work:
    evaluation: Evaluation
    delay_s: float = 0

    def __call__(self) -> Done:
        time.sleep(self.delay_s)
        # A full cache must not cost the result of hours.
        with cache.deferred_faults() as faults:
            evaluated = self.evaluation()
        return Done(evaluated, next(iter(faults), None))


class Tools(NamedTuple):
    """The versions behind a backend on one machine."""

    version: str
    vivado: str | None
    """None where no stage needs it."""

    def __str__(self) -> str:
        version = self.version if self.version.startswith("builtin") else f"release {self.version}"
        return version.partition("+")[0] + (f" with Vivado {self.vivado}" if self.vivado else "")


def find_tools(backend: Backend, stage: Stage, settings: VitisSettings) -> Tools:
    """On this machine. A tool that is missing is an `InputError`."""
    return Tools(backend.version(), select.check_stage(backend, stage, settings))


@dataclass(frozen=True)
class Pinned:
    """A backend held to the tools that were found at the start, since its results carry their versions."""

    backend: Backend
    tools: Tools
    settings: VitisSettings

    @property
    def name(self) -> str:
        return self.backend.name

    def version(self) -> str:
        return self.tools.version

    def build(self, job: Job) -> list[StageResult]:
        found = find_tools(self.backend, job.stage, self.settings)
        vivados = {found.vivado, self.tools.vivado} - {None}
        if found.version != self.tools.version or len(vivados) > 1:
            raise MachineFault(
                f"the {self.name} backend was {self.tools} at the start, and is now {found}. "
                "Repeat the command to go on with the new one."
            )
        return self.backend.build(job)

    def export_files(self, job: Job) -> dict[str, str | bytes]:
        return self.backend.export_files(job)
