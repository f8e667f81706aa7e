"""How a scheme turns fields of bits into coefficients and back."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

REFUSED, DIFFERS, REJECTED = "REFUSED", "DIFFERS", "REJECTED"
"""What a check can raise: the call returns -1; a later choice goes the other way; the loop begins again."""


@dataclass(frozen=True)
class Coding:
    """Its C is over `field` to decode, and over `bit`, `raw` and its shortened `x` to encode."""

    name: str
    bits: int
    value: str = "field"
    keeps: str = ""
    """For a sampler: whether the field counts."""
    share_kept: float = 1.0
    fails: str = ""
    raises: str = REFUSED
    value_bits: int | None = None
    """Of a decoder's values, with the sign, if they are much shorter than a coefficient."""
    high_bit_first: bool = False
    """For a decoder: each byte and each field begins with its highest bit."""
    adds: str = ""
    """For an encoder: its term of one sum for the whole call, which fails once it is over `most`."""
    most: int = 0

    @property
    def checks(self) -> bool:
        return bool(self.fails or self.adds)

    @property
    def takes_bit(self) -> bool:
        return re.search(r"\bbit\b", self.value) is not None


def register(known: dict[str, Coding], coding: Coding, names: set[str]) -> Coding:
    """Under a name that none of the core's other codings has, which are in `names`."""
    name, number = coding.name, 1
    while name in names and known.get(name) != replace(coding, name=name):
        name = f"{coding.name}_{(number := number + 1)}"
    names.add(name)
    return known.setdefault(name, replace(coding, name=name))
