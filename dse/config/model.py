"""A config as it has been read, with the spaces, variants and kernels that it gives."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from dse.backends.vitis.settings import VitisSettings
from dse.config.site_settings import AdmissionSettings, ClusterSettings, Section
from dse.designs import BASELINE, Design, Instance, Preset, Space, Value, Variant
from dse.errors import InputError
from dse.kernel import Kernel
from dse.options import SAMPLERS
from dse.parts import Part
from dse.verify import build_kernel


class SearchSettings(Section):
    trials: int = Field(default=40, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)
    sampler: str = SAMPLERS[0]
    jobs: int | None = Field(default=None, ge=1)


@dataclass(frozen=True)
class Config:
    path: Path | None
    """None for a bundled design that has no config of its own."""
    instance: Instance
    operations: tuple[str, ...]
    backend: str
    part: Part
    clocks_ns: tuple[float, ...]
    preset_clocks: bool
    """Whether a preset's own clock holds. It gives way to --clock."""
    area: str
    limits: Mapping[str, int]
    """Of every resource: the config's, else the part's size. Any on the throughput is its least."""
    switches: Mapping[str, tuple[Value, ...]]
    """Those pinned or narrowed, with the values left to the search."""
    search: SearchSettings
    cosim_budget: int | None
    vitis: VitisSettings
    admission: AdmissionSettings
    cluster: ClusterSettings

    @property
    def design(self) -> Design:
        return self.instance.design

    @property
    def param_set(self) -> str:
        return self.instance.param_set

    def operation(self, spelt: str) -> str:
        """The design's name for an operation, in any spelling."""
        name = self.design.operation(spelt).name
        if name not in self.possible_operations:
            raise InputError(
                f"{self.param_set} chooses its level at run time, so it has only the operation "
                f"{', '.join(self.possible_operations)}. Choose that, or another parameter set."
            )
        return name

    @property
    def possible_operations(self) -> tuple[str, ...]:
        is_joined = self.param_set in self.design.joined_sets
        return self.instance.usual_operations if is_joined else tuple(self.design.operations)

    def preset(self, operation: str, spelt: str) -> Preset:
        preset, own = self.design.preset(spelt), self.instance.presets(operation)
        if preset.name not in own:
            raise InputError(f"{operation} has no preset '{preset.name}'. Choose from: {', '.join(own)}.")
        return preset

    def one_operation(self, spelt: str | None) -> str:
        """That of --operation, which a config of a single operation can do without."""
        if spelt is None and len(self.operations) > 1:
            raise InputError(f"choose an operation with --operation, from: {', '.join(self.operations)}.")
        return self.operations[0] if spelt is None else spelt

    def space(self, operation: str, *, vitis: bool = True) -> Space:
        """What a search may try. Pass `vitis=False` to leave out Vitis-only values."""
        return Space(self.instance, self.operation(operation), self.switches, vitis=vitis)

    def variant(
        self, operation: str, preset: str = BASELINE, values: Mapping[str, Value] | None = None
    ) -> Variant:
        """A preset with `values`, in any spelling, laid over it. The config's pins play no part."""
        space, chosen = self.space(operation), self.preset(self.operation(operation), preset)
        merged = chosen.values(self.param_set, space.operation) | dict(values or {})
        return space.variant(merged, "" if values else chosen.where)

    def preset_clock_ns(self, operation: str, preset: str) -> float | None:
        own = self.design.preset(preset).clock_ns(self.param_set, self.operation(operation))
        return own if self.preset_clocks else None

    def sweep_folder(self, *, directives_only: bool = False) -> Path:
        """Where a sweep writes unless it is told otherwise."""
        return Path("results", self.param_set + "-directives" * directives_only)

    def kernel(self, variant: Variant) -> Kernel:
        """The variant rendered, with its gate, workload and constant-time cases."""
        return build_kernel(self.instance, variant)
