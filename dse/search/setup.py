"""A config on a backend: its spaces, its presets, and the builds that it asks for."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from dse.backends.contract import Backend, Job, Stage
from dse.backends.select import check_buildable, takes_vitis_only
from dse.config import Config
from dse.designs import Space
from dse.kernel import Case, Kernel
from dse.search.candidate import Candidate
from dse.store.builds import Build, Context, NamedPoint, Point
from dse.store.cache import content_key
from dse.store.code import code_key
from dse.store.record import RECORD_NAME
from dse.verify.gate import UncheckableKernel
from dse.verify.kernels import oracle_of
from dse.verify.values import fits

_RENDERING_PACKAGES = ("designs", "reading", "verify")


def source_hash(kernel: Kernel) -> str:
    """The groups of `constant_time` already tell which bytes are secret."""
    return content_key({name: value for name, value in vars(kernel).items() if name != "secrets"})[:16]


def code_hash(kernel: Kernel) -> str:
    return content_key(kernel.sources, *kernel.blackboxes)[:16]


def full_cases(config: Config, kernel: Kernel, operation: str) -> tuple[Case, ...]:
    """What `pqc-dse verify` runs, as plain values for a worker."""
    if isinstance(kernel, UncheckableKernel):
        return ()
    return tuple(
        case for case in oracle_of(config.instance).full(operation, kernel) if fits(kernel.arguments, case)
    )


def cases_hash(cases: tuple[Case, ...]) -> str:
    return content_key(cases)[:16]


def _files_under(top: Path) -> Iterator[Path]:
    for folder, children, names in os.walk(top, followlinks=True):
        children[:] = sorted(
            child
            for child in children
            if not child.startswith((".", "__pycache__"))
            and not Path(folder, child, RECORD_NAME).exists()
            and not Path(folder).resolve().is_relative_to(Path(folder, child).resolve())
        )
        yield from (path.absolute() for name in sorted(names) if (path := Path(folder, name)).is_file())


def _is_bundled(config: Config) -> bool:
    return config.design.folder.parent == config.design.folders[-1]


def _source_folders(config: Config) -> list[Path]:
    """Bundled designs share only `common`."""
    *own, bundled = config.design.folders
    return [*own, bundled / "common" if _is_bundled(config) else bundled]


def source_files(config: Config) -> list[Path]:
    """The config's file, and those in its design's folders."""
    found = [path for folder in _source_folders(config) for path in _files_under(folder)]
    return [config.path, *found] if config.path else found


def design_hash(config: Config) -> str:
    """Changes whenever any variant might render otherwise. It is empty for a user's design, whose templates
    and Python can read anything, so that only rendering can tell."""
    if not _is_bundled(config):
        return ""
    package = Path(__file__).parents[1]
    folders = [*_source_folders(config), *(package / name for name in _RENDERING_PACKAGES)]
    return content_key([code_key(folder) for folder in folders], config.param_set, config.instance.settings)[
        :16
    ]


class Setup:
    def __init__(self, config: Config, backend: Backend, *, preset_clocks: bool = True) -> None:
        self.config = config
        self.backend = backend
        self.backend_version = backend.version()
        self._preset_clocks = preset_clocks
        self._spaces: dict[tuple[str, bool], Space] = {}

    def space(self, operation: str, *, vitis: bool | None = None) -> Space:
        """What the config leaves to the search; by default, less what the backend cannot take."""
        key = operation, takes_vitis_only(self.backend) if vitis is None else vitis
        if key not in self._spaces:
            self._spaces[key] = self.config.space(operation, vitis=key[1])
        return self._spaces[key]

    def preset_clock_ns(self, operation: str, preset: str) -> float | None:
        return self.config.preset_clock_ns(operation, preset) if self._preset_clocks else None

    def preset(self, operation: str, name: str) -> Candidate:
        clock = self.preset_clock_ns(operation, name) or self.config.clocks_ns[0]
        return Candidate(self.config.variant(operation, name), clock)

    @cached_property
    def context(self) -> Context:
        config, design = self.config, self.config.design
        presets = (
            NamedPoint(
                name=name,
                operation=operation,
                variant=config.variant(operation, name).id,
                clock_ns=self.preset_clock_ns(operation, name),
            )
            for operation in design.operations
            for name in design.presets
        )
        return Context(
            design=design.name,
            param_set=config.param_set,
            backend=self.backend.name,
            area_metric=config.area,
            limits=dict(config.limits),
            switches=tuple(design.switches),
            presets=tuple(presets),
        )

    @cached_property
    def design_hash(self) -> str:
        return design_hash(self.config)

    def on(self, backend: Backend) -> Setup:
        """The same design, as it was loaded, on another backend."""
        other = Setup(self.config, backend, preset_clocks=self._preset_clocks)
        other.design_hash = self.design_hash
        return other

    def as_of_now(self) -> Setup:
        """After an edit it vouches for no build, since its manifest is still the one that was loaded."""
        other = self.on(self.backend)
        if design_hash(self.config) != self.design_hash:
            other.design_hash = ""
        return other

    def job(self, candidate: Candidate, stage: Stage) -> Job:
        kernel = self.config.kernel(candidate.variant)
        check_buildable(self.backend, kernel)
        return Job(kernel, self.config.part, candidate.clock_ns, stage, self.config.cosim_budget)

    def request(self, stage: Stage) -> str:
        """What a build's `confirmation` says once it has been taken that far."""
        return f"{stage}, cosim budget {self.config.cosim_budget}"

    def is_searched(self, operation: str, point: Point) -> bool:
        """Whether the config or a preset asks for that clock."""
        return point.clock_ns in self.config.clocks_ns or any(
            (preset.operation, preset.variant, preset.clock_ns) == (operation, *point)
            for preset in self.context.presets
        )

    def fully_checked(self, job: Job, operation: str) -> Job:
        return replace(job, full_cases=full_cases(self.config, job.kernel, operation))

    def new_build(self, candidate: Candidate, job: Job) -> Build:
        """The record of a job, as yet without results."""
        return Build(
            operation=candidate.variant.operation,
            variant=candidate.variant.id,
            switches=dict(candidate.variant.applied),
            settings=self.config.instance.changed_settings,
            part=job.part,
            target_clock_ns=job.clock_ns,
            backend=self.backend.name,
            backend_version=self.backend_version,
            source_hash=source_hash(job.kernel),
            code_hash=code_hash(job.kernel),
        )
