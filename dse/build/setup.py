"""A config on a backend: its spaces, its presets, and the builds that it asks for."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

from dse.backends.contract import Backend, Job
from dse.backends.kinds import traits
from dse.backends.select import check_buildable
from dse.build.candidate import Candidate
from dse.build.request import Request
from dse.config import Config
from dse.config.model import SearchSettings
from dse.designs import Space
from dse.results.builds import Build, Context, NamedPoint, Point
from dse.results.hashes import code_hash, design_hash, source_hash
from dse.stages import Stage
from dse.verify.full import full_cases
from dse.wrapper.traffic import traffic_of


class Setup:
    def __init__(self, config: Config, backend: Backend) -> None:
        self.config = config
        self.backend = backend
        self.backend_version = backend.version()
        self._spaces: dict[tuple[str, bool], Space] = {}

    def space(self, operation: str, *, vitis: bool | None = None) -> Space:
        """What the config leaves to the search; by default, less what the backend cannot take."""
        key = operation, traits(self.backend.name).takes_any_c if vitis is None else vitis
        if key not in self._spaces:
            self._spaces[key] = self.config.space(operation, vitis=key[1])
        return self._spaces[key]

    def preset(self, operation: str, name: str) -> Candidate:
        clock = self.config.preset_clock_ns(operation, name) or self.config.clocks_ns[0]
        return Candidate(self.config.variant(operation, name), clock)

    @cached_property
    def context(self) -> Context:
        config, design = self.config, self.config.design
        presets = (
            NamedPoint(
                name=name,
                operation=operation,
                variant=config.variant(operation, name).id,
                clock_ns=config.preset_clock_ns(operation, name),
            )
            for operation in config.possible_operations
            for name in config.instance.presets(operation)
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

    def on(self, backend: Backend, search: SearchSettings | None = None) -> Setup:
        """The same design, as it was loaded, on another backend."""
        other = Setup(replace(self.config, search=search or self.config.search), backend)
        other.design_hash = self.design_hash
        return other

    def as_of_now(self) -> Setup:
        """After an edit it vouches for no build, since its manifest is still the one that was loaded."""
        other = self.on(self.backend)
        if design_hash(self.config) != self.design_hash:
            other.design_hash = ""
        return other

    def request(
        self, candidate: Candidate, stage: Stage, known: Build | None = None, *, full_check: bool = False
    ) -> Request:
        """For a new build, or for more of one that is `known`."""
        config, variant = self.config, candidate.variant
        kernel = config.kernel(variant)
        check_buildable(self.backend, kernel)
        cases = full_cases(config.instance, kernel, variant.operation) if full_check else ()
        job = Job(kernel, config.part, candidate.clock_ns, stage, config.cosim_budget, cases)
        return Request(self.backend, job, known or self.new_build(candidate, job))

    def confirmation(self, stage: Stage) -> str:
        """What a build's `confirmation` says once it has been taken that far."""
        return f"{stage}, cosim budget {self.config.cosim_budget}"

    def is_searched(self, operation: str, point: Point) -> bool:
        """Whether the config or a preset asks for that clock."""
        return point.clock_ns in self.config.clocks_ns or any(
            (preset.operation, preset.variant, preset.clock_ns) == (operation, *point)
            for preset in self.context.presets
        )

    def new_build(self, candidate: Candidate, job: Job) -> Build:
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
            traffic=traffic_of(job.kernel),
        )
