"""The ring Z_q[x] / (x^n + 1): the widths of its arithmetic, and the constants of its transform."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Ring:
    """The NTT leaves n / `degree` elements of `degree` coefficients."""

    q: int
    n: int = 256
    degree: int = 1
    result_bits: int | None = None
    """If q only holds products that are wanted modulo a power of two: the bits of that."""

    @property
    def elements(self) -> int:
        return self.n // self.degree

    @cached_property
    def root(self) -> int:
        """The least of order 2 `elements`, as in FIPS 203 and 204."""
        is_prime = self.q > 2 and all(self.q % each for each in range(2, math.isqrt(self.q) + 1))
        if not is_prime or (self.q - 1) % (2 * self.elements):
            raise ValueError(
                f"the ring has no NTT: q must be a prime that is 1 modulo 2 n / degree, "
                f"which is {2 * self.elements}, and {self.q} is not"
            )
        powers = (pow(base, (self.q - 1) // (2 * self.elements), self.q) for base in range(2, self.q))
        one = next(root for root in powers if pow(root, self.elements, self.q) == self.q - 1)
        return min(pow(one, odd, self.q) for odd in range(1, 2 * self.elements, 2))

    @property
    def layers(self) -> int:
        return self.elements.bit_length() - 1

    @property
    def q_bits(self) -> int:
        return self.q.bit_length()

    @property
    def digit_bits(self) -> int:
        """With `multiple`: q = multiple * 2^digit_bits + 1."""
        return ((self.q - 1) & (1 - self.q)).bit_length() - 1

    @property
    def multiple(self) -> int:
        return self.q >> self.digit_bits

    @cached_property
    def bits(self) -> int:
        """Of a stored coefficient, with its sign: a shortened one plus a reduced product."""
        for bits in range(self.q_bits + 1, self.q_bits + 4):
            product = self.q // 2 + self.multiple + 2 + (1 << bits - 1 + self.q_bits - 2 * self.digit_bits)
            if product <= self.q and (1 << self.q_bits - 1) + product < 1 << bits - 1:
                return bits
        raise ValueError(f"{self.q} - 1 has too few factors of 2 for two folds to reduce a product")

    def factor(self, constant: int, products: int = 0) -> int:
        """What to multiply by for `constant`. A product gains multiple^2, as did `products` before it."""
        scaled = constant * pow(self.multiple, -2 * (products + 1), self.q)
        return (scaled + self.q // 2) % self.q - self.q // 2

    def _zeta(self, index: int) -> int:
        return pow(self.root, int(f"{index:0{self.layers}b}"[::-1], 2), self.q)

    def forward(self, layer: int) -> list[int]:
        """Butterfly j takes elements j and j + half to 2 j and 2 j + 1."""
        zetas = [self.factor(self._zeta((1 << layer) + block)) for block in range(1 << layer)]
        return zetas * (self.elements // 2 >> layer)

    def inverse(self, layer: int) -> list[int]:
        """Butterfly j takes 2 j and 2 j + 1 to j and j + half: a cyclic transform, which `untwist` ends."""
        low = self.layers - 1 - layer
        return [
            self.factor(pow(self.root, -2 * (j >> low << low), self.q)) for j in range(self.elements // 2)
        ]

    def untwist(self, products: int) -> list[int]:
        scale = pow(self.elements, -1, self.q)
        return [self.factor(scale * pow(self.root, -i, self.q), products) for i in range(self.elements)]

    def moduli(self) -> list[int]:
        """The gamma of each element's modulus x^degree - gamma."""
        return [self.factor(self._zeta(i) ** 2 * self.root) for i in range(self.elements)]
