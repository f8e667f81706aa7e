"""The switches of templates/common/units/units.yaml, and the units and buffers that they make."""

from __future__ import annotations

from dataclasses import dataclass

from dse.programs.jobs import Buffer, Unit, power_of_two
from dse.programs.ring import Ring
from dse.programs.units.arithmetic import Arithmetic
from dse.programs.units.ports import Ports
from dse.programs.units.sampler import Sampler
from dse.programs.units.sponge import Sponge

_LEAST_LANES = 64
"""A LUTRAM is this deep at little more cost."""


@dataclass(frozen=True)
class Shape:
    overlap: bool
    sponge_state: str
    keccak_rounds: int
    sponge_cores: int
    butterflies: int
    butterfly_latency: int
    sampler_width: int
    packer_width: int
    argument_bytes: int
    channel_depth: int


@dataclass(frozen=True)
class HashCore:
    """A sponge and its sampler, with the channels into, between and out of them."""

    sponge: Sponge
    sampler: Sampler
    absorbed: Buffer
    squeezed: Buffer
    sampled: Buffer


class Machine:
    def __init__(self, ring: Ring, shape: Shape) -> None:
        self.ring, self.shape = ring, shape
        self._coding_names = {"ZERO", "BALL"}
        self.ports = ports = Ports(ring.n, shape.packer_width, shape.argument_bytes, self._coding_names)
        self.arithmetic = arithmetic = Arithmetic(ring, shape.butterflies, shape.butterfly_latency)
        self.cores = [
            self._core(ring, f"_{number + 1}" * bool(number)) for number in range(shape.sponge_cores)
        ]
        sponge = self.cores[0].sponge
        self.digests = Buffer("digests", sponge, ports, sponge.blank, self._digest_lanes, 4)
        self.decoded = Buffer("decoded", ports, arithmetic, ports.blank, self._polynomials)
        self.results = Buffer("results", arithmetic, ports, arithmetic.blank, self._polynomials)

    @property
    def units(self) -> list[Unit]:
        return [
            self.ports,
            self.arithmetic,
            *(unit for each in self.cores for unit in (each.sponge, each.sampler)),
        ]

    def _core(self, ring: Ring, suffix: str) -> HashCore:
        shape, ports, arithmetic = self.shape, self.ports, self.arithmetic
        sponge = Sponge(f"sponge{suffix}", shape.sponge_state == "ram", shape.keccak_rounds)
        sampler = Sampler(f"sampler{suffix}", ring.n, shape.sampler_width, self._coding_names)
        return HashCore(
            sponge,
            sampler,
            Buffer(f"absorbed{suffix}", ports, sponge, ports.blank, self._absorbed_lanes, 4),
            Buffer(f"squeezed{suffix}", sponge, sampler, sponge.blank, self._squeezed_lanes, 4),
            Buffer(f"sampled{suffix}", sampler, arithmetic, sampler.blank, self._polynomials),
        )

    def _polynomials(self, least: int) -> int:
        return max(power_of_two(least), self.shape.channel_depth)

    def _squeezed_lanes(self, least: int) -> int:
        return power_of_two(max(least, _LEAST_LANES * self.shape.channel_depth))

    @staticmethod
    def _absorbed_lanes(least: int) -> int:
        return power_of_two(max(least, _LEAST_LANES // 2))

    @staticmethod
    def _digest_lanes(least: int) -> int:
        return power_of_two(max(least, _LEAST_LANES // 4))
